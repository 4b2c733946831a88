"""Finding an amount or a date among what was given, or one plain step from it."""

import calendar
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import combinations, product

from ..values import Date
from ..values.calendar import MONTHS, WEEKDAYS
from .given import Source, rounded

# With many more operands, nearly every number would follow from some two of them.
_OPERANDS, _FACTORS = 8, 4
_WEEKDAYS = [day.lower() for day in WEEKDAYS]
_NTH = re.compile(r"\b(\d\d?)(?:st|nd|rd|th)\b")
_PERIOD = re.compile(r"\b(?:last|past|previous|this|next|coming) (?:week|month|quarter|year)")
_FROM_TODAY = re.compile(
    rf"\b(?:today|tonight|tomorrow|yesterday|ago|now|in \S+ (?:day|week|month)s?"
    rf"|{'|'.join(_WEEKDAYS)})\b"
)
_NOT_THE_VERB = r"(?<!\bi )(?<!\bwe )(?<!\bit )(?<!\byou )(?!may (?:i|we|be|not|have)\b)"
_NEXT_DAY = re.compile(
    r"\b(?:(?:next|following|previous) day|day (?:after|before|later|earlier))\b"
)
_DAYS = {"day": 1, "night": 1, "week": 7}


def _rounds_to(total: float, amount: float) -> bool:
    return abs(abs(total) - abs(amount)) <= min(0.0051, abs(amount) / 100)


def find_amount(amount: float, sources: Sequence[Source]) -> Source | None:
    return next((each for each in reversed(sources) if rounded(amount) in each.numbers), None)


def follows_from_amounts(amount: float, sources: Sequence[Source], beside: Sequence[float]) -> bool:
    """`beside` has the call's amounts under the same name: the parts of a split payment."""
    if beside[1:] and find_amount(sum(beside), sources):
        return True
    return any(_rounds_to(each, amount) for each in _totals(sources))


def _totals(sources: Sequence[Source]) -> Iterator[float]:
    """Yield each list's sum, and sums, differences, multiples and shares of the latest amounts."""
    amounts: list[float] = []
    factors: list[float] = []
    for source in reversed(sources):
        lists = defaultdict[str, list[float]](list)
        for key, amount in source.sums:
            lists[key].append(amount)
        yield from map(sum, lists.values())
        yield from source.numbers  # which the call may round to cents
        amounts += [amount for _, amount in source.sums]
        for each in source.quantities:
            if each.unit == "percent":
                factors += each.amount / 100, 1 - each.amount / 100, 1 + each.amount / 100
            elif source.role == "user" and each.dimension != "money" and 0 < each.amount <= 100:
                factors += each.amount, 1 / each.amount
        factors += [0.5] * (source.role == "user" and "half" in source.words)
        yield from _line_totals(source)
    amounts = list(dict.fromkeys(amounts))[:_OPERANDS]
    for first, second in combinations(amounts, 2):
        yield from (first + second, first - second)
    yield from map(sum, combinations(amounts[: _OPERANDS - 2], 3))
    yield from (a * f for a, f in product(amounts, list(dict.fromkeys(factors))[: 2 * _FACTORS]))


def _line_totals(source: Source) -> Iterator[float]:
    """Yield each record's price times its quantity, and the sum of those."""
    records = defaultdict[str, list[float]](list)
    for key, amount in source.fields:
        records[key.rpartition(".")[0]].append(amount)
    lines = [first * second for first, second in (r for r in records.values() if len(r) == 2)]
    yield from (*lines, sum(lines))


def _agrees(own: Sequence[int | None], stated: Sequence[int | None], today: date | None) -> bool:
    if (own[2] and not stated[2]) or not stated[1]:
        return False
    if today and own[0] and not stated[0] and abs(own[0] - today.year) > 1:
        return False
    return all(not (a and b) or a == b for a, b in zip(own, stated, strict=True))


def _days(value: Date, year: int) -> Iterator[date]:
    for own_year, month, day in value.readings:
        with suppress(ValueError):
            yield date(own_year or year, month or 0, day or 0)


def find_date(value: Date, sources: Sequence[Source]) -> Source | None:
    for source in reversed(sources):
        stated = (r for each in source.values if isinstance(each, Date) for r in each.readings)
        if any(_agrees(*pair, source.today) for pair in product(value.readings, stated)):
            return source
    return None


def follows_from_dates(value: Date, sources: Sequence[Source], today: date | None) -> bool:
    """Read "the 12th", "on Friday", "for three nights" and the two ends of "last month"."""
    said = [source for source in sources if source.role in ("user", "assistant")]
    text = "\n".join(source.folded for source in said)
    spans = {*_spans(said), *[1] * bool(_NEXT_DAY.search(text))}
    for day in _days(value, today.year if today else 2000):
        dates = [each for source in sources for each in source.values if isinstance(each, Date)]
        anchors = {anchor for each in dates for anchor in _days(each, day.year)}
        apart = {(day - anchor).days for anchor in anchors}
        if spans.intersection(map(abs, apart)):
            return True
        if day.day in map(int, _NTH.findall(text)) and min(map(abs, apart), default=0) <= 31:
            return True
        if _WEEKDAYS[day.weekday()] in text and any(0 <= each < 7 for each in apart):
            return True
        is_edge = day.day in (1, calendar.monthrange(day.year, day.month)[1])
        period = rf"\b(?:{MONTHS[day.month - 1].lower()}|q{(day.month + 2) // 3})\b(?! \d\d?(?!\d))"
        period = _NOT_THE_VERB * (day.month == 5) + period
        if is_edge and re.search(rf"(?<!\d )(?<!\d\w\w )(?<!\d\w\w of ){period}", text):
            return True
        if (day.month, day.day) in ((1, 1), (12, 31)) and re.search(rf"\b{day.year}\b", text):
            return True
    return False


def is_open(sources: Sequence[Source], today: date | None) -> bool:
    """Say whether the user's words leave the day to the model, or count from an unknown one."""
    text = "\n".join(source.folded for source in sources if source.role == "user")
    periods = (found for found in _PERIOD.finditer(text) if not _names_a_day(text, found.start()))
    return any(periods) or (today is None and bool(_FROM_TODAY.search(text)))


def _names_a_day(text: str, end: int) -> bool:
    """Tell "Friday next week" and "the 3rd of this month" from the whole week or month."""
    before = text[max(0, end - 16) : end].removesuffix("of ").strip(" ,")
    return before.endswith(tuple(_WEEKDAYS)) or bool(_NTH.search(before[-4:]))


def _spans(sources: Sequence[Source]) -> Iterator[float]:
    for each in (quantity for source in sources for quantity in source.quantities):
        if size := _DAYS.get(each.unit or each.noun or ""):
            yield each.amount * size
