"""One sentence's claim graph, set beside the evidence that its references offer."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from threading import Lock

from cachetools import LRUCache

from ..claims.coverage import cover
from ..errors import PluginError
from ..text.rewrite import Rewrite, Span, overlap
from ..text.terms import terms_of
from ..types import (
    Alignment,
    Candidate,
    ClaimGraph,
    Document,
    Edge,
    Extractor,
    Fact,
    Phrase,
    Query,
    Reference,
    Retrieval,
    Sentence,
)
from ..values import Comparison, Date, StatedText, compare_values
from ..values.computing import Material, compute
from ..values.relative import today_in, values_as_of
from .evidence import choose_evidence, weigh_all
from .glosses import glossed
from .results import candidates_for, settle_every_amount, settled, still_needed

_PARSED_EVIDENCE_KEPT = 4096


class Aligner:
    """Aligns with one extractor. Training and checking both go through it."""

    def __init__(self, extractor: Extractor, parse_evidence: bool = True) -> None:
        self._extractor = extractor
        self._parse_evidence = parse_evidence
        self._parsed: LRUCache[str, tuple[Edge, ...]] = LRUCache(_PARSED_EVIDENCE_KEPT)
        self._lock = Lock()

    def extract(self, documents: Sequence[Document]) -> list[list[ClaimGraph]]:
        graphs = self._extractor.extract(documents)
        returned = [[graph.sentence for graph in document] for document in graphs]
        if returned != [list(document.sentences) for document in documents]:
            raise PluginError("The extractor must return one graph for each sentence, in order.")
        return graphs

    def align(
        self,
        graph: ClaimGraph,
        query: Query,
        retrievals: Sequence[Retrieval],
        references: Sequence[Reference],
        budget: int,
    ) -> Alignment:
        dated = next((each.today for each in retrievals if each.today), None)
        today = today_in(dated.fact.reading) if dated else None
        if days := _days_meant(query.statement, today):
            query = replace(query, terms=days.union(query.terms))
            retrievals = [each.retrieve([query])[0] for each in references]
        candidates = [candidate for retrieval in retrievals for candidate in retrieval.candidates]
        weights = weigh_all(references, query.terms, candidates)
        chosen = choose_evidence(
            candidates,
            weights,
            weigh_all(references, set(terms_of(query.background))),
            frozenset(terms_of(query.statement)),
            budget,
        )

        def compared(chosen: Sequence[Candidate]) -> tuple[Comparison, ...]:
            stated = [_stated(candidate, today) for candidate in chosen]
            return compare_values(query.statement, stated, weights, partial(_owner, graph), today)

        values = compared(chosen)
        now = (today, dated.fact) if today and dated else None
        material = Material(retrievals, [each.fact for each in chosen], now)
        computations = compute(query, graph.sentence.text, values, material)
        if worked := any(each.fact for each in computations):
            results = candidates_for(computations)
            held = frozenset().union(*(each.terms for each in results))
            weights = dict.fromkeys(sorted(held.intersection(query.terms)), 1.0) | weights
            if settle_every_amount(computations, values):
                chosen = [*results, *still_needed(chosen, held, query.terms)]
                values = compared(chosen)
            else:
                chosen = [*chosen, *results]
            values = settled(values, computations, chosen)
        facts = glossed([candidate.fact for candidate in chosen], values)
        return Alignment(
            claims=graph,
            evidence=facts,
            evidence_edges=self._evidence_edges(facts) if self._parse_evidence else (),
            weights=weights,
            values=values,
            # Only a graph can vouch that it has nothing, and another reference may have it.
            # Two things that are compared need no fact between them.
            unconnected=retrievals[0].unconnected if len(retrievals) == 1 and not worked else (),
            ambiguous=tuple(span for retrieval in retrievals for span in retrieval.ambiguous),
            computations=computations,
        )

    def _evidence_edges(self, facts: Sequence[Fact]) -> tuple[tuple[Edge, ...], ...]:
        texts = [fact.reading for fact in facts if not fact.triple]
        with self._lock:
            parsed = {text: self._parsed[text] for text in texts if text in self._parsed}
        new = [text for text in texts if text not in parsed]
        documents = [Document([Sentence(0, Rewrite(text))]) for text in new]
        for text, (graph,) in zip(new, self.extract(documents), strict=True):
            parsed[text] = cover(graph).edges
        with self._lock:
            self._parsed.update(parsed)
        return tuple(
            (_own_edge(fact.triple, fact.reading),) if fact.triple else parsed[fact.reading]
            for fact in facts
        )


def _days_meant(statement: str, today: date | None) -> frozenset[str]:
    """Return the search terms of the days that "next Friday" and the like may mean."""
    return frozenset(
        replace(value, readings=(reading,)).term
        for value in (values_as_of(statement, today) if today else ())
        if isinstance(value, Date) and value.relative
        for reading in value.readings
    )


def _stated(candidate: Candidate, today: date | None) -> StatedText:
    fact = candidate.fact
    cells = fact.row.cells if fact.row else ()
    return StatedText(
        fact.reading,
        fact.lead,
        candidate.nearby_terms,
        (fact.triple or fact.owners or ("",))[0].partition(", ")[0],
        "; ".join(f"{cell.column} {cell.written}" for cell in cells if cell.written != cell.value),
        # An article's "yesterday" counts from the day that it was written.
        today if fact.role != "context" else None,
    )


def _owner(graph: ClaimGraph, span: Span) -> tuple[str, str]:
    place = graph.statement.to_source(span)
    for edge in graph.edges:
        if any(overlap(place, added) for added in edge.adds):
            return edge.subject.text, f"{edge.relation.text} {edge.object.text}"
    return "", ""


def _own_edge(triple: tuple[str, str, str], reading: str) -> Edge:
    def place(text: str, start: int) -> Span | None:
        return (start, start + len(text)) if text and start >= 0 else None

    subject, relation, value = triple
    return Edge(
        Phrase(subject, place(subject, 0 if reading.startswith(subject) else -1)),
        Phrase(relation, place(relation, reading.find(relation))),
        Phrase(value, place(value, reading.rfind(value))),
        adds=((0, len(reading)),),
    )
