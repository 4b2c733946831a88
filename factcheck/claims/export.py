"""Documents as graphs, with the place that each triple came from."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote

from ..references.kg.vocabulary import RDF, RDFS
from ..text.rewrite import hull
from ..text.segment import segment
from ..text.terms import NEGATION
from ..types import Document, Extractor
from .coverage import cover
from .tags import Tagger
from .triage import Triage

_ARTICLE = re.compile(r"^(?:the|an?) ", re.IGNORECASE)
_OURS = "urn:factcheck-kg:"


class Extracted(NamedTuple):
    subject: str
    relation: str
    object: str
    negated: bool
    modality: str | None
    attribution: str | None
    source: str
    start: int
    end: int
    sentence: str


def extract_triples(
    extractor: Extractor, tagger: Tagger, text: str, source: str
) -> Iterator[Extracted]:
    parts = Triage(tagger, None, lambda terms: terms).sort(segment(text))
    for graph in extractor.extract([Document([each.kept for each in parts if each.kept])])[0]:
        for edge in cover(graph).edges:
            subject, relation, value = (phrase.text for phrase in edge.phrases)
            marks = edge.negated, edge.modality, edge.attribution
            start, end = graph.sentence.locate(hull(edge.adds))
            yield Extracted(
                subject, relation, value, *marks, source, start, end, graph.sentence.text
            )


def _relation_label(triple: Extracted) -> str:
    """A denial, a hedge or a speaker stays in the relation, or the graph would assert too much."""
    denied = triple.negated and not NEGATION.search(
        f"{triple.subject} {triple.relation} {triple.object}"
    )
    hedge = triple.modality if triple.modality and triple.modality not in triple.relation else None
    label = " ".join(filter(None, (hedge, "not" * denied, triple.relation or "is described as")))
    return f"{label} (according to: {triple.attribution})" if triple.attribution else label


def turtle(triples: Iterable[Extracted]) -> bytes:
    """Write each triple, and an `rdf:Statement` that gives its source, offsets and sentence."""
    from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, serialize

    written: dict[Triple, None] = {}

    def named(kind: str, label: str) -> NamedNode:
        node = NamedNode(f"{_OURS}{kind}:{quote(label.lower().replace(' ', '_'), safe='')}")
        written[Triple(node, NamedNode(f"{RDFS}label"), Literal(label))] = None
        return node

    for number, each in enumerate(triples):
        subject = named("entity", _ARTICLE.sub("", each.subject) or each.source)
        relation = named("verb", _relation_label(each))
        is_name = each.object[:1].isupper() or _ARTICLE.sub("", each.object)[:1].isupper()
        value = named("entity", _ARTICLE.sub("", each.object)) if is_name else Literal(each.object)
        about = {
            "type": NamedNode(f"{RDF}Statement"),
            "subject": subject,
            "predicate": relation,
            "object": value,
        }
        place: dict[str, str | int] = {
            "source": each.source,
            "start": each.start,
            "end": each.end,
            "sentence": each.sentence,
        }
        statement = BlankNode(f"s{number}")
        written[Triple(subject, relation, value)] = None
        written |= dict.fromkeys(
            Triple(statement, NamedNode(RDF + key), term) for key, term in about.items()
        )
        written |= dict.fromkeys(
            Triple(statement, NamedNode(_OURS + key), Literal(text)) for key, text in place.items()
        )
    return (
        serialize(
            written, format=RdfFormat.TURTLE, prefixes={"rdf": RDF, "rdfs": RDFS, "fc": _OURS}
        )
        or b""
    )
