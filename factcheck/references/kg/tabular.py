"""Triples from a table: one triple a row, or one entity a row with a column for each relation."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from urllib.parse import quote

from ...errors import InputError
from ...system.headers import column_key, is_value
from ...system.limits import require_whole_characters
from ...text.terms import words_of_key
from ..cells import Cell, Column, narrow, settle_all
from ..sheets import Row, Sheet, columns_of, read_rows
from .mapping import GraphMapping
from .property_graph import qualified, values_of
from .store import Triple
from .vocabulary import RDFS
from .wording import local_name

REMARK = "urn:factcheck-kg:table:"
"""Starts the relation of a total or an unclear cell, which is no value of its column's relation."""

_ROLES = (
    ("subject", "head", "source", "s", "from"),
    ("predicate", "relation", "property", "p", "relationship"),
    ("object", "tail", "target", "o", "to", "value"),
)
_NAME_COLUMNS = ("name", "label", "title", "entity", "product", "company", "person", "item")
_ID_COLUMNS = ("id", "sku", "code")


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


def sheet_triples(
    read: Callable[[], Iterator[Sheet]], path: Path, mapping: GraphMapping
) -> Iterator[Triple]:
    tables: list[_Triples | _Entities] = []
    separator = ","
    for sheet in read():
        tables.append(_kind_of(sheet, path))
        tables[-1].see(sheet)
        separator = sheet.separator
    settle_all(chain.from_iterable(table.columns for table in tables), separator)
    numbers = count()
    for table, sheet in zip(tables, read(), strict=True):
        if isinstance(table, _Entities):
            yield from table.triples(sheet)
            continue
        for triple, properties in table.edges(sheet):
            yield from qualified(triple, properties, next(numbers), mapping)


def _role_places(sheet: Sheet) -> list[int]:
    keys = list(map(column_key, sheet.header))
    found = [[keys.index(key) for key in role if key in keys] for role in _ROLES]
    return [places[0] for places in found] if all(found) else []


def holds_triples(sheet: Sheet) -> bool:
    """Rows that join one bare number to another are edges between the ids of another table."""
    places = _role_places(sheet)
    return any(not row.cells[at].isdecimal() for row in sheet.sample for at in places[::2])


def _kind_of(sheet: Sheet, path: Path) -> "_Triples | _Entities":
    header, keys = sheet.header, list(map(column_key, sheet.header))
    names = [
        at
        for wanted in _NAME_COLUMNS
        for at, key in enumerate(keys)
        if wanted == key.rpartition("_")[2]
    ]
    if places := _role_places(sheet):
        return _Triples(sheet, places, has_header=True)
    if not names and sum(key.endswith("_id") for key in keys[:2]) == 2:
        raise InputError(
            f"{path}: this table joins ids, and names nothing. Call the two columns source and "
            "target, add one called relation, and give the folder that holds the nodes too."
        )
    if names or len(header) != 3 or keys[0] in ("", *_ID_COLUMNS):
        return _Entities(sheet, names[0] if names else 0)
    if any(row.cells[1] == header[1] or row.cells[0] == header[0] for row in sheet.sample):
        return _Triples(sheet, [0, 1, 2], has_header=False)
    if any(is_value(row.cells[1]) for row in sheet.sample):  # a number is no relation
        return _Entities(sheet, 0)
    raise InputError(
        f"{path}: these three columns could be triples or one entity a row. Add the header "
        'subject,predicate,object, or call the column of entities "name".'
    )


def _remark(kind: str, relation: str) -> str:
    return REMARK + quote(f"{kind} {words_of_key(local_name(relation))}", safe="")


def unclear(relation: str, cell: Cell) -> tuple[str, str]:
    """Return the relation and the value that stand for a cell that reads two ways."""
    return _remark("unclear", relation), f"a cell that {cell.doubt}"


