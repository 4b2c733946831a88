"""An inverted index over passages and records."""

import math
import re
from array import array
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import accumulate, pairwise
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from ..system.limits import require_whole_characters
from ..text.terms import LooseTerm, search_terms, terms_of
from ..types import Candidate, Fact, Query, Retrieval, Role, Table
from ..values import Quantity, find_values
from ..values.relative import today_in
from .postings import Postings
from .record_names import RecordNames
from .subjects import FileSubjects
from .tabulating import Tables

_HITS = 32
_BACKGROUND = 0.15
_FRESH = 0.25  # a reply is mostly about the results that have just come
_BESIDE_THE_POINT = 0.4  # what a file about something else loses, in priority and of its score
_LARGE = 100_000
_TODAY = terms_of("today current now")
_POINTS_BACK = re.compile(r"\b(?:it|its|he|his|she|her|they|their)\b|^(?:this|these|that)\b", re.I)


@lru_cache(maxsize=8192)
def index_terms(text: str) -> frozenset[str]:
    """Return all that `text` can be found by: its words, and its values in any spelling."""
    return search_terms(text) | {value.term for value in find_values(text)}


def _antecedents(facts: Iterable[Fact]) -> Iterator[tuple[str, ...]]:
    """Yield, for each fact, the first terms of the sentence that its pronouns point to."""
    last: Fact | None = None
    for fact in facts:
        continues = fact.kind == "passage" and last and last.source == fact.source
        if last and continues and _POINTS_BACK.search(fact.reading[:60]):
            yield tuple(terms_of(last.reading)[:4])
        else:
            last = fact
            yield ()


def _terms(text: str | tuple[str, ...]) -> Collection[str]:
    return index_terms(text).union(_roundings(text)) if isinstance(text, str) else text


def _roundings(text: str) -> Iterator[str]:
    """A large amount is also found as people shorten it: 10,285,000 as "10.3 million"."""
    for value in find_values(text):
        if isinstance(value, Quantity) and abs(value.amount) >= _LARGE:
            for digits in (3, 4):
                yield replace(value, amount=float(f"{value.amount:.{digits}g}")).term
            yield replace(value, amount=round(value.amount, -5) or value.amount).term


def _is_attribute(fact: Fact) -> bool:
    """Tell a record's price or colour from prose in a record, which may speak of anything."""
    return bool(fact.owners and fact.triple and len(fact.triple[2].split()) <= 6)


def _identity(fact: Fact) -> object:
    """What stays the same when a fact's reading is glossed."""
    return fact.source, fact.path, fact.span, fact.text


def _is_prose(fact: Fact) -> bool:
    return fact.kind == "passage" and not (fact.row or fact.owners)


def rarity(holders: int, total: int) -> float:
    """Inverse document frequency, scaled to at most 1."""
    return math.log(1 + total / holders) / math.log(1 + total)


