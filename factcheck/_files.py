"""Reading users' files, with errors that name the place and the fix."""

import gzip
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from .errors import InputError


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, unpacking it if its name ends in `.gz`."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield cast(IO[bytes], stream)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Check the path.") from None
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read ({reason}). Give a readable file.") from None


def format_of(path: Path) -> str:
    """Return a file's ending in lower case, looking past `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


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
        return decode(stream.read(), path)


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
