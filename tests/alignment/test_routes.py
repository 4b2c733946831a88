"""An edge between two entities of a graph, and the facts that join them."""

import pytest
from fakes import ConstantScorer

import factcheck

FILMS = [
    ("Salt Harbour", "type", "Film"),
    ("Glass Orchard", "type", "Film"),
    ("Edda Marsh", "DIRECTED", "Salt Harbour"),
    ("Ivo Brandt", "DIRECTED", "Glass Orchard"),
    ("Colm Varley", "starredIn", "Salt Harbour"),
    ("Colm Varley", "knows", "Petra Lowe"),
    ("brindlehawk", "nests in", "cliff"),
    ("William", "knows", "Petra Lowe"),
    ("petra_lowe", "birthPlace", "Marnau"),
    ("Marnau", "zone", "KX4"),
    ("Marnau", "zone", "KX2"),
]


def routes(text, kg=FILMS):
    """Return, for the last sentence, each masked claim with each reading that it is set against."""
    scorer = ConstantScorer(1)
    factcheck.check(text, kg=kg, scorer=scorer)
    return [
        [
            (masked.claims.sentence.text, *(fact.reading for fact in masked.evidence))
            for _, masked in grounding.routes
        ]
        for grounding in scorer.seen[-1].groundings
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Salt Harbour was made by Edda Marsh.",
            ("Varo was made by Temik.", "Varo is a Film.", "Temik directed Varo."),
        ),
        ("Brindlehawks breed on cliffs.", ("Varo breed on Temik.", "Varo nests in Temik.")),
        (
            "Petra Lowe comes from Marnau.",
            ("Varo comes from Temik.", "Varo's birth place is Temik."),
        ),
        (
            "Glass Orchard is long. The film was shot by Ivo Brandt.",
            ("Varo was shot by Temik.", "Varo is a Film.", "Temik directed Varo."),
        ),
        (
            "Edda Marsh worked with Colm Varley.",
            (
                "Varo worked with Temik.",
                "Varo directed Salt Harbour.",
                "Temik is starred in Salt Harbour.",
            ),
        ),
    ],
)
def test_what_joins_two_entities_is_read_with_their_names_masked(text, expected):
    assert routes(text) == [[expected]]


@pytest.mark.parametrize(
    "text",
    [
        "Edda Marsh and Ivo Brandt are directors.",
        "Edda Marsh did not make Glass Orchard.",
        "Williams knows Petra Lowe.",
    ],
)
def test_other_sentences_are_read_whole(text):
    assert routes(text) == []


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        ("Edda Marsh directed Salt Harbour and Glass Orchard.", "Glass Orchard"),
        ("Salt Harbour is long. The film was directed by Ivo Brandt.", "Ivo Brandt"),
    ],
)
def test_nothing_between_two_entities_overrules_the_scorer_in_a_small_graph_too(text, wrong):
    kg = [triple for triple in FILMS if triple != ("Glass Orchard", "type", "Film")]
    (claim,) = factcheck.check(text, kg=kg, scorer=ConstantScorer(1)).flagged
    assert (claim.verdict, text[claim.start : claim.end]) == ("unsupported", wrong)


def test_a_claim_has_the_ids_and_the_evidence_of_the_fact_that_decided(checker):
    (claim,) = checker.check("Salt Harbour was directed by Edda Marsh.", kg=FILMS).claims
    ids = claim.subject_id, claim.predicate_id, claim.object_id
    assert ids == ("Salt Harbour", "DIRECTED", "Edda Marsh")
    assert [each.text for each in claim.evidence] == ["Edda Marsh directed Salt Harbour."]


def test_one_more_value_of_a_relation_with_many_is_no_contradiction():
    report = factcheck.check("Marnau has zone KX9.", kg=FILMS, scorer=ConstantScorer(0))
    assert {(claim.verdict, claim.correction) for claim in report.flagged} == {
        ("unsupported", None)
    }


@pytest.fixture
def mapping(tmp_path):
    (tmp_path / "g.psv").write_text("Valdoria|borders|Kestria\nLusk|borders|Ombria\n")
    (tmp_path / "g.toml").write_text(
        'source = "g.psv"\nclosed = ["borders"]\ninverses = {borders = "adjoins"}\n'
        'wordings = {borders = "has a frontier with"}\n'
    )
    return tmp_path / "g.toml"


def test_a_denial_passes_only_on_a_closed_relation(checker, mapping):
    def passes(other, kg):
        return checker.check(f"Valdoria does not border {other}.", kg=kg).passed

    assert passes("Ombria", mapping)
    assert not passes("Kestria", mapping)
    assert not passes("Ombria", mapping.with_suffix(".psv"))


def test_a_mapping_gives_a_relations_inverse_and_wording(mapping):
    (found,) = routes("Kestria touches Valdoria.", mapping)
    assert ("Varo touches Temik.", "Varo adjoins Temik.") in found
    assert ("Varo touches Temik.", "Temik has a frontier with Varo.") in found


