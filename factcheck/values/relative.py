"""Dates that count from today: "tomorrow", "next Friday", "three weeks ago"."""

import calendar
import re
from collections.abc import Sequence
from datetime import date, timedelta

from .calendar import WEEKDAYS
from .kinds import Date, Quantity, Value
from .parse import find_values

_WEEKDAYS = [day.lower() for day in WEEKDAYS]
_WEEKDAY = "|".join(_WEEKDAYS)
_DAYS = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}
_SHIFTS = {"last": -1, "this": 0, "coming": 0, "next": 1}
_RELATIVE = re.compile(
    rf"""\b(?:
      (?P<skip>(?:the\ )?day\ (?:after|before)\ )?(?P<day>{"|".join(_DAYS)})
    | (?P<weekday>{_WEEKDAY})\ (?:of\ )?(?P<week>last|this|next)\ week
    | (?P<which>last|this|next|coming)\ (?P<named>{_WEEKDAY})
    | (?:the\ )?(?P<nth>\d\d?)(?:st|nd|rd|th)\ of\ (?P<month>last|this|next)\ month
    | (?:a|an)\ (?P<single>day|week|month|year)\ ago
    )\b""",
    re.VERBOSE | re.IGNORECASE,
)
_FROM_NOW = re.compile(r" (?:(ago)|from (?:now|today))\b")
_GIVES_TODAY = re.compile(
    r"(?:\btoday(?:['’]s date)?|\bcurrent (?:date|time|datetime|day)(?: and time)?|^(?:date )?now"
    rf"|\bdate today)(?: is|:|,| =|) \(?(?:(?:{_WEEKDAY}),? )?(?:the )?(?=\w)",
    re.IGNORECASE,
)


def as_day(value: Value) -> date | None:
    """Return the one day that a value names."""
    if isinstance(value, Date) and len(value.readings) == 1:
        year, month, day = value.readings[0]
        if year and month and day and day <= calendar.monthrange(year, month)[1]:
            return date(year, month, day)
    return None


def today_in(text: str) -> date | None:
    """Read "Today is 1 March 2019" or "current date: 2019-03-01"."""
    starts = {match.end() for match in _GIVES_TODAY.finditer(text)}
    given = (as_day(value) for value in find_values(text) if value.span[0] in starts)
    return next(filter(None, given), None) if starts else None


def _months_on(day: date, months: int) -> tuple[int, int]:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return year, month + 1


def _around(today: date, count: int, unit: str) -> Sequence[tuple[int | None, ...]]:
    """Return the days that are nearer to three weeks ago, say, than to two or four."""
    if unit == "year":
        years = (today.year + count - late for late in range(1 + (count < 0)))
        return [(year, None, None) for year in years]
    if unit == "month":
        middle = date(*_months_on(today, count), min(today.day, 28))
    else:
        middle = today + timedelta(count * (7 if unit == "week" else 1))
    reach = {"day": 0, "week": 3, "month": 15}[unit]
    offsets = sorted(range(-reach, reach + 1), key=abs)
    return [(middle + timedelta(offset)).timetuple()[:3] for offset in offsets]


def _readings(match: re.Match[str], today: date) -> Sequence[tuple[int | None, ...]]:
    part = {name: words.lower() for name, words in match.groupdict().items() if words}
    if "single" in part:
        return _around(today, -1, part["single"])
    if "nth" in part:
        return [(*_months_on(today, _SHIFTS[part["month"]]), int(part["nth"]))]
    if "day" in part:
        offsets = [_DAYS[part["day"]] * (2 if "skip" in part else 1)]
    else:
        shift = _SHIFTS[part.get("week") or part["which"]]
        apart = _WEEKDAYS.index(part.get("weekday") or part["named"]) - today.weekday()
        offsets = [apart + 7 * shift]
        if "which" in part:  # people mean either the nearest such day, or the one in that week
            offsets.insert(0, -(-apart % 7 or 7) if shift < 0 else apart % 7 or 7 * shift)
    return [(today + timedelta(offset)).timetuple()[:3] for offset in dict.fromkeys(offsets)]


def values_as_of(text: str, today: date | None) -> tuple[Value, ...]:
    """Return the values in `text`, reading those that count from today as dates."""
    values = find_values(text)
    if today is None:
        return values
    found = [(match.span(), _readings(match, today)) for match in _RELATIVE.finditer(text)]
    for value in values:
        counts = isinstance(value, Quantity) and value.bound in ("exact", "about")
        if counts and (since := _FROM_NOW.match(text, value.span[1])):
            assert isinstance(value, Quantity)
            if value.unit in ("day", "week", "month", "year") and value.amount in range(1, 500):
                count = int(value.amount) * (-1 if since[1] else 1)
                found.append(((value.span[0], since.end()), _around(today, count, value.unit)))
    dates: list[Value] = []
    for (start, end), readings in sorted(found, key=lambda each: each[0]):
        if not dates or dates[-1].span[1] <= start:
            triples = tuple((year, month, day) for year, month, day in readings)
            dates.append(Date(text[start:end], (start, end), triples, relative=True))
    kept = (
        v for v in values if not any(d.span[0] < v.span[1] and v.span[0] < d.span[1] for d in dates)
    )
    return tuple(sorted((*kept, *dates), key=lambda value: value.span))
