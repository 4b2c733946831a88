"""An Excel file's sheets, with each cell as it is shown, for the rules that read a CSV file."""

import io
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils import get_column_letter, range_boundaries

from ..system.headers import Line
from ..system.limits import MAX_CELLS, require_within
from ..system.tables import tables_in
from ..types import Fact
from .blocks import Block, Place, TableRow, heading_marker, joined_headers, paragraph, table
from .number_formats import as_shown
from .office import open_package
from .passages import passage_facts
from .sheets import KNOWN_COLUMNS, Sheet, TableFacts, settled_columns, sheets_of

_MERGED = re.compile(rb"<(?:\w+:)?mergeCell ref=\"([A-Z]+\d+:[A-Z]+\d+)\"")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")

_Grid = dict[int, dict[int, str]]
"""The cells that are filled, by row and column, each counted from 1."""


class _Worksheet:
    def __init__(self, title: str, grid: _Grid, name: Path, with_merges: set[int]) -> None:
        self.title, self.name = title, f"{name}:{title}"
        self._columns = sorted({at for row in grid.values() for at in row})
        require_within(len(grid) * len(self._columns), MAX_CELLS, self.name, "cells")
        self._lines: list[Line] = []
        for number in sorted(grid):
            cells = [grid[number].get(at, "") for at in self._columns]
            line = Line(number, cells, bool(self._lines) and number - 1 not in grid)
            is_under_groups = number - 1 in with_merges and self._is_at_top()
            if is_under_groups and (header := joined_headers(self._lines[-1].cells, cells)):
                line = Line(number, header, self._lines.pop().after_gap)
            self._lines.append(line)

    def _is_at_top(self) -> bool:
        """Say whether the last line is at the top of a table."""
        if not self._lines[1:2]:
            return bool(self._lines)
        return self._lines[-1].after_gap or len(self._lines[-2].filled) == 1

    def tables(self) -> Iterator[Sheet]:
        lines = self._lines if self._columns[1:] else []  # one column is a list, or prose
        return sheets_of(tables_in(iter(lines), ",", self.name, KNOWN_COLUMNS), self.name)

    def loose_lines(self) -> list[Line]:
        """Return what stands in no table, such as titles."""
        rows: set[int] = set()
        headers: set[tuple[str, ...]] = set()
        texts = {line.number: tuple(line.filled) for line in self._lines}
        for sheet in self.tables():
            rows.update(row.number for row in sheet.rows)
            headers.update(texts[number] for number in sheet.header_lines)
        return [
            each
            for each in self._lines
            if each.number not in rows and texts[each.number] not in headers
        ]

    def cell(self, row: int, from_right: int) -> str:
        """A table's first column may have been left out, so cells are counted from its last."""
        return f"{self.title}!{get_column_letter(self._columns[-from_right])}{row}"

    def row(self, line: Line) -> Place:
        return Place(f'sheet "{self.title}", row {line.number}')


def workbook_facts(data: bytes, name: Path, unread: set[str]) -> Iterator[Fact]:
    worksheets = list(_worksheets(data, name, unread))
    for each in worksheets:
        for line in each.loose_lines():
            for fact in passage_facts(": ".join(line.filled), str(name)):
                yield replace(fact, path=each.row(line).name)
        tables = settled_columns(each.tables(), each.name)
        for sheet, columns in zip(each.tables(), tables, strict=True):
            # Only these tell one table's rows from another's.
            titles = [each.title] if worksheets[1:] else []
            titles += sheet.titles[-1].filled if tables[1:] and sheet.titles else []
            yield from TableFacts(sheet, columns, each.name, " ".join(titles), each.cell)


def read_blocks(data: bytes, name: Path, unread: set[str]) -> Iterator[Block]:
    worksheets = list(_worksheets(data, name, unread))
    for each in worksheets:
        if worksheets[1:]:
            yield from paragraph(each.title, Place(f'sheet "{each.title}"'), heading_marker(1))
        parts = {
            line.number: list(paragraph(": ".join(line.filled), each.row(line)))
            for line in each.loose_lines()
        }
        for sheet in each.tables():
            header = TableRow(sheet.header, each.row(Line(sheet.header_lines[0], [])))
            rows = (TableRow(line.cells, each.row(line)) for line in sheet.rows)
            parts[sheet.header_lines[0]] = list(table([header, *rows], has_header=True))
        yield from (block for number in sorted(parts) for block in parts[number])


def _worksheets(data: bytes, name: Path, unread: set[str]) -> Iterator[_Worksheet]:
    def opened(values: bool) -> Any:
        return load_workbook(io.BytesIO(data), read_only=True, data_only=values, keep_links=False)

    with (
        open_package(data, name, unread) as package,
        closing(opened(values=True)) as book,
        closing(opened(values=False)) as formulas,
    ):
        parts = package.namelist()
        if any(b"<a:t>" in package.read(each) for each in parts if "/drawings/drawing" in each):
            unread.add("text boxes")
        # A library that writes formulas leaves them empty or at 0, for Excel to work out.
        is_stale = any(
            b'fullCalcOnLoad="1"' in package.read(each) for each in parts if "/workbook.xml" in each
        )
        cells = 0
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                unread.add(f'hidden sheet "{sheet.title}"')
                continue
            markup = package.read(sheet._worksheet_path)  # read row by row, it shows no merges
            written = _rows(formulas[sheet.title]) if _FORMULA.search(markup) else repeat(())
            grid: _Grid = {}
            for number, (row, sources) in enumerate(zip(_rows(sheet), written, strict=False), 1):
                texts = {at: as_shown(c.value, c.number_format) for at, c in enumerate(row, 1)}
                for at, (cell, source) in enumerate(zip(row, sources, strict=False), 1):
                    is_empty = cell.value is None and cell.data_type == "n"
                    if source.data_type == "f" and (is_empty or (is_stale and cell.value == 0)):
                        texts[at] = "#N/A"
                        unread.add(f'formulas with no saved value on sheet "{sheet.title}"')
                if filled := {at: text for at, text in texts.items() if text}:
                    grid[number] = filled
                require_within(cells := cells + len(filled), MAX_CELLS, str(name), "cells")
            if grid:
                with_merges = _fill_merged(grid, _MERGED.findall(markup), name)
                yield _Worksheet(sheet.title, grid, name, with_merges)


def _rows(sheet: Any) -> Any:
    sheet.reset_dimensions()  # some programs record too small a size
    return sheet.iter_rows()


def _fill_merged(grid: _Grid, ranges: list[bytes], name: Path) -> set[int]:
    """Give a merged cell's text to all that it covers. Return the rows where such cells start."""
    rows = set()
    columns, filled = sorted({at for row in grid.values() for at in row}), 0
    for left, top, right, bottom in sorted(range_boundaries(each.decode()) for each in ranges):
        text = grid.get(top, {}).get(left)
        if not text or (len(grid[top]) == 1 and left == columns[0] and right > left):
            continue  # alone in its row, it is a title
        rows.add(top)
        filled += (right - left + 1) * (bottom - top + 1)
        require_within(filled, MAX_CELLS, str(name), "merged cells")
        for number in filter(grid.__contains__, range(top, bottom + 1)):
            grid[number] |= {at: text for at in columns if left <= at <= right}
    return rows
