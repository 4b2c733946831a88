"""A folder of node and edge tables, as one graph."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from ...errors import InputError
from ...system import folders
from ...system.files import format_of
from ...system.headers import column_key
from .graph_tables import Layout, table_elements
from .property_graph import Edge, Node
from .table_files import FORMATS, has_neo4j_header, sheets_in

MANIFEST = "factcheck-index.json"
_GRAPHRAG = re.compile(r"(?:create_final_)?(entities|relationships)\.\w+")
_GRAPHRAG_OTHERS = re.compile(
    r"(?:create_final_)?(?:communit|covariates|documents|text_units|embeddings|nodes)|create_"
)


def is_index(folder: Path) -> bool:
    return (folder / MANIFEST).exists()


def tables_in(folder: Path) -> list[Path]:
    return sorted(
        each for each in folders.walk(folder) if folders.treatment(each, FORMATS) == "read"
    )


def folder_elements(folder: Path, left_out: Counter[str]) -> Iterator[Node | Edge]:
    files = tables_in(folder)
    core = [file for file in files if _GRAPHRAG.fullmatch(file.name)]
    if len(core) == 2:
        files = [file for file in files if file in core or not _GRAPHRAG_OTHERS.match(file.name)]
    headers = [file for file in files if _is_header(file, left_out)]
    readers = {
        file: partial(sheets_in, file, left_out, _header_of(file, headers))
        for file in files
        if file not in headers
    }
    has_edges = {
        file: any(Layout(sheet.header).ends for sheet in read()) for file, read in readers.items()
    }
    if not any(has_edges.values()):
        raise InputError(
            f"{folder}: this folder is not a graph index, and has no table of edges, with the "
            "columns source and target or :START_ID and :END_ID. Name each graph file, or an "
            "index from `factcheck index SOURCE -o DIR`."
        )
    if others := {*folders.walk(folder)} - {*files}:
        skipped = folders.summary(each.relative_to(folder) for each in others)
        left_out[f"files that are no node or edge table: {skipped}"] = len(others)
        logging.getLogger(__name__).warning("Skipped (no node or edge table): %s.", skipped)
    for file in sorted(readers, key=has_edges.__getitem__):
        yield from table_elements(readers[file], file, left_out)


def _is_header(file: Path, left_out: Counter[str]) -> bool:
    return has_neo4j_header(file) and not any(sheets_in(file, left_out))


def _stem(file: Path) -> str:
    words = column_key(file.name.lower().rpartition(format_of(file))[0]).split("_")
    return "".join(f"{word}_" for word in words if word not in ("header", "headers"))


def _header_of(file: Path, headers: Sequence[Path]) -> Path | None:
    """`movies-header.csv` is the header of `movies.csv` and of `movies-part1.csv`."""
    if format_of(file) == ".parquet" or has_neo4j_header(file):
        return None
    fitting = [
        each
        for each in headers
        if each.parent == file.parent and _stem(file).startswith(_stem(each))
    ]
    return max(fitting, key=lambda each: len(_stem(each)), default=None)
