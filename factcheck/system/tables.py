"""CSV and TSV files, as spreadsheets and people save them."""

import csv
import io
from collections import Counter, deque
from collections.abc import Collection, Iterator
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from .files import decode, format_of, numbered_lines, open_bytes
from .headers import Line, UnclearHeaderError, first_header, is_reordered, next_header
from .headers import column_key as column_key
from .limits import MAX_COLUMNS, MAX_LINE, require_within

FORMATS = (".csv", ".tsv")
_SAMPLE_LINES = 200
_NEAR = 30  # rows on each side of an empty one, which show whether a new table starts there


class Table(NamedTuple):
    header: Line
    titles: list[Line]
    """The lines above the header that belong to no table."""
    rows: Iterator[Line]
    """Each as wide as the header. They can be read until the next table is asked for."""
    separator: str


def _text_lines(path: Path) -> Iterator[str]:
    with open_bytes(path) as stream:
        for number, line in numbered_lines(stream, path):
            yield from io.StringIO(decode(line, path, number), newline="")


def _separator(sample: list[str], path: Path) -> str:
    """Choose the separator that gives most rows the same width."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))

    def fit(separator: str) -> tuple[int, bool, int]:
        rows = [row for row in csv.reader(sample, delimiter=separator) if any(row)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = max(widths.items(), key=lambda entry: entry[::-1], default=(1, 0))
        # A comma in every row may be in its numbers or its prose. No other separator is.
        return count, count > 1 and separator != ",", width

    return max("\t;,|" if format_of(path) == ".tsv" else ",;\t|", key=fit)


def _lines(text: Iterator[str], separator: str, path: Path) -> Iterator[Line]:
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    after_gap = False
    try:
        for row in reader:
            if len(row) > MAX_COLUMNS:
                require_within(len(row), MAX_COLUMNS, f"{path}:{reader.line_num}: the row", "cells")
            cells = [cell.strip() for cell in row]
            if is_filled := any(cells) and cells != ["```"]:
                yield Line(reader.line_num, cells, after_gap)
            after_gap = not is_filled
    except csv.Error as error:
        raise InputError(
            f"{path}:{reader.line_num}: broken CSV ({error}). Close or double the quote there."
        ) from None


def read_tables(path: Path, known: Collection[str] = ()) -> Iterator[Table]:
    """Yield the tables of a file. Titles, empty rows and repeated headers are not among the rows.

    `known` holds the keys of columns that the caller expects, which help to find a header.
    """
    text = _text_lines(path)
    sample = list(islice(text, _SAMPLE_LINES))
    separator = _separator(sample, path)
    yield from tables_in(_lines(chain(sample, text), separator, path), separator, path, known)


def tables_in(
    lines: Iterator[Line], separator: str, path: Path | str, known: Collection[str]
) -> Iterator[Table]:
    rows = _under_headers(lines, known, path)
    for (header, titles), group in groupby(rows, itemgetter(0)):
        fitted = (_fitted(row, head, separator, path) for (head, _), row in group)
        yield Table(header, titles, fitted, separator)


def _under_headers(
    lines: Iterator[Line], known: Collection[str], path: Path | str
) -> Iterator[tuple[tuple[Line, list[Line]], Line]]:
    """Yield each row, after its header and that header's titles."""
    ahead = deque(islice(lines, _SAMPLE_LINES))
    above: deque[Line] = deque(maxlen=_NEAR)
    start: int | None = first_header(list(ahead), known)
    while ahead:
        if start is not None:
            titles = [ahead.popleft() for _ in range(start)]
            header = ahead.popleft()
            heading = header, titles
            above.clear()
        elif (line := ahead.popleft()).filled != header.filled:
            above.append(line)
            yield heading, line
        start = None
        if len(ahead) < _NEAR:
            ahead.extend(islice(lines, _NEAR))
        if ahead and ahead[0].cells != header.cells:
            if is_reordered(ahead[0], header, known):
                start = 0
            elif ahead[0].after_gap:
                start = _next_header(header, list(above), list(islice(ahead, _NEAR)), known, path)


def _next_header(
    header: Line, above: list[Line], lines: list[Line], known: Collection[str], path: Path | str
) -> int | None:
    try:
        return next_header(header, above, lines, known)
    except UnclearHeaderError:
        raise InputError(
            f"{path}:{lines[0].number}: this could be a record or the header of another table. "
            "Remove the empty row above it, or give each table its own file."
        ) from None


def _fitted(row: Line, header: Line, separator: str, path: Path | str) -> Line:
    columns = len(header.cells)
    if len(row.cells) == columns:
        return row
    fault = None
    if any(row.cells[columns:]):
        fault = (
            f"{path}:{row.number}: the row has {row.width} cells, and the header in line "
            f"{header.number} has {columns}. Put quotes around any cell that holds a "
            f"{separator!r}, or remove the lines above the real header."
        )
    return row._replace(cells=(row.cells + [""] * columns)[:columns], fault=fault)
