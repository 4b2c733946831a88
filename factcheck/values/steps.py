"""Results that no one named formula gives: a fee on top, what a total leaves, a plain gap."""

import heapq
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..types import Computation, Fact, Table
from .arithmetic import SURE, agrees, in_claims_unit, is_precise, readings_of
from .figures import Figure, Wording, computed_fact, label_terms
from .formulas import Formula, amounts_of, closeness, counts_in, cues_in, formulas_for
from .kinds import Quantity
from .spelling import written_like
from .workings import worked

_EXTRA = re.compile(
    r"(?i)(?<!□ )(?<!□, )\b(?:(?P<up>plus|and|including)|(?P<down>less|minus)|with|after)"
    r"(?P<name>(?: (?!(?:comes?|is|are|costs?|totals?)\b)[\w$€£%-]+){1,4})"
)
_WHOLES = 3


def with_an_extra(
    claimed: Quantity, wording: Wording, tables: Sequence[Table]
) -> Computation | None:
    """Compute "four nights plus the cleaning fee", or an order "with tax"."""
    if claimed.dimension != "money" or claimed.bound != "exact":
        return None
    for phrase in _EXTRA.finditer(wording.clause):
        rest = Wording(wording.clause.replace(phrase[0], ""), wording.rest)
        if not (extra := _named(phrase["name"], tables)):
            continue
        formulas = formulas_for({"bill", "product"}, rest, tables)
        apart = [
            each for each in formulas if all(f.entry is not extra.entry for f in each.operands)
        ]
        readings = readings_of(claimed, rest, apart)
        if not readings or readings[0].likelihood < SURE / 2:
            continue
        likelihood, formula, base = readings[0]
        assert isinstance(extra.value, Quantity)
        is_share = extra.value.dimension == "share"
        size = base * extra.amount / 100 if is_share else claimed.in_own_unit(extra.value)
        if size is None:
            continue
        # "With" adds a fee, and takes off a voucher.
        ways = (1,) if phrase["up"] else (-1,) if phrase["down"] else (1, -1)
        way = next((each for each in ways if agrees(claimed, base + each * abs(size))), 0)
        if not way and (likelihood < SURE or len(ways) > 1):
            continue
        first = worked(formula, subtotal := written_like(base, claimed, 2), rest)
        totals = (each for each in wording.values if isinstance(each, Quantity))
        if agrees(claimed, base) and any(agrees(t, base + ways[0] * abs(size)) for t in totals):
            return Computation(claimed.span, "agrees", first)  # "$210: $180 plus the fee"
        is_added = (way or ways[0]) > 0
        result = written_like(base + (abs(size) if is_added else -abs(size)), claimed, 2)
        fact = _after(
            first,
            f"{subtotal} {'+' if is_added else '−'} {extra.value.text} = {result}",
            f"{'Adding' if is_added else 'Taking off'}{phrase['name']} ({extra.value.text}), "
            f"it comes to {result}.",
            extra,
        )
        if way:
            return Computation(claimed.span, "agrees", fact)
        return Computation(claimed.span, "differs", fact, result)
    return None


def _named(words: str, tables: Sequence[Table]) -> Figure | None:
    """Return the one figure whose label has all of these words."""
    if any(counts_in(Wording(words, ""))):
        return None  # "and three children" is a line of the bill
    said = frozenset(term for term in label_terms(words) if term.isalpha())
    found = [each for each in amounts_of(tables) if said and said <= each.terms]
    return found[0] if len(found) == 1 else None


def _after(first: Fact, working: str, reading: str, extra: Figure) -> Fact:
    operands = (*first.operands, extra.entry.fact)
    return computed_fact(f"{first.text}; {working}", f"{first.reading} {reading}", operands)


def _totals(wording: Wording, tables: Sequence[Table]) -> Iterator[Formula]:
    """Yield the sums of whole columns. Words that name one of the rows ask for no such sum."""
    for formula in formulas_for({"sum"}, wording, tables):
        names = [each.name for each in formula.operands]
        own = frozenset().union(*names) - frozenset.intersection(*names)
        is_listed = formula.grouping == "column" and formula.operands[0].kind != "prose"
        if is_listed and own.isdisjoint(wording.terms):
            yield formula


def from_a_total(
    claimed: Quantity, wording: Wording, tables: Sequence[Table]
) -> Computation | None:
    """Bear out "you spent $349.75" and "that leaves $150.25", though no word says to add.

    A rough amount would fit so loose a reading by chance. It contradicts only words that ask
    for a total and count every row: "the three sites produced a combined 880 tonnes".
    """
    if not is_precise(claimed) or claimed.change or claimed.dimension in ("share", "points"):
        return None
    cues = cues_in(wording)
    totals = [] if cues & {"mean", "ratio", "comparison"} else list(_totals(wording, tables))
    counted = {each.amount for each in counts_in(wording)}
    for formula in totals:
        if (total := in_claims_unit(formula, claimed)) is None:
            continue
        first = worked(formula, spent := written_like(total, claimed, 2), wording)
        if agrees(claimed, total):
            return Computation(claimed.span, "agrees", first)
        is_named = wording.share_of(formula.operands[0].column) == 1 and len(totals) == 1
        if is_named and cues == {"sum"} and counted == {len(formula.operands)}:
            return Computation(claimed.span, "differs", first, spent)
        table = formula.operands[0].table
        others = (
            each for each in amounts_of(tables) if each.table != table and "remainder" in cues
        )
        for whole in heapq.nlargest(_WHOLES, others, key=lambda each: closeness(each, wording)):
            assert isinstance(whole.value, Quantity)
            amount = claimed.in_own_unit(whole.value)
            if amount and agrees(claimed, amount - total):
                left, of = claimed.unhedged, whole.value.text
                reading = f"That leaves {left} of the {whole.entry.column} of {of}."
                fact = _after(first, f"{of} − {spent} = {left}", reading, whole)
                return Computation(claimed.span, "agrees", fact)
    return None


def between_the_only_two(
    claimed: Quantity, wording: Wording, tables: Sequence[Table]
) -> Computation | None:
    """Where the reference has just two amounts of its kind, their gap is no chance match.

    So it is worked out in whatever words it is claimed, and the model judges those.
    """
    kind = claimed.dimension
    alike = [each for each in amounts_of(tables) if getattr(each.value, "dimension", None) == kind]
    if len(alike) != 2 or kind == "share" or claimed.bound != "exact":
        return None
    if not (kind or is_precise(claimed)):
        return None
    first, second = sorted(alike, key=lambda each: -each.amount)
    formula = Formula("difference", (first, second))
    amount = in_claims_unit(formula, claimed)
    if amount is None or not agrees(claimed, amount):
        return None
    said = " ".join(dict.fromkeys(each.entry.fact.reading for each in (first, second)))
    gap = f"{first.value.text} is {claimed.text} more than {second.value.text}."
    fact = replace(worked(formula, claimed.text, wording), reading=f"{said} {gap}")
    return Computation(claimed.span, "agrees", fact)
