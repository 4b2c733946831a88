"""What a table's cells mean. Each column's clear cells show how its unclear ones are written."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from ..system.headers import MISSING, column_key
from ..text.terms import words_of_key
from ..values.labels import move_unit
from ..values.units import find_unit

_DATE = re.compile(r"(\d\d?)([/.-])(\d\d?)\2(\d{4}|(?<=/)\d\d)((?: \d\d?:\d\d.{0,6})?)")
_DATE_COLUMN = re.compile(
    r"(?:^|_)(?:date|born|died|dob|founded|opened|released|launched|created|updated|expires)"
    r"(?:_(?:at|on|of_\w+))?$"
)
_VERSION_COLUMN = re.compile(r"(?:^|_)versions?(?:_number)?$")
_DAY_NUMBER = re.compile(r"[1-6]\d{4}(?:\.\d+)?")
_AMOUNT = re.compile(r"(\D{0,14})(\d[\d.,' ]{0,40}\d|\d)((?:[eE][+-]\d\d?)?)(\D{0,14})")
# An address or a telephone number, which has the look of thousands and shows nothing.
_CODE = re.compile(r"\d{3}(?:[. ]\d{3}){2,}|\d{1,3}(?:\.[0-2]\d\d){3}")
_PLAIN = re.compile(r"-?\d+(?:\.\d\d?)?")  # most numbers, which read only one way
_MARK = re.compile(r"\d(?:[.,' ]\d|[eE][+-]|-$|.{0,6}\)$)")
_DOTTED = re.compile(r"\d+(?:\.\d+){2,}")
_NO_LIST_OR_CODE = re.compile(r"[,' ]\d{3}\.|[.' ]\d{3},|,0\d?$")
_NARROW = str.maketrans("０１２３４５６７８９．，（）−’\xa0\u202f\u2009", "0123456789.,()-'   ")

_POINT, _COMMA, _LIST = ".", ",", "list"
_WAYS = {
    _POINT: re.compile(
        r"(?:\d+|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?"  # or in lakhs
    ),
    _COMMA: re.compile(r"(?:\d+|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?"),
    _LIST: re.compile(r"\d+(?:, ?[1-9]\d*)*"),
}
"""Digits and marks are a number with a decimal point, one with a decimal comma, or a list."""


class Cell(NamedTuple):
    value: str
    """As English text would write it. Empty if the cell has none, or could have two."""
    doubt: str = ""
    """Why it has no one value. It holds no digits, so it cannot be taken for one."""


class _Amount(NamedTuple):
    before: str
    digits: str
    power: str
    after: str
    ways: frozenset[str]
    has_unit: bool
    has_words: bool


def narrow(text: str) -> str:
    """Write wide digits, odd spaces and loose accents the usual way."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_NARROW)


@lru_cache(maxsize=4096)
def _amount(cell: str) -> _Amount | None:
    if not (found := _AMOUNT.fullmatch(cell)):
        return None
    before, digits, power, after = found.groups()
    beside = [word for side in (before, after) if (word := side.strip("-+() "))]
    ways = {way for way, pattern in _WAYS.items() if pattern.fullmatch(digits)}
    has_unit = bool(beside) and all(map(find_unit, beside))
    if has_unit or power or "-" in before:
        ways.discard(_LIST)
    if not ways or before.endswith((".", ",")):
        return None
    has_words = bool(beside) and not has_unit
    return _Amount(before, digits, power, after, frozenset(ways), has_unit, has_words)


def _written(digits: str, way: str) -> str:
    if way == _LIST:
        return re.sub(", ?", ", ", digits)
    return re.sub(rf"[^\d{way}]", "", digits).replace(",", ".")


def number_in(value: str) -> float | None:
    """Return the amount that a cell's value is, if it is one."""
    if _PLAIN.fullmatch(value):
        return float(value)
    found = None if value[:4].isalpha() else _amount(value)
    if not found or found.has_words or _POINT not in found.ways:
        return None
    return float(_written(found.digits, _POINT)) * (-1 if "-" in found.before else 1)


