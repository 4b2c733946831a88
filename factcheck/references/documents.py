"""PDF, Word, PowerPoint, Excel, HTML and YAML files. Each one's library loads when it is used."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from ..errors import InputError
from ..system.files import format_of, open_bytes
from ..system.limits import MAX_DOCUMENT, require_within
from ..types import Fact
from .blocks import Contents, no_text
from .passages import passage_facts

WORKBOOK_FORMATS = (".xlsx", ".xlsm")
YAML_FORMATS = (".yaml", ".yml")
_READERS = {
    ".pdf": "pdf",
    ".docx": "word",
    ".pptx": "slides",
    **dict.fromkeys(WORKBOOK_FORMATS, "workbooks"),
    **dict.fromkeys((".html", ".htm"), "hypertext"),
    **dict.fromkeys(YAML_FORMATS, "yaml_records"),
}
"""Modules with a `read_blocks(data, name, unread)`, which adds what it passes over to `unread`."""
FORMATS = tuple(_READERS)


def document_bytes(path: Path) -> bytes:
    with open_bytes(path) as stream:
        data = stream.read(MAX_DOCUMENT + 1)
    require_within(len(data), MAX_DOCUMENT, str(path), "bytes")
    return data


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """The libraries raise errors of every type on a damaged file, and warn of its styling."""
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            yield
    except InputError:
        raise
    except RecursionError:
        raise InputError(f"{path}: it nests too deeply. Save a simpler copy.") from None
    except Exception as error:
        raise InputError(
            f"{path}: it is damaged, or is no {format_of(path)} file. "
            "Save it again from the program that made it."
        ) from error


def read_document(path: Path, unread: set[str], data: bytes | None = None) -> Contents:
    """Read the file, or the `data` that it once held. What is passed over is added to `unread`."""
    reader = import_module(f".{_READERS[format_of(path)]}", __package__)
    with _reading(path):
        contents = Contents(reader.read_blocks(data or document_bytes(path), path, unread), path)
    if not contents.text.strip():
        raise no_text(path, unread)
    return contents


def document_facts(path: Path, unread: set[str]) -> Iterator[Fact]:
    """Yield facts whose `path` is their page, slide, heading or cell."""
    if format_of(path) in WORKBOOK_FORMATS:
        from .workbooks import workbook_facts

        with _reading(path):
            facts = list(workbook_facts(document_bytes(path), path, unread))
        if not facts:
            raise no_text(path, unread)
        yield from facts
        return
    contents = read_document(path, unread)
    for fact in passage_facts(contents.text, str(path)):
        place = contents.place(fact.span[0] if fact.span else 0)
        yield replace(fact, path=place.name or None)
