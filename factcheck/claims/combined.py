"""Several extractors as one."""

from collections.abc import Sequence
from dataclasses import replace

from ..system import plugins
from ..text.terms import terms_of
from ..types import ClaimGraph, Document, Edge, Extractor


class CombinedExtractor:
    """The first extractor's reading of each sentence stands. The others add the edges it lacks."""

    def __init__(self, extractors: Sequence[Extractor]) -> None:
        self._extractors = extractors
        self.fingerprint = " + ".join(extractor.fingerprint for extractor in extractors)

    def extract(self, documents: Sequence[Document]) -> list[list[ClaimGraph]]:
        found = zip(*(extractor.extract(documents) for extractor in self._extractors), strict=True)
        return [[_merged(graphs) for graphs in zip(*document, strict=True)] for document in found]


def _merged(graphs: Sequence[ClaimGraph]) -> ClaimGraph:
    edges = list(graphs[0].edges)
    for edge in (edge for graph in graphs[1:] for edge in graph.edges):
        if not any(_same(edge, known) for known in edges):
            edges.append(edge)
    return replace(graphs[0], edges=tuple(edges))


def _same(first: Edge, second: Edge) -> bool:
    """Edges are one if they join the same things by the same words, or by no words of the text."""
    ends = [
        {frozenset(terms_of(end.text)) for end in (edge.subject, edge.object)}
        for edge in (first, second)
    ]
    own, other = (set(terms_of(edge.relation.text)) for edge in (first, second))
    implied = not (first.relation.span and second.relation.span)
    return (
        ends[0] == ends[1]
        and first.negated == second.negated
        and (implied or own == other or bool(own & other))
    )


def extractor_named(name: str) -> Extractor:
    """Return an extractor by its name, or several joined by `+` as one."""
    parts: list[Extractor] = [plugins.shared("extractor", part) for part in name.split("+")]
    return CombinedExtractor(parts) if parts[1:] else parts[0]
