"""Ages, and the time between two dates or two times of day."""

import heapq
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import combinations
from typing import NamedTuple

from ..types import Computation, Entry, Fact, Item, Table
from .arithmetic import agrees, is_close
from .figures import Figure, Terms, Wording, computed_fact, label_terms, under_its_column
from .kinds import SIDE, Clock, Date, Quantity, Value
from .orders import share_in
from .parse import find_values
from .relative import as_day
from .spelling import written_like

_AGE = re.compile(
    r"(?i)□[ -](?:old(?!er)|of age)|\b(?:aged?|age of|turn(?:ed|s|ing)|died at) □|\bhow old\b"
    r"|\b(?:was|is) □(?: when\b|\W*$| in \d| at the time)"
)
_AROUND_AN_AGE = re.compile(r"\b(?:before|after|by)(?: \w+){1,3} □")
_TO_NOW = re.compile(
    r"(?i)□ (?:ago|old)|\b(?:has|have|now|today|since|is □|are □|due|left|away|in □)"
)
_BETWEEN = re.compile(r"(?i)□ (?:after|before|prior|later|earlier|apart|older|younger)\b")
_LASTS = re.compile(r"(?i)\b(?:last(?:s|ed)|takes?|took|r[au]ns?|duration)\b|□ (?:long|nights)")
_STARTS = label_terms(
    "born founded built established start begin depart departure in from joined hired opened"
)
_ENDS = label_terms(
    "died closed end finish arrive arrival out until left return demolished retired"
)
_BIRTH = label_terms("born founded built established opened released dob birthday")
_DAYS = {
    "year": 365.2425,
    "month": 30.437,
    "week": 7,
    "day": 1,
    "decayear": 3652.4,
    "century": 36524,
}
_MINUTES = {"hour": 60, "minute": 1, "second": 1 / 60}
_ZONE = re.compile(r"(?:Z|[-+]\d\d:\d\d| [A-Z]{1,3}[TC])\b")
_UNIT_TERMS = label_terms("year month week day hour minute")
_CLOSEST = 8
_POSSIBLE, _SURE = 1.2, 2.0
_ANY_YEAR = 2001
_PART_OF_A_YEAR = 0.6


def unit_of_span(claimed: Quantity, wording: Wording) -> str | None:
    """Return the unit of time that an amount is in, if it may be the time between two things."""
    if claimed.ordinal or claimed.range_end or claimed.amount <= 0:
        return None
    if claimed.noun == "night":
        return "day"
    if claimed.unit in _DAYS or claimed.unit in _MINUTES:
        return claimed.unit
    return (
        "year"
        if not claimed.unit and claimed.amount < 125 and _AGE.search(wording.clause)
        else None
    )


def _moments(tables: Sequence[Table], kind: type[Value]) -> Iterator[Figure]:
    for table in tables:
        for row, item in enumerate(table.items):
            for place, entry in enumerate(item.entries):
                # A cell may hold a period, a date with its time, or a name and then a date.
                values = find_values(entry.text[:200]) if table.kind != "prose" else [entry.value]
                own = under_its_column(entry)
                distinct = {v.term: v for v in (*values, own) if isinstance(v, kind)}
                for value in () if isinstance(own, Quantity) else distinct.values():
                    yield Figure(value, entry, item, table.kind, table.title, id(table), row, place)


def _loose(value: Value, name: str, fact: Fact) -> Figure:
    entry = Entry("", value.text, value, fact)
    return Figure(value, entry, Item(name, [entry], fact), "claim", "", 0, 0, 0)


class _Length(NamedTuple):
    exact: float
    said: tuple[float, ...]
    """The numbers that people give for it, the likeliest first."""


def _between_clocks(start: Figure, end: Figure, unit: str) -> _Length | None:
    first, last = start.value, end.value
    assert isinstance(first, Clock) and isinstance(last, Clock)
    zones = {
        (*_ZONE.findall(each.entry.fact.reading if each.kind == "prose" else each.entry.text),)
        for each in (start, end)
    }
    if start.entry is not end.entry and len({zone for found in zones for zone in found}) > 1:
        return None
    minutes = last.minutes - first.minutes + ((last.seconds or 0) - (first.seconds or 0)) / 60
    opens, closes = (each.entry.value and as_day(each.entry.value) for each in (start, end))
    if isinstance(opens, date) and isinstance(closes, date) and start.entry is not end.entry:
        minutes = abs(minutes + 1440 * (closes - opens).days)
    else:
        minutes %= 720 if first.either_half and last.either_half else 1440
    return _Length(minutes / _MINUTES[unit], (minutes / _MINUTES[unit],))