LANDS = [
    ("Border", "type", "Line"),
    *((land, "type", "Country") for land in ("Valdoria", "Kestria", "Ombria", "Lusk")),
    ("Valdoria", "neighbour", "Kestria"),
    ("Valdoria", "neighbour", "Ombria"),
    ("Valdoria", "capital", "Marnau"),
    ("Marnau", "locatedAt", "Orle"),
    ("Kestria-Ombria", "dissolved", "1918"),
]


def claims_set_against_facts(text):
    return [{claim for claim, *_ in grounding} for grounding in routes(text, LANDS)]


@pytest.mark.parametrize("verb", ["borders", "shares borders with"])
def test_each_name_in_a_list_is_grounded_whatever_the_parser_makes_of_the_verb(verb):
    text = f"Valdoria {verb} Kestria, Ombria and Orle."
    assert claims_set_against_facts(text) == [{f"Varo {verb} Temik."}] * 3
    *neighbours, (path,) = routes(text, LANDS)
    assert all("Varo's neighbour is Temik." in [each[-1] for each in own] for own in neighbours)
    assert path[-2:] == ("Varo's capital is Marnau.", "Marnau is located at Temik.")


def test_a_name_that_opens_another_clause_is_no_item_of_the_list():
    found = claims_set_against_facts("Valdoria borders Kestria, and Marnau is large.")
    assert found == [{"Varo borders Temik."}]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("Valdoria's capital lies on the Orle.", True), ("Valdoria's capital is Marnau.", False)],
)
def test_a_path_is_expected_where_the_words_go_by_way_of_a_third(text, expected):
    scorer = ConstantScorer(1)
    factcheck.check(text, kg=LANDS, scorer=scorer)
    (grounding,) = scorer.seen[-1].groundings
    assert grounding.is_about_a_third == expected


def test_namesakes_that_are_parts_of_one_thing_are_not_ambiguous(tmp_path):
    (tmp_path / "g.ttl").write_text(
        "@prefix : <https://example.com/> . @prefix s: <http://www.w3.org/2000/01/rdf-schema#> .\n"
        ':river s:label "Orle" ; :hasSource :spring ; :length 90 .\n'
        ':spring s:label "Orle" ; :elevation 700 .\n'
        ':one s:label "Tessel" ; :length 5 . :other s:label "Tessel" ; :length 6 .\n'
    )

    def reasons(name):
        report = factcheck.check(
            f"{name} is long.", kg=tmp_path / "g.ttl", scorer=ConstantScorer(1)
        )
        return [claim.reason for claim in report.flagged]

    assert (reasons("Orle"), reasons("Tessel")) == ([], ["entity ambiguous"])


def test_an_entity_that_a_claim_is_only_partly_about_gives_no_correction():
    kg = [("Valdoria", "birth date", "1901-02-03"), ("Edda Marsh", "knows", "Valdoria")]
    text = "A friend of Valdoria was born on 5 May 1950."
    report = factcheck.check(text, kg=kg, scorer=ConstantScorer(0))
    assert {claim.correction for claim in report.flagged} == {None}


LAB = [
    ("Ana Reyes", "SUPERVISES", "Ben Okoro"),
    ("Ben Okoro", "MEMBER_OF", "Tide Lab"),
    ("Cara Lund", "HEADS", "Tide Lab"),
    ("Cara Lund", "LEADS", "Kelpwatch"),
    ("Sand and snow", "CITES", "Rain after dark"),
    *((name, "type", "Person") for name in ("Ana Reyes", "Ben Okoro", "Cara Lund", "Dev Rao")),
]


@pytest.mark.parametrize(
    "text",
    [
        "Ben Okoro is supervised by Cara Lund.",
        "Ben Okoro is supervised by Cara Lund of the Tide Lab.",
        "Dev Rao knows Ana Reyes.",
    ],
)
def test_no_path_stands_in_for_a_named_relation_or_goes_through_a_type(text):
    assert routes(text, LAB) == [[]]


def test_a_title_that_reads_as_a_clause_is_one_name():
    assert routes("Rain after dark cites Sand and snow.", LAB) == [
        [("Varo cites Temik.", "Temik cites Varo.")]
    ]


def test_the_subjects_of_a_second_clause_are_no_items_of_the_list():
    assert len(routes("Cara Lund leads Kelpwatch, and Ana Reyes, Dev Rao and I help.", LAB)) == 1


def test_a_short_clause_is_one_relation_however_it_is_parsed():
    assert routes("Ana Reyes had an influence on Ben Okoro.", LAB)[0]


def test_a_relation_is_read_past_a_year_inside_it():
    found = routes("Salt Harbour was made in 2018 by Edda Marsh, and it is long.")
    assert any("Temik directed Varo." in route for each in found for route in each)


def test_a_foreign_name_does_not_make_a_short_sentence_unreadable():
    died = [("Ferdinand von Richthofen", "placeOfDeath", "Berlin")]
    assert routes("Ferdinand von Richthofen died in Berlin.", died)[0]
