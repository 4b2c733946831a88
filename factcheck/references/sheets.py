"""A table of facts, with each value written one way. What could be read two ways is refused."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path

from ..errors import InputError
from ..system.tables import Line, column_key, read_table, separator_of
from ..text.terms import words_of_key
from ..types import Fact
from ..values.units import find_unit
from .records import record_facts

_DATE = re.compile(r"(\d\d?)([/.-])(\d\d?)\2(\d{4}|(?<=/)\d\d)((?: \d\d?:\d\d.{0,6})?)")
_DATE_COLUMN = re.compile(
    r"(?:^|_)(?:date|born|died|dob|founded|opened|released|launched|created|updated|expires)"
    r"(?:_(?:at|on|of_\w+))?$"
)
_SERIAL = re.compile(r"[1-6]\d{4}(?:\.\d+)?")
_AMOUNT = re.compile(r"([-$€£ ]*)(\d[\d.,' ]*\d|\d)((?:[eE][+-]\d\d?)?)( ?[%$€£]| [A-Za-z]{1,4}|)")
_MISSING = frozenset("NaN nan n/a N/A null NULL #N/A #REF! #VALUE! #DIV/0! #NAME?".split())
_SAMPLE = 50


def _written_with(mark: str) -> re.Pattern[str]:
    group = "[.' ]" if mark == "," else "[,' ]"
    return re.compile(rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+)(?:{re.escape(mark)}\d+)?")


_NUMBERS = {mark: _written_with(mark) for mark in ".,"}


def _marks(digits: str) -> list[str]:
    """Return the decimal marks under which these digits are a number."""
    return [mark for mark, number in _NUMBERS.items() if number.fullmatch(digits)]


class _Habits:
    """What each column's clear cells show of how its unclear ones are written."""

    def __init__(self, path: Path) -> None:
        self.day_first: defaultdict[int, set[bool]] = defaultdict(set)
        self._marks: defaultdict[int, set[str]] = defaultdict(set)
        for line in read_table(path):
            for column, cell in enumerate(line.cells):
                if date := _DATE.fullmatch(cell):
                    if (int(date[1]) > 12) != (int(date[3]) > 12):
                        self.day_first[column].add(int(date[1]) > 12)
                elif (amount := _AMOUNT.fullmatch(_narrow(cell))) and len(_marks(amount[2])) == 1:
                    self._marks[column].update(_marks(amount[2]))
        # Semicolons separate cells mostly where the comma is the decimal mark.
        self._usual = set().union(*self._marks.values()) or (
            set() if separator_of(path) == ";" else {"."}
        )

    def marks(self, column: int) -> set[str]:
        return self._marks[column] or self._usual


def _narrow(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).replace("−", "-").replace("’", "'")


def sheet_rows(path: Path) -> Iterator[Line]:
    """Yield the header, then the rows. A row that does not fit stops the reading."""
    habits, lines = _Habits(path), read_table(path)
    if not (top := list(islice(lines, _SAMPLE))):
        return
    header, rows = _header(top, path)
    yield Line(top[0].number, header)
    is_date = [bool(_DATE_COLUMN.search(column_key(words_of_key(name)))) for name in header]
    for number, cells, fault in chain(rows, lines):
        if fault:
            raise InputError(fault)
        place = f"{path}:{number}"
        for cell in (cell for cell, dated in zip(cells, is_date, strict=True) if dated):
            if _SERIAL.fullmatch(cell):
                raise InputError(
                    f"{place}: {cell} looks like a spreadsheet's day number, not a date. "
                    "Format the column as dates, and export it again."
                )
        yield Line(number, [_plain(cell, habits, at, place) for at, cell in enumerate(cells)])


def sheet_facts(path: Path) -> Iterator[Fact]:
    rows = sheet_rows(path)
    header = next(rows, Line(0, [])).cells
    for row in rows:
        cells = zip(header, row.cells, strict=True)
        record = {name: cell for name, cell in cells if cell or name.strip()}
        yield from record_facts(record, f"{path}:{row.number}")


def _header(top: Sequence[Line], path: Path) -> tuple[list[str], Sequence[Line]]:
    """Take a row of units into the header, and refuse any other second header."""
    header, rows = list(map(_narrow, top[0].cells)), top[1:]
    second = [cell.strip("()[] ") for cell in rows[0].cells] if rows[2:] else []
    over_numbers = [
        cell
        for column, cell in enumerate(second)
        if cell not in ("", *_MISSING) and all(_is_value(row.cells[column]) for row in rows[1:])
    ]
    if over_numbers and not any(map(_is_value, second)):
        if all(map(find_unit, over_numbers)) and not second[0]:
            header = [
                f"{name} ({unit})" if unit and not name.endswith(")") else name
                for name, unit in zip(header, second, strict=True)
            ]
            rows = rows[1:]
        elif over_numbers[1:] or "" in header[1:] or len(set(header)) < len(header):
            raise InputError(
                f"{path}:{rows[0].number}: this looks like a second row of headers. "
                "Join the two into one."
            )
    # Two columns of one name must not overwrite each other.
    seen: Counter[str] = Counter()
    names = []
    for name in header:
        seen[name] += 1
        names.append(name + " " * (seen[name] - 1))
    return names, rows


def _is_value(cell: str) -> bool:
    return bool(_AMOUNT.fullmatch(_narrow(cell)) or _DATE.fullmatch(cell) or cell[:4].isdigit())


def _plain(cell: str, habits: _Habits, column: int, place: str) -> str:
    if date := _DATE.fullmatch(cell):
        return _iso_date(date, habits.day_first[column], place)
    amount = _AMOUNT.fullmatch(_narrow(cell))
    if not amount or not (marks := _marks(amount[2])):
        return "" if cell in _MISSING else cell.replace("\xa0", " ")
    before, digits, power, after = amount.groups()
    unclear = marks[1:] and re.search("[.,]", digits)
    if unclear and len(marks := list(habits.marks(column))) != 1:
        raise InputError(
            f"{place}: {cell} could be thousands or a decimal, and its column does not show "
            "which. Write numbers with no thousands mark, and decimals as 1.2340."
        )
    number = re.sub(rf"[^\d{marks[0]}]", "", digits).replace(",", ".")
    return before + (format(Decimal(number + power), "f") if power else number) + after


def _iso_date(date: re.Match[str], day_first: set[bool], place: str) -> str:
    first, second = int(date[1]), int(date[3])
    if len(date[4]) == 2:
        raise InputError(f"{place}: {date[0]} has no century. Write the dates as 2024-02-01.")
    if first != second and max(first, second) <= 12 and len(day_first) != 1:
        raise InputError(
            f"{place}: {date[0]} could be day first or month first, and its column does not "
            "show which. Write the dates as 2024-02-01."
        )
    is_day_first = first > 12 or (second <= 12 and True in day_first)
    day, month = (first, second) if is_day_first else (second, first)
    return f"{date[4]}-{month:02}-{day:02}{date[5]}"