class _Triples:
    """Each relation's objects are a column of their own: a price shows nothing of a port."""

    def __init__(self, sheet: Sheet, places: Sequence[int], has_header: bool) -> None:
        self._places, self._has_header = places, has_header
        self._by_relation: dict[str, Column] = {}
        self._others = [
            (at, name.strip(), Column(name))
            for at, name in enumerate(sheet.header)
            if at not in places and column_key(name) not in ("", "id")
        ]

    @property
    def columns(self) -> list[Column]:
        return [*self._by_relation.values(), *(column for _, _, column in self._others)]

    def _rows(self, sheet: Sheet) -> Iterator[tuple[list[str], list[str]]]:
        first = [] if self._has_header else [[cell.strip() for cell in sheet.header]]
        for cells in chain(first, (row.cells for row in sheet.rows)):
            if all(parts := [narrow(cells[at]) for at in self._places]):
                yield parts, cells

    def see(self, sheet: Sheet) -> None:
        for (_, relation, value), cells in self._rows(sheet):
            if relation not in self._by_relation:
                self._by_relation[relation] = Column(local_name(relation))
            self._by_relation[relation].see(value)
            for at, _, column in self._others:
                column.see(narrow(cells[at]))

    def edges(self, sheet: Sheet) -> Iterator[tuple[Triple, dict[str, str]]]:
        for (subject, relation, value), cells in self._rows(sheet):
            cell = self._by_relation[relation].read(value)
            if cell.doubt:
                yield Triple(subject, *unclear(relation, cell), literal=True), {}
            elif cell.value:
                yield Triple(subject, relation, cell.value), dict(self._properties(cells))

    def _properties(self, cells: Sequence[str]) -> Iterator[tuple[str, str]]:
        for at, name, column in self._others:
            cell = column.read(narrow(cells[at]))
            if cell.doubt or cell.value:
                yield unclear(name, cell) if cell.doubt else (name, cell.value)


class _Entities:
    def __init__(self, sheet: Sheet, name_column: int) -> None:
        self.columns, self._name = columns_of(sheet), name_column
        self._has_ids = column_key(sheet.header[0]).rpartition("_")[2] in _ID_COLUMNS
        self._relations = [
            name.lower() if " " in name or name.istitle() or name.isupper() else name
            for name in map(str.strip, sheet.header)
        ]

    def see(self, sheet: Sheet) -> None:
        for row in sheet.rows:
            for column, cell in zip(self.columns, row.cells, strict=True):
                column.see(narrow(cell))

    def triples(self, sheet: Sheet) -> Iterator[Triple]:
        for row in read_rows(sheet, self.columns, self._name):
            if row.summary:
                yield from self._summary(row, row.summary)
            elif not row.is_note:
                yield from self._entity(row)

    def _summary(self, row: Row, kind: str) -> Iterator[Triple]:
        label = next((cell for cell in row.line.cells if cell[:1].isalpha()), kind.title())
        for relation, cell in zip(self._relations, row.cells, strict=True):
            if cell.value != label and any(map(str.isdigit, cell.value)):
                yield Triple(label.rstrip(":"), _remark(kind, relation), cell.value, literal=True)

    def _entity(self, row: Row) -> Iterator[Triple]:
        written = list(map(narrow, row.line.cells))
        # With an id in the first column, two rows of one name stay two things.
        own_id, name = written[0] if self._has_ids else "", written[self._name]
        entity = own_id or name or next(filter(None, written), "")
        if own_id and name:
            yield Triple(entity, f"{RDFS}label", name, literal=True)
            yield Triple(entity, "alias", entity, literal=True)
        for at, (relation, cell) in enumerate(zip(self._relations, row.cells, strict=True)):
            if at == self._name or (own_id and at == 0):
                continue
            if cell.doubt:
                yield Triple(entity, *unclear(relation, cell), literal=True)
            elif cell.value.startswith(('["', '{"')):  # a list or an object, written as JSON
                yield from (Triple(entity, *each, True) for each in values_of(relation, cell.value))
            elif (value := cell.value).lower() in ("true", "false", "yes", "no"):
                yield Triple(entity, relation, value.lower(), literal=True)
            elif value:
                yield Triple(entity, relation, value, not value[0].isalpha() or len(value) > 80)
