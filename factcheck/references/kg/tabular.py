"""Triples from a table: one triple a row, or one entity a row with a column for each relation."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from urllib.parse import quote

from ...errors import InputError
from ...system.headers import column_key, is_value
from ...text.terms import words_of_key
from ..cells import Cell, Column, narrow, settle_all
from ..sheets import Row, Sheet, columns_of, read_rows, read_sheets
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


def table_triples(path: Path) -> Iterator[Triple]:
    tables: list[_Triples | _Entities] = []
    separator = ","
    for sheet in read_sheets(path):
        tables.append(_kind_of(sheet, path))
        tables[-1].see(sheet)
        separator = sheet.separator
    settle_all(chain.from_iterable(table.columns for table in tables), separator)
    for table, sheet in zip(tables, read_sheets(path), strict=True):
        yield from table.triples(sheet)


def _kind_of(sheet: Sheet, path: Path) -> "_Triples | _Entities":
    header, keys = sheet.header, list(map(column_key, sheet.header))
    roles = [[at for at, key in enumerate(keys) if key in role] for role in _ROLES]
    names = [
        at
        for wanted in _NAME_COLUMNS
        for at, key in enumerate(keys)
        if wanted == key.rpartition("_")[2]
    ]
    if all(roles):
        return _Triples([places[0] for places in roles], has_header=True)
    if names or len(header) != 3 or keys[0] in ("", *_ID_COLUMNS):
        return _Entities(sheet, names[0] if names else 0)
    if any(row.cells[1] == header[1] or row.cells[0] == header[0] for row in sheet.sample):
        return _Triples([0, 1, 2], has_header=False)
    if any(is_value(row.cells[1]) for row in sheet.sample):  # a number is no relation
        return _Entities(sheet, 0)
    raise InputError(
        f"{path}: these three columns could be triples or one entity a row. Add the header "
        'subject,predicate,object, or call the column of entities "name".'
    )


def _remark(subject: str, kind: str, relation: str, value: str) -> Triple:
    words = f"{kind} {words_of_key(local_name(relation))}"
    return Triple(subject, REMARK + quote(words, safe=""), value, literal=True)


def _unclear(subject: str, relation: str, cell: Cell) -> Triple:
    return _remark(subject, "unclear", relation, f"a cell that {cell.doubt}")


class _Triples:
    """Each relation's objects are a column of their own: a price shows nothing of a port."""

    def __init__(self, places: Sequence[int], has_header: bool) -> None:
        self._places, self._has_header = places, has_header
        self._by_relation: dict[str, Column] = {}
        self.columns = self._by_relation.values()

    def _parts(self, sheet: Sheet) -> Iterator[list[str]]:
        first = [] if self._has_header else [[cell.strip() for cell in sheet.header]]
        rows = chain(first, (row.cells for row in sheet.rows))
        return filter(all, ([narrow(cells[at]) for at in self._places] for cells in rows))

    def see(self, sheet: Sheet) -> None:
        for _, relation, value in self._parts(sheet):
            if relation not in self._by_relation:
                self._by_relation[relation] = Column(local_name(relation))
            self._by_relation[relation].see(value)

    def triples(self, sheet: Sheet) -> Iterator[Triple]:
        for subject, relation, value in self._parts(sheet):
            cell = self._by_relation[relation].read(value)
            if cell.doubt:
                yield _unclear(subject, relation, cell)
            elif cell.value:
                yield Triple(subject, relation, cell.value)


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
                yield _remark(label.rstrip(":"), kind, relation, cell.value)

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
                yield _unclear(entity, relation, cell)
            elif (value := cell.value).lower() in ("true", "false", "yes", "no"):
                yield Triple(entity, relation, value.lower(), literal=True)
            elif value:
                yield Triple(entity, relation, value, not value[0].isalpha() or len(value) > 80)