class Column:
    """Is shown all of its cells, then settled, and then reads them."""

    def __init__(self, name: str, has_unit: bool = False) -> None:
        label = words_of_key(name)
        self.is_literal = bool(_VERSION_COLUMN.search(column_key(label)))
        self._is_dated = bool(_DATE_COLUMN.search(column_key(label)))
        self._has_unit = has_unit or move_unit(label, "1")[1] != "1"
        self._day_first: set[bool] = set()
        self._ways = set(_WAYS)
        self._marks: Collection[str] = ()
        self._is_sure = self._has_unit  # that its marks are those of amounts
        self._has_amounts = self._has_marks = self._has_odd_pair = self._has_codes = False
        self._largest_bare = 0
        self._with_commas: set[str] = set()

    def see(self, cell: str) -> None:
        if cell[:4].isalpha():
            return
        if date := _DATE.fullmatch(cell):
            first, second = int(date[1]), int(date[3])
            # Nobody writes the month first between points, but a version may look so.
            if (first > 12) != (second > 12) and (first > 12 or date[2] != "."):
                self._day_first.add(first > 12)
        elif cell.isdecimal() and len(cell) < 20:
            self._has_amounts, self._largest_bare = True, max(self._largest_bare, int(cell))
        elif "." in cell and _PLAIN.fullmatch(cell):
            self._ways &= {_POINT}
            self._has_amounts = self._has_marks = True
        elif (amount := _amount(cell)) and not amount.has_words:
            self._see_amount(amount)
        elif _DOTTED.fullmatch(cell):
            self._has_codes = True

    def _see_amount(self, amount: _Amount) -> None:
        digits = amount.digits
        self._has_amounts |= not _is_bracketed(amount)
        if _CODE.fullmatch(digits) and not (amount.has_unit or self._has_unit):
            return
        self._ways &= amount.ways
        self._has_marks |= amount.has_unit or not digits.isdecimal()
        self._is_sure |= amount.has_unit or _NO_LIST_OR_CODE.search(digits) is not None
        if "," in digits and _LIST in amount.ways:
            first, second = map(int, digits.split(",")[:2])
            self._has_odd_pair |= not first < second <= 2 * first
            if len(self._with_commas) < 2 or first < 10:
                self._with_commas.add(digits if first >= 10 else "")

    @property
    def shown_mark(self) -> str | None:
        """The decimal mark that its cells prove, and no version, address or list could feign."""
        marks = self._ways - {_LIST}
        return marks.pop() if len(marks) == 1 and self._is_sure and not self.is_literal else None

    def settle(self, separator: str, shown: Collection[str]) -> None:
        """`shown` holds the decimal marks that the file's columns prove."""
        # Semicolons separate cells mostly where the comma is the decimal mark. Another column
        # decides only together with that sign. Alone, it casts doubt.
        usual = (set(shown) or {_POINT, _COMMA}) if separator == ";" else {_POINT, *shown}
        marks = self._ways - {_LIST}
        self._marks = usual if len(marks) == 2 else marks
        if marks and self._shows_amounts(separator, shown):
            self._ways.discard(_LIST)

    def _shows_amounts(self, separator: str, shown: Collection[str]) -> bool:
        if self._has_unit or _COMMA in shown:
            return True
        if _POINT not in self._ways:  # 8,9
            return separator == ";" and self._has_odd_pair
        if len(self._with_commas) != 1 or "" in self._with_commas:
            return True
        # A lone 80,443 is thousands if the column's other numbers come near it without passing
        # the size at which they would need a comma too.
        (digits,) = self._with_commas
        return int(_written(digits, _POINT)) / 100 < self._largest_bare < 1000

    def read(self, cell: str) -> Cell:
        if cell in MISSING:
            return Cell("")
        if self.is_literal:
            return Cell(cell)
        if date := _DATE.fullmatch(cell):
            return self._read_date(date)
        if self._is_dated and _DAY_NUMBER.fullmatch(cell):
            return Cell("", "looks like a spreadsheet's day number, not a date")
        if _PLAIN.fullmatch(cell) or not _MARK.search(cell) or not (amount := _amount(cell)):
            return Cell(cell)
        return self._read_amount(cell, amount)

    def _read_date(self, date: re.Match[str]) -> Cell:
        first, second = int(date[1]), int(date[3])
        is_padded = len(date[1]) == len(date[3]) == 2 and "0" in date[1][0] + date[3][0]
        may_be_version = date[2] == "." and not (is_padded or self._is_dated or self._day_first)
        if may_be_version or not (0 < min(first, second) <= 12 and max(first, second) <= 31):
            return Cell(date[0])
        if len(date[4]) == 2:
            return Cell("", "has no century")
        if first != second and max(first, second) <= 12 and len(self._day_first) != 1:
            return Cell("", "could have the day or the month in front")
        is_day_first = first > 12 or (second <= 12 and True in self._day_first)
        day, month = (first, second) if is_day_first else (second, first)
        return Cell(f"{date[4]}-{month:02}-{day:02}{date[5]}")

    def _read_amount(self, cell: str, amount: _Amount) -> Cell:
        before, digits, power, after = amount[:4]
        among_amounts = self._has_marks or self._has_unit
        if amount.has_words and not (among_amounts or before == ""):
            return Cell(cell)  # "Room 1.250"
        if _CODE.fullmatch(digits) and not (among_amounts and self._ways & amount.ways):
            return Cell(cell)
        if self._has_codes and _DOTTED.fullmatch(cell):
            return Cell(cell)
        ways = amount.ways & {*self._marks, *self._ways & {_LIST}} or amount.ways
        if len({_written(digits, way) for way in ways}) > 1:
            return Cell("", _doubt(digits, ways))
        if _is_bracketed(amount) and (self._has_amounts or self._has_unit):
            if not among_amounts:
                return Cell("", "may or may not be negative")
            before, after = "-" + before.replace("(", ""), after.strip("-)")
        elif _is_bracketed(amount):
            return Cell(cell)
        way = min(ways, key=list(_WAYS).index)
        number = _written(digits, way)
        # What English reads rightly stays as it is, unless a unit has to join it.
        if way == _POINT and not (self._has_unit or power) and re.fullmatch(r"[\d.,]+", digits):
            number = digits if not re.search(r",\d\d,", digits) else number
        elif way == _LIST and _POINT not in amount.ways:
            number = digits
        if power:
            is_scientific = len(number.partition(".")[0]) == 1 and not amount.has_words
            number = format(Decimal(number + power), "f") if is_scientific else digits + power
        return Cell(before + number + after)


def _is_bracketed(amount: _Amount) -> bool:
    """Accountants write a negative amount as (15.50) or 15.50-."""
    in_brackets = "(" in amount.before and amount.after.endswith(")")
    return (in_brackets or amount.after == "-") and not amount.has_words


def _doubt(digits: str, ways: Collection[str]) -> str:
    kinds = dict.fromkeys(
        "a list" if way == _LIST else "a decimal" if way in digits else "thousands"
        for way in _WAYS
        if way in ways
    )
    return "could be " + " or ".join(sorted(kinds, reverse=True))


def settle_all(columns: Iterable[Column], separator: str) -> None:
    """Settle the columns of one file, once they have seen their cells."""
    columns = list(columns)
    shown = {mark for column in columns if (mark := column.shown_mark)}
    for column in columns:
        column.settle(separator, shown)
