"""Putting what code has computed among a sentence's evidence."""

from collections.abc import Collection, Sequence

from ..references.index import index_terms
from ..text.rewrite import overlap
from ..text.terms import LooseTerm
from ..types import Candidate, Computation
from ..values import Comparison, Quantity


def candidates_for(computations: Sequence[Computation]) -> list[Candidate]:
    facts = dict.fromkeys(each.fact for each in computations if each.fact)
    return [Candidate(fact, 0, index_terms(fact.reading)) for fact in facts]


def settle_every_amount(computations: Sequence[Computation], values: Sequence[Comparison]) -> bool:
    """Say whether all came out right, and the statement has no amount but their results."""
    amounts = (each.value for each in values if isinstance(each.value, Quantity))
    return all(each.outcome == "agrees" for each in computations) and all(
        any(overlap(amount.span, each.span) for each in computations) for amount in amounts
    )


def still_needed(
    chosen: Sequence[Candidate], computed: frozenset[str], terms: Collection[str]
) -> list[Candidate]:
    """Drop what only repeats a result's words beside other numbers: a model sees a conflict."""
    uncovered = {term for term in terms if not isinstance(term, LooseTerm)} - computed
    return [each for each in chosen if uncovered & (each.terms | each.nearby_terms)]


def settled(
    values: Sequence[Comparison], computations: Sequence[Computation], chosen: Sequence[Candidate]
) -> tuple[Comparison, ...]:
    """Mark each value that came out right as equal to its computed fact."""
    facts = [each.fact for each in chosen]
    right = [(each.span, each.fact) for each in computations if each.outcome == "agrees"]
    return tuple(
        next(
            (
                Comparison(own.value, "equal", None, facts.index(fact), 1.0)
                for span, fact in right
                if fact and overlap(own.value.span, span)
            ),
            own,
        )
        for own in values
    )
