"""Making sure that every word of a sentence belongs to an edge."""

from dataclasses import replace

from ..errors import PluginError
from ..text.rewrite import Span
from ..text.terms import WORD, term_of
from ..types import ClaimGraph, Edge, Phrase


def cover(graph: ClaimGraph) -> ClaimGraph:
    """Add a claim for each run of content words that the extractor left out."""
    text = graph.sentence.text
    # A row's column names are the table's words, and were only copied in.
    owned = bytearray([bool(graph.sentence.cells)]) * len(text)
    for _, (start, end) in graph.sentence.cells:
        owned[start:end] = bytes(end - start)
    for edge in graph.edges:
        if not edge.adds or not all(0 <= start < end <= len(text) for start, end in edge.adds):
            raise PluginError(
                f"The extractor gave an edge with the spans {edge.adds} in a sentence of "
                f"{len(text)} characters. Each edge must add words of its own sentence."
            )
        for start, end in edge.adds:
            owned[start:end] = b"\1" * (end - start)
    runs: list[Span] = []
    for word in WORD.finditer(text):
        if term_of(word[0]) and not any(owned[word.start() : word.end()]):
            joins = runs and not any(owned[runs[-1][1] : word.start()])
            runs.append((runs.pop()[0] if joins else word.start(), word.end()))
    if not graph.edges and not runs:
        runs = [(0, len(text))]
    topic = graph.edges[0].subject if graph.edges else Phrase(graph.sentence.lead)
    extra = [
        Edge(topic, Phrase(""), Phrase(text[start:end], (start, end)), ((start, end),))
        for start, end in runs
    ]
    edges = sorted([*graph.edges, *extra], key=lambda edge: max(edge.adds))
    return replace(graph, edges=tuple(edges))
