"""A CSV or TSV file as a reference: its rows with each cell read, and one fact a cell."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..system.headers import Line, column_key, is_value, words_over_values
from ..system.limits import MAX_CELLS
from ..system.tables import Table, read_tables
from ..text.terms import words_of_key
from ..types import Fact
from ..values.labels import is_unit_of, move_unit, with_unit
from ..values.spelling import spell_out
from ..values.units import find_unit
from .cells import Cell, Column, narrow, settle_all
from .passages import passage_facts
from .records import record_facts
from .totals import Totals

KNOWN_COLUMNS = frozenset("name product_name title id sku subject predicate object".split())
_SAMPLE = 200
_SHORT_CELL = 120  # a longer one is prose, and is read by the sentence
_MAX_UNIT_COLUMNS = 8
_quoted = json.JSONEncoder(ensure_ascii=False).encode


class Sheet(NamedTuple):
    """One table of a file, with its cells as they are written."""

    header: list[str]
    titles: list[Line]
    sample: list[Line]
    rows: Iterator[Line]
    """All of them, the sample too."""
    separator: str
    header_lines: tuple[int, ...] = ()
    """Where the header is, with its row of units."""


class Row(NamedTuple):
    line: Line
    cells: list[Cell]
    summary: str | None
    """For a row that sums up the others, "total" or "average"."""
    is_note: bool
    """Whether it is a lone cell under the table, such as the line that gives its source."""


def read_sheets(path: Path) -> Iterator[Sheet]:
    """Yield the file's tables. A row that does not fit its header stops the reading."""
    return sheets_of(read_tables(path, KNOWN_COLUMNS), path)


def sheets_of(tables: Iterable[Table], path: Path | str) -> Iterator[Sheet]:
    for table in tables:
        rows = map(_whole, table.rows)
        header, sample = _header(table, first := list(islice(rows, _SAMPLE)), path)
        lines = (table.header.number, *(row.number for row in first[: len(first) - len(sample)]))
        if _counts_rows(header, sample):
            header, sample = header[1:], list(map(_without_first, sample))
            rows = map(_without_first, rows)
        yield Sheet(header, table.titles, sample, chain(sample, rows), table.separator, lines)


def _whole(row: Line) -> Line:
    if row.fault:
        raise InputError(row.fault)
    return row


def _counts_rows(header: Sequence[str], sample: Sequence[Line]) -> bool:
    """Say whether the first column holds only the row numbers that pandas and R write."""
    numbers = [row.cells[0] for row in sample if row.cells[0].isdecimal()]
    if column_key(header[0]) not in ("", "unnamed_0") or len(numbers) < max(1, len(sample)):
        return False
    counted = [str(number) for number in range(len(numbers) + 1)]
    return bool(header[1:]) and numbers in (counted[:-1], counted[1:])


def _without_first(row: Line) -> Line:
    return row._replace(cells=row.cells[1:])


def _header(table: Table, sample: list[Line], path: Path | str) -> tuple[list[str], list[Line]]:
    """Take a row of units into the header, and refuse any other header of two rows."""
    header, second = list(map(narrow, table.header.cells)), sample[0]
    units = [narrow(cell).strip("()[] ") for cell in second.cells]
    is_over_values = words_over_values(second._replace(cells=list(_distinct(units))), sample[1:])
    if table.titles and not table.header.after_gap and _groups(table.titles[-1], table.header):
        raise _two_headers(path, table.header)
    if is_over_values and column_key(units[0]) in ("", "unit", "units") and _are_units(second):
        header[1:] = [
            f"{name} ({unit})" if unit and not name.endswith(")") else name
            for name, unit in zip(header[1:], units[1:], strict=True)
        ]
        sample = sample[1:]
    elif is_over_values and any(
        header[at] in ("", header[at - 1]) and units[at] not in ("", units[at - 1])
        for at in range(1, len(header))
    ):  # unlike `Free,Free,Unlimited`, these words divide a name that two columns share
        raise _two_headers(path, second)
    return list(_distinct(header)), sample


