"""A batch's output file, which a later run of the same command continues."""

import hashlib
import json
import os
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO

from ..errors import InputError
from ..inputs.rows import Row
from ..references.kg.sources import graph_files, resolve
from ..references.loading import contents_of
from ..system.files import format_of, open_bytes
from ..system.writing import sole_writer

_START = b'{"version": 1, "id": '


def references_digest(context: Sequence[Path], kg: Sequence[str]) -> str:
    """Identify the shared references by their content."""
    files = [file for path in context for file in contents_of(path)[0]]
    for source in kg:
        # An index's manifest stands for its sources, which may be large or gone.
        files += graph_files(source)[: len(resolve(source)[2])]
    digest = hashlib.sha256(ascii((list(map(str, context)), kg)).encode())
    for file in files:
        with open_bytes(file) as stream:
            while block := stream.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()


def row_digest(row: Row, references: str) -> str:
    content = row.id, row.response, row.question, row.context, row.kg, bool(row.error), references
    try:
        return hashlib.sha256(ascii((*content, *row.calls)).encode()).hexdigest()[:16]
    except RecursionError:  # such a row is refused anyway
        return ""


def outcome(error: str | None, passed: bool) -> str:
    return "not checked" if error else "passed" if passed else "flagged"


@contextmanager
def open_output(path: Path, overwrite: bool) -> Iterator[IO[bytes]]:
    """Open for reading and appending, for this process alone."""
    if path.suffix.lower() == ".gz" or format_of(path) == ".csv" or path.is_dir():
        raise InputError(f"{path}: reports are written as plain JSONL. Name a .jsonl file.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: its folder does not exist. Make it, or name another file.")
    with sole_writer(path.resolve()), path.open("a+b", buffering=0) as stream:
        if overwrite:
            stream.truncate(0)
        yield stream


def _is_torn(line: bytes, start: bytes) -> bool:
    """Say whether a line is one of ours that a kill or a full disk cut short."""
    if line.endswith(b"\n") or not start.startswith(line.rstrip(b"\0")[: len(start)]):
        return False
    try:
        # Whole JSON lacks only its line end, and may be anyone's.
        return not json.loads(line).keys().isdisjoint(("checker", "probe"))
    except (ValueError, RecursionError):
        return True


def drop_torn_line(path: Path, start: bytes) -> None:
    with path.open("rb") as lines:
        last = b"".join(deque(lines, 1))
    if _is_torn(last, start):
        os.truncate(path, path.stat().st_size - len(last))


def skip_done(
    path: Path, rows: Iterator[Row], references: str, fingerprint: str, outcomes: Counter[str]
) -> Iterator[Row]:
    """Return the rows that `path` lacks, cutting it off at a torn line or a passing error."""
    kept = 0
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if _is_torn(line, _START):
                break
            try:
                report, row = json.loads(line), next(rows, None)
                same_row = row is not None and report["input"] == row_digest(row, references)
                cause = "is from another input" if not same_row else None
                cause = cause or (
                    report["checker"] != fingerprint and "is from other models or settings"
                )
            except (ValueError, KeyError, TypeError):
                cause = "is not a report of `factcheck batch`"
            if cause:
                raise InputError(
                    f"{path}:{number}: this line {cause}. Name another file, or pass --overwrite."
                )
            if report.get("retryable") and row:
                rows = chain([row], rows)
                break
            outcomes[outcome(report["error"], report["passed"])] += 1
            kept += len(line)
    os.truncate(path, kept)
    return rows


def write_line(stream: IO[bytes], line: str) -> None:
    data = memoryview(f"{line}\n".encode())
    try:
        while data:
            data = data[stream.write(data) :]
        stream.flush()
    except OSError as error:
        raise InputError(
            f"The output cannot be written ({error.strerror}). "
            "Make room, then run the same command to go on."
        ) from None
