"""From a response and its references to claim graphs with evidence: all that precedes scoring."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from threading import Lock
from typing import Any

from cachetools import LRUCache

from ._coverage import cover
from ._evidence import BUDGET, FIRST_BUDGET, choose_evidence, weigh_all
from .asides import Aside, Triage
from .errors import InputError, PluginError
from .limits import MAX_STATEMENT
from .references.index import index_terms
from .text.language import is_foreign
from .text.rewrite import Rewrite, Span, overlap
from .text.segment import segment
from .text.terms import terms_of
from .types import (
    Alignment,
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
from .values import StatedText, compare_values

_PARSED_EVIDENCE_KEPT = 4096


@dataclass(frozen=True)
class Reading:
    """A response, divided into what is scored, what is set aside and what cannot be read."""

    alignments: list[Alignment]
    asides: list[Aside]
    foreign: list[Sentence]
    with_user: Callable[[Sequence[int]], list[Alignment]] | None
    """Aligns some sentences again with the user's own words too, if there are any."""
    roles: Collection[str]


class Aligner:
    """Reads responses with one extractor. Training and checking both go through it."""

    def __init__(self, extractor: Extractor, parse_evidence: bool = True) -> None:
        self._extractor = extractor
        self._parse_evidence = parse_evidence
        self._parsed: LRUCache[str, tuple[Edge, ...]] = LRUCache(_PARSED_EVIDENCE_KEPT)
        self._lock = Lock()

    def read(self, text: str, question: str | None, references: Sequence[Reference]) -> Reading:
        return Reader(self, question, references).add(segment(text))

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
        candidates = [candidate for retrieval in retrievals for candidate in retrieval.candidates]
        weights = weigh_all(references, query.terms, candidates)
        chosen = choose_evidence(
            candidates,
            weights,
            weigh_all(references, set(terms_of(query.background))),
            frozenset(terms_of(query.statement)),
            budget,
        )
        facts = tuple(candidate.fact for candidate in chosen)
        stated = [
            StatedText(
                c.fact.reading,
                c.fact.lead,
                c.nearby_terms,
                (c.fact.triple or c.fact.owners or ("",))[0].partition(", ")[0],
            )
            for c in chosen
        ]
        return Alignment(
            claims=graph,
            evidence=facts,
            evidence_edges=self._evidence_edges(facts) if self._parse_evidence else (),
            weights=weights,
            values=compare_values(query.statement, stated, weights, partial(_owner, graph)),
            # Only a graph can vouch that it has nothing, and another reference may have it.
            unconnected=retrievals[0].unconnected if len(retrievals) == 1 else (),
            ambiguous=tuple(span for retrieval in retrievals for span in retrieval.ambiguous),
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


class Reader:
    """Reads one response, all at once or a few sentences at a time, with the same result."""

    def __init__(
        self,
        aligner: Aligner,
        question: str | None,
        references: Sequence[Reference],
        only: Sequence[Span] | None = None,
    ) -> None:
        self._only, self._identity = only, object()
        self._aligner, self._question, self._references = aligner, question, references
        trusted = [each for each in references if getattr(each, "role", None) != "user"]
        self._trusted = trusted or references
        acted = any(getattr(each, "acted", False) for each in references)
        self._triage = Triage(question, partial(weigh_all, references), acted)
        self._sentences: list[Sentence] = []
        self._statements: list[str] = []
        self._memory: dict[object, Any] = {}

    def add(self, sentences: Sequence[Sentence]) -> Reading:
        asides: list[Aside] = []
        foreign: list[Sentence] = []
        known = len(self._sentences)
        for sentence in sentences:
            kept, set_aside = self._triage.split(sentence)
            asides += set_aside if self._is_wanted(sentence) else []
            if kept and len(kept.text) > MAX_STATEMENT:
                raise InputError(
                    f"The table row or JSON field at character {kept.start:,} has "
                    f"{len(kept.text):,} characters with its headers or key, and the limit is "
                    f"{MAX_STATEMENT:,}. Shorten them."
                )
            if kept and not is_foreign(kept.text):
                self._sentences.append(kept)
            elif kept and self._is_wanted(kept):
                foreign.append(kept)
        graphs, queries, budgets = [], [], []
        # The earlier sentences go in again, because pronouns point back to them.
        document = Document(tuple(self._sentences), self._question, self._memory)
        for graph in self._aligner.extract([document])[0][known:]:
            wanted = self._is_wanted(graph.sentence)
            if self._triage.is_title(graph):
                asides += [Aside((graph.sentence.start, graph.sentence.end), "heading")] * wanted
                continue
            budget = BUDGET if self._statements else FIRST_BUDGET
            query = self._query(graph := cover(graph))
            if wanted:
                graphs.append(graph)
                queries.append(query)
                budgets.append(budget)

        def align(references: Sequence[Reference], indexes: Sequence[int]) -> list[Alignment]:
            asked = [queries[index] for index in indexes]
            retrievals = zip(*(each.retrieve(asked) for each in references), strict=True)
            return [
                replace(
                    self._aligner.align(
                        graphs[index], queries[index], found, references, budgets[index]
                    ),
                    response=self._identity,
                )
                for index, found in zip(indexes, retrievals, strict=True)
            ]

        has_user = len(self._trusted) < len(self._references)
        return Reading(
            align(self._trusted, range(len(graphs))),
            sorted(asides),
            foreign,
            partial(align, self._references) if has_user else None,
            {getattr(each, "role", "context") for each in self._references},
        )

    def _is_wanted(self, sentence: Sentence) -> bool:
        whole = sentence.start, sentence.end
        return self._only is None or any(overlap(whole, span) for span in self._only)

    def _query(self, graph: ClaimGraph) -> Query:
        # The opening sentence usually names the topic; the last one, what is in focus.
        earlier = dict.fromkeys(self._statements[:1] + self._statements[-1:])
        subjects = dict.fromkeys(edge.subject.text for edge in graph.edges[:2])
        background = " ; ".join([*subjects, *earlier, (self._question or "")[-500:]])
        self._statements.append(graph.statement.text)
        # A relation that the extractor names itself, as REBEL does Wikidata's, is sought by name.
        named = " ".join(edge.relation.text for edge in graph.edges if not edge.relation.span)
        return Query(
            graph.statement.text,
            index_terms(graph.statement.text).union(terms_of(named)),
            background,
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
