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
    Query,
    Reference,
    Retrieval,
    Sentence,
)
from ..values import Comparison, Date, StatedText, compare_values
from ..values.computing import Material, compute
from ..values.relative import today_in, values_as_of
from .evidence import choose_evidence, favouring_roundings, weigh_all
from .glosses import glossed
from .results import candidates_for, settle_every_amount, settled, still_needed
from .routes import grounded, own_edge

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
            favouring_roundings(candidates, query.statement),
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
        if any(each.fact for each in computations):
            results = candidates_for(computations)
            held = frozenset().union(*(each.terms for each in results))
            weights = dict.fromkeys(sorted(held.intersection(query.terms)), 1.0) | weights
            if settle_every_amount(computations, values):
                chosen = [*results, *still_needed(chosen, held, query.terms)]
                values = compared(chosen)
            else:
                chosen = [*chosen, *results]
            values = settled(values, computations, chosen)
        facts = glossed([candidate.fact for candidate in chosen], values, query.statement)
        alignment = Alignment(
            claims=graph,
            evidence=facts,
            evidence_edges=(),
            weights=weights,
            values=values,
            ambiguous=tuple(span for retrieval in retrievals for span in retrieval.ambiguous),
            # Two graphs would link the same words twice, to nodes that nothing joins.
            links=next((each.links for each in retrievals if each.links), ()),
            computations=computations,
        )
        offered = [each.fact for each in sorted(candidates, key=lambda each: -each.priority)]
        alignment = grounded(alignment, offered, len(retrievals) == 1)
        edges = self._evidence_edges(alignment.evidence) if self._parse_evidence else ()
        return replace(alignment, evidence_edges=edges)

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
        return tuple((own_edge(fact),) if fact.triple else parsed[fact.reading] for fact in facts)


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
        bool(fact.row and fact.row.is_of_outflows),
        candidate.priority < 0,
    )


def _owner(graph: ClaimGraph, span: Span) -> tuple[str, str]:
    place = graph.statement.to_source(span)
    for edge in graph.edges:
        if any(overlap(place, added) for added in edge.adds):
            return edge.subject.text, f"{edge.relation.text} {edge.object.text}"
    return "", ""
