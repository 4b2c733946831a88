"""Turning what a caller passes as `context` and `kg` into references, each indexed once."""

import hashlib
import logging
import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeAlias

from cachetools import LRUCache, cached

from ..errors import InputError, type_of
from ..system import folders, tables
from ..system.files import format_of, identity, json_lines, parse_json, read_text
from ..types import Fact, Reference
from . import documents
from .custom import Searchable, as_reference
from .frameworks import FrameworkDocument, as_passage
from .index import TextReference
from .kg.sources import from_object, from_triples, graph_files, open_graph, plain_triple, resolve
from .passages import Passage, passage_facts
from .records import record_facts
from .sheets import sheet_facts
from .tool_results import ToolResult

if TYPE_CHECKING:
    import networkx
    import rdflib

ContextItem: TypeAlias = (
    "str | Passage | Mapping[str, Any] | os.PathLike[str] | Searchable | FrameworkDocument"
)
Context: TypeAlias = "ContextItem | Sequence[ContextItem]"
GraphItem: TypeAlias = (
    "str | os.PathLike[str] | rdflib.Graph | networkx.Graph | Sequence[object] | Searchable"
)
KnowledgeGraph: TypeAlias = "GraphItem | Sequence[GraphItem]"

FORMATS = (*folders.PROSE_FORMATS, ".json", ".jsonl", *tables.FORMATS, *documents.FORMATS)
_ADDRESS = re.compile(r" object at 0x[\da-fA-F]+>")
_BARE_FILE_NAME = re.compile(r"[\w./\\~-]+\.(?:txt|md|json|jsonl|ttl|pdf|docx|pptx|xlsx|ya?ml)")
_KEPT, _TURN_FACTS_KEPT = 64, 50_000
_ENDPOINT_SECONDS = 3600  # after which its names are read again


class ReferenceCache:
    """Keeps the latest references, by content, so that passing one again costs nothing."""

    def __init__(self) -> None:
        self._references: LRUCache[bytes, Reference] = LRUCache(_KEPT)
        self._lock = Lock()

    def load(self, context: "Context | None", kg: "KnowledgeGraph | None") -> list[Reference]:
        """Return the references that hold at least one fact."""
        references = [*self._context(listed(context)), *self._graphs(listed(kg))]
        return [reference for reference in references if reference]

    def _context(self, items: Sequence[Any]) -> Iterator[Reference]:
        if len(items) == 1 and isinstance(items[0], str) and _BARE_FILE_NAME.fullmatch(items[0]):
            raise InputError(
                f"context: {items[0]!r} looks like a file name, but a string is read as the "
                f"passage itself. Pass Path({items[0]!r}), or the file's text."
            )
        # Indexed by role, so that a long system prompt is not read again with each tool result.
        by_role: defaultdict[str, list[tuple[str, Any]]] = defaultdict(list)
        skipped: list[Path] = []
        for index, given in enumerate(items):
            item = as_passage(given, f"context[{index}]")
            if isinstance(item, os.PathLike):
                files, others = contents_of(Path(item))
                by_role["context"] += [(_stamp(path), path) for path in files]
                skipped += others
            elif isinstance(item, str | Passage | Mapping):
                role = item.role if isinstance(item, Passage) else "context"
                by_role[role].append((f"context[{index}]", item))
            elif isinstance(item, Searchable):
                yield as_reference(item)
            else:
                raise InputError(
                    f"context[{index}] is {type_of(item)}. "
                    "Give a passage (a string), a record (an object) or a Path."
                )
        for name, plain in by_role.items():
            # A passage with a name is the same wherever it stands in the list.
            content = [
                item if isinstance(item, Passage) else (place, item) for place, item in plain
            ]
            yield self._cached(content, partial(_indexed, plain, skipped * (name == "context")))

    def _graphs(self, items: Sequence[Any]) -> Iterator[Reference]:
        triples = []
        for index, item in enumerate(items):
            if isinstance(item, str | os.PathLike):
                yield self._graph(item)
            elif isinstance(item, Searchable):
                yield as_reference(item)
            elif (graph := from_object(item, f"kg[{index}]")) is not None:
                yield graph
            else:
                triples.append(plain_triple(item, f"triples[{index}]"))
        if triples:
            yield self._cached(triples, lambda: from_triples(triples, "triples"))

    def _graph(self, source: "str | os.PathLike[str]") -> Reference:
        target, files = resolve(source)[0], graph_files(source)
        age = time.monotonic() // _ENDPOINT_SECONDS if isinstance(target, str) else 0
        return self._cached((target, list(map(_stamp, files)), age), lambda: open_graph(source))

    def _cached(self, content: object, build: Callable[[], Reference]) -> Reference:
        try:
            written = ascii(content)
        except RecursionError:
            raise InputError("context: a record nests too deeply. Flatten it.") from None
        if _ADDRESS.search(written):  # an object that shows no content may have changed
            return build()
        key = hashlib.sha256(written.encode()).digest()
        with self._lock:
            if key in self._references:
                return self._references[key]
        reference = build()
        with self._lock:
            self._references[key] = reference
        return reference


