"""Tables of nodes and of edges: Neo4j's import files, APOC's export, GraphRAG's and plain ones."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import InputError
from ...system.headers import Line
from ..cells import Cell, narrow, settle_all
from ..sheets import Sheet, columns_of, read_rows
from .property_graph import ENDS, NAME_KEYS, RELATION_KEYS, Edge, Node, key_words
from .tabular import unclear

_NEO4J_COLUMN = re.compile(
    r"(.*?):(ID|START_ID|END_ID|LABEL|TYPE|IGNORE|int|long|float|double|boolean|byte|short|char"
    r"|string|point|date|localtime|time|localdatetime|datetime|duration|vector)"
    r"(?:\((.*)\))?(\[\])?(?:\{.*\})?",
    re.IGNORECASE,
)
# APOC's columns, and those of Gremlin's CSV, by the Neo4j field that each one is.
_FIELDS = {"_id": "ID", "_labels": "LABEL", "_start": "START_ID", "_end": "END_ID", "_type": "TYPE"}
_FIELDS |= {"~id": "ID", "~label": "LABEL", "~from": "START_ID", "~to": "END_ID"}
_FLOAT = re.compile(r"-?\d+\.\d+")
_ROLES = ("ID", "START_ID", "END_ID", "LABEL", "TYPE", "IGNORE", "VECTOR")


class _Field(NamedTuple):
    name: str
    kind: str = ""
    """A role or a type of value, in Neo4j's words."""
    space: str = ""
    is_list: bool = False


def _field(header: str) -> _Field:
    header = header.strip()
    if (bare := header.partition(":")[0]) in _FIELDS:  # APOC may add a type, as in `_id:id`
        return _Field("", _FIELDS[bare])
    if found := _NEO4J_COLUMN.fullmatch(header):
        return _Field(found[1], found[2].upper(), found[3] or "", bool(found[4]))
    return _Field(header)