def _between_dates(
    opens: Figure, closes: Figure, unit: str, is_age: bool, in_nights: bool
) -> _Length | None:
    start, end = opens.value, closes.value
    assert isinstance(start, Date) and isinstance(end, Date)
    (year, month, day), (last_year, last_month, last_day) = start.readings[0], end.readings[0]
    is_one_year = not (year or last_year) or opens.entry.fact is closes.entry.fact
    if not (year and last_year) and day and last_day and is_one_year:
        year = last_year = year or last_year or _ANY_YEAR
    if not (year and last_year) or len(start.readings) + len(end.readings) > 2:
        return None
    years, per_year = last_year - year, _DAYS["year"] / _DAYS[unit]
    if not (month and last_month):
        return (
            _Length(years * per_year, (years * per_year, (years - 1) * per_year))
            if per_year <= 1
            else None
        )
    months = years * 12 + last_month - month
    first = as_day(replace(start, readings=((year, month, day),)))
    last = as_day(replace(end, readings=((last_year, last_month, last_day),)))
    if first and last:
        length, months = (last - first).days / _DAYS[unit], months - (last.day < first.day)
    elif unit in ("day", "week"):
        return None
    else:
        length = months / 12 * per_year
    if unit == "day":  # a festival from the 1st to the 3rd lasts three days, or two nights
        return _Length(length, (length,) if in_nights else (length, length + 1))
    whole = {"year": months // 12, "month": months}.get(unit, length)
    return _Length(length, (whole,) if is_age else (length, whole))


def _said(wording: Wording) -> Terms:
    """The "years" of "for ten years" does not name a field "years active"."""
    return wording.terms - _UNIT_TERMS


def _is_plain(start: Figure, end: Figure, wording: Wording, moments: Sequence[Figure]) -> bool:
    """Say whether the words can mean no other two moments, so that code may contradict them."""
    said = _said(wording)
    own, its = start.terms - end.terms, end.terms - start.terms
    ends_named = bool(its & said) or end.kind == "claim"
    if _AGE.search(wording.clause) or end.kind == "claim":
        ends_named |= any(each.follows_from(end.value) for each in wording.values)
        return ends_named and not _AROUND_AN_AGE.search(wording.clause)
    if _BETWEEN.search(wording.clause):
        return ends_named and bool(own & said)
    if start.kind == "prose":  # someone's opening hours say nothing of how long a repair takes
        return bool(its & _ENDS or (start.about | end.about) & said)
    if start.kind != "entities":
        return True
    # A graph has many dates of one thing, and only some of them are at hand.
    alike = [each for each in moments if each.label in (start.label, end.label)]
    return len(alike) == 2 and bool(start.column & said and end.column & said)


def _fit(start: Figure, end: Figure, wording: Wording, is_age: bool) -> float:
    """Say how plainly the words ask for the time from one to the other."""
    said = _said(wording)
    own, its = start.terms - end.terms, end.terms - start.terms
    is_given = end.kind == "claim"
    named = [bool(own & said), bool(its & said) or is_given]
    shared = (start.terms | start.about) & (end.terms | end.about) & said
    about = min(len(shared | (start.name & said if is_given else frozenset())), 3) * 0.2
    about += 0.15 * len((start.terms | end.terms) & said)
    if is_age:
        is_birth = bool(start.terms & _BIRTH) and bool(about)
        # Those who were born did not begin when they founded something.
        about += 0.5 * ("birth" in start.terms)
        about -= 0.15 * min(3, len(own - _BIRTH - end.about - said))
        return about + is_birth + (named[1] and "birth" not in its) - 2 * (not is_birth)
    if (
        start.entry is end.entry
        or (own & _STARTS and its & _ENDS)
        or _is_period(start, end, wording)
    ):
        is_one_thing = start.item is end.item or start.entry.fact is end.entry.fact or shared
        if is_one_thing and not _BETWEEN.search(wording.clause):
            return (
                about
                + 1.3
                + 0.7 * (any(named) or bool(_LASTS.search(wording.clause)))
                + 0.5 * wording.share_of(start.column & end.column)
            )
    if _BETWEEN.search(wording.clause) and start.kind != "prose":
        left, right = map(label_terms, wording.clause.split("□", 1))
        ways = ((start, end), (end, start))  # each end is named on its own side of the amount
        about += max(share_in(a.terms, left) + share_in(b.terms, right) for a, b in ways) - 1
    if is_given or _BETWEEN.search(wording.clause):
        return about + sum(named)
    return min(about + sum(named) - 0.6, _SURE - 0.1)


def _is_period(start: Figure, end: Figure, wording: Wording) -> bool:
    fact = start.entry.fact
    joint = fact.reading[start.value.span[1] : end.value.span[0]].strip()
    is_joined = fact is end.entry.fact and joint in ("to", "until", "-", "–", "and", "through")
    is_joined |= fact is end.entry.fact and start.kind == "prose" and isinstance(end.value, Clock)
    is_stay = "out" in end.terms and bool(re.search(r"(?i)(?:check.?|\b)in\b", start.label))
    is_stay &= bool(start.terms & end.terms)
    # A record's only two timestamps span it, and so do its two dates where nights are counted.
    dates = [each for each in start.item.entries if isinstance(each.value, Date)]
    stamps = {each for each in dates if ":" in each.text or "night" in wording.terms}
    return is_joined or is_stay or stamps == {start.entry, end.entry}


def _in_order(first: Figure, second: Figure) -> tuple[Figure, Figure]:
    opens, closes = first.entry.value, second.entry.value
    if isinstance(first.value, Date) and isinstance(second.value, Date):
        is_later = first.value.order(second.value) > 0
    elif isinstance(opens, Date) and isinstance(closes, Date) and opens.order(closes):
        is_later = opens.order(closes) > 0
    elif first.entry.fact is second.entry.fact and not first.entry.fact.row:
        is_later = first.value.span > second.value.span
    else:
        is_later = bool(first.terms & _ENDS and not second.terms & _ENDS) or (
            not (first.terms & _STARTS or second.terms & _ENDS)
            and getattr(first.value, "minutes", 0) > getattr(second.value, "minutes", 0)
        )
    return (second, first) if is_later else (first, second)


def elapsed(
    claimed: Quantity,
    unit: str,
    wording: Wording,
    tables: Sequence[Table],
    today: tuple[date, Fact] | None,
) -> Computation | None:
    kind = Clock if unit in _MINUTES else Date
    moments = (
        each for each in _moments(tables, kind) if not today or each.entry.fact is not today[1]
    )
    closest = heapq.nlargest(
        _CLOSEST,
        moments,
        key=lambda each: (
            len(each.terms & wording.terms) + 0.5 * bool(each.terms & (_STARTS | _ENDS))
        ),
    )
    is_age = bool(_AGE.search(wording.clause))
    if "ago" in wording.terms and not today:
        return None
    ends = []
    if kind is Date and is_age:
        years = (each for each in wording.values if isinstance(each, Date))
        new = (each for each in years if not any(each.follows_from(m.value) for m in closest))
        ends = [_loose(each, "", Fact(each.text, each.text, "claim")) for each in new]
    answer = wording.clause.rpartition("? ")[2] if "□" in wording.clause else wording.clause
    is_past = re.search(r"(?i)\b(?:was|were|died|when)\b", answer) and "ago" not in wording.terms
    if today and kind is Date and not ends and _TO_NOW.search(wording.clause) and not is_past:
        value = Date(f"{today[0]}", (0, 0), (today[0].timetuple()[:3],))
        ends = [_loose(value, "today", today[1])]
    pairs = [
        *(_in_order(*pair) for pair in combinations(closest, 2)),
        *((m, e) for m in closest for e in ends),
    ]
    found = []
    for start, end in pairs:
        first, last = _in_order(start, end)
        length = (
            _between_clocks(first, last, unit)
            if kind is Clock
            else _between_dates(first, last, unit, is_age, claimed.noun == "night")
        )
        if length and length.exact > 0:
            quoted = sum(any(v.follows_from(e.value) for v in wording.values) for e in (start, end))
            found.append((_fit(start, end, wording, is_age) + 0.7 * quoted, start, end, length))
    top = max((each[0] for each in found), default=0)
    best = [each[1:] for each in found if each[0] > max(_POSSIBLE, top - 0.1)]
    plain = [each for each in best if top >= _SURE and _is_plain(*each[:2], wording, closest)]
    for start, end, length in best:
        for amount in (length.exact,) if SIDE[claimed.bound] else length.said:
            if agrees(claimed, amount):
                fact = _fact(start, end, amount, claimed, wording)
                is_telling = plain or is_close(claimed, amount)
                return Computation(claimed.span, "agrees", fact) if is_telling else None
    if len({length for _, _, length in plain}) != 1:
        # Two times of day are too often somebody's opening hours.
        is_the_only_span = kind is Date and len(closest) == 2 and len(found) == 1
        is_shown = is_the_only_span and _LASTS.search(wording.clause)
        return _shown(*found[0][1:], claimed, wording) if is_shown else None
    start, end, length = plain[0]
    fact = _fact(start, end, length.said[0], claimed, wording)
    # Years alone leave a year in doubt, and a cell of several periods may be meant whole.
    is_rough = kind is Date and not (as_day(start.value) or is_age)
    has_months = all(isinstance(at, Date) and at.readings[0][1] for at in (start.value, end.value))
    leeway = _PART_OF_A_YEAR if has_months and unit == "year" else 1
    is_near = is_rough and abs(length.exact - claimed.amount) <= leeway
    goes_on = re.search(r"\b(?:has|have) been\b", wording.clause) and end.kind != "claim"
    if is_near or goes_on or len(find_values(start.entry.text)) > 2:
        return None
    return Computation(claimed.span, "differs", fact, written_like(length.said[0], claimed, 1))


def _shown(
    start: Figure, end: Figure, length: _Length, claimed: Quantity, wording: Wording
) -> Computation:
    """The words do not say that these two moments are meant, so the model decides."""
    amount = next((each for each in length.said if agrees(claimed, each)), length.said[0])
    return Computation(claimed.span, "open", _fact(start, end, amount, claimed, wording))


def _fact(start: Figure, end: Figure, length: float, claimed: Quantity, wording: Wording) -> Fact:
    holds, is_hedged = agrees(claimed, length), claimed.bound != "exact"
    result = written_like(length, claimed, 1 if is_hedged or not holds else None)
    if claimed.unit in ("decayear", "century"):
        result = f"{length * _DAYS[claimed.unit] / _DAYS['year']:.0f} years"
    result += " nights" * (claimed.noun == "night")
    labels = "; ".join(filter(None, dict.fromkeys((end.label, start.label))))
    working = f"{end.value.text} − {start.value.text} = {result} ({labels})"
    result += f", which is {claimed.text}" if holds and is_hedged and not claimed.limit else ""
    first, last = (f"{each.label} {each.value.text}" for each in (start, end))
    if _AGE.search(wording.clause):
        reading = f"{first}, and so was {result}{' old' * bool(claimed.unit)} at this time: {last}."
    elif end.item.name == "today":
        is_past = _in_order(start, end)[0] is start
        reading = f"{first}, which is {result} {'ago' if is_past else 'from today'}."
    elif relation := _BETWEEN.search(wording.clause):
        older = "older" in relation[0] or "younger" in relation[0]
        reading = f"{last} is {result} {'younger than' if older else 'after'} {first}."
    elif start.kind == "prose":
        said = dict.fromkeys(each.entry.fact.reading for each in (start, end))
        reading = (
            f"{' '.join(said)} From {start.value.text} to {end.value.text}, it takes {result}."
        )
    elif start.label == end.label:
        reading = f"{start.label} for {result}, from {start.value.text} to {end.value.text}."
    else:
        reading = f"From {first} to {last}, it lasted {result}."
    operands = (each.entry.fact for each in (start, end) if each.entry.fact.source != "claim")
    return computed_fact(working, reading, operands)
