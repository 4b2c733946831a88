"""Dates and times of day, as people write them."""

import re
from collections.abc import Iterator

from .kinds import Clock, Date

MONTHS = (
    "January February March April May June July August September October November December".split()
)
WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_MONTH_NUMBERS = {name[:3].lower(): number for number, name in enumerate(MONTHS, 1)}
_MONTH = "(?:" + "|".join(f"{name[:3]}(?:{name[3:]}|\\.)?" for name in MONTHS) + r"|Sept\.?)"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_YEAR = r"(?:1\d|2[01])\d\d"
_NTH = r"(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"""(?:(?<![\w/.#=-])|(?<=\b\d-)|(?<=\b[1-3]\d-))(?:
      (?P<y1>{_YEAR})[-/](?P<m1>1[0-2]|0?[1-9])[-/](?P<d1>{_DAY})(?!\d)
    | (?P<first>{_DAY})(?P<joint>[/.-])(?P<second>{_DAY})(?P=joint)(?P<y2>{_YEAR})\b
    | (?P<d3>{_DAY}){_NTH}[ -](?:of\ )?(?P<m3>{_MONTH})(?![a-z])(?:(?:\ ?,)?[ -](?P<y3>{_YEAR})\b)?
    | (?P<m4>{_MONTH})\ (?:the\ )?(?P<d4>{_DAY}){_NTH}\b(?![:.,]\d)(?:(?:\ ?,)?\ (?P<y4>{_YEAR})\b)?
    | (?P<decade>(?:1\d|20)\d0)['’]?s\b
    | (?P<m5>{_MONTH})(?:,|\ of)?\ (?P<y5>{_YEAR})\b
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_FIRST_DAY = re.compile(rf"(?<![\w:.,$€£/#-])((?P<day>{_DAY}){_NTH})(?: ?[-–] ?| to )$")
_LAST_DAY = re.compile(
    rf"(?:[-–]|(?: to | through )(?={_DAY}{_NTH}(?:[.,;:)](?!\d)|$| (?:at|for|in|and) )))"
    rf"((?P<day>{_DAY}){_NTH}(?:, (?P<year>{_YEAR}))?)\b(?![:.]\d| {_MONTH})"
)
_HALF = r"[ap](?:\.\ ?m\b\.?|m\b)"
_CLOCK = re.compile(
    rf"""(?<![\d:.,$])(?:
      (?P<hour>2[0-4]|[01]?\d)(?:
          (?::|\.(?=\d\d\ ?{_HALF}))(?P<minute>[0-5]\d|0)
          (?::(?P<second>[0-5]\d)(?:\.\d+)?(?:Z|[+]\d\d:\d\d)?)?(?!\d)
        | (?=\ ?{_HALF}|\ ?(?:[-–]|to)\ ?\d\d?(?::\d\d)?\ ?{_HALF})
      )(?:\ ?(?P<half>{_HALF}))?
    | \b(?P<word>noon|midday|midnight)\b
    )""",
    re.VERBOSE | re.IGNORECASE,
)


def find_dates(text: str) -> Iterator[Date]:
    for date in _whole_dates(text):
        # "19-22 June" and "June 19-22" leave the month out of one end.
        (year, month, day), (start, end) = date.readings[0], date.span
        is_plain = day and len(date.readings) == 1 and not date.text[:4].isdigit()
        first = _FIRST_DAY.search(text, max(0, start - 10), start) if is_plain else None
        last = _LAST_DAY.match(text, end) if is_plain and date.text[0].isalpha() else None
        if first and day and date.text[0].isdigit() and int(first["day"]) < day:
            yield Date(first[1], first.span(1), ((year, month, int(first["day"])),))
        yield date
        if last and day and not year and int(last["day"]) > day:
            own_year = int(last["year"]) if last["year"] else None
            yield Date(last[1], last.span(1), ((own_year, month, int(last["day"])),))


def _whole_dates(text: str) -> Iterator[Date]:
    for match in _DATE.finditer(text):
        parts = {name[0]: part for name, part in match.groupdict().items() if part}
        year = int(parts["y"]) if "y" in parts else None
        if match["decade"]:
            start = int(match["decade"])
            years = range(start, start + (10 if start % 100 else 100))
            yield Date(match[0], match.span(), tuple((each, None, None) for each in years))
        elif match["first"]:
            first, second = int(match["first"]), int(match["second"])
            orders = dict.fromkeys([(first, second), (second, first)])
            if readings := tuple((year, month, day) for month, day in orders if month <= 12):
                yield Date(match[0], match.span(), readings)
        elif parts["m"] != "may" or year:  # "5 may apply"
            month = _MONTH_NUMBERS.get(parts["m"][:3].lower()) or int(parts["m"])
            day = int(parts["d"]) if "d" in parts else None
            yield Date(match[0], match.span(), ((year, month, day),))


def find_clocks(text: str) -> Iterator[Clock]:
    matches = list(_CLOCK.finditer(text))
    on_24_hours = any(int(match["hour"] or 0) > 12 for match in matches)
    for match in matches:
        if match["word"]:
            yield Clock(match[0], match.span(), 0 if match["word"].lower() == "midnight" else 720)
            continue
        hour, half = int(match["hour"]), (match["half"] or "")[:1].lower()
        if half and hour <= 12:
            hour = hour % 12 + 12 * (half == "p")
        either_half = not (half or on_24_hours or match["hour"].startswith("0"))
        minutes = hour % 24 * 60 + int(match["minute"] or 0)
        seconds = int(match["second"]) if match["second"] else None
        yield Clock(match[0], match.span(), minutes, either_half, seconds)
