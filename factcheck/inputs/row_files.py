"""Reading rows from JSONL and CSV, one at a time."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from ..errors import InputError
from ..system import tables
from ..system.files import decode, format_of, numbered_lines, open_bytes, parse_json
from .row_shapes import KNOWN_KEYS, Fields, cell_value, to_row
from .rows import Row

STANDARD_INPUT = Path("-")


def read_rows(path: Path, fields: Fields | None = None) -> Iterator[Row]:
    """Yield a row for each line that is not empty. A row with no id gets its line number."""
    if path == STANDARD_INPUT:
        yield from _json_rows(sys.stdin.buffer, "standard input", fields)
    elif format_of(path) in tables.FORMATS:
        yield from _table_rows(path, fields)
    else:
        with open_bytes(path) as lines:
            yield from _json_rows(lines, path, fields)


def count_rows(path: Path) -> int | None:
    """Count a file's rows, for the time that is left. A pipe can be read only once."""
    if path == STANDARD_INPUT or not path.is_file():
        return None
    if format_of(path) in tables.FORMATS:
        return sum(1 for _ in tables.read_table(path)) - 1
    with open_bytes(path) as lines:
        return sum(1 for _, line in numbered_lines(lines, path) if line.strip())


def _json_rows(lines: IO[bytes], name: object, fields: Fields | None) -> Iterator[Row]:
    for number, line in numbered_lines(lines, name):
        if number == 1 and (b"\0" in line[:4] or line.strip() in (b"[", b"{")):
            decode(line, name)
            raise InputError(f"{name}:1: this is indented JSON, not JSONL. Write one row a line.")
        try:
            if text := decode(line, name, number).strip():
                yield to_row(
                    parse_json(text, name, number), f"{name}:{number}", str(number), fields
                )
        except InputError as error:
            yield Row(id=str(number), error=str(error))


def _table_rows(path: Path, fields: Fields | None) -> Iterator[Row]:
    lines = tables.read_table(path)
    header = next(lines, tables.Line(0, [])).cells
    text_keys = [(fields or {}).get(name) for name in ("response", "question")]
    plain = {
        tables.column_key(key)
        for key in (*filter(None, text_keys), *KNOWN_KEYS["response"], *KNOWN_KEYS["question"])
    }
    for number, cells, fault in lines:
        item = {
            column: (cell or None) if tables.column_key(column) in plain else cell_value(cell)
            for column, cell in zip(header, cells, strict=True)
        }
        yield (
            Row(id=str(number), error=fault)
            if fault
            else to_row(item, f"{path}:{number}", str(number), fields)
        )
