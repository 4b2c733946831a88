"""CSV and TSV files, as spreadsheets and people save them."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from ._files import decode, format_of, open_bytes
from .errors import InputError

FORMATS = (".csv", ".tsv")
_SAMPLE_LINES = 200
_MAX_CELL = 1 << 24
_DATE = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](\d{4})")
_NUMBER = re.compile(r"-?(?:\d{1,3}(?: \d{3})+|\d+)(?:\.\d+)?(?:[eE][+-]\d\d?)?")
_MISSING = frozenset("NaN nan n/a N/A null NULL #N/A #REF! #VALUE! #DIV/0! #NAME?".split())
_DECIMAL_COMMA = re.compile(r"-?\d{1,3}(?:[.\s]\d{3})*,\d{1,2}|-?\d+,\d{1,2}")


class Line(NamedTuple):
    number: int
    cells: list[str]
    fault: str | None = None


def column_key(header: str) -> str:
    """Make "Product Name", "product_name" and "PRODUCT-NAME" one."""
    return re.sub(r"[\W_]+", "_", header.strip().lower()).strip("_")


def _text_lines(path: Path) -> Iterator[str]:
    with open_bytes(path) as stream:
        for number, line in enumerate(stream, 1):
            yield from io.StringIO(decode(line, path, number), newline="")


def _layout(sample: list[str], path: Path) -> tuple[str, int]:
    """Choose the separator that gives most rows the same width, and return that width too."""
    layouts = []
    for separator in "\t;,|" if format_of(path) == ".tsv" else ",;\t|":
        rows = [row for row in csv.reader(sample, delimiter=separator) if any(row)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = max(widths.items(), key=lambda entry: entry[::-1], default=(1, 0))
        layouts.append((count, width, separator))
    _, width, separator = max(layouts, key=lambda layout: layout[:2])
    return separator, width


def read_table(path: Path) -> Iterator[Line]:
    """Yield the header, then the rows. Titles above the header and empty rows are passed over."""
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL))
    lines = _text_lines(path)
    sample = list(islice(lines, _SAMPLE_LINES))
    separator, width = _layout(sample, path)
    reader = csv.reader(
        chain(sample, lines), delimiter=separator, skipinitialspace=True, strict=True
    )
    columns = 0
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            filled = sum(map(bool, cells))
            if not filled or (not columns and filled < min(width, max(2, width / 2))):
                continue
            columns = columns or len(cells)
            if separator == ";":  # where the comma is the decimal mark
                cells = [_with_decimal_point(cell) for cell in cells]
            fault = None
            if any(cells[columns:]):
                fault = (
                    f"{path}:{reader.line_num}: the row has {len(cells)} cells and the header "
                    f"{columns}. Put quotes round any cell that holds a {separator!r}."
                )
            yield Line(reader.line_num, (cells + [""] * columns)[:columns], fault)
    except csv.Error as error:
        raise InputError(
            f"{path}:{reader.line_num}: broken CSV ({error}). Close or double the quote there."
        ) from None


def whole_rows(path: Path) -> Iterator[Line]:
    """Read a table of facts: stop at a row that does not fit, and write each value one way."""
    day_first: dict[int, bool] = {}
    for line in read_table(path):
        for column, cell in enumerate(line.cells):
            if (date := _DATE.fullmatch(cell)) and (int(date[1]) > 12) != (int(date[2]) > 12):
                day_first.setdefault(column, int(date[1]) > 12)
    for number, cells, fault in read_table(path):
        if fault:
            raise InputError(fault)
        yield Line(
            number,
            [_plain(cell, day_first.get(i), f"{path}:{number}") for i, cell in enumerate(cells)],
        )


def _plain(cell: str, day_first: bool | None, place: str) -> str:
    if date := _DATE.fullmatch(cell):
        if day_first is None and int(date[1]) != int(date[2]):
            raise InputError(
                f"{place}: {cell} could be day first or month first, and its column does not "
                "show which. Write the dates as 2024-02-01."
            )
        day, month = (date[1], date[2]) if day_first else (date[2], date[1])
        return f"{date[3]}-{int(month):02}-{int(day):02}"
    narrow = unicodedata.normalize("NFKC", cell)
    if _NUMBER.fullmatch(narrow):
        return (
            format(Decimal(narrow.replace(" ", "")), "f") if re.search("[eE ]", narrow) else narrow
        )
    return "" if cell in _MISSING else cell


def _with_decimal_point(cell: str) -> str:
    return re.sub(r"[.\s]", "", cell).replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell
