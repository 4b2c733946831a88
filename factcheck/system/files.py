"""Reading users' files, with errors that name the place and the fix."""

import gzip
import io
import json
import os
import re
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeVar

from pydantic import BaseModel, ValidationError

from ..errors import InputError
from .limits import MAX_LINE, MAX_TEXT, MAX_UNPACKING, require_within

Stored = TypeVar("Stored", bound=BaseModel)

_BUFFER = 1 << 16
_SAVE_AS = {
    **dict.fromkeys(
        ".pdf .doc .docx .odt .rtf .pages .ppt .pptx .odp .epub .html .htm .xhtml .ipynb".split(),
        "Markdown or plain text",
    ),
    **dict.fromkeys(".xls .xlsx .xlsm .ods .numbers".split(), "CSV"),
}
"""Formats that are never read as plain text. Those that would decode are mostly markup."""
_DOCUMENTS = ".pdf .docx .pptx .xlsx .xlsm .html .htm".split()


class _Unpacked(io.RawIOBase):
    def __init__(self, packed: IO[bytes], path: Path) -> None:
        self._source, self._path = gzip.GzipFile(fileobj=packed), path
        self._limit = max(MAX_TEXT, MAX_UNPACKING * os.fstat(packed.fileno()).st_size)
        self._read = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._read += (count := self._source.readinto(buffer))
        if self._read > self._limit:
            raise InputError(
                f"{self._path}: it unpacks to over {MAX_UNPACKING} times its size. "
                "If that is meant, unpack it first."
            )
        return count


@contextmanager
def open_bytes(path: Path) -> Iterator["io.BufferedReader[Any]"]:
    """Open a file, unpacking it if its name ends in `.gz`."""
    try:
        with io.BufferedReader(io.FileIO(path), _BUFFER) as stream:
            is_packed = path.suffix.lower() == ".gz"
            yield io.BufferedReader(_Unpacked(stream, path), _BUFFER) if is_packed else stream
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Check the path.") from None
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read ({reason}). Give a readable file.") from None


def format_of(path: Path) -> str:
    """Return a file's ending in lower case, looking past `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def require_known_format(path: Path) -> None:
    if (ending := format_of(path)) in _SAVE_AS:
        cause = f"factcheck does not read {ending} files"
        if ending in _DOCUMENTS:
            cause = f"{ending} files are read only as context and by `factcheck gate`"
        raise InputError(f"{path}: {cause}. Save it as {_SAVE_AS[ending]}.")


def identity(path: Path) -> tuple[int, int] | None:
    """Identify an ordinary file under any of its names. `-` is the file behind standard input."""
    try:
        status = os.fstat(sys.stdin.fileno()) if str(path) == "-" else path.stat()
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def decode(data: bytes, name: object, first_line: int = 1) -> str:
    try:
        text = data.decode("utf-8-sig")
        fault = data.find(b"\0")
    except UnicodeDecodeError as error:
        fault = error.start
    if fault >= 0:
        line = first_line + data.count(b"\n", 0, fault)
        raise InputError(f"{name}:{line}: not UTF-8 text. Save the file as UTF-8.")
    return text


def read_text(path: Path) -> str:
    with open_bytes(path) as stream:
        require_known_format(path)
        return read_whole(stream, path)


def read_whole(stream: IO[bytes], name: object) -> str:
    require_within(len(data := stream.read(MAX_TEXT + 1)), MAX_TEXT, str(name), "bytes")
    return re.sub("\r(?!\n)", "\n", decode(data, name))


def numbered_lines(stream: IO[bytes], name: object) -> Iterator[tuple[int, bytes]]:
    for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE + 1), b""), 1):
        if len(line) > MAX_LINE:
            require_within(len(line), MAX_LINE, f"{name}:{number}: the line", "bytes")
        yield number, line


def json_lines(path: Path) -> Iterator[tuple[str, Any]]:
    """Yield the place and the value of each line that is not empty."""
    with open_bytes(path) as lines:
        for number, line in numbered_lines(lines, path):
            if text := decode(line, path, number).strip():
                yield f"{path}:{number}", parse_json(text, path, number)


def stored_lines(path: Path, shape: type[Stored], complaint: str) -> Iterator[Stored]:
    """Read JSONL that factcheck wrote. `complaint` is said of a line that does not fit `shape`."""
    for place, item in json_lines(path):
        try:
            yield shape.model_validate(item)
        except ValidationError:
            raise InputError(f"{place}: {complaint}") from None


def parse_json(text: str, name: object, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}:{first_line + error.lineno - 1}: broken JSON at column {error.colno} "
            f"({error.msg}). Mend the JSON there."
        ) from None
    except (RecursionError, ValueError):
        raise InputError(
            f"{name}:{first_line}: the JSON nests too deeply or holds too long a number. "
            "Flatten it, or put the number in quotes."
        ) from None
