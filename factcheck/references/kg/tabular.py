"""Triples from a table: one triple a row, or one entity a row with a column for each relation."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from ...errors import InputError
from ...system.tables import column_key
from ..sheets import sheet_rows
from .store import Triple
from .vocabulary import RDFS

_ROLES = (
    ("subject", "head", "source", "s", "from"),
    ("predicate", "relation", "property", "p", "relationship"),
    ("object", "tail", "target", "o", "to", "value"),
)
_NAME_COLUMNS = ("name", "label", "title", "entity", "product", "company", "person", "item")


def table_triples(path: Path) -> Iterator[Triple]:
    lines = (line.cells for line in sheet_rows(path))
    sample = list(islice(lines, 200))
    if not sample:
        return
    header, rows = sample[0], chain(sample[1:], lines)
    keys = list(map(column_key, header))
    roles = [next((i for i, key in enumerate(keys) if key in role), None) for role in _ROLES]
    names = [
        i
        for wanted in _NAME_COLUMNS
        for i, key in enumerate(keys)
        if wanted == key.rpartition("_")[2]
    ]
    if None not in roles:
        yield from (
            Triple(s, p, o)
            for s, p, o in ([row[i] for i in roles if i is not None] for row in rows)
            if s and p and o
        )
    elif names or len(header) != 3 or keys[0] in ("id", "sku", "code"):
        for row in rows:
            yield from _entity_triples(header, row, names[0] if names else 0)
    elif any(row[1] == header[1] or row[0] == header[0] for row in sample[1:]):
        yield from (Triple(s, p, o) for s, p, o in chain([header], rows) if s and p and o)
    else:
        raise InputError(
            f"{path}: these three columns could be triples or one entity a row. Add the header "
            'subject,predicate,object, or call the column of entities "name".'
        )


def _entity_triples(header: list[str], row: list[str], name_column: int) -> Iterator[Triple]:
    # With an id in the first column, two rows of one name stay two things.
    has_id = column_key(header[0]).rpartition("_")[2] in ("id", "sku", "code") and row[0]
    entity = row[0] if has_id else row[name_column] or next(filter(None, row))
    if has_id and row[name_column]:
        yield Triple(entity, f"{RDFS}label", row[name_column], literal=True)
        yield Triple(entity, "alias", entity, literal=True)
    for index, (column, cell) in enumerate(zip(header, row, strict=True)):
        if cell and index != name_column and not (has_id and index == 0):
            is_value = cell[0].isdigit() or not cell[0].isalpha() or len(cell) > 80
            is_flag = cell.lower() in ("true", "false", "yes", "no")
            column = column.strip()
            relation = (
                column.lower() if " " in column or column.istitle() or column.isupper() else column
            )
            yield Triple(entity, relation, cell.lower() if is_flag else cell, is_value or is_flag)
