"""Choosing a sentence's evidence from what the references offer."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from .limits import MAX_STATEMENT
from .types import Candidate, Reference

# In words and punctuation marks. The first sentence gets more: it is often the whole response,
# or a summary of the whole reference.
FIRST_BUDGET = 200
BUDGET = 120
_MARGIN_ON_COPY = 40

_PIECE = re.compile(r"\w{1,12}|[^\w\s]")
_UNCOUNTED = 0.5
_REPEAT = 0.3  # what a term is still worth each time that it is covered again
_BACKGROUND = 0.1
_LOOSE = 0.25
_TOPIC = 0.6
_NEARBY = 0.5
_NEIGHBOUR = 0.25
_SIBLING = 0.6
_MAX_SIBLINGS = 10


def _size(text: str) -> int:
    return len(_PIECE.findall(text))


def _firmness(term: str) -> float:
    return _TOPIC if term.startswith("~~") else _LOOSE if term.startswith("~") else 1.0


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
    return dict.fromkeys(sorted(offered.intersection(terms)), _UNCOUNTED) | weights


def choose_evidence(
    candidates: Sequence[Candidate],
    weights: Mapping[str, float],
    background: Mapping[str, float],
    exact_terms: frozenset[str] | None,
    budget: int,
) -> list[Candidate]:
    """Greedily cover the statement's rare terms, and return the choice in reference order.

    Once all of `exact_terms` are found, little more is taken.
    """
    # A key or a name can be any length, and the encoder's memory grows with the square of it.
    candidates = [c for c in candidates if len(c.fact.lead) + len(c.fact.reading) <= MAX_STATEMENT]
    # The less that a statement says by itself, the more its question says what it is about.
    own = sum(not term.startswith(("~", "=")) and term != "not" for term in weights)
    topical = max(_BACKGROUND, 0.6 - 0.15 * own)
    worth = {term: topical * weight for term, weight in background.items()}
    worth |= {term: weight * _firmness(term) for term, weight in weights.items()}
    shares = [
        [(term, worth[term]) for term in sorted(worth.keys() & candidate.terms)]
        + [
            (term, worth[term] * _NEARBY)
            for term in sorted(worth.keys() & candidate.nearby_terms - candidate.terms)
        ]
        for candidate in candidates
    ]
    for found in shares:
        # A denial of something else is no evidence.
        if not any(term[0] != "~" and term != "not" for term, _ in found):
            found[:] = [entry for entry in found if entry[0] != "not"]
    sizes = [_size(candidate.fact.reading) for candidate in candidates]
    covered: Counter[str] = Counter()
    bonus: dict[tuple[str, int], float] = {}
    leads: set[str] = set()
    chosen: list[int] = []

    def cost(index: int) -> int:
        lead = candidates[index].fact.lead
        return sizes[index] + (0 if lead in leads else _size(lead))

    def gain(index: int) -> float:
        candidate = candidates[index]
        new = sum(share * _REPEAT ** min(covered[term], 2) for term, share in shares[index])
        new += candidate.priority + bonus.get((candidate.fact.source, candidate.position), 0)
        return float(new / (10 + sizes[index]) ** 0.3)

    all_fits = sum(sizes) <= budget
    remaining = list(range(len(candidates)))
    seen: set[tuple[str, str]] = set()
    while remaining:
        best = max(remaining, key=gain)
        worthwhile = gain(best) > 0.15
        remaining.remove(best)
        candidate = candidates[best]
        content = candidate.fact.lead, candidate.fact.reading
        if content in seen or (chosen and cost(best) > budget):
            continue
        budget -= cost(best)
        if len(chosen) < 2:
            # Where every word is found at once, more evidence only costs time and distracts.
            exact_terms = exact_terms and exact_terms - candidate.terms - candidate.nearby_terms
            if exact_terms == frozenset() and not all_fits:
                budget = min(budget, _MARGIN_ON_COPY)
            # What comes just before a sentence says who its pronouns mean.
            for step, share in ((-1, 1.0), (1, 0.6)):
                place = candidate.fact.source, candidate.position + step
                bonus[place] = bonus.get(place, 0) + _NEIGHBOUR * share
        if candidate.fact.kind == "field" and candidate.fact.lead not in leads and worthwhile:
            # One day's hours, or one kind of parking, says little without the others.
            siblings = [other for other in candidates if other.fact.lead == candidate.fact.lead]
            if len(siblings) <= _MAX_SIBLINGS and ", " in candidate.fact.lead:
                bonus |= {(other.fact.source, other.position): _SIBLING for other in siblings}
        chosen.append(best)
        seen.add(content)
        leads.add(candidate.fact.lead)
        covered.update(term for term, _ in shares[best])
        remaining = [index for index in remaining if sizes[index] <= budget]
    return [candidates[index] for index in sorted(chosen)]
