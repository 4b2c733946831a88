"""From a response and its references to claim graphs with evidence: all that precedes scoring."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from ..claims.asides import Aside, Triage
from ..claims.coverage import cover
from ..errors import InputError
from ..references.index import index_terms
from ..system.limits import MAX_STATEMENT
from ..text.language import is_foreign
from ..text.rewrite import Span, overlap
from ..text.terms import terms_of
from ..types import Alignment, ClaimGraph, Document, Query, Reference, Role, Sentence
from .aligner import Aligner
from .evidence import BUDGET, FIRST_BUDGET, weigh_all


class Search(NamedTuple):
    """A sentence's graph, what its references are asked, and how much evidence it may have."""

    graph: ClaimGraph
    query: Query
    budget: int


@dataclass(frozen=True)
class Reading:
    """A response, divided into what is scored, what is set aside and what cannot be read."""

    alignments: list[Alignment]
    searches: list[Search]
    """What each alignment came from."""
    asides: list[Aside]
    foreign: list[Sentence]
    roles: Collection[Role]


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
        self._trusted = [each for each in references if each.role != "user"] or references
        acted = any(each.acted for each in references)
        self._triage = Triage(question, partial(weigh_all, references), acted)
        self._sentences: list[Sentence] = []
        self._statements: list[str] = []
        self._memory: dict[object, Any] = {}

    @property
    def holds_back_the_user(self) -> bool:
        """Whether `add` leaves the user's own words out of the evidence."""
        return len(self._trusted) < len(self._references)

    def add(self, sentences: Sequence[Sentence]) -> Reading:
        known = len(self._sentences)
        asides, foreign = self._sort(sentences)
        searches = []
        # The earlier sentences go in again, because pronouns point back to them.
        document = Document(tuple(self._sentences), self._question, self._memory)
        for graph in self._aligner.extract([document])[0][known:]:
            wanted = self._is_wanted(graph.sentence)
            if self._triage.is_title(graph):
                asides += [Aside((graph.sentence.start, graph.sentence.end), "heading")] * wanted
            else:
                searches += [self._search(cover(graph))] * wanted
        roles = {each.role for each in self._references}
        return Reading(
            self._align(searches, self._trusted), searches, sorted(asides), foreign, roles
        )

    def align_with_the_user(self, searches: Sequence[Search]) -> list[Alignment]:
        return self._align(searches, self._references)

    def _sort(self, sentences: Sequence[Sentence]) -> tuple[list[Aside], list[Sentence]]:
        """Keep what is to be checked. Return what is set aside, and what is not English."""
        asides: list[Aside] = []
        foreign: list[Sentence] = []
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
        return asides, foreign

    def _align(
        self, searches: Sequence[Search], references: Sequence[Reference]
    ) -> list[Alignment]:
        queries = [search.query for search in searches]
        retrievals = zip(*(each.retrieve(queries) for each in references), strict=True)
        return [
            replace(
                self._aligner.align(graph, query, found, references, budget),
                response=self._identity,
            )
            for (graph, query, budget), found in zip(searches, retrievals, strict=True)
        ]

    def _is_wanted(self, sentence: Sentence) -> bool:
        whole = sentence.start, sentence.end
        return self._only is None or any(overlap(whole, span) for span in self._only)

    def _search(self, graph: ClaimGraph) -> Search:
        budget = BUDGET if self._statements else FIRST_BUDGET
        # The opening sentence usually names the topic; the last one, what is in focus.
        earlier = dict.fromkeys(self._statements[:1] + self._statements[-1:])
        subjects = dict.fromkeys(edge.subject.text for edge in graph.edges[:2])
        asked = (self._question or "")[-500:]
        background = " ; ".join([*subjects, *earlier, asked])
        self._statements.append(graph.statement.text)
        # A relation that the extractor names itself, as REBEL does Wikidata's, is sought by name.
        named = " ".join(edge.relation.text for edge in graph.edges if not edge.relation.span)
        terms = index_terms(graph.statement.text).union(terms_of(named))
        return Search(graph, Query(graph.statement.text, terms, background, asked), budget)
