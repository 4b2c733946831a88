"""From a response and its references to claim graphs with evidence: all that precedes scoring."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from ..claims.conversation import Conversation, asked_in
from ..claims.coverage import cover
from ..claims.parting import Aside
from ..claims.tags import Tagger
from ..claims.triage import Triage
from ..errors import InputError
from ..references.index import index_terms
from ..references.kg.linking import points_back
from ..system.limits import MAX_STATEMENT
from ..text.rewrite import Span, overlap
from ..text.terms import terms_of
from ..types import (
    Alignment,
    ClaimGraph,
    Document,
    Entry,
    Query,
    Reference,
    Retrieval,
    Role,
    Sentence,
)
from ..values.operands import borne_out
from .aligner import Aligner
from .citations import Citation, Citations, edges_under, marks_in, pages_in
from .code_names import CodeNames
from .evidence import BUDGET, FIRST_BUDGET, WIDE_BUDGET, all_fit, weigh_all
from .faults import Fault
from .lookups import false_silence, is_readable
from .narrowing import narrowed
from .tool_calls import outcome_for

_TURNS = 4
_AMOUNTS = 8
_BEFORE = 300  # characters


class Search(NamedTuple):
    """A sentence's graph, what its references are asked, and how much evidence it may have."""

    graph: ClaimGraph
    query: Query
    budget: int

    def widened(self) -> "Search":
        return self._replace(budget=WIDE_BUDGET)


class Cited(NamedTuple):
    """A sentence beside only the sources that it cites, and the edges that they must support."""

    sentence: Sentence
    span: Span
    alignment: Alignment
    edges: list[int]


@dataclass(frozen=True)
class Reading:
    """A response, divided into what is scored, what is set aside and what is plainly wrong."""

    roles: Collection[Role]
    alignments: list[Alignment] = field(default_factory=list)
    searches: list[Search] = field(default_factory=list)
    """What each alignment came from."""
    asides: list[Aside] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    cited: list[Cited] = field(default_factory=list)


class _Part(NamedTuple):
    whole: Sentence
    kept: Sentence | None
    citations: list[Citation]


