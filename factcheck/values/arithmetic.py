"""Sums, differences, ratios and averages: computing what an amount's words ask for."""

import heapq
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..types import Computation, Fact, Table
from .choosing import features, likelihoods, shipped_weights
from .figures import Figure, Wording, label_terms, of_another_measure
from .formulas import (
    Formula,
    Operation,
    amounts_of,
    cues_in,
    formulas_for,
    is_multiplier,
    orientation,
)
from .kinds import SIDE, Quantity
from .qualifiers import LESS, MORE, MOVES
from .selecting import meets_bound
from .spelling import written_like
from .workings import worked

_SIGNED = {"change", "rise"}
SURE, _SURE_TO_OVERRULE = 0.6, 0.85
_POSSIBLE = 0.04
_SMALL_COUNT = 20
_OF_TIME = label_terms("time duration age life term years months weeks days hours minutes seconds")
_NEAR = 1.5
_PLAUSIBLE = 0.3
_READINGS = 3
_WORKED_OUT = 12
_MULTIPLES = {"twice": 2, "doubl": 2, "tripl": 3, "quadr": 4, "half": 0.5, "halve": 0.5}
_FRACTIONS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_IN_WORDS = re.compile(
    r"""(?P<hedge>\b(?:about|around|roughly|nearly|almost|more\ than|over|less\ than|under)\ )?\b(?:
      (?P<multiple>(?:twice|half)(?=\ (?:as|the|that)\b)
        |(?:doubl|tripl|quadrupl)e(?:d\b|(?=\ th))|halved)
    | (?:(?P<count>a|one|two|three)[ -](?P<part>third|quarter|fifth|tenth)s?
        |(?<!first\ )(?<!second\ )(?<!the\ )half)\b
    )""",
    re.VERBOSE | re.IGNORECASE,
)
DIRECTED = re.compile(rf"(?i)□ (?:\w+ ){{0,2}}?(?:(?P<more>{MORE})|{LESS})\b")


class Reading(NamedTuple):
    """The formulas that give one result are one way to read the words."""

    likelihood: float
    formula: Formula
    amount: float


def proportions_in(text: str) -> Iterator[Quantity]:
    """Yield "twice as", "doubled" and "a third of" as amounts. People say them loosely."""
    for match in _IN_WORDS.finditer(text):
        hedge = (match["hedge"] or "").lower().strip()
        side = 1 if hedge in ("more than", "over") else -1 if hedge in ("less than", "under") else 0
        side *= -1 if (match["multiple"] or "").lower() == "halved" else 1
        is_change = text.endswith(" by ", 0, match.start())
        if word := (match["multiple"] or "").lower():
            amount, unit, dimension, noun = _MULTIPLES[word[:5]], None, None, "time"
        elif not (is_change or text.startswith(" of ", match.end())):
            continue
        else:
            count = {"two": 2, "three": 3}.get((match["count"] or "").lower(), 1)
            amount = 100 * count / _FRACTIONS[(match["part"] or "half").lower()]
            unit, dimension, noun = "percent", "share", None
        yield Quantity(
            match[0],
            match.span(),
            amount,
            amount / 10,
            "above" if side > 0 else "below" if side else "about" if hedge else "exact",
            unit,
            dimension,
            noun,
            change="by" if is_change and unit else None,
        )


def in_claims_unit(formula: Formula, claimed: Quantity) -> float | None:
    result, first = formula.result, formula.operands[0].value
    assert isinstance(first, Quantity)
    if result is None:
        return None
    if formula.operation in ("change", "ratio", "share") and claimed.dimension == "share":
        return result * 100
    if formula.operation == "ratio" and not claimed.unit:
        return result
    counts_things = claimed.noun and claimed.scale == 1
    if (counts_things and first.unit) or (claimed.unit and first.noun and not first.unit):
        return None  # dollars do not add up to adults
    if claimed.dimension == "time" and not (first.unit or _names_time(formula.operands[0])):
        return None  # nor bare numbers to days
    if claimed.dimension == "points":
        first = replace(first, unit="percentage_point", dimension="points")
    if claimed.dimension == "temperature" and formula.operation == "difference":
        return result if first.unit in (None, claimed.unit) else None
    amount = claimed.in_own_unit(replace(first, amount=result))
    # "1,245" repeats the digits of a table in thousands, and names no scale of its own.
    may_be_digits = formula.operands[0].kind == "grid" and claimed.scale == 1 and not claimed.unit
    if amount and may_be_digits and _is_nearer(amount / first.scale, amount, claimed):
        return amount / first.scale
    return amount


def _names_time(figure: Figure) -> bool:
    return not _OF_TIME.isdisjoint(figure.terms | figure.about | label_terms(figure.title))