def listed(items: object) -> Sequence[Any]:
    return [] if items is None else items if isinstance(items, list | tuple) else [items]


def _stamp(path: Path) -> str:
    """Identify a file's present content without reading it."""
    status = path.stat() if os.path.isfile(path) else None  # noqa: PTH113 (it never raises)
    return f"{path} {status and (status.st_ino, status.st_size, status.st_ctime_ns)}"


def contents_of(path: Path) -> tuple[list[Path], list[Path]]:
    """Return the files to read, and the entries to skip. A page that cannot be read is an error."""
    if not path.is_dir():
        return [path], []
    found: defaultdict[str, list[Path]] = defaultdict(list)
    for entry in sorted(folders.walk(path)):
        found[folders.treatment(entry, FORMATS)].append(entry)
    if refused := found["refuse"]:
        more = f" Not read either: {folders.summary(refused[1:])}." if refused[1:] else ""
        raise InputError(
            f"{refused[0]}: {folders.why_refused(refused[0])}.{more} Save it in a format that is "
            f"read, move it out of {path}, or name the files that you want."
        )
    if not found["read"]:
        raise InputError(
            f"{path}: this folder has no {', '.join(FORMATS)} file. Give one that has."
        )
    return found["read"], found["skip"]


def note_skips(skipped: Sequence[Path]) -> None:
    if skipped:
        logging.getLogger(__name__).warning(
            "Skipped (assets and hidden files): %s.", folders.summary(skipped)
        )


def _indexed(items: Iterable[tuple[str, Any]], skipped: Sequence[Path]) -> Reference:
    note_skips(skipped)
    unread: defaultdict[Path, set[str]] = defaultdict(set)
    reference = TextReference(
        chain.from_iterable(
            file_facts(item, unread[item]) if isinstance(item, Path) else _facts(item, place)
            for place, item in items
        )
    )
    for line in folders.not_read(unread):
        logging.getLogger(__name__).warning("%s", line)
    return reference


def reference_files(context: Iterable[Path], kg: Iterable[str]) -> list[Path]:
    """Return the files that hold these references. An index has its manifest and its sources."""
    return [
        *(file for path in context for file in contents_of(path)[0]),
        *(file for source in kg for file in graph_files(source)),
    ]


def require_apart(checked: Iterable[Path], context: Iterable[Path], kg: Iterable[str]) -> None:
    """Refuse a file that is among its own references, under whatever name."""
    references = {identity(file): file for file in reference_files(context, kg)}
    for file in checked:
        if (key := identity(file)) and key in references:
            raise InputError(
                f"{references[key]} is its own reference, so it would always pass. "
                "Keep what is checked apart from the reference."
            )


def _passage_facts(passage: Passage) -> Iterator[Fact]:
    for fact in _facts(passage.content, passage.source):
        yield replace(fact, source=passage.source, role=passage.role, earlier=passage.earlier)


@cached(LRUCache(_TURN_FACTS_KEPT, lambda facts: len(facts) + 1), key=ascii, lock=Lock())
def _turn_facts(passage: Passage) -> list[Fact]:
    """A conversation's earlier turns come again with each request."""
    return list(_passage_facts(passage))


def _facts(item: object, place: str) -> Iterator[Fact]:
    if isinstance(item, Passage):
        is_a_turn = item.role != "context" and isinstance(item.content, str | ToolResult)
        yield from _turn_facts(item) if is_a_turn else _passage_facts(item)
    elif isinstance(item, str):
        yield from passage_facts(item, place)
    elif isinstance(item, Mapping):
        yield from record_facts(item, place)
    else:
        raise InputError(f"{place} is {type_of(item)}. Give a string or an object there.")


def file_facts(path: Path, unread: set[str]) -> Iterator[Fact]:
    """Yield a file's facts, and add to `unread` what it holds that is not read."""
    if format_of(path) in tables.FORMATS:
        yield from sheet_facts(path)
    elif format_of(path) in documents.YAML_FORMATS:
        from .yaml_records import read_records

        for place, item in read_records(documents.document_bytes(path), path):
            yield from _facts(item, place)
    elif format_of(path) in documents.FORMATS:
        yield from documents.document_facts(path, unread)
    elif format_of(path) == ".jsonl":
        for place, item in json_lines(path):
            yield from _facts(item, place)
    elif format_of(path) != ".json":
        yield from _facts(read_text(path), str(path))
    elif isinstance(content := parse_json(read_text(path), path), list):
        for index, item in enumerate(content):
            yield from _facts(item, f"{path}[{index}]")
    else:
        yield from _facts(content, str(path))