class Layout:
    """Which columns of a table are a node's id, an edge's ends, and properties."""

    def __init__(self, header: Sequence[str]) -> None:
        fields = list(map(_field, header))
        kinds = {field.kind for field in fields}
        # MongoDB's `_id` alone is an ordinary column.
        is_mongo = "_id" in header and not kinds & {"LABEL", "START_ID"}
        self.is_neo4j = not is_mongo and ("ID" in kinds or kinds >= {"START_ID", "END_ID"})
        self.fields = fields if self.is_neo4j else [_Field(name.strip()) for name in header]
        self.keys = [key_words(field.name) for field in self.fields]
        self.ids, self.ends = self._of_kind("ID"), self._of_kind("START_ID", "END_ID")
        if not self.is_neo4j:
            pair = next((pair for pair in ENDS if {*pair} <= {*self.keys}), ())
            has_names = not {"name", "title"}.isdisjoint(self.keys)
            self.ends = [] if has_names else [self.keys.index(key) for key in pair]
            self.ids = [] if self.ends else self._plain_id()

    def _of_kind(self, *kinds: str) -> list[int]:
        return [at for kind in kinds for at, each in enumerate(self.fields) if each.kind == kind]

    def _plain_id(self) -> list[int]:
        names = [key for key in self.keys if key in NAME_KEYS or key.endswith("_name")]
        ids: list[str] = [key for key in ("id", "node_id") if key in self.keys]
        ids += self.keys[:1] * (bool(names) and self.keys[0].endswith("_id"))
        if self.is_graphrag:  # whose edges name their ends by title
            ids = [key for key in ("title", "name") if key in names]
        return [self.keys.index(key) for key in (ids + names)[:1]]

    @property
    def has_edges(self) -> bool:
        return [self.fields[at].kind for at in self.ends] in (["", ""], ["START_ID", "END_ID"])

    @property
    def is_graphrag(self) -> bool:
        return not {"text_unit_ids", "human_readable_id"}.isdisjoint(self.keys)

    @property
    def stands_alone(self) -> bool:
        """Whether, as a file by itself, it is surely no table of entities."""
        # A column in front of the ends is what the row is about, as in flight,from,to.
        before = self.keys[: min(self.ends, default=0)]
        has_ends = bool(self.ends) and {*before} <= {"", "id", "edge_id", *RELATION_KEYS}
        if has_ends and self.keys[self.ends[0]] == "from":  # as often a range
            has_ends = not set(RELATION_KEYS).isdisjoint(self.keys)
        return self.is_neo4j or has_ends or (self.is_graphrag and bool(self.ids or self.ends))

    def element(self, line: Line, cells: Sequence[Cell], place: str) -> Node | Edge:
        written = list(map(narrow, line.cells))
        is_edge = any(written[at] for at in self.ends) or not self.ids
        properties = dict(self._properties(written, cells, is_edge))
        labels = [written[at] for at in self._of_kind("TYPE", "LABEL") if written[at]]
        if is_edge:
            start, end = (self._id([at], written) for at in self.ends)
            if self.is_neo4j and not labels:
                raise InputError(f"{place}: the relationship has no type. Add a :TYPE column.")
            relation = labels[0] if labels else ""
            return Edge(start, end, properties, place, relation, needs_nodes=self.is_neo4j)
        if not (own := self._id(self.ids, written)):
            raise InputError(f"{place}: the node has no id. Give it one, or remove the row.")
        first = self.fields[self.ids[0]]
        if first.space and len(self.ids) == 1 and not any(map(str.isdigit, written[self.ids[0]])):
            properties.setdefault("id", written[self.ids[0]])
        types = [each for label in labels for each in re.split("[;|]", label)] or [first.space]
        return Node(own, properties, place, [*filter(None, types)], not first.space)

    def _id(self, places: Sequence[int], written: Sequence[str]) -> str:
        own, space = "".join(written[at] for at in places), self.fields[places[0]].space
        return f"{space}:{own}" if own and space else own

    def _properties(
        self, written: Sequence[str], cells: Sequence[Cell], is_edge: bool
    ) -> Iterator[tuple[str, Any]]:
        for at, (field, text, cell) in enumerate(zip(self.fields, written, cells, strict=True)):
            is_name = self.keys[at] in NAME_KEYS or self.keys[at].endswith("_name")
            is_own = field.kind in _ROLES or at in (self.ends if is_edge else self.ids)
            if not field.name or (is_own and (is_edge or not is_name)):
                continue
            if field.is_list:
                yield field.name, text.split(";")
            elif is_name or (field.kind in ("FLOAT", "DOUBLE") and _FLOAT.fullmatch(text)):
                yield field.name, text
            else:
                yield unclear(field.name, cell) if cell.doubt else (field.name, cell.value)


def table_elements(
    read: Callable[[], Iterator[Sheet]], path: Path, left_out: Counter[str]
) -> Iterator[Node | Edge]:
    """The sheets are read twice, since a whole column shows how its cells are written."""
    tables, separator = [], ","
    for sheet in read():
        layout, separator = Layout(sheet.header), sheet.separator
        if not (layout.has_edges if layout.ends else layout.ids):
            raise InputError(
                f"{path}: neither nodes nor edges. Its columns are {', '.join(sheet.header)}. "
                "Nodes need a column called id or name, and edges source and target."
            )
        tables.append((layout, columns := columns_of(sheet)))
        for row in sheet.rows:
            for column, cell in zip(columns, row.cells, strict=True):
                column.see(narrow(cell))
    settle_all(chain.from_iterable(columns for _, columns in tables), separator)
    for sheet, (layout, columns) in zip(read(), tables, strict=True):
        for each in read_rows(sheet, columns, 0):
            if each.is_note or (each.summary and not all(each.line.cells[:2])):
                left_out["rows of totals, and notes under a table"] += 1
            else:
                yield layout.element(each.line, each.cells, f"{path}:{each.line.number}")
