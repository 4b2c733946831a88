"""Choosing a sentence's evidence from what the references offer."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, chain

from ..system.limits import MAX_STATEMENT
from ..text.terms import LooseTerm, Term
from ..types import Candidate, Reference
from ..values import Quantity, find_values
from .cover import Cover

# In words and punctuation marks. The first sentence gets more: it is often the whole response,
# or a summary of the whole reference.
FIRST_BUDGET = 200
BUDGET = 120
WIDE_BUDGET = 340
"""For a second look at a sentence that the first did not plainly support."""
_MARGIN_ON_COPY = 40
_SAME_MATTER = 0.2  # the share of a statement's worth that another piece on its matter has

_PIECE = re.compile(r"\w{1,12}|[^\w\s]")
_UNCOUNTED = 0.5
_REPEAT = 0.3  # what a term is still worth each time that it is covered again
_BACKGROUND = 0.1
_LOOSE = 0.25
_MAIN_PIECES = 2
_WORTHWHILE = 0.15
_NEARBY = 0.5
_NEIGHBOUR = 0.25
_SIBLING = 0.6
_MAX_SIBLINGS = 10
_ROUNDS_TO_IT, _LARGE = 0.6, 1000


def _size(text: str) -> int:
    return len(_PIECE.findall(text))


def weigh_all(
    references: Sequence[Reference], terms: Collection[str], found: Sequence[Candidate] = ()
) -> dict[str, float]:
    """Return how telling each term is, in the reference where it is rarest."""
    # A remote graph cannot say how rare a term is, but what it returns shows that it has it.
    offered = {term for each in found if each.fact.kind == "triple" for term in each.terms}
    weights: dict[str, float] = {}
    for reference in references:
        for term, weight in reference.weigh(terms).items():
            weights[term] = max(weight, weights.get(term, 0))
    # The terms as they were asked, since a reference may give them back as plain strings.
    known = (term for term in sorted(terms) if term in weights or term in offered)
    return {term: weights.get(term, _UNCOUNTED) for term in known}


def favouring_roundings(candidates: Sequence[Candidate], statement: str) -> Sequence[Candidate]:
    """Bring forward the 5,471,753 behind "around 5.5 million", which shares no term with it."""
    rounded = [
        value
        for value in find_values(statement)
        if isinstance(value, Quantity) and abs(value.amount) >= _LARGE and value.amount % 100 == 0
    ]

    def has_one(candidate: Candidate) -> bool:
        return any(
            isinstance(stated, Quantity) and 0 < abs(abs(stated.amount / value.amount) - 1) < 0.05
            for stated in find_values(candidate.fact.reading)
            for value in rounded
        )

    if not rounded:
        return candidates
    return [
        replace(each, priority=each.priority + _ROUNDS_TO_IT) if has_one(each) else each
        for each in candidates
    ]


def choose_evidence(
    candidates: Sequence[Candidate],
    weights: Mapping[str, float],
    background: Mapping[str, float],
    exact_terms: frozenset[str] | None,
    budget: int,
) -> list[Candidate]:
    """Greedily cover the statement's rare terms, and return the choice in reference order.

    Once all of `exact_terms` are found, little more is taken but what speaks of the same matter.
    """
    # A key or a name can be any length, and the encoder's memory grows with the square of it.
    candidates = [c for c in candidates if len(c.fact.lead) + len(c.fact.reading) <= MAX_STATEMENT]
    choice = _Choice(candidates, _worth(weights, background), budget)
    for piece in choice.cover.best_first(choice.rank):
        if not choice.may_take(piece):
            continue
        if len(choice.taken) < _MAIN_PIECES:
            found = candidates[piece].terms | candidates[piece].nearby_terms
            exact_terms = exact_terms and exact_terms - found
            choice.take_as_main(piece, ends_search=exact_terms == frozenset())
        else:
            choice.take(piece)
    return [candidates[piece] for piece in sorted(choice.taken)]


def all_fit(candidates: Sequence[Candidate], budget: int) -> bool:
    leads = dict.fromkeys(each.fact.lead for each in candidates)
    texts = chain((each.fact.reading for each in candidates), leads)
    return all(total <= budget for total in accumulate(map(_size, texts)))


def _worth(weights: Mapping[str, float], background: Mapping[str, float]) -> dict[str, float]:
    # The less that a statement says by itself, the more its question says what it is about.
    own = sum(not isinstance(term, Term) and term != "not" for term in weights)
    topical = max(_BACKGROUND, 0.6 - 0.15 * own)
    worth = {term: topical * weight for term, weight in background.items()}
    loose = {term: _LOOSE * weights[term] for term in weights if isinstance(term, LooseTerm)}
    return worth | dict(weights) | loose


def _shares(candidate: Candidate, worth: Mapping[str, float]) -> dict[str, float]:
    shares = {term: worth[term] for term in worth if term in candidate.terms}
    nearby = (term for term in worth if term in candidate.nearby_terms and term not in shares)
    shares |= {term: worth[term] * _NEARBY for term in nearby}
    if all(isinstance(term, LooseTerm) or term == "not" for term in shares):
        shares.pop("not", None)  # a denial of something else is no evidence
    return shares


class _Choice:
    """The evidence taken so far, and what is left of the budget."""

    def __init__(
        self, candidates: Sequence[Candidate], worth: Mapping[str, float], budget: int
    ) -> None:
        ordered = dict(sorted(worth.items()))  # so that sums do not depend on the order of a set
        shares = [_shares(candidate, ordered) for candidate in candidates]
        self.cover = Cover(shares, _REPEAT)
        self._held = [sum(each.values()) for each in shares]
        self._reserve = 0  # the part of the budget that is kept for pieces on the same matter
        self.taken: list[int] = []
        self._candidates, self._budget = candidates, budget
        self._sizes = [_size(candidate.fact.reading) for candidate in candidates]
        self._all_fits = sum(self._sizes) <= budget
        self._bonus: dict[tuple[str, int], float] = {}
        self._readings: dict[str, set[str]] = {}  # by lead

    def rank(self, piece: int) -> float:
        candidate = self._candidates[piece]
        bonus = self._bonus.get((candidate.fact.source, candidate.position), 0)
        gain = self.cover.gain(piece) + (candidate.priority + bonus)
        return float(gain / (10 + self._sizes[piece]) ** 0.3)

    def may_take(self, piece: int) -> bool:
        fact = self._candidates[piece].fact
        is_new = fact.reading not in self._readings.get(fact.lead, ())
        if not self.taken:
            return True
        # A correction or an exception may stand far from the sentence that was copied.
        on_the_matter = self._held[piece] >= _SAME_MATTER * self._held[self.taken[0]]
        return is_new and self._cost(piece) <= self._budget - self._reserve * (not on_the_matter)

    def take_as_main(self, piece: int, ends_search: bool) -> None:
        candidate = self._candidates[piece]
        # What comes just before a sentence says who its pronouns mean.
        for step, share in ((-1, 1.0), (1, 0.6)):
            place = candidate.fact.source, candidate.position + step
            self._bonus[place] = self._bonus.get(place, 0) + _NEIGHBOUR * share
        if ends_search and not self._all_fits:
            # Where every word is found at once, more evidence only costs time and distracts.
            spare = self._budget - self._cost(piece) - _MARGIN_ON_COPY
            self._reserve = max(self._reserve, spare)
        self.take(piece)

    def take(self, piece: int) -> None:
        fact = self._candidates[piece].fact
        opens_object = fact.kind == "field" and fact.lead not in self._readings
        if opens_object and ", " in fact.lead and self.rank(piece) > _WORTHWHILE:
            self._favour_siblings(fact.lead)
        self._budget -= self._cost(piece)
        self._readings.setdefault(fact.lead, set()).add(fact.reading)
        self.taken.append(piece)
        self.cover.take(piece)
        self.cover.keep_only(lambda other: self._sizes[other] <= self._budget)

    def _cost(self, piece: int) -> int:
        lead = self._candidates[piece].fact.lead
        return self._sizes[piece] + (0 if lead in self._readings else _size(lead))

    def _favour_siblings(self, lead: str) -> None:
        """One day's hours, or one kind of parking, says little without the others."""
        siblings = [other for other in self._candidates if other.fact.lead == lead]
        if len(siblings) <= _MAX_SIBLINGS:
            self._bonus |= {(other.fact.source, other.position): _SIBLING for other in siblings}
