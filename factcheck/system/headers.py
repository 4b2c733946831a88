"""Telling a table's header from the titles above it and from the rows beneath it."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

MISSING = frozenset("NaN nan n/a N/A null NULL #N/A #REF! #VALUE! #DIV/0! #NAME?".split())
"""What programs write in a cell that has no value."""

_VALUE = re.compile(r"\W{0,3}\d[\d\W]*(?:[eET][\d\W]+)?(?:[^\W\d]{1,4}\d?)?")
_YEAR = re.compile(r"(?:19|20)\d\d")
_PROSE = re.compile(r".{41}|[.!?]$|@|://", re.DOTALL)
_MAX_TITLES = 3  # between two tables
_MAX_DETAILS = 6  # lines that could as well be a table of two columns


class Line(NamedTuple):
    number: int
    cells: list[str]
    after_gap: bool = False
    """Whether an empty row comes just before it."""
    fault: str | None = None

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def width(self) -> int:
        """Its cells, up to the last that is filled."""
        return max((at + 1 for at, cell in enumerate(self.cells) if cell), default=0)


def column_key(header: str) -> str:
    """Make "Product Name", "product_name" and "PRODUCT-NAME" one."""
    return re.sub(r"[\W_]+", "_", header.strip().lower()).strip("_")


def is_value(cell: str) -> bool:
    """Tell a number or a date from words."""
    return len(cell) <= 40 and _VALUE.fullmatch(cell) is not None


def _shape(cell: str) -> str:
    if is_value(cell):
        return "value"
    if _PROSE.search(cell):
        return "prose"
    if any(map(str.isdigit, cell)):
        return "code"
    return "capitals" if cell.isupper() else "lower" if cell[0].islower() else "title"


def _column(rows: Sequence[Line], at: int) -> list[str]:
    cells = (row.cells[at] for row in rows if at < len(row.cells))
    return [cell for cell in cells if cell and cell not in MISSING]


def _is_labels(line: Line) -> bool:
    """Say whether its cells could name columns: distinct words, or years in a run."""
    values = list(filter(is_value, line.filled))
    if values and not (
        values[1:]
        and all(map(_YEAR.fullmatch, values))
        and all(abs(int(first) - int(second)) == 1 for first, second in pairwise(values))
    ):
        return False
    if not all(cell.strip("-–—?") for cell in line.filled):
        return False
    return len(set(line.filled)) == len(line.filled) and MISSING.isdisjoint(line.filled)


def _in_one_style(line: Line) -> bool:
    shapes = set(map(_shape, line.filled))
    return "prose" not in shapes and not shapes >= {"lower", "title"}


def _recurs(line: Line, rows: Sequence[Line]) -> bool:
    """Say whether a column holds the line's cell again, as it never does its own name."""
    others = [row for row in rows if row.cells != line.cells]
    return any(cell in _column(others, at) for at, cell in enumerate(line.cells) if cell)


def _differences(line: Line, rows: Sequence[Line]) -> list[set[str]]:
    """Return the shapes of each column of `rows` in which the line's cell would be out of place."""
    others = [row for row in rows if row.cells != line.cells]
    found = ((cell, set(map(_shape, _column(others, at)))) for at, cell in enumerate(line.cells))
    return [shapes for cell, shapes in found if cell and shapes and _shape(cell) not in shapes]


def words_over_values(line: Line, rows: Sequence[Line]) -> bool:
    """Say whether the line has words where `rows` have only values, and reads as a header."""
    columns = _differences(line, rows).count({"value"})
    return _is_labels(line) and columns > (0 if _in_one_style(line) else 1)


def _stands_out(line: Line, rows: Sequence[Line]) -> bool:
    return words_over_values(line, rows) or (_in_one_style(line) and bool(_differences(line, rows)))


def _block(lines: Sequence[Line]) -> list[Line]:
    """Return the first line, and those that follow it with no empty row between."""
    return [*lines[:1], *takewhile(lambda line: not line.after_gap, lines[1:])]


def _names_any(line: Line, known: Collection[str]) -> bool:
    return any(column_key(cell) in known for cell in line.filled if len(cell) <= 40)


def first_header(lines: Sequence[Line], known: Collection[str]) -> int:
    """Return the place of the header among a file's first lines.

    `known` holds the keys of columns that the reader expects, which mark a line as the header.
    """
    start = 0
    while start + 1 < len(lines) and _is_lone_title(lines[start], lines[start + 1 :], known):
        start += 1
    for at in range(start + 1, len(lines) - 1):
        top, line, rows = lines[start:at], lines[at], _block(lines[at + 1 :])
        if top[1:] and (max(each.width for each in top) > 2 or not top[0].cells[0]):
            break
        if len(line.filled) < 2 or not _is_labels(line) or _recurs(line, [*top[1:], *rows]):
            continue
        if top[1:] and _are_details(top, line, rows, known):
            return at
        if not top[1:] and _is_title(top[0], line, rows, known):
            return at
    return start