def _is_nearer(first: float, second: float, claimed: Quantity) -> bool:
    def distance(amount: float) -> float:
        return abs(math.log((abs(amount) + 1e-9) / (abs(claimed.amount) + 1e-9)))

    return distance(first) < distance(second)


def direction_of(formula: Formula, wording: Wording) -> int:
    """Return 1 if the words say that it rose and -1 that it fell. A row's "loss" says neither."""
    if directed := DIRECTED.search(wording.clause):
        return 1 if directed["more"] else -1
    labels = frozenset().union(*(each.terms for each in formula.operands))
    moves = [each for each in MOVES.finditer(wording.clause) if not label_terms(each[0]) & labels]
    place = wording.clause.find("□")
    ways = [1 if each["up"] else -1 for each in sorted(moves, key=lambda m: abs(m.end() - place))]
    if re.search(r"□ off\b|\bsav", wording.clause):
        return 0  # said of the dearer and of the cheaper alike
    return ways[0] if ways and not (wording.is_bare and len(set(ways)) > 1) else 0


def _as_claimed(reading: Reading, claimed: Quantity, wording: Wording) -> tuple[float, bool]:
    """Return the result with the sign that the claim would give it, and if its way is right."""
    formula, amount = reading.formula, reading.amount
    amounts, (first, second) = formula.amounts, formula.operands[:2]
    if formula.operation not in ("difference", "change"):
        are_outflows = all(each <= 0 for each in amounts) or formula.operation == "ratio"
        return (abs(amount) if are_outflows and claimed.amount > 0 else amount), True
    is_ordered = formula.operation == "change" or orientation(first, second, wording)
    way = direction_of(formula, wording)
    is_signed = is_ordered and min(amounts) >= 0 and (way or cues_in(wording) & _SIGNED)
    if not is_signed:
        return math.copysign(amount, claimed.amount), True
    if claimed.amount < 0 or not way:
        return amount, True
    return abs(amount), way * amount >= 0


def agrees(claimed: Quantity, amount: float) -> bool:
    if SIDE[claimed.bound]:
        return meets_bound(claimed, amount) and (
            claimed.bound != "at most" or amount > 0.9 * claimed.amount
        )
    gap = abs(amount - claimed.amount)
    if claimed.bound == "exact":
        return gap <= min(
            0.5001 * claimed.step, max(0.1 * abs(amount), claimed.step / 2 * (claimed.step < 1))
        )
    return gap <= max(0.1 * abs(claimed.amount), claimed.step / 2)


def is_close(claimed: Quantity, amount: float) -> bool:
    """Nearly anything is "under 700" or "over ten". Only a result near its bound is telling."""
    return not SIDE[claimed.bound] or 1 / _NEAR <= abs(amount / (claimed.amount or 1)) <= _NEAR


def is_precise(claimed: Quantity) -> bool:
    """Say whether an amount has enough digits not to fit a formula by chance."""
    return claimed.bound == "exact" and abs(claimed.amount) >= 10 * claimed.step


def readings_of(claimed: Quantity, wording: Wording, formulas: Sequence[Formula]) -> list[Reading]:
    if not formulas:
        return []
    chances = likelihoods(features(claimed, wording, formulas), shipped_weights())
    found: dict[float, Reading] = {}
    for chance, formula in heapq.nlargest(
        _WORKED_OUT, zip(chances, formulas, strict=True), lambda each: each[0]
    ):
        if (amount := in_claims_unit(formula, claimed)) is not None:
            known = found.setdefault(key := float(f"{amount:.9g}"), Reading(0, formula, amount))
            found[key] = known._replace(likelihood=known.likelihood + chance)
    return sorted(found.values(), key=lambda reading: -reading.likelihood)


def _spelt(amount: float, claimed: Quantity) -> str:
    """Write a result as the claim writes its own, with more decimals if it would be lost."""
    if not claimed.unhedged:  # "twice" or "a third"
        return f"{amount:.0f}%" if claimed.unit else f"{round(amount, 1):g} times"
    is_exact = math.isclose(amount / claimed.scale, round(amount / claimed.scale, 2))
    return written_like(amount, claimed, 2 if is_exact or abs(amount) < claimed.step else None)


def _counts_the_same(claimed: Quantity, formula: Formula) -> bool:
    """A small count is corrected only from amounts of what it counts."""
    first = formula.operands[0]
    known = first.terms | first.about | label_terms(first.title)
    is_other = claimed.noun not in (None, "time", *known) and claimed.amount < _SMALL_COUNT
    return not is_other or claimed.change == "by" or bool(DIRECTED.match(f"□ {claimed.noun}"))


