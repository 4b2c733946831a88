"""RDF files and rdflib graphs, read as triples with names."""

import logging
import re
from collections import defaultdict
from pathlib import Path

from rdflib import OWL, RDF, BNode, Dataset, Graph, Literal, URIRef
from rdflib.term import Node

from .._files import format_of, read_text
from ..errors import InputError
from ..text.terms import words_of_key
from .graph import GraphReference, Triple
from .wording import entity_words, local_name

_FORMATS = {".ttl": "turtle", ".nt": "nt", ".nq": "nquads", ".trig": "trig"}
_LABELS = ("prefLabel", "label", "name", "title")
_ALIASES = ("altLabel", "alternateName", "alias", "nick")
_DIRECT_CLAIM = URIRef("http://wikiba.se/ontology#directClaim")


def read_rdf(path: Path) -> GraphReference:
    if (syntax := _FORMATS.get(format_of(path))) is None:
        raise InputError(
            f"{path}: not a graph format that factcheck reads. "
            f"Give a {', '.join(_FORMATS)} or .json file."
        )
    text = read_text(path)
    graph = Dataset(default_union=True) if syntax in ("nquads", "trig") else Graph()
    # rdflib logs a traceback for each odd IRI or literal, which published graphs are full of.
    logging.getLogger("rdflib.term").setLevel(logging.ERROR)
    try:
        graph.parse(data=text, format=syntax, publicID="file:///")
    except Exception as error:  # rdflib's parsers raise many unrelated types
        line = getattr(error, "lines", text.count("\n")) + 1
        if bad_line := re.search(r"Invalid line(?: \(.*\))?:\s+'?(.{1,40})", str(error)):
            line = text.count("\n", 0, max(0, text.find(bad_line[1].rstrip("'")))) + 1
        why = getattr(error, "_why", None) or str(error).partition("\n")[0][:120]
        raise InputError(f"{path}:{line}: broken {syntax} ({why}). Mend the file there.") from None
    return from_rdf(graph, str(path))


def _id(node: Node) -> str:
    return f"_:{node}" if isinstance(node, BNode) else str(node)


def from_rdf(graph: Graph, source: str) -> GraphReference:
    ranked: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
    parts: defaultdict[str, dict[str, str]] = defaultdict(dict)
    triples = []
    for subject, relation, value in graph.triples((None, None, None)):
        key = local_name(str(relation))
        literal = isinstance(value, Literal)
        foreign = isinstance(value, Literal) and not (value.language or "en").startswith("en")
        if literal and key in _LABELS + _ALIASES:
            ranked[_id(subject)].append(
                ((_LABELS + _ALIASES).index(key) + 10 * foreign, str(value))
            )
            continue
        if literal and key in ("givenName", "familyName"):
            parts[_id(subject)][key] = str(value)
        elif not foreign and not _is_schema(relation, value):
            triples.append(Triple(_id(subject), str(relation), _id(value), literal))

    for node, part in parts.items():
        ranked[node].append(
            (len(_LABELS), " ".join(part[key] for key in sorted(part, reverse=True)))
        )
    classes = {triple.object for triple in triples if triple.relation == str(RDF.type)}
    for node in {t.subject for t in triples} | {t.object for t in triples if not t.literal}:
        if not any(rank <= len(_LABELS) for rank, _ in ranked[node]):
            name = words_of_key(local_name(node)) if node in classes else local_name(node)
            ranked[node].append(
                (len(_LABELS), "something" if node[:2] == "_:" else entity_words(name))
            )
    names = {node: [name for _, name in sorted(found)] for node, found in ranked.items()}
    for entity, predicate in graph.subject_objects(_DIRECT_CLAIM):
        if str(entity) in names:
            names[str(predicate)] = names[str(entity)]
    functional = {str(node) for node in graph.subjects(RDF.type, OWL.FunctionalProperty)}
    # rdflib's order changes between runs, and the evidence must not.
    triples.sort(key=lambda t: (names[t.subject], t.relation, names.get(t.object, [t.object]), t))
    return GraphReference(triples, source, names, functional)


def _is_schema(relation: Node, value: Node) -> bool:
    """Say whether a triple describes the graph's vocabulary, not the world."""
    owl = "http://www.w3.org/2002/07/owl"
    is_owl_type = relation == RDF.type and str(value).startswith(owl)
    return relation == _DIRECT_CLAIM or str(relation).startswith(owl) or is_owl_type
