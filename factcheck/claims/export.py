"""Documents as graphs, with the place that each triple came from."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote

from ..references.kg.vocabulary import RDF, RDFS, REPORT
from ..text.rewrite import hull
from ..text.segment import segment
from ..text.terms import FUNCTION_WORDS, NEGATION
from ..types import ClaimGraph, Document, Extractor
from .coverage import cover
from .names import Said, full_names, without_article, without_title
from .tags import Tagger
from .triage import Triage

_SOURCED = re.compile(r"\baccording to ([^,;.]+)", re.IGNORECASE)
_REPORTED, _CONDITIONAL = "is named in this report:", "is named in this condition:"
_ALIAS = "http://www.w3.org/2004/02/skos/core#altLabel"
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
    statement: str
    """The sentence, with its pronouns resolved."""
    names: dict[str, str]
    """What the extractor took a pronoun or a short name of this triple for."""


def extract_triples(
    extractor: Extractor, tagger: Tagger, text: str, source: str
) -> Iterator[Extracted]:
    parts = Triage(tagger, None, lambda terms: terms).sort(segment(text))
    for graph in extractor.extract([Document([each.kept for each in parts if each.kept])])[0]:
        for edge in cover(graph).edges:
            subject, relation, value = (phrase.text for phrase in edge.phrases)
            marks = edge.negated, edge.modality, edge.attribution or _source_named(graph)
            start, end = graph.sentence.locate(hull(edge.adds))
            texts = graph.sentence.text, graph.statement.text
            names = {
                short: end.text
                for end in (edge.subject, edge.object)
                if end.span and (short := graph.sentence.text[slice(*end.span)]) != end.text
            }
            yield Extracted(subject, relation, value, *marks, source, start, end, *texts, names)


def _source_named(graph: ClaimGraph) -> str | None:
    """Extractors mark what a verb reports, and take this for one more circumstance."""
    found = _SOURCED.search(graph.sentence.text)
    return found[0] if found else None


def _is_name(phrase: str) -> bool:
    return phrase[:1].isupper() or without_article(phrase)[:1].isupper()


def _full_names(triples: Sequence[Extracted]) -> dict[tuple[str, str], str]:
    expansions = defaultdict(set)
    for each in triples:
        for short, full in each.names.items():
            if full.endswith(f" {short}"):
                expansions[each.source, short].add(full)
    mentions = (
        Said(without_article(end), each.source, each.sentence)
        for each in triples
        for end in (each.subject, each.object)
        if _is_name(end)
    )
    return full_names(mentions, expansions)


def _relation_label(triple: Extracted) -> str:
    """A denial or a hedge stays in the relation, or the graph would assert too much."""
    denied = triple.negated and not NEGATION.search(
        f"{triple.subject} {triple.relation} {triple.object}"
    )
    hedge = triple.modality if triple.modality and triple.modality not in triple.relation else None
    return " ".join(filter(None, (hedge, "not" * denied, triple.relation or "is described as")))


def _asserted(triples: Sequence[Extracted]) -> Iterator[Extracted]:
    """Keep a report or a condition as one whole sentence, since no triple of it holds alone."""
    for _, group in groupby(triples, lambda each: (each.source, each.sentence)):
        edges = list(group)
        said = edges[0].statement.rstrip(".")
        whole = edges[0]._replace(object=said, negated=False, modality=None)
        if speakers := dict.fromkeys(filter(None, (_speaker(each, edges) for each in edges))):
            for each in edges:  # the encoder overlooks a "critics say" at the end
                if each.attribution and not _SOURCED.match(each.attribution):
                    rest = said.removesuffix(f", {each.attribution}")
                    said = said if rest == said else f"{each.attribution} that {rest}"
            for speaker in speakers:
                yield whole._replace(subject=speaker, relation=_REPORTED, object=said)
        elif any(each.modality == "if" for each in edges):
            for subject in dict.fromkeys(each.subject for each in edges):
                yield whole._replace(subject=subject, relation=_CONDITIONAL)
        else:
            yield from edges


def _speaker(triple: Extracted, edges: Sequence[Extracted]) -> str | None:
    """Return the words that a claim must have to repeat a report: "critics", "allegedly"."""
    if not (attribution := triple.attribution):
        return triple.modality if triple.modality and triple.modality.endswith("ly") else None
    if sourced := _SOURCED.match(attribution):
        return sourced[1]
    subjects = (each.subject for each in edges if each.subject.lower() not in FUNCTION_WORDS)
    speaker = next((each for each in subjects if each and attribution.startswith(each)), "")
    # "She denied that she sold it": her name alone is in the claim that she did.
    is_own = any(
        each.subject.lower() in {*FUNCTION_WORDS, speaker.lower()}
        and not f"{each.subject} {each.relation}".startswith(attribution)
        for each in edges
        if each.attribution == attribution
    )
    return speaker if speaker and not is_own else attribution


def turtle(triples: Sequence[Extracted]) -> bytes:
    """Write each triple, and an `rdf:Statement` that gives its source, offsets and sentence."""
    from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, serialize

    written: dict[Triple, None] = {}

    def named(kind: str, label: str, iri: str = "") -> NamedNode:
        node = NamedNode(iri or f"{_OURS}{kind}:{quote(label.lower().replace(' ', '_'), safe='')}")
        written[Triple(node, NamedNode(f"{RDFS}label"), Literal(label))] = None
        return node

    names = _full_names(triples)

    def entity(phrase: str, source: str) -> NamedNode:
        name = without_article(phrase) or source
        return named("entity", names.get((source, name), name))

    for (source, name), full in names.items():
        for alias in (name, without_title(full)):
            if alias.lower() != full.lower():
                written[Triple(entity(name, source), NamedNode(_ALIAS), Literal(alias))] = None
    for number, each in enumerate(_asserted(triples)):
        subject = entity(each.subject, each.source)
        relation = named("verb", _relation_label(each), REPORT * (each.relation == _REPORTED))
        is_name = _is_name(each.object) and each.relation not in (_REPORTED, _CONDITIONAL)
        value = entity(each.object, each.source) if is_name else Literal(each.object)
        if value == subject:  # "The Polar Research Institute is PRI"
            continue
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
