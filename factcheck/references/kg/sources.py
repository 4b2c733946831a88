"""Opening whatever a user names as a graph."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ...errors import InputError
from ...system import tables
from ...system.files import format_of, open_bytes, parse_json, read_text
from ...system.limits import require_whole_characters
from .catalog import catalog_of
from .mapping import GraphMapping, read_mapping
from .reference import GraphReference
from .store import MemoryStore, Triple
from .tabular import table_triples

WIKIDATA = "https://query.wikidata.org/sparql"
READ_WHOLE = 200_000
"""Triples. The names of an endpoint up to this size are read, so that parts of names link too."""
_MAX_FILE_TRIPLES = 3_000_000


def is_endpoint(source: object) -> bool:
    return isinstance(source, str) and (
        source == "wikidata" or source.startswith(("http://", "https://"))
    )


def resolve(source: str | os.PathLike[str]) -> tuple[str | Path, GraphMapping, list[Path]]:
    """Follow a mapping file. Return the endpoint or path, the mapping, and the files involved."""
    if is_endpoint(source):
        return str(source), GraphMapping(), []
    path = Path(source)
    if format_of(path) != ".toml":
        return path, GraphMapping(), [path]
    mapping = read_mapping(path)
    if is_endpoint(mapping.source):
        return mapping.source, mapping, [path]
    return path.parent / mapping.source, mapping, [path, path.parent / mapping.source]


def graph_files(source: str | os.PathLike[str]) -> list[Path]:
    """Return the files behind a graph. An index whose source has changed is refused here."""
    target, _, files = resolve(source)
    if isinstance(target, str) or not target.is_dir():
        return files
    from .disk import MANIFEST, read_manifest

    sources = (each.find(target) for each in read_manifest(target).sources)
    return [*files[:-1], target / MANIFEST, *filter(None, sources)]


def from_triples(
    triples: Iterable[Triple], name: str, mapping: GraphMapping | None = None
) -> GraphReference:
    held, mapping = list(dict.fromkeys(triples)), mapping or GraphMapping()
    return GraphReference(MemoryStore(held), catalog_of(held, mapping), name, mapping)


def open_graph(source: str | os.PathLike[str]) -> GraphReference:
    # Oxigraph and httpx are imported only by the checks that need them.
    target, mapping, _ = resolve(source)
    if isinstance(target, str):
        return _open_endpoint(target, mapping)
    if target.is_dir():
        from .disk import open_index

        if mapping.source:
            raise InputError(
                f"{source}: an index keeps the mapping that it was built with. "
                "Name the index itself."
            )
        return open_index(target)
    return from_triples(_within_memory(file_triples(target, mapping), target), str(target), mapping)


def _within_memory(triples: Iterable[Triple], path: Path) -> Iterator[Triple]:
    for count, triple in enumerate(triples):
        if count == _MAX_FILE_TRIPLES:
            raise InputError(
                f"{path}: over {count:,} triples are too many to hold in memory. "
                f"Run `factcheck index {path} -o DIR`, and give that folder."
            )
        yield triple


def _open_endpoint(url: str, mapping: GraphMapping) -> GraphReference:
    from .live_catalog import LiveCatalog
    from .sparql import Endpoint, SparqlStore

    wikibase = url in ("wikidata", WIKIDATA) or mapping.wikibase
    endpoint = Endpoint(WIKIDATA if url == "wikidata" else url, mapping)
    if wikibase or endpoint.has_more_than(READ_WHOLE):
        return GraphReference(
            SparqlStore(endpoint), LiveCatalog(endpoint, mapping, wikibase), endpoint.name, mapping
        )
    return GraphReference(
        SparqlStore(endpoint), catalog_of(endpoint.all_triples(), mapping), endpoint.name, mapping
    )


def file_triples(path: Path, mapping: GraphMapping) -> Iterator[Triple]:
    from .rdf import FORMATS, read_rdf

    ending = format_of(path)
    if ending in tables.FORMATS:
        return table_triples(path)
    if ending == ".json":
        content = parse_json(read_text(path), path)
        if isinstance(content, list) and not any(isinstance(item, dict) for item in content):
            return (plain_triple(item, f"{path}[{index}]") for index, item in enumerate(content))
    elif ending not in FORMATS:
        with open_bytes(path):
            known = ", ".join([*FORMATS, *tables.FORMATS, ".json", ".toml"])
            raise InputError(
                f"{path}: not a graph format that factcheck reads. Give one of: {known}."
            )
    return read_rdf(path, mapping.graphs)


def plain_triple(item: object, place: str) -> Triple:
    parts = item if isinstance(item, list | tuple) else ()
    if len(parts) != 3 or not all(isinstance(part, str | int | float) for part in parts):
        raise InputError(
            f"{place} is not a triple. Give [subject, relation, object], as strings or numbers."
        )
    subject, relation, value = (
        str(part).lower() if isinstance(part, bool) else str(part) for part in parts
    )
    require_whole_characters(f"{subject}{relation}{value}", place)
    return Triple(subject, relation, value)


def build_index(
    source: str | os.PathLike[str], folder: Path, report: Callable[[str], None]
) -> None:
    from .disk import write_index

    target, mapping, files = resolve(source)
    if isinstance(target, str) or target.is_dir():
        raise InputError(
            f"{source}: only a graph file can be indexed, not a folder or an endpoint. "
            "Name the file. An index or an endpoint is given to --kg as it is."
        )
    write_index(file_triples(target, mapping), files, mapping, folder, report)
