"""Which reader a graph's file or folder goes to."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from ...errors import InputError
from ...system.files import (
    decode,
    format_of,
    json_lines,
    numbered_lines,
    open_bytes,
    parse_json,
    read_text,
)
from ..sheets import Sheet
from . import rdf, table_files
from .folder import folder_elements
from .graph_tables import Layout, table_elements
from .graphml import graphml_elements, is_graphml
from .mapping import GraphMapping
from .node_link import apoc_elements, is_apoc, is_node_link, node_link_elements
from .obo import obo_triples
from .ontology import plain_facts
from .property_graph import property_triples
from .store import Triple
from .tabular import holds_triples, plain_triple, sheet_triples

_TABLES = (*table_files.FORMATS, *table_files.LINE_FORMATS)
_KNOWN = (*rdf.FORMATS, ".n3", ".obo", ".graphml", *_TABLES, ".json", ".jsonl", ".toml")


def file_triples(path: Path, mapping: GraphMapping, left_out: Counter[str]) -> Iterator[Triple]:
    """`left_out` counts, as the triples are read, what is skipped or only partly understood."""
    ending = format_of(path)
    if path.is_dir():
        return property_triples(folder_elements(path, left_out), mapping, left_out)
    if ending in _TABLES:
        return _table(partial(table_files.sheets_in, path, left_out), path, mapping, left_out)
    if ending in (".json", ".jsonl"):
        return _json(path, mapping, left_out)
    if ending == ".graphml" or (ending == ".xml" and is_graphml(path)):
        return property_triples(graphml_elements(path), mapping, left_out)
    if ending == ".obo":
        return plain_facts(obo_triples(path, left_out), left_out)
    if ending == ".n3":
        return plain_facts(rdf.read_n3(path, left_out), left_out)
    if ending in rdf.FORMATS:
        return plain_facts(rdf.read_rdf(path, mapping.graphs, left_out), left_out)
    with open_bytes(path):
        raise InputError(
            f"{path}: not a graph format that factcheck reads. Give one of: {', '.join(_KNOWN)}."
        )


def _table(
    read: Callable[[], Iterator[Sheet]], path: Path, mapping: GraphMapping, left_out: Counter[str]
) -> Iterator[Triple]:
    first = next(read(), None)
    if first and Layout(first.header).stands_alone and not holds_triples(first):
        return property_triples(table_elements(read, path, left_out), mapping, left_out)
    return sheet_triples(read, path, mapping)


def _starts_as_apoc(path: Path) -> bool:
    """APOC writes one object a line, and calls the file `.json`."""
    with open_bytes(path) as stream, suppress(ValueError, RecursionError, StopIteration):
        return is_apoc(json.loads(decode(next(numbered_lines(stream, path))[1], path)))
    return False


def _json(path: Path, mapping: GraphMapping, left_out: Counter[str]) -> Iterator[Triple]:
    if _starts_as_apoc(path):
        return property_triples(apoc_elements(json_lines(path)), mapping, left_out)
    if format_of(path) == ".jsonl":
        items = list(json_lines(path))
    elif is_node_link(content := parse_json(read_text(path), path)):
        return property_triples(node_link_elements(content, path), mapping, left_out)
    elif _is_json_ld(content):
        return plain_facts(rdf.read_rdf(path, mapping.graphs, left_out), left_out)
    elif isinstance(content, list):
        items = [(f"{path}[{index}]", item) for index, item in enumerate(content)]
    else:
        raise InputError(
            f"{path}: this JSON is no graph. Give a list of triples or of records, an object "
            'with "nodes" and "edges", or JSON-LD. Any other JSON can be given as context.'
        )
    records = [item for _, item in items]
    if not records or not all(isinstance(item, dict) for item in records):
        return (plain_triple(item, place) for place, item in items)
    if is_apoc(records[0]):
        return property_triples(apoc_elements(items), mapping, left_out)
    header = list(dict.fromkeys(key for record in records for key in record))
    return _table(partial(table_files.record_sheets, header, records), path, mapping, left_out)


def _is_json_ld(content: object) -> bool:
    tops = content if isinstance(content, list) else [content]
    keys = (key for top in tops if isinstance(top, dict) for key in top)
    return any(key.startswith("@") or "://" in key for key in keys)
