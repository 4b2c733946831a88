"""From a row's labels, of whatever kind, to targets for its edges."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from enum import IntEnum
from typing import NamedTuple

from factcheck.evaluation.gold import Gold, GoldEdge
from factcheck.text.rewrite import Span, overlap
from factcheck.text.terms import WORD, term_of, terms_of
from factcheck.types import Alignment, ClaimGraph


class Target(IntEnum):
    UNKNOWN = -1
    SUPPORTED = 0
    CONTRADICTED = 1
    UNSUPPORTED = 2
    WRONG = 3
    """One of the two, and the labels do not say which."""
    SUSPECT = 4
    """At least one of the edges so marked is wrong."""


class Targets(NamedTuple):
    edges: list[Target]
    blame: list[Target]
    """One for each span that an edge adds: SUPPORTED, WRONG or UNKNOWN."""


_FAULTS = {
    "contradicted": Target.CONTRADICTED,
    "unsupported": Target.UNSUPPORTED,
    None: Target.WRONG,
}
_SMALL_EDIT = 2  # edges


def is_located(gold: Gold) -> bool:
    """Say whether the labels tell which sentences are wrong, not only that the response is."""
    wrong_edges = any(edge.label != "supported" for edge in gold.edges or ())
    return not gold.hallucinated or bool(gold.spans or gold.original or wrong_edges)


def targets_of(graphs: Sequence[ClaimGraph], response: str, gold: Gold) -> list[Targets]:
    if not gold.hallucinated:
        return [_uniform(graph, Target.SUPPORTED) for graph in graphs]
    if gold.spans:
        faults = [((span.start, span.end), _FAULTS[span.label]) for span in gold.spans]
        return [_from_spans(graph, faults) for graph in graphs]
    if gold.original:
        changes = _changes(gold.original, response)
        return [_from_edit(graph, changes) for graph in graphs]
    if is_located(gold):
        return _from_edges(graphs, [edge for edge in gold.edges or () if edge.label != "supported"])
    return [_uniform(graph, Target.SUSPECT) for graph in graphs]


def route_targets(alignment: Alignment, own: Targets) -> Iterator[tuple[Alignment, Targets]]:
    """Label the masked pairs of a sentence about a graph, where its own labels settle them."""
    for edges, routes, is_whole, _ in alignment.groundings:
        targets = {own.edges[place] for place in edges}
        if len(routes) == 1 and not any(own.edges):
            target = Target.SUPPORTED
        elif is_whole and targets & {Target.CONTRADICTED, Target.UNSUPPORTED, Target.WRONG}:
            target = Target.WRONG
        else:
            continue
        yield from ((each.masked, _uniform(each.masked.claims, target)) for each in routes)


def _uniform(graph: ClaimGraph, target: Target) -> Targets:
    blame = Target.SUPPORTED if target == Target.SUPPORTED else Target.UNKNOWN
    return Targets([target] * len(graph.edges), [blame for edge in graph.edges for _ in edge.adds])


def _fault_in(graph: ClaimGraph, span: Span, faults: Sequence[tuple[Span, Target]]) -> Target:
    """Return the label on a span's content words. A stray "the" in a labelled span is no fault."""
    words = list(WORD.finditer(graph.sentence.text, *span))
    for word in [word for word in words if term_of(word[0])] or words:
        place = graph.sentence.locate(word.span())
        for fault, target in faults:
            if overlap(place, fault):
                return target
    return Target.SUPPORTED


def _from_spans(graph: ClaimGraph, faults: Sequence[tuple[Span, Target]]) -> Targets:
    found = [[_fault_in(graph, span, faults) for span in edge.adds] for edge in graph.edges]
    blame = [Target.WRONG if target else Target.SUPPORTED for edge in found for target in edge]
    whole = graph.sentence.start, graph.sentence.end
    if not any(blame) and any(overlap(whole, fault) for fault, _ in faults):
        return _uniform(graph, Target.SUSPECT)
    return Targets([max(edge) for edge in found], blame)


def _changes(original: str, edited: str) -> list[Span]:
    """Return the edited text's new words, and an empty span wherever words were only removed."""
    words = list(WORD.finditer(edited))
    matcher = SequenceMatcher(
        None, WORD.findall(original.lower()), [word[0].lower() for word in words], autojunk=False
    )
    return [
        (words[start].start(), words[end - 1].end())
        if end > start
        else (words[max(start - 1, 0)].end(),) * 2
        for operation, _, _, start, end in matcher.get_opcodes()
        if operation != "equal" and words
    ]


def _from_edit(graph: ClaimGraph, changes: Sequence[Span]) -> Targets:
    sentence = graph.sentence
    inside = [span for span in changes if span[0] <= sentence.end and span[1] >= sentence.start]
    if not inside:
        return _uniform(graph, Target.SUPPORTED)
    edges, blame = _from_spans(graph, [(span, Target.WRONG) for span in inside])
    changed = edges.count(Target.WRONG)
    if not changed:
        return _uniform(graph, Target.SUSPECT)
    if changed <= _SMALL_EDIT:
        return Targets(edges, blame)
    # A rewrite also changes words that were right.
    return Targets(
        [Target.SUSPECT if target else target for target in edges],
        [Target.UNKNOWN if target else target for target in blame],
    )


def _from_edges(graphs: Sequence[ClaimGraph], wrong: Sequence[GoldEdge]) -> list[Targets]:
    """Suspect the edges that hold a wrong triple's words, in the sentence that fits it best."""
    targets = [_uniform(graph, Target.SUPPORTED) for graph in graphs]
    stated = [set(terms_of(graph.statement.text)) for graph in graphs]
    for gold in wrong if graphs else ():
        parts = gold.triple or ["", gold.predicate, gold.argument]
        whole, telling = set(terms_of(" ".join(parts))), set(terms_of(" ".join(parts[1:])))
        fits = [len(whole & terms) + len(telling & terms) for terms in stated]
        index = fits.index(max(fits))
        graph = graphs[index]
        if Target.SUSPECT not in targets[index].edges:
            targets[index] = _uniform(graph, Target.UNKNOWN)
        for position, edge in enumerate(graph.edges):
            if telling & set(terms_of(" ".join(map(graph.statement.excerpt, edge.adds)))):
                targets[index].edges[position] = Target.SUSPECT
    return targets