class TextReference:
    """Finds the sentences and fields that share rare terms with a query, and their neighbours."""

    def __init__(self, facts: Iterable[Fact]) -> None:
        self.facts = list(facts)
        for fact in self.facts:
            if not (fact.lead.isascii() and fact.reading.isascii()):
                require_whole_characters(f"{fact.lead}{fact.reading}", fact.source)
        # Positions skip one between sources, whose facts are no neighbours.
        steps = (1 + (one.source != other.source) for one, other in pairwise(self.facts))
        self._positions = array("q", accumulate(steps, initial=2))
        readings, leads = (map(attrgetter(name), self.facts) for name in ("reading", "lead"))
        self._postings = Postings([readings, leads, _antecedents(self.facts)], _terms)
        self._records = RecordNames(self.facts)
        self._has_prose = not all(map(_is_attribute, self.facts))
        dated = (at for term in _TODAY for at in self._postings.holders(term).tolist())
        today = next((at for at in dated if today_in(self.facts[at].reading)), None)
        self._today = None if today is None else self._candidate(today)
        self.role: Role = self.facts[0].role if self.facts else "context"

    def __len__(self) -> int:
        return len(self.facts)

    def weigh(self, terms: Collection[str]) -> Mapping[str, float]:
        return {
            term: rarity(len(self._postings.holders(term)), len(self))
            for term in terms
            if term in self._postings
        }

    def retrieve(self, queries: Sequence[Query]) -> list[Retrieval]:
        return [
            Retrieval(found, today=self._today, tables=partial(self._tables_around, found))
            for found in map(self._search, queries)
        ]

    def _candidate(self, index: int) -> Candidate:
        fact, (own, lead, antecedent) = self.facts[index], self._postings.terms(index)
        priority = _FRESH * (fact.role == "tool" and not fact.earlier)
        return Candidate(fact, self._positions[index], own, lead | antecedent, priority)

    @cached_property
    def _all_candidates(self) -> list[Candidate]:
        return list(map(self._candidate, range(len(self))))

    def around(self, fact: Fact) -> tuple[str, str] | None:
        """Return the sentences before and after one of this reference's, in the same place."""
        if (index := self._prose.get(_identity(fact))) is None:
            return None

        def text_at(at: int) -> str:
            other = self.facts[at] if 0 <= at < len(self) else None
            place = fact.source, fact.path, fact.lead
            is_beside = other and (other.source, other.path, other.lead) == place
            return other.text if other and is_beside and _is_prose(other) else ""

        return text_at(index - 1), text_at(index + 1)

    @cached_property
    def _prose(self) -> dict[object, int]:
        return {_identity(fact): at for at, fact in enumerate(self.facts) if _is_prose(fact)}

    @cached_property
    def _tables(self) -> Tables:
        return Tables(self.facts)

    def _tables_around(self, found: Sequence[Candidate]) -> list[Table]:
        return self._tables.around([each.fact for each in found if each.priority >= 0])

    @cached_property
    def _subjects(self) -> FileSubjects:
        return FileSubjects(self.facts, self._postings)

    def _search(self, query: Query) -> list[Candidate]:
        aside = self._subjects.beside_the_point(query)
        if aside is None and len(self) <= 3 * _HITS:
            return self._all_candidates
        found = self._found(query, aside)
        # One firm's figures are no evidence for another's, and a model takes them for a conflict.
        strangers = () if aside is None else self._subjects.about_strangers(query, found)
        return [
            replace(each, priority=-_BESIDE_THE_POINT) if aside is not None and aside[at] else each
            for at in found
            if at not in strangers
            for each in [self._candidate(at)]
        ]

    def _found(self, query: Query, aside: NDArray[np.bool_] | None) -> Sequence[int]:
        if len(self) <= 3 * _HITS:
            return range(len(self))
        named = self._records.named_in(query)
        if len(named) > 3 * _HITS:
            named = []  # a large record is searched like any text
        if named and not self._has_prose:
            return named
        wanted = {index + step for index in self._hits(query, aside) for step in (-1, 0, 1)}
        found = (index for index in wanted if 0 <= index < len(self))
        if named:  # another record's price is no evidence for this one's
            found = (index for index in found if not _is_attribute(self.facts[index]))
        return sorted({*found, *named})

    def _hits(self, query: Query, aside: NDArray[np.bool_] | None) -> set[int]:
        scores = np.zeros(len(self))
        for term, weight in sorted(self.weigh(set(terms_of(query.background))).items()):
            scores[self._postings.holders(term)] += _BACKGROUND * weight
        weights = sorted(self.weigh(query.terms).items())
        for term, weight in weights:
            firmness = 0.3 if isinstance(term, LooseTerm) else 1
            scores[self._postings.holders(term)] += weight * firmness
        if aside is not None:
            scores[aside] *= 1 - _BESIDE_THE_POINT
        matched = np.flatnonzero(scores)
        if len(matched) > _HITS:
            matched = matched[scores[matched] >= np.partition(scores[matched], -_HITS)[-_HITS]]
        hits = set(matched[np.argsort(-scores[matched], kind="stable")[:_HITS]].tolist())
        # The best holder of each term, so that one common term cannot crowd out the rest.
        for term, _ in weights:
            holders = self._postings.holders(term)
            hits.add(int(holders[scores[holders].argmax()]))
        return hits
