"""A response's table cells and JSON fields, with the units that their names give."""

from dataclasses import replace

from ..text.rewrite import Edit, Span
from ..text.sentence import Sentence
from ..values.labels import move_unit


def with_units(row: Sentence) -> Sentence:
    """Read `"weight_kg": 4.2` as 4.2 kg, which is not 4.2 lb."""
    edits: list[Edit] = []
    cells: list[tuple[str, Span]] = []
    shift = 0
    for column, (start, end) in row.cells:
        value = move_unit(column, row.text[start:end])[1]
        edits += [Edit(start, end, value)] * (value != row.text[start:end])
        cells.append((column, (start + shift, start + shift + len(value))))
        shift += len(value) - (end - start)
    edited = row.edited(edits)
    return replace(edited, cells=tuple(cells)) if len(edited.text) == len(row.text) + shift else row
