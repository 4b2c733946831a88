"""Tying the triples that a model wrote to the words of the sentence."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache

from factcheck.system import plugins
from factcheck.text.rewrite import Span, overlap
from factcheck.text.terms import WORD, fold, term_of
from factcheck.types import ClaimGraph, Document, Edge, Phrase


class Found(NamedTuple):
    """A triple with spans in the statement, where its words could be found."""

    subject: Phrase
    relation: Phrase
    object: Phrase
    negated: bool = False
    modality: str | None = None
    attribution: str | None = None


def _key(word: str) -> str:
    return term_of(word) or fold(word)


def anchored(statement: str, text: str, near: Span | None = None) -> Phrase:
    """Find `text` in `statement`, whatever its case and endings. Of several places, the nearest."""
    words = list(WORD.finditer(statement))
    keys, wanted = [_key(word[0]) for word in words], [_key(word) for word in WORD.findall(text)]
    places = [
        (words[start].start(), words[start + len(wanted) - 1].end())
        for start in range(len(keys) if wanted else 0)
        if keys[start : start + len(wanted)] == wanted
    ]
    places = [
        match.span() for match in re.finditer(rf"(?<!\w){re.escape(text)}(?!\w)", statement) if text
    ] or places
    return Phrase(
        text, min(places, key=lambda place: abs(place[0] - (near or (0, 0))[0]), default=None)
    )


def with_edges(graph: ClaimGraph, triples: Iterable[Found]) -> ClaimGraph:
    """Give `graph` these edges. Each word is added by the first edge that uses it."""
    edges: list[Edge] = []
    claimed: list[Span] = []
    for triple in dict.fromkeys(triples):
        subject, relation, value = (_in_sentence(graph, phrase) for phrase in triple[:3])
        spans = [phrase.span for phrase in (subject, relation, value) if phrase.span]
        if not spans and triple.negated:
            spans = [(0, len(graph.sentence.text))]
        adds = [span for span in spans if not any(overlap(span, other) for other in claimed)]
        if spans:
            edges.append(
                Edge(subject, relation, value, tuple(sorted({*(adds or spans[-1:])})), *triple[3:])
            )
            claimed += adds
    return replace(graph, edges=tuple(edges))


def _in_sentence(graph: ClaimGraph, phrase: Phrase) -> Phrase:
    span = phrase.span and graph.statement.to_source(phrase.span)
    return Phrase(phrase.text, span if span and span[0] < span[1] else None)


class ModelExtractor:
    """An extractor whose model reads whole statements.

    Pronouns, lists, tables and short answers are first read as `openie` reads them.
    """

    def __init__(self) -> None:
        self._reader = plugins.shared("extractor", "openie")
        self._recent: LRUCache[str, Sequence[Found]] = LRUCache(4096)
        self._lock = Lock()

    def triples(self, statements: Sequence[str]) -> Sequence[Sequence[Found]]:
        raise NotImplementedError

    def extract(self, documents: Sequence[Document]) -> list[list[ClaimGraph]]:
        graphs: list[list[ClaimGraph]] = self._reader.extract(documents)
        statements = dict.fromkeys(
            g.statement.text for each in graphs for g in each if not g.sentence.cells
        )
        with self._lock:
            found = {text: self._recent[text] for text in statements if text in self._recent}
        if new := [text for text in statements if text not in found]:
            found |= zip(new, self.triples(new), strict=True)
        with self._lock:
            self._recent.update(found)
        return [
            [
                graph if graph.sentence.cells else with_edges(graph, found[graph.statement.text])
                for graph in each
            ]
            for each in graphs
        ]
