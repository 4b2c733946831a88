import penman
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factcheck.extractors.amr_edges import AmrEdges
from factcheck.extractors.rebel import parse_triples, stated_triples


@pytest.mark.parametrize(
    ("output", "triples"),
    [
        (
            "</s><s><triplet> A <subj> B <obj> owns <subj> C <obj> has part</s><pad>",
            [("A", "owns", "B"), ("A", "has part", "C")],
        ),
        (
            "<triplet> A <subj> B <obj> owns <triplet> A <subj> B <obj> owns <triplet> C <subj>",
            [("A", "owns", "B")],
        ),
        ("<subj> B <obj> owns <triplet> A <obj> owns <triplet> A <subj> B <obj>", []),
        ("<triplet> A <subj> B <obj> owns <obj> likes", [("A", "owns", "B")]),
    ],
)
def test_rebels_output(output, triples):
    assert parse_triples(output) == triples


@given(
    st.lists(st.sampled_from(["<triplet>", "<subj>", "<obj>", "</s>", " ", "A", "b c"])).map(
        "".join
    )
)
def test_any_rebel_output_gives_whole_triples(output):
    assert all(
        part.strip() and "<" not in part for triple in parse_triples(output) for part in triple
    )


def test_a_triple_that_the_sentence_denies_is_dropped():
    assert not stated_triples(
        "Mira was not born in Graz.", "<triplet> Mira <subj> Graz <obj> place of birth"
    )


def edges(notation, sentence):
    return list(AmrEdges(penman.decode(notation), sentence))


def test_names_dates_and_quantities_are_aligned():
    sentence = "Harlow Bridge cost $48 million on March 12, 1974."
    found = edges(
        """(c / cost-01 :ARG1 (b / bridge :wiki - :name (n / name :op1 "Harlow" :op2 "Bridge"))
            :ARG2 (m / monetary-quantity :quant 48000000 :unit (d / dollar))
            :time (t / date-entity :year 1974 :month 3 :day 12))""",
        sentence,
    )
    assert [
        (edge.subject.text, edge.object.text, sentence[slice(*edge.object.span)]) for edge in found
    ] == [
        ("Harlow Bridge", "48000000 dollar", "$48 million"),
        ("Harlow Bridge", "12 March 1974", "March 12, 1974"),
    ]


def test_polarity_modality_and_reentrancy():
    found = edges(
        """(s / say-01 :ARG0 (g / girl) :ARG1 (p / possible-01 :polarity -
            :ARG1 (r / ride-01 :ARG0 g :ARG1 (a / and :op1 (h / horse) :op2 (b / bike)))))""",
        "The girl said that she cannot ride horses and bikes.",
    )
    rides = [edge for edge in found if "ride" in edge.relation.text]
    assert [(edge.object.text, edge.negated, edge.modality) for edge in rides] == [
        ("horse", True, "can"),
        ("bike", True, "can"),
    ]
    assert rides[0].subject == found[0].subject


NODES = st.sampled_from("abcde")
CONCEPTS = st.sampled_from(["see-01", "and", "possible-01", "name", "date-entity", "dog", "say-01"])
ROLES = st.sampled_from(
    [":ARG0", ":ARG1", ":op1", ":name", ":mod", ":month", ":quant", ":polarity"]
)


@given(
    st.lists(CONCEPTS, min_size=5, max_size=5),
    st.lists(st.tuples(NODES, ROLES, NODES | st.sampled_from(["-", "99"]))),
)
def test_any_graph_converts_and_keeps_its_negations(concepts, triples):
    graph = penman.Graph(
        [*((node, ":instance", c) for node, c in zip("abcde", concepts, strict=True)), *triples]
    )
    converted = AmrEdges(graph, "The dog did not see 99 cats.")
    list(converted)
    for node in (node for node, *rest in triples if rest == [":polarity", "-"]):
        assert any(edge.negated for edge in converted.edges_of(node))
