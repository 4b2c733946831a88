"""The index of a large graph: its triples in Oxigraph, its words in SQLite, and a manifest."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import pyoxigraph as ox
from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from ...errors import InputError
from ...system.files import open_bytes
from ...system.writing import whole_folder
from .catalog import CatalogWriter, SqliteCatalog
from .mapping import GraphMapping
from .reference import GraphReference
from .store import Pattern, Triple
from .vocabulary import is_fact

FORMAT_VERSION = 1
MANIFEST = "factcheck-index.json"
_BATCH = 400_000
_PLAIN = "urn:factcheck:"  # for nodes that are not valid IRIs


class SourceFile(BaseModel):
    path: str
    size: int
    modified: int
    sha256: str

    @classmethod
    def of(cls, path: Path) -> "SourceFile":
        with open_bytes(path), path.open("rb") as stream:
            status = path.stat()
            checksum = hashlib.file_digest(stream, "sha256").hexdigest()
        return cls(
            path=str(path.resolve()),
            size=status.st_size,
            modified=status.st_mtime_ns,
            sha256=checksum,
        )

    def has_changed(self) -> bool:
        """A source that is gone has not changed: an index may be shipped without it."""
        path = Path(self.path)
        if not path.exists() or (path.stat().st_size, path.stat().st_mtime_ns) == (
            self.size,
            self.modified,
        ):
            return False
        return path.stat().st_size != self.size or SourceFile.of(path).sha256 != self.sha256


class Manifest(BaseModel):
    version: int
    sources: list[SourceFile]
    mapping: GraphMapping


@lru_cache(maxsize=100_000)
def _term(node: str) -> ox.NamedNode:
    try:
        return ox.NamedNode(node)
    except ValueError:
        return ox.NamedNode(_PLAIN + quote(node, safe=""))


def _node(term: Any) -> str:
    value = str(term.value)
    return unquote(value.removeprefix(_PLAIN)) if value.startswith(_PLAIN) else value


class OxigraphStore:
    def __init__(self, folder: Path) -> None:
        self._store = ox.Store.read_only(str(folder))

    def match(self, patterns: Sequence[Pattern]) -> list[list[Triple]]:
        return [self._match(pattern) for pattern in patterns]

    def _match(self, pattern: Pattern) -> list[Triple]:
        subject, relation, value = (None if node is None else _term(node) for node in pattern[:3])
        quads = self._store.quads_for_pattern(subject, relation, value, ox.DefaultGraph())
        return [
            Triple(
                _node(q.subject),
                _node(q.predicate),
                _node(q.object),
                isinstance(q.object, ox.Literal),
            )
            for q in islice(quads, pattern.limit)
        ]


def write_index(
    triples: Iterable[Triple],
    sources: Sequence[Path],
    mapping: GraphMapping,
    folder: Path,
    report: Callable[[str], None],
) -> None:
    """Build beside `folder` and swap at the end, so an interrupted run leaves the old index."""
    folder = folder.resolve()
    if folder.exists() and not (
        folder.is_dir() and ((folder / MANIFEST).exists() or not any(folder.iterdir()))
    ):
        raise InputError(f"{folder}: this exists and is not an index. Name a new folder.")
    manifest = Manifest(
        version=FORMAT_VERSION, sources=list(map(SourceFile.of, sources)), mapping=mapping
    )
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder.with_name(f"{folder.name}.lock"), timeout=0)
        with lock, whole_folder(folder) as partial:
            _fill(partial, triples, mapping, report)
            (partial / MANIFEST).write_text(manifest.model_dump_json(indent=1), "utf-8")
    except Timeout:
        raise InputError(f"{folder}: another process is indexing into it. Wait for that.") from None


def _fill(
    folder: Path, triples: Iterable[Triple], mapping: GraphMapping, report: Callable[[str], None]
) -> None:
    store = ox.Store(str(folder / "triples"))
    remaining, count = iter(triples), 0
    with closing(sqlite3.connect(folder / "words.sqlite")) as connection:
        writer = CatalogWriter(connection, mapping)
        while batch := list(islice(remaining, _BATCH)):
            writer.add(batch)
            # Literals keep their spelling and lose their type, which Oxigraph would normalise.
            store.bulk_extend(
                ox.Quad(
                    _term(t.subject),
                    _term(t.relation),
                    ox.Literal(t.object) if t.literal else _term(t.object),
                )
                for t in batch
                if not t.literal or is_fact(t, mapping)
            )
            count += len(batch)
            report(f"Read {count:,} triples")
        if not count:
            raise InputError("The graph is empty. Give one that holds facts.")
        report("Indexing names")
        writer.finish()
        connection.commit()
    report("Compacting")
    store.optimize()
    store.flush()


def read_manifest(folder: Path) -> Manifest:
    try:
        manifest = Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    except (OSError, ValidationError):
        raise InputError(
            f"{folder}: this folder is not a graph index. Make one with "
            "`factcheck index SOURCE -o DIR`, or name a graph file."
        ) from None
    if manifest.version > FORMAT_VERSION:
        raise InputError(f"{folder}: a newer factcheck wrote this index. Upgrade factcheck-kg.")
    for source in manifest.sources:
        if source.has_changed():
            raise InputError(
                f"{folder}: {source.path} has changed since it was indexed. "
                f"Run `factcheck index {manifest.sources[0].path} -o {folder}`."
            )
    return manifest


def open_index(folder: Path) -> GraphReference:
    mapping = read_manifest(folder).mapping
    words = f"{(folder / 'words.sqlite').resolve().as_uri()}?mode=ro&immutable=1"
    try:
        catalog = SqliteCatalog(sqlite3.connect(words, uri=True, check_same_thread=False))
        return GraphReference(OxigraphStore(folder / "triples"), catalog, str(folder), mapping)
    except (OSError, RuntimeError, sqlite3.Error) as error:
        raise InputError(f"{folder}: the index is damaged ({error}). Build it again.") from None