def _is_lone_title(line: Line, rest: Sequence[Line], known: Collection[str]) -> bool:
    if len(line.filled) > 1:
        return False
    # pandas leaves its first column unnamed, and a table may have only one column.
    is_pandas = line.width == max(row.width for row in rest) == 2
    over_header = words_over_values(rest[0], rest[1:]) and (rest[0].after_gap or not is_pandas)
    if (is_pandas or _names_any(line, known)) and not (over_header or _names_any(rest[0], known)):
        return False
    return 2 * sum(row.width > 1 for row in rest) > len(rest) or any(
        len(row.filled) > 1 and _names_any(row, known) for row in rest
    )


def _is_title(top: Line, line: Line, rows: Sequence[Line], known: Collection[str]) -> bool:
    """Say whether `top`, which has several cells, is a title over the header `line`."""
    narrower = len(top.filled) < len(line.filled)
    if _recurs(top, rows):
        return False
    if _names_any(line, known) and not _names_any(top, known):
        return line.after_gap or narrower or not _is_labels(top) or _stands_out(line, rows)
    if not narrower and _names_any(top, known):
        return False
    if not top.cells[0] and len(top.filled) == line.width - 1:  # pandas' header
        return False
    if len(top.filled) == 2 and not _is_labels(top):  # "Price list,2024"
        return narrower or line.after_gap or words_over_values(line, rows)
    if narrower:
        return _stands_out(line, rows) or (line.after_gap and _in_one_style(line))
    could_be_title = len(top.filled) == 2 or not _is_labels(top)
    return could_be_title and line.after_gap and words_over_values(line, rows)


def _are_details(
    top: Sequence[Line], line: Line, rows: Sequence[Line], known: Collection[str]
) -> bool:
    """Say whether lines of one or two cells are an export's details, and not a table."""
    if not (_names_any(line, known) or _stands_out(line, rows)):
        return False
    if not line.after_gap:
        return len(line.filled) > 2 and all(row.width > 2 for row in rows[:1])
    if top[0].filled[0].endswith(":") or any(
        is_value(cell) and not _YEAR.fullmatch(cell) for cell in top[0].filled
    ):
        return True
    if len(top) > _MAX_DETAILS or _names_any(top[0], known):
        return False
    # Under a header, values are of one kind.
    shapes = set(map(_shape, _column(top[1:], 1)))
    if "value" in shapes:
        return len(shapes) > 1
    return len(line.filled) > (2 if _names_any(line, known) else 4)


def is_reordered(line: Line, header: Line, known: Collection[str]) -> bool:
    """Say whether a line names the header's columns in another order."""
    if line.cells[0] not in header.cells or sorted(line.cells) != sorted(header.cells):
        return False
    # In a file of triples with no header, "Ben,knows,Ada" may follow "Ada,knows,Ben".
    return header.width != 3 or _names_any(header, known)


class UnclearHeaderError(Exception):
    """A line under an empty row reads as well as a header as it does as a record."""


def next_header(
    header: Line, above: Sequence[Line], lines: Sequence[Line], known: Collection[str]
) -> int | None:
    """Return the place of a new table's header among the `lines` after an empty row, if any."""
    if not above or _recurs(header, above):  # the file has no header at all
        return None
    for at, line in enumerate(lines[: _MAX_TITLES + 1]):
        titles_end = all(len(title.filled) < len(line.filled) for title in lines[:at])
        could_be = line.width > 1 and titles_end and _is_labels(line)
        if could_be and _starts_a_table(line, header, above, lines[at + 1 :], known):
            return at
        if len(line.filled) > (1 if header.width <= 2 else 2):
            break
    return None


def _starts_a_table(
    line: Line, header: Line, above: Sequence[Line], rest: Sequence[Line], known: Collection[str]
) -> bool:
    rows = _block(rest)
    if not rows or _recurs(line, [*above, *rows]):
        return False
    if _names_any(line, {*known, *map(column_key, header.filled)} - {""}):
        return True
    if "" in line.cells[1 : line.width] or any(row.width > line.width for row in rows):
        return False
    if line.width == header.width and any(_shares_words(row, above) for row in rows):
        return False
    is_years = all(map(_YEAR.fullmatch, line.filled[-2:]))
    if is_years and not any(map(_YEAR.fullmatch, _column([*above, *rows], line.width - 1))):
        return True
    is_new = line.width != header.width or bool(_differences(line, above))
    if is_new and words_over_values(line, rows):
        return True
    if rows[0].after_gap or not _in_one_style(line):
        return False
    like_header = set(map(_shape, line.filled)) == set(map(_shape, header.filled))
    if line.width > header.width or (like_header and _differences(line, above)):
        return True
    if words_over_values(line, above) and _differences(line, rows):
        return True
    # Where empty rows have parted records before, this one does too.
    if like_header and not any(row.after_gap for row in above[1:]):
        raise UnclearHeaderError
    return False


def _shares_words(row: Line, others: Sequence[Line]) -> bool:
    """Say whether a column after the rows' names holds one of the row's words again."""
    cells = enumerate(row.cells[1:], 1)
    return any(cell in _column(others, at) for at, cell in cells if not is_value(cell))