def _groups(above: Line, header: Line) -> bool:
    """Say whether a line names groups of columns, and the header would mislead without it."""
    # A name over several columns has empty cells or repeats beside it. A title has neither.
    spans = bool(above.filled[1:]) and len(set(above.filled)) < above.width
    has_repeats = len(set(header.filled)) < len(header.filled)
    return spans and (has_repeats or any(map(is_value, above.filled)))


def _are_units(line: Line) -> bool:
    cells = map(narrow, line.filled)
    return any(cell[0] in "([" or find_unit(cell) for cell in cells)


def _two_headers(path: Path | str, second: Line) -> InputError:
    return InputError(
        f"{path}:{second.number}: this looks like a second row of headers. Join the two into one."
    )


def _distinct(names: Sequence[str]) -> Iterator[str]:
    """Two columns of one name must not be taken for one."""
    seen: Counter[str] = Counter()
    for name in names:
        yield name and name + " " * seen[name]
        seen[name] += 1


def unit_columns(header: Sequence[str]) -> dict[int, int]:
    """Return, for a column such as "price", the place of its "currency" or "unit"."""
    labels = [words_of_key(name.strip()) for name in header]
    units = [at for at, label in enumerate(labels) if "unit" in label.lower() or "rrency" in label]
    return {
        at: unit
        for unit in units[:_MAX_UNIT_COLUMNS]
        for at, label in enumerate(labels)
        if is_unit_of(labels[unit], label)
    }


def columns_of(sheet: Sheet) -> list[Column]:
    with_units = unit_columns(sheet.header)
    return [Column(name.strip(), at in with_units) for at, name in enumerate(sheet.header)]


def read_rows(sheet: Sheet, columns: Sequence[Column], name_column: int) -> Iterator[Row]:
    """Read a table whose columns have been settled."""
    totals, units, in_notes = Totals(len(columns)), unit_columns(sheet.header), False
    for line, following in pairwise(chain(sheet.rows, [Line(0, [], after_gap=True)])):
        cells = [each.read(narrow(cell)) for each, cell in zip(columns, line.cells, strict=True)]
        values = [cell.value for cell in cells]
        in_notes = len(columns) > 1 and (in_notes or line.after_gap) and line.width == 1
        is_note = in_notes and " " in line.cells[0]
        summary = totals.kind_of(values, line.cells[name_column], following.after_gap)
        for at, unit in units.items():
            if values[unit]:
                cells[at] = cells[at]._replace(value=with_unit(values[at], values[unit]))
        yield Row(line, cells, summary, is_note)


def sheet_facts(path: Path) -> Iterator[Fact]:
    """Yield a fact for each cell, with `triple` = (row's name, column, value).

    Its `text` shows the cell as the file has it. Where the cell is empty, or could be read two
    ways, the value is "unknown" and the fact is not `exclusive`. Its `source` is the file and
    line, unless the row has an id, URL or source of its own.

    A row of totals or averages is no record, so its cells are the `field` facts whose `triple`
    is None. They are evidence like any other, and must be left out of sums and counts.
    """
    tables = settled_columns(read_sheets(path), path)
    for sheet, columns in zip(read_sheets(path), tables, strict=True):
        details = [line for line in sheet.titles if line.filled[1:]]
        for line in details if details[1:] else ():
            yield from passage_facts(": ".join(line.filled), f"{path}:{line.number}")
        # Where a file has several tables, only their titles tell one's rows from another's.
        title = " ".join(sheet.titles[-1].filled) if tables[1:] and sheet.titles else ""
        yield from TableFacts(sheet, columns, path, title)


def settled_columns(sheets: Iterable[Sheet], path: Path | str) -> list[list[Column]]:
    tables, cells, separator = [], 0, ","
    for sheet in sheets:
        tables.append(columns := columns_of(sheet))
        separator = sheet.separator
        for row in sheet.rows:
            if (cells := cells + len(columns)) > MAX_CELLS:
                raise InputError(
                    f"{path}:{row.number}: the table is over the limit of {MAX_CELLS:,} cells. "
                    f"Run `factcheck index {path} -o DIR`, and give that folder as a graph."
                )
            for column, cell in zip(columns, row.cells, strict=True):
                column.see(narrow(cell))
    settle_all(chain.from_iterable(tables), separator)
    return tables


