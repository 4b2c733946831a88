"""The files that hold a graph's tables, each as sheets of text."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, time
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...system import plugins, tables
from ...system.files import decode, format_of, numbered_lines, open_bytes
from ...system.headers import Line
from ...system.limits import MAX_LINE
from ..sheets import Sheet, read_sheets

FORMATS = (*tables.FORMATS, ".parquet")
LINE_FORMATS = (".txt", ".psv")
_SAMPLE = 200
_NEO4J_HEADER = re.compile(r':(?:START_)?ID\b|"?\b_(?:labels|start)"?[,;\t|]')


def sheets_in(path: Path, left_out: Counter[str], header: Path | None = None) -> Iterator[Sheet]:
    """`header` is the file that holds the header, where Neo4j's is kept apart from its rows."""
    if format_of(path) == ".parquet":
        return _parquet(path, left_out)
    if format_of(path) in LINE_FORMATS:
        return _triple_lines(path)
    if header or has_neo4j_header(path):
        return _neo4j(path, header)
    return read_sheets(path)


def _sheet(header: Sequence[str], rows: Iterable[Line], separator: str = ",") -> Iterator[Sheet]:
    rows = iter(rows)
    if sample := list(islice(rows, _SAMPLE)):
        yield Sheet(list(header), [], sample, chain(sample, rows), separator)


def _text_lines(path: Path) -> Iterator[str]:
    with open_bytes(path) as stream:
        for number, line in numbered_lines(stream, path):
            yield from re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", decode(line, path, number))


def has_neo4j_header(path: Path) -> bool:
    is_text = format_of(path) in tables.FORMATS
    return is_text and _NEO4J_HEADER.search(next(_text_lines(path), "")) is not None


def _neo4j(path: Path, header_file: Path | None) -> Iterator[Sheet]:
    """A program wrote this for a program, so there are no titles or totals to look for."""
    first = next(_text_lines(header_file or path))
    separator = max(",;\t|", key=re.sub(r"\{.*?\}", "", first).count)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    # An option such as {label:A,id-type:long} may hold the separator.
    header = next(csv.reader([re.sub(r"\{.*?\}", "", first)], delimiter=separator))
    header = [name.strip() for name in header]
    reader = csv.reader(_text_lines(path), delimiter=separator, skipinitialspace=True, strict=True)

    def rows() -> Iterator[Line]:
        try:
            for row in islice(reader, 0 if header_file else 1, None):
                cells = [cell.strip() for cell in row]
                if any(cells[len(header) :]):
                    raise csv.Error(f"{len(cells)} cells under a header of {len(header)}")
                if any(cells) and cells != header:
                    yield Line(reader.line_num, (cells + [""] * len(header))[: len(header)], False)
        except csv.Error as error:
            raise InputError(
                f"{path}:{reader.line_num}: broken CSV ({error}). Mend the quotes there."
            ) from None

    return _sheet(header, rows(), separator)


def _triple_lines(path: Path) -> Iterator[Sheet]:
    def rows() -> Iterator[Line]:
        for number, line in enumerate(_text_lines(path), 1):
            if line := line.strip():
                parts = line.strip("|").split("\t" if "\t" in line else "|")
                cells = [re.sub(r'^"([^"]*)"$', r"\1", part.strip()) for part in parts]
                if len(cells) != 3:
                    raise InputError(
                        f"{path}:{number}: not a triple. Write subject|relation|object on each "
                        "line, or give a document as context."
                    )
                yield Line(number, cells, False)

    lines = rows()
    first = list(islice(lines, 1))
    has_header = any(line.cells[0].lower() in ("subject", "head", "source") for line in first)
    header = first.pop().cells if has_header else ["subject", "predicate", "object"]
    return _sheet(header, chain(first, lines))


def _cell(value: Any) -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()  # pandas has no other way to keep a date
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # one gap turns a column of ids or years to floats
    return "" if value is None or value != value else str(value).strip()


def record_sheets(header: Sequence[str], records: Iterable[Mapping[str, Any]]) -> Iterator[Sheet]:
    rows = ([_cell(record.get(key)) for key in header] for record in records)
    return _sheet(header, (Line(at, row, False) for at, row in enumerate(rows, 1) if any(row)))


def _parquet(path: Path, left_out: Counter[str]) -> Iterator[Sheet]:
    pyarrow, parquet = (plugins.extra(name, "parquet") for name in ("pyarrow", "pyarrow.parquet"))

    def records(file: Any, columns: list[str]) -> Iterator[Mapping[str, Any]]:
        try:
            for batch in file.iter_batches(4096, columns=columns):
                yield from batch.to_pylist()
        except (pyarrow.ArrowException, OSError, ValueError) as error:
            raise _broken_parquet(path, error) from None

    with open_bytes(path):  # for its errors. The stream below is pyarrow's own, and takes no URL.
        stream = pyarrow.OSFile(str(path))
    with stream:
        try:
            file = parquet.ParquetFile(stream)
        except (pyarrow.ArrowException, OSError) as error:
            raise _broken_parquet(path, error) from None
        columns = []
        for field in file.schema_arrow:
            if re.search(r"binary|list<\w+: (?:double|float|halffloat)", str(field.type)):
                left_out[f"bytes or vectors: {field.name}"] = file.metadata.num_rows
            elif not (field.name.startswith("__index_level") and "int" in str(field.type)):
                columns.append(field.name)
        yield from record_sheets(columns, records(file, columns))


def _broken_parquet(path: Path, error: Exception) -> InputError:
    return InputError(f"{path}: broken Parquet ({error}). Write the file again.")
