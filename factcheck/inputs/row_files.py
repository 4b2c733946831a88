"""Reading rows from JSONL and CSV, one at a time."""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from ..errors import InputError
from ..system import tables
from ..system.files import decode, format_of, numbered_lines, open_bytes, parse_json
from ..text.terms import words_of_key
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
        return sum(1 for table in _tables(path, None) for _ in table.rows)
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


def _keys(fields: Fields | None, *names: str) -> set[str]:
    """Return the keys of the columns that these fields are read from."""
    chosen = (key for name, key in (fields or {}).items() if name in names)
    return {*map(_key, chosen), *(key for name in names for key in KNOWN_KEYS[name])}


def _key(column: str) -> str:
    return tables.column_key(words_of_key(column))


def _tables(path: Path, fields: Fields | None) -> Iterator[tables.Table]:
    return tables.read_tables(path, _keys(fields, "response", "context"))


def _table_rows(path: Path, fields: Fields | None) -> Iterator[Row]:
    plain, used = _keys(fields, "response", "question"), _keys(fields, *KNOWN_KEYS)
    for table in _tables(path, fields):
        header, keys = table.header.cells, list(map(_key, table.header.cells))
        for key in (key for key, count in Counter(keys).items() if count > 1 and key in used):
            raise InputError(
                f'{path}:{table.header.number}: two columns are called "{key}", and only one '
                "would be read. Rename the other."
            )
        for number, cells, _, fault in table.rows:
            item = {
                column: (cell or None) if key in plain else cell_value(cell)
                for column, key, cell in zip(header, keys, cells, strict=True)
            }
            yield (
                Row(id=str(number), error=fault)
                if fault
                else to_row(item, f"{path}:{number}", str(number), fields)
            )