class TableFacts:
    """One table's facts. What a record works out for itself, a table does once for all rows."""

    def __init__(
        self,
        sheet: Sheet,
        columns: Sequence[Column],
        path: Path | str,
        title: str,
        cell_name: Callable[[int, int], str] | None = None,
    ) -> None:
        """`cell_name` takes a row's number, and a column's place counted from the right."""
        self._cell_name = cell_name
        self._sheet, self._columns, self._path = sheet, columns, path
        self._title = title[:_SHORT_CELL]
        self._keys = [name.strip() for name in sheet.header]
        # A record whose fields hold their own places shows which are its name and its source.
        places = {key: str(at) for at, key in reversed(list(enumerate(self._keys)))}
        probe = next(record_facts(places, ""))
        self._source = int(probe.source) if probe.source else None
        self._name = int(probe.owners[0]) if probe.owners else _name_column(sheet)
        self._is_pairs = len(columns) == 2 and bool(probe.owners) and "value" in self._keys
        self._words = lru_cache(16_384)(self._cell_words)  # cells repeat, and can share their texts

    def __iter__(self) -> Iterator[Fact]:
        for row in read_rows(self._sheet, self._columns, self._name or 0):
            place = f"{self._path}:{row.line.number}"
            if row.is_note:
                yield from passage_facts(row.line.cells[0], place)
            else:
                yield from self._row_facts(row, place)

    def _row_facts(self, row: Row, place: str) -> Iterator[Fact]:
        source = _short(row, self._source) or place
        name = _short(row, self._name)
        if row.summary:
            name = next(filter(_is_name, row.line.cells), row.summary.title()).rstrip(":")
        owners = (name,) if name else ()
        lead = ", ".join(filter(None, (name, self._title)))
        for at, (written, cell) in enumerate(zip(row.line.cells, row.cells, strict=True)):
            key = self._keys[at]
            if not (written or (key and not row.summary)):
                continue
            if name and (written.rstrip(":") == name if row.summary else at == self._name):
                if row.summary or self._is_pairs:
                    continue
                subject, heading = "", self._title
            elif self._is_pairs and name and not row.summary:
                key, subject, heading = name, "", self._title
            else:
                subject, heading = name, lead
            path = self._keys[at]
            if self._cell_name:
                path = self._cell_name(row.line.number, len(self._keys) - at)
            if len(cell.value) > _SHORT_CELL:
                for fact in record_facts({key: cell.value}, source):
                    under = ", ".join(filter(None, (heading, fact.lead)))
                    yield replace(fact, source=source, lead=under, owners=owners, path=path)
                continue
            text, reading, label, words = self._words(at, key, written, cell)
            yield Fact(
                text,
                reading,
                source,
                "field",
                heading,
                path=path,
                triple=None if row.summary else (subject, label, words),
                exclusive=bool(cell.value),
                is_unclear=bool(cell.doubt),
                owners=owners,
            )

    def _cell_words(self, at: int, key: str, written: str, cell: Cell) -> tuple[str, str, str, str]:
        text = f"{self._keys[at]}: {_quoted(written)}".removeprefix(": ")
        if cell.doubt:
            text += f" ({cell.doubt}, so it is no evidence)"
        words = " ".join(cell.value.split()) or "unknown"
        if not self._columns[at].is_literal:
            words = spell_out(words)
        label, words = move_unit(words_of_key(key), words)
        return text, f"{label}: {words}" if label else words, label, words


def _is_name(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and not is_value(cell) and len(cell) <= _SHORT_CELL


def _short(row: Row, at: int | None) -> str:
    value = "" if at is None else row.cells[at].value
    return value if len(value) <= _SHORT_CELL else ""


def _name_column(sheet: Sheet) -> int | None:
    """With no column called "name" or the like, a row is about what its first cell names."""
    cells = [row.cells[0] for row in sheet.sample if row.cells[0]]
    are_times = all(cell[:4].isdecimal() and "1800" < cell < "2200" for cell in cells[:-1] or cells)
    is_names = 2 * sum(map(_is_name, cells)) > len(cells)
    return 0 if sheet.header[1:] and (is_names or are_times) else None
