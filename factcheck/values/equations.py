"""Arithmetic that a response writes out: "$105 + $190 = $295", "120 m (394 feet)"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from math import fsum

from ..types import Computation
from .arithmetic import agrees
from .compare import Comparison
from .figures import computed_fact
from .kinds import SIDE, Quantity, Value
from .parse import find_values
from .spelling import written_like
from .units import conversion

_SIGN = re.compile(
    r"(?: [A-Za-z]+){0,3}?(?: \([A-Za-z ]+\))?(?P<closes>\))? ?(?P<sign>[-+−–×x*/÷=]) ?"
)
_WORKING = re.compile(r"(?: [a-z]+){0,3} \(([^()=,]{1,40} [+−×÷] [^()=,]{1,40})\)")
_RESTATES = re.compile(r"(?: [a-z]+)?(?: \(|,? or |, (?:which|that) is )")
# Cups, gallons and gigabytes have several sizes, and a second time is often another one.
_CONVERTED = ("length", "mass", "speed", "area", "temperature")
_ROUGHLY = 0.12


def conversions(statement: str, values: Sequence[Comparison]) -> Iterator[Computation]:
    """Check an amount that restates the one before it in another unit."""
    for before, after in pairwise(values):
        given, claimed = before.value, after.value
        if not (isinstance(given, Quantity) and isinstance(claimed, Quantity)):
            continue
        is_restated = _RESTATES.fullmatch(statement, given.span[1], claimed.span[0])
        is_alike = given.dimension == claimed.dimension in _CONVERTED and given.unit != claimed.unit
        is_plain = not (SIDE[claimed.bound] or claimed.range_end or given.range_end)
        if not (is_restated and is_alike and is_plain) or after.status in ("equal", "elsewhere"):
            continue
        factor, offset = conversion(given.unit, claimed.unit)
        # A rise of 2 °C is one of 3.6 °F.
        amounts = given.amount * factor + offset, given.amount * factor
        if all(abs(a - claimed.amount) > max(_ROUGHLY * abs(a), claimed.step) for a in amounts):
            written = written_like(amounts[0], claimed)
            working = f"{given.unhedged} = {written}"
            yield Computation(claimed.span, "differs", computed_fact(working, working, ()), written)


def equations(statement: str, values: Sequence[Value]) -> Iterator[Computation]:
    """Check each result. Its operands are claims of their own, and are checked as such."""
    terms: list[float] = []
    start = 0
    previous: Quantity | None = None
    first = previous
    for value in (each for each in values if isinstance(each, Quantity)):
        joint = previous and _SIGN.fullmatch(statement, previous.span[1], value.span[0])
        if joint and joint["closes"]:
            is_one_sum = statement[:start].endswith("(") and not _in_brackets(statement, start)
            joint = joint if is_one_sum else None
            terms, start = [fsum(terms)], start - 1
        sign = joint["sign"] if joint else ""
        if previous and previous.dimension == "share":
            sign = "×" if statement[previous.span[1] : value.span[0]] == " of " else sign
        amount = _as_operand(value, sign, first, fsum(terms))
        if (
            sign == "="
            and previous
            and previous.span[0] > start
            and not _in_brackets(statement, start)
        ):
            is_share = value.dimension == "share" != previous.dimension and previous.amount != 100
            result = fsum(terms) * (100 if is_share else 1)
            if first and first.dimension == "share" and value.dimension != "share":
                result /= 100
            elif first and first.dimension == value.dimension and not is_share:
                result = value.in_own_unit(replace(first, amount=result)) or result
            holds = agrees(value, result)
            written = written_like(result, value, None if holds else 2)
            working = f"{statement[start : previous.span[1]]} = {written}"
            fact = computed_fact(working, working, ())
            yield Computation(
                value.span, "agrees" if holds else "differs", fact, None if holds else written
            )
        if sign in ("", "=") or (sign in "/÷" and not amount):
            terms, start, first = [amount], value.span[0], value
        elif sign in "×x*/÷":
            terms[-1] *= 1 / amount if sign in "/÷" else amount
        else:
            terms.append(amount if sign == "+" else -amount)
        previous = value


def bracketed_workings(statement: str, values: Sequence[Value]) -> Iterator[Computation]:
    """Check an amount against the working that follows it: "a $135 fee ($120 + $15)"."""
    for value in (each for each in values if isinstance(each, Quantity)):
        if working := _WORKING.match(statement, value.span[1]):
            written = f"{working[1]} = {value.text}"
            for result in equations(written, find_values(written)):
                # Numbers without the amount's unit may be something else, such as a screen's size.
                if result.outcome == "agrees" or value.unit in _units_in(working[1]):
                    yield replace(result, span=value.span)


def _units_in(text: str) -> set[str]:
    return {each.unit for each in find_values(text) if isinstance(each, Quantity) and each.unit}


def _as_operand(value: Quantity, sign: str, first: Quantity | None, so_far: float) -> float:
    """Return what an amount stands for after its sign, in the unit of the `first` operand."""
    if sign in ("×", "x", "*"):
        return value.amount / (100 if value.dimension == "share" else 1)
    if not first or sign in ("", "=", "/", "÷"):
        return value.amount
    if value.dimension == "share" and first.dimension not in ("share", "points"):
        return so_far * value.amount / 100  # "$200 + 10%"
    return first.in_own_unit(value) or value.amount


def _in_brackets(statement: str, start: int) -> bool:
    """Say whether what looks like the first operand continues an expression that was not read."""
    return bool(re.search(r"[-+−×*/÷] ?\(?$", statement[:start]))