def calculate(
    claimed: Quantity,
    wording: Wording,
    operations: set[Operation],
    tables: Sequence[Table],
    is_absent: bool,
) -> Computation | None:
    """Compute the amount that the words ask for. Return None if they ask for none.

    `is_absent` says that the evidence does not have the amount as it is.
    """
    apart = of_another_measure(claimed, amounts_of(tables))
    formulas = [f for f in formulas_for(operations, wording, tables) if f.operands[0] not in apart]
    if not (readings := readings_of(claimed, wording, formulas)):
        return None
    best = readings[0]
    # Words can leave a few readings open. A rough amount would fit one of them by chance.
    least = best.likelihood * 0.03 if is_precise(claimed) else max(_POSSIBLE, best.likelihood * 0.3)
    for reading in (each for each in readings[:_READINGS] if each.likelihood >= least):
        amount, is_right_way = _as_claimed(reading, claimed, wording)
        if is_right_way and agrees(claimed, amount):
            if _is_telling(reading, claimed, is_absent):
                return Computation(claimed.span, "agrees", _fact(reading, amount, claimed, wording))
            if reading is best:
                return None
    return _refuted(claimed, wording, readings, SURE if is_absent else _SURE_TO_OVERRULE)


def _is_telling(reading: Reading, claimed: Quantity, is_absent: bool) -> bool:
    """Say whether a result that fits is more than chance, and so worth showing."""
    formula = reading.formula
    is_prose = any(each.kind == "prose" for each in formula.operands)
    # Any amount is itself less nought, and the mean of itself.
    is_quoted = any(each.value.term == claimed.term for each in formula.operands)
    if is_prose and SIDE[claimed.bound]:
        return is_absent and agrees(replace(claimed, bound="about"), abs(reading.amount))
    if is_prose and is_absent and is_precise(claimed):
        return reading.likelihood >= _POSSIBLE
    if is_prose:
        return reading.likelihood >= (_PLAUSIBLE if is_absent else SURE) and not is_quoted
    if formula.operation in ("sum", "difference") and claimed.scale > 1 and is_quoted:
        return False  # the other operand is lost in the rounding
    is_likely = reading.likelihood >= SURE or is_close(claimed, reading.amount)
    return is_likely and (is_precise(claimed) or all(formula.amounts))


def _fact(reading: Reading, amount: float, claimed: Quantity, wording: Wording) -> Fact:
    if claimed.unhedged:
        return worked(reading.formula, written_like(amount, claimed), wording)
    exact = worked(reading.formula, _spelt(amount, claimed), wording)
    return replace(worked(reading.formula, claimed.text, wording), text=exact.text)


def _refuted(
    claimed: Quantity, wording: Wording, readings: Sequence[Reading], sure: float
) -> Computation | None:
    """Say what is known of an amount that fits none of its readings."""
    best = readings[0]
    others = (v for v in wording.values if isinstance(v, Quantity) and v.unit and not v.change)
    is_given = is_multiplier(claimed) and not claimed.change and any(others)  # "two nights: $230"
    values = [each.value for each in best.formula.operands if isinstance(each.value, Quantity)]
    is_vague = any(SIDE[each.bound] and not each.limit for each in values)
    is_vague |= bool(SIDE[claimed.bound]) and best.formula.operands[0].kind == "prose"
    # The result stands elsewhere in the sentence, so this amount is something else.
    is_given |= any(
        isinstance(each, Quantity) and is_precise(each) and agrees(each, abs(best.amount))
        for each in wording.values
        if each.term not in {value.term for value in values}
    )
    # A percentage with no word for how it came about may be one of many.
    is_vague |= claimed.dimension == "share" and not (cues_in(wording) or wording.is_bare)
    if is_given or is_vague or not _counts_the_same(claimed, best.formula):
        return None
    unknown = Computation(claimed.span, "unknown") if claimed.bound == "exact" else None
    is_unscaled = not any(each.scale > 1 for each in values)
    if is_unscaled and _is_nearer(best.amount * claimed.scale, best.amount, claimed):
        return unknown  # millions, where the table names no scale
    if best.formula.operation in ("change", "ratio") and len(set(best.formula.amounts)) == 1:
        return unknown  # one figure that stands in two places
    if best.likelihood < sure:
        return unknown if sum(each.likelihood for each in readings) > 0.5 else None
    amount, is_right_way = _as_claimed(best, claimed, wording)
    result = _spelt(amount if is_right_way else best.amount, claimed)
    fact = worked(best.formula, result, wording)
    if is_right_way:
        return Computation(claimed.span, "differs", fact, result)
    directed = DIRECTED.search(wording.clause)  # the "more" of "$15 more" is what is wrong
    start, end = claimed.span
    return Computation((start, end + (len(directed[0]) - 1 if directed else 0)), "differs", fact)
