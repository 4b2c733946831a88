"""CSV and TSV files, as spreadsheets and people save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from .files import decode, format_of, numbered_lines, open_bytes
from .limits import MAX_LINE

FORMATS = (".csv", ".tsv")
_SAMPLE_LINES = 200


class Line(NamedTuple):
    number: int
    cells: list[str]
    fault: str | None = None


def column_key(header: str) -> str:
    """Make "Product Name", "product_name" and "PRODUCT-NAME" one."""
    return re.sub(r"[\W_]+", "_", header.strip().lower()).strip("_")


def _text_lines(path: Path) -> Iterator[str]:
    with open_bytes(path) as stream:
        for number, line in numbered_lines(stream, path):
            yield from io.StringIO(decode(line, path, number), newline="")


def _layout(sample: list[str], path: Path) -> tuple[str, int]:
    """Choose the separator that gives most rows the same width, and return that width too."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    layouts = []
    for separator in "\t;,|" if format_of(path) == ".tsv" else ",;\t|":
        rows = [row for row in csv.reader(sample, delimiter=separator) if any(row)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = max(widths.items(), key=lambda entry: entry[::-1], default=(1, 0))
        layouts.append((count, width, separator))
    _, width, separator = max(layouts, key=lambda layout: layout[:2])
    return separator, width


def separator_of(path: Path) -> str:
    return _layout(list(islice(_text_lines(path), _SAMPLE_LINES)), path)[0]


def read_table(path: Path) -> Iterator[Line]:
    """Yield the header, then the rows. Titles, empty rows and repeated headers are left out."""
    lines = _text_lines(path)
    sample = list(islice(lines, _SAMPLE_LINES))
    separator, width = _layout(sample, path)
    reader = csv.reader(
        chain(sample, lines), delimiter=separator, skipinitialspace=True, strict=True
    )
    header: list[str] = []
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            filled = 0 if row == ["```"] else sum(map(bool, cells))
            is_title = not header and filled < min(width, max(2, width / 2))
            if not filled or is_title or cells == header:
                continue
            header = header or cells
            columns = len(header)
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
