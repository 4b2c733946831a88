"""An ontology gives the same plain facts as OWL, N3 or OBO, from a file, an index or a server."""

from collections import Counter

import pytest
import rdflib
from servers import oxigraph

from factcheck.references.index import index_terms
from factcheck.references.kg.ontology import UNREAD
from factcheck.references.kg.sources import build_index, from_object, open_graph
from factcheck.types import Query

OWL = """
@prefix : <http://purl.obolibrary.org/obo/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix dc: <http://purl.org/dc/terms/> .
@prefix oio: <http://www.geneontology.org/formats/oboInOwl#> .
:X_1 rdfs:label "lumocyte" ; oio:hasExactSynonym "glow cell" ; oio:hasBroadSynonym "body" ;
  :IAO_0000115 "A \\"bright\\" cell" ; :IAO_0000116 "Check this" ; oio:hasDbXref "Y:7" ;
  dc:contributor "Ada" ;
  rdfs:subClassOf [ owl:onProperty :R_1 ; owl:someValuesFrom :X_2 ] ,
    [ owl:onProperty :R_1 ; owl:allValuesFrom :X_5 ] ,
    [ owl:onProperty :R_1 ; owl:qualifiedCardinality 0 ; owl:onClass :X_5 ] ,
    [ owl:complementOf [ owl:onProperty :R_1 ; owl:someValuesFrom :X_5 ] ] ,
    [ owl:unionOf (:X_5 :X_2) ] ;
  owl:equivalentClass
    [ owl:intersectionOf (:X_3 [ owl:onProperty :BFO_0000050 ; owl:someValuesFrom :X_4 ]) ] .
:X_2 rdfs:label "lumoblast" . :X_3 rdfs:label "gland cell" . :X_4 rdfs:label "fen gland" .
:X_5 rdfs:label "dimmer" . :R_1 rdfs:label "develops from" .
"""
OBO = """format-version: 1.2

[Term]
id: X:1
name: lumocyte
def: "A \\"bright\\" cell" [Y:1]
synonym: "glow cell" EXACT []
synonym: "body" BROAD []
xref: Y:7
property_value: IAO:0000116 "Check this" xsd:string
property_value: dcterms:contributor "Ada" xsd:string
relationship: R:1 X:2 ! lumoblast
relationship: R:1 X:5 {cardinality="0"}
intersection_of: X:3
intersection_of: BFO:0000050 X:4

[Term]
id: X:6
name: old cell
is_a: X:1
is_obsolete: true

[Typedef]
id: R:1
name: develops from

[Instance]
id: X:7
instance_of: X:1
""" + "".join(
    f"\n[Term]\nid: X:{number}\nname: {name}\n"
    for number, name in enumerate(["lumoblast", "gland cell", "fen gland", "dimmer"], 2)
)
FACTS = {
    "glow cell develops from lumoblast.",
    "glow cell is a kind of gland cell.",
    "glow cell is part of fen gland.",
    "glow cell has exact synonym glow cell.",
    "glow cell has broad synonym body.",
    'glow cell\'s definition is A "bright" cell.',
}


def facts(graph, text="A glow cell develops from a dimmer."):
    (found,) = graph.retrieve([Query(text, index_terms(text), "")])
    return {candidate.fact.reading for candidate in found.candidates}


@pytest.mark.parametrize(("name", "text"), [("g.ttl", OWL), ("g.n3", OWL), ("g.obo", OBO)])
def test_a_file_and_its_index(tmp_path, name, text):
    (path := tmp_path / name).write_text("\ufeff" + text, "utf-8", newline="\r\n")
    build_index(path, tmp_path / "index", print)
    for source in (path, tmp_path / "index"):
        graph = open_graph(source, left_out := Counter())
        assert facts(graph) == FACTS
        assert not graph.link("A body.", "").mentions
        assert left_out[UNREAD] == (1 if text == OBO else 4)


def test_an_endpoint_and_an_rdflib_graph(tmp_path):
    assert facts(from_object(rdflib.Graph().parse(data=OWL), "kg")) == FACTS
    with oxigraph(tmp_path, {None: OWL}) as url:
        assert facts(open_graph(url)) == FACTS


def test_a_books_contributor_and_its_list_are_still_facts(tmp_path):
    (path := tmp_path / "g.ttl").write_text(
        '<urn:x:Fen> <http://purl.org/dc/terms/contributor> "Ada" ; <urn:x:editors> ("Ben") .'
    )
    assert facts(open_graph(path)) == {"Fen's contributor is Ada.", "Fen's editors first is Ben."}


def test_inspect_names_a_relation_with_no_label(tmp_path, cli):
    (tmp_path / "g.ttl").write_text(
        OWL.replace(':R_1 rdfs:label "develops from" .', "").replace("R_1", "RO_0009")
    )
    shown = cli("inspect", "g.ttl").stdout
    assert "a code with no label: <http://purl.obolibrary.org/obo/RO_0009>" in shown
    assert "1  housekeeping: hasDbXref" in shown
