"""Putting beside a value what an encoder cannot work out: its rounding, conversion or weekday."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

from ..text.rewrite import Edit, Rewrite
from ..types import Fact
from ..values import Comparison, Date, Quantity, find_values
from ..values.calendar import WEEKDAYS
from ..values.kinds import SIDE, Clock
from ..values.spelling import written_like

_NEAR = 1.5
_WEEKDAY = re.compile(rf"\b(?:{'|'.join(f'{day[:3]}(?:{day[3:]})?' for day in WEEKDAYS)})\b")


def glossed(
    facts: Sequence[Fact], values: Sequence[Comparison], statement: str
) -> tuple[Fact, ...]:
    """Make "$3,124,000,000" read "$3.1 billion" too, for a claim that rounds it so."""
    edits: defaultdict[int, set[Edit]] = defaultdict(set)
    for each in values:
        if each.status == "equal" and each.stated and each.evidence is not None:
            start, end = each.stated.span
            gloss = _gloss(each)
            if gloss and facts[each.evidence].reading[start:end] == each.stated.text:
                edits[each.evidence].add(Edit(end, end, f" ({gloss})"))
    for index, fact in enumerate(facts if _WEEKDAY.search(statement) else ()):
        if not _WEEKDAY.search(fact.reading):
            edits[index].update(_weekdays_in(fact.reading))
    return tuple(
        replace(fact, reading=Rewrite(fact.reading, sorted(edits[index])).text)
        if edits[index]
        else fact
        for index, fact in enumerate(facts)
    )


def _weekdays_in(text: str) -> Iterator[Edit]:
    for value in find_values(text):
        if isinstance(value, Date) and len(value.readings) == 1:
            with suppress(ValueError):  # it lacks a part, or is no day of the calendar
                day = date(*(part or 0 for part in value.readings[0]))
                yield Edit(value.span[0], value.span[0], f"{WEEKDAYS[day.weekday()]} ")


def _gloss(comparison: Comparison) -> str | None:
    value, stated = comparison.value, comparison.stated
    if isinstance(value, Date):
        return value.text if value.relative and len(value.readings) > 2 else None
    if isinstance(value, Clock) and isinstance(stated, Clock):  # "6:30" for "18:30"
        return None if value.same_as(stated) or value.text in stated.text else value.text
    if not (isinstance(value, Quantity) and isinstance(stated, Quantity)) or value.same_as(stated):
        return None
    amount = value.in_own_unit(stated)
    if amount is None:
        return None
    if SIDE[value.bound] and not (value.limit or SIDE[stated.bound]):
        # Far from its bound, or where it is a condition, an amount is left to the model as it is.
        is_near = 1 / _NEAR < abs(amount / (value.amount or 1)) < _NEAR and not stated.allowed
        if is_near and (stated.unit or not value.unit):
            return value.text
        return written_like(amount, value, 2) if value.unit != stated.unit and stated.unit else None
    if value.bound in ("about", "nearly") and amount > 0 and (stated.unit or not value.unit):
        return value.text
    gloss = written_like(amount, value)
    if value.unit and not stated.unit:  # the unit is the claim's, and the model must judge it
        gloss = re.sub(r"[^-\d.,]" if value.scale == 1 else r"^[^-\d]+", "", gloss)
    if amount < 0 < value.amount:
        gloss = ("" if stated.may_be_outflow else "down ") + written_like(-amount, value)
    return None if gloss.replace(",", "") in stated.text.replace(",", "") else gloss