class Reader:
    """Reads one response, all at once or a few sentences at a time, with the same result."""

    def __init__(
        self,
        aligner: Aligner,
        tagger: Tagger,
        question: str | None,
        references: Sequence[Reference],
        conversation: Conversation | None = None,
        only: Sequence[Span] | None = None,
    ) -> None:
        self._only, self._identity = only, object()
        self._aligner, self._tagger = aligner, tagger
        self._question, self._references = question or "", references
        self._conversation = conversation or Conversation()
        self._trusted = [each for each in references if each.role != "user"] or references
        said = " ".join([self._question[-2000:], *self._conversation.turns[-2 * _TURNS :]])
        self._said = index_terms(said[-20_000:])
        self._triage = Triage(tagger, question, self._knows)
        self._citations, self._code = Citations(references), CodeNames(references, said)
        self._sentences: list[Sentence] = []
        self._searches: list[Search] = []
        self._borne_out: tuple[Entry, ...] = ()
        self._given: dict[int, tuple[Entry, ...]] = {}  # what each graph's search started from
        self._memory: dict[object, Any] = {}

    @property
    def question(self) -> str:
        return self._question

    @property
    def references(self) -> Sequence[Reference]:
        return self._references

    @property
    def holds_back_the_user(self) -> bool:
        """Whether `add` leaves the user's own words out of the evidence."""
        return len(self._trusted) < len(self._references)

    @cached_property
    def _asked(self) -> str:
        return asked_in(self._question, self._tagger)

    def add(self, sentences: Sequence[Sentence]) -> Reading:
        reading = Reading({each.role for each in self._references})
        parts = self._sort(sentences, reading)
        graphs = iter(self._extract([part.kept for part in parts if part.kept]))
        cited = []
        for whole, kept, citations in parts:
            if kept:
                self._searches.append(self._search(cover(next(graphs))))
            if self._is_wanted(whole):
                reading.searches.extend(self._searches[-1:] if kept else ())
                cited.append((whole, citations, self._searches[-1] if self._searches else None))
        reading.alignments.extend(self._in_turn(reading.searches))
        for whole, citations, search in cited:
            self._follow(whole, citations, search, reading)
        reading.asides.sort()
        return reading

    def align(self, searches: Sequence[Search]) -> list[Alignment]:
        return self._align(searches, self._trusted)

    def align_with_the_user(self, searches: Sequence[Search]) -> list[Alignment]:
        return self._align(searches, self._references)

    def _in_turn(self, searches: list[Search]) -> Iterator[Alignment]:
        """Give each search the amounts that those before it bore out, and align it."""
        for place, found in enumerate(_retrieved(searches, self._trusted)):
            search = searches[place]
            query = replace(search.query, borne_out=self._borne_out)
            searches[place] = search._replace(query=query)
            self._given[id(search.graph)] = self._borne_out
            alignment = self._aligned(searches[place], found, self._trusted)
            new = borne_out(alignment.values, alignment.evidence, alignment.computations)
            own = (each for each in new if each.text in search.graph.sentence.text)
            self._borne_out = (*self._borne_out, *own)[-_AMOUNTS:]
            offered = [candidate for each in found for candidate in each.candidates]
            yield replace(alignment, is_first_look=not all_fit(offered, search.budget))

    def _knows(self, terms: Collection[str]) -> Collection[str]:
        return {*weigh_all(self._references, terms), *self._said.intersection(terms)}

    def _sort(self, sentences: Sequence[Sentence], reading: Reading) -> list[_Part]:
        """Note what is set aside or plainly wrong, and return what is left of each sentence."""
        sentences = list(map(self._citations.without_lists_of_sources, sentences))
        parts = []
        for whole, (kept, asides, stretches) in zip(
            sentences, self._triage.sort(sentences), strict=True
        ):
            _require_short(kept or whole)
            faults = list(self._code.faults(whole))
            if whole.kind != "code" and not is_readable(whole.text, self._references):
                kept, asides, stretches = None, [], ()
                span = whole.start, whole.end
                faults = [Fault(whole, span, "unsupported", "language not supported")]
            faults += false_silence(whole, stretches, self._trusted, self._tagger)
            citations = self._citations.find(whole, stretches)
            # A number that nothing in the references can answer for is listed as not read.
            listed = [*(each.span for each in citations), *(each.span for each in asides)]
            marks = (span for span, _ in marks_in(whole) if kept)
            unread = [span for span in marks if not any(overlap(span, each) for each in listed)]
            unread += pages_in(whole) if kept else ()
            asides = [*asides, *(Aside(span, "source") for span in unread)]
            if self._is_wanted(whole):
                reading.faults.extend(faults)
                reading.asides.extend(
                    aside
                    for aside in asides
                    if not any(overlap(aside.span, f.span) for f in faults)
                )
            parts.append(_Part(whole, kept, citations))
        return parts

    def _extract(self, sentences: Sequence[Sentence]) -> list[ClaimGraph]:
        known = len(self._sentences)
        self._sentences += sentences
        # The earlier sentences go in again, because pronouns point back to them.
        turns = self._conversation.turns[-_TURNS:]
        # Late in a conversation, words that ask nothing are an answer, not a prompt.
        asked = self._asked or self._question * (len(turns) < 2)
        document = Document(tuple(self._sentences), asked or None, self._memory, turns)
        return self._aligner.extract([document])[0][known:]

    def _search(self, graph: ClaimGraph) -> Search:
        asked = self._question[-500:]
        if not self._searches:
            graph = narrowed(graph, [*self._conversation.own[-_TURNS:], asked], self._trusted)
        # The opening sentence usually names the topic; the last one, what is in focus.
        around = self._searches[:1] + self._searches[-1:]
        earlier = dict.fromkeys(search.query.statement for search in around)
        subjects = dict.fromkeys(edge.subject.text for edge in graph.edges[:2])
        # A bare "yes" or "that one" means what was offered in the turn before it.
        offered = [turn[-300:] for turn in self._conversation.turns[-2:-1]]
        background = " ; ".join([*subjects, *earlier, *offered, asked])
        # A relation that the extractor names itself, as REBEL does Wikidata's, is sought by name.
        named = " ".join(edge.relation.text for edge in graph.edges if not edge.relation.span)
        terms = index_terms(graph.statement.text).union(terms_of(named))
        last = self._searches[-1].query if self._searches else Query(asked, (), "")
        # A run of "It …" sentences all point back to the one that named the thing.
        goes_on = last.before and points_back(last.statement)
        before = f"{last.before[:_BEFORE]} {last.statement}" if goes_on else last.statement
        query = Query(graph.statement.text, terms, background, asked, before)
        return Search(graph, query, BUDGET if self._searches else FIRST_BUDGET)

    def _align(
        self, searches: Sequence[Search], references: Sequence[Reference]
    ) -> list[Alignment]:
        pairs = zip(searches, _retrieved(searches, references), strict=True)
        return [self._aligned(search, found, references) for search, found in pairs]

    def _aligned(
        self, search: Search, found: Sequence[Retrieval], references: Sequence[Reference]
    ) -> Alignment:
        graph, query, budget = search
        outcome = outcome_for(graph.sentence, self._conversation.calls)
        offered = [*found, *(each.retrieve([query])[0] for each in outcome)]
        alignment = self._aligner.align(graph, query, offered, [*references, *outcome], budget)
        return replace(alignment, response=self._identity, question=self._asked)

    def _follow(
        self,
        sentence: Sentence,
        citations: Sequence[Citation],
        search: Search | None,
        reading: Reading,
    ) -> None:
        """Set the words that each citation answers for beside the sources that it names."""
        if search:
            query = replace(search.query, borne_out=self._given.get(id(search.graph), ()))
            search = search._replace(query=query)
        for citation in citations:
            if not citation.facts:
                fault = Fault(sentence, citation.span, "unsupported", "source not found")
                reading.faults.append(fault)
            elif search and (edges := edges_under(citation, citations, sentence, search.graph)):
                cited = self._citations.reference_for(citation)
                words = terms_of(" ".join(search.graph.edges[at].text for at in edges))
                # Where the cited sources have every word that any source has, they were read.
                if weigh_all(self._references, words).keys() - cited.weigh(words).keys():
                    (alignment,) = self._align([search], [cited])
                    reading.cited.append(Cited(sentence, citation.span, alignment, edges))

    def _is_wanted(self, sentence: Sentence) -> bool:
        whole = sentence.start, sentence.end
        return self._only is None or any(overlap(whole, span) for span in self._only)


def _retrieved(
    searches: Sequence[Search], references: Sequence[Reference]
) -> Iterator[tuple[Retrieval, ...]]:
    queries = [search.query for search in searches]
    return zip(*(each.retrieve(queries) for each in references), strict=True)


def _require_short(sentence: Sentence) -> None:
    if len(sentence.text) > MAX_STATEMENT and sentence.kind != "code":
        raise InputError(
            f"The table row or JSON field at character {sentence.start:,} has "
            f"{len(sentence.text):,} characters with its headers or key, and the limit is "
            f"{MAX_STATEMENT:,}. Shorten them."
        )
