"""A PDF holds only words and where they stand. This finds one page's lines and tables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from .blocks import is_amount, raised

MARKER = re.compile(r"(?P<bullet>[•◦▪‣●○■·*–-])|\(?(?:\d{1,2}(?:\.\d+)*|[a-z]|[ivx]+)[.)]")
_LEADER = re.compile(r"(?: ?\.){5,}")
_CELL_LINES = 8
_CELL_GAP = 1.0  # in heights of the line
_SECTION_GAP = 4.0
_PROSE_WORDS = 5
_WIDER_THAN_A_SPACE = 1.15


class Box(NamedTuple):
    """From the page's top left corner, as it is shown."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def holds(self, other: "Box") -> bool:
        across = (other.left + other.right) / 2
        return self.left <= across < self.right and self.top <= other.middle < self.bottom

    def is_raised_beside(self, other: "Box") -> bool:
        is_small = self.height < 0.9 * other.height
        return is_small and other.top < self.bottom < other.bottom - 0.2 * other.height


class Word(NamedTuple):
    text: str
    box: Box
    is_bold: bool


class Text(NamedTuple):
    """A line, or a part of one that stands clear of the rest."""

    text: str
    box: Box
    is_bold: bool
    parts: tuple["Text", ...] = ()
    words: tuple[Word, ...] = ()


class Grid(NamedTuple):
    rows: list[list[str]]
    """A line break in a cell is kept, since a hyphen may stand before it."""
    box: Box
    has_header: bool


@dataclass
class Page:
    number: int
    height: float
    parts: list[Text | Grid]
    is_drawn: bool


def lay_out(
    number: int, height: float, words: Sequence[Word], tables: Sequence[list[Box]], is_drawn: bool
) -> Page:
    """Each word goes into one line or one cell of `tables`."""
    grids: list[Grid] = []
    owners: dict[int, int] = {}
    for cells in tables:
        whole, held = _around(cells), dict[Box, list[int]]()
        for at, word in enumerate(words):
            near = cells if at not in owners and whole.holds(word.box) else ()
            if cell := next((cell for cell in near if cell.holds(word.box)), None):
                held.setdefault(cell, []).append(at)
        filled = {cell: [words[at] for at in places] for cell, places in held.items()}
        inside = {at for places in held.values() for at in places}
        if not _runs_out(words, inside) and (grid := _ruled_grid(filled, cells)):
            owners |= dict.fromkeys(inside, len(grids))
            grids.append(grid)
    parts: list[Text | Grid] = []
    placed = set()
    for owner, run in groupby(enumerate(words), lambda each: owners.get(each[0])):
        if owner is None:
            parts += _lines([word for _, word in run])
        elif owner not in placed:
            placed.add(owner)
            parts.append(grids[owner])
    return Page(number, height, parts, is_drawn)


def _runs_out(words: Sequence[Word], inside: set[int]) -> bool:
    """Say whether rows go on past the rules, as in a table that is open at its sides."""
    return any(
        (at in inside) != (at + 1 in inside) and _is_level(first.box, second.box)
        for at, (first, second) in enumerate(pairwise(words))
    )


def _is_level(first: Box, second: Box) -> bool:
    return abs(first.middle - second.middle) <= max(first.height, second.height) / 2


def _around(boxes: Sequence[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def _ruled_grid(filled: dict[Box, list[Word]], cells: Sequence[Box]) -> Grid | None:
    if len({cell.left for cell in filled}) < 2:  # a frame around text
        return None
    tops = sorted({cell.top for cell in filled})
    lefts = sorted({c.left for c in cells if any(f.left <= c.left < f.right for f in filled)})
    rows = [[""] * len(lefts) for _ in tops]
    for cell, words in filled.items():
        lines = [line.text for line in _lines(words)]
        if lines[1:] and all(map(is_amount, lines)):
            return None  # no rules part its rows
        text = "\n".join(lines)
        for row in (
            row for row, top in zip(rows, tops, strict=True) if cell.top <= top < cell.bottom
        ):
            for at in (at for at, left in enumerate(lefts) if cell.left <= left < cell.right):
                row[at] = text
    is_bold = all(words[0].is_bold for cell, words in filled.items() if cell.top == tops[0])
    return Grid(rows, _around(cells), is_bold)


def _lines(words: Sequence[Word]) -> Iterator[Text]:
    parts: list[list[Word]] = []
    for word in words:
        last = parts[-1][-1] if parts else word
        size = max(last.box.height, word.box.height)
        gap = word.box.left - last.box.right
        if parts and (not _is_level(last.box, word.box) or gap < -size):
            yield _line(parts)
            parts = []
        if parts and word.box.is_raised_beside(last.box) and gap < size / 2:
            text = last.text + raised(word.text, last.text)
            parts[-1][-1] = Word(text, last.box._replace(right=word.box.right), last.is_bold)
        elif parts and (gap < _CELL_GAP * size or _is_marker(parts)):
            parts[-1].append(word)
        else:
            parts.append([word])
    if parts:
        yield _line(parts)


def _is_marker(parts: Sequence[Sequence[Word]]) -> bool:
    """A list's bullet or a column's currency sign belongs to what follows, however far off."""
    text = parts[-1][0].text if len(parts[-1]) == 1 else " "
    return text in "$€£" or bool(len(parts) == 1 and MARKER.fullmatch(text))


def _line(parts: Sequence[Sequence[Word]]) -> Text:
    whole = _text([word for part in parts for word in part])
    return whole._replace(parts=tuple(map(_text, parts))) if parts[1:] else whole


def _text(words: Sequence[Word]) -> Text:
    top, bottom = (median(word.box[side] for word in words) for side in (1, 3))
    box = Box(words[0].box.left, top, words[-1].box.right, bottom)
    text = _LEADER.sub(" …", " ".join(word.text for word in words))
    return Text(text.strip(), box, all(word.is_bold for word in words), words=tuple(words))


def with_unruled_tables(parts: Sequence[Text | Grid]) -> Iterator[Text | Grid]:
    """Find the runs of lines whose parts stand in columns."""
    run: list[Text] = []
    at = 0
    while at < len(parts):
        ahead = parts[at : at + 3 * _CELL_LINES]
        row, count = (not run and _wrapped_header(ahead)) or _next_row(ahead, may_wrap=bool(run))
        if run and not row:
            row = _section(run[-1], ahead)
        if run and not (row and row.box.height < 1.2 * run[0].box.height):
            yield from _columns(run) if run[1:] else run
            run = []
            continue
        if row:
            run.append(row)
        else:
            yield parts[at]
        at += count
    yield from _columns(run) if run[1:] else run


def _section(last: Text, parts: Sequence[Text | Grid]) -> Text | None:
    """A name such as "Operating expenses:" is a row, if the table's columns go on under it."""
    name, below = (*parts, None)[:2]
    if not (isinstance(name, Text) and isinstance(below, Text) and below.parts):
        return None
    amounts = below.parts[1:]
    are_amounts = all(is_amount(each.text) for each in amounts)
    is_in_line = len(last.parts) - len(amounts) in (0, 1) and name.box.right < amounts[0].box.left
    is_near = 0 < below.box.top - last.box.bottom < _SECTION_GAP * name.box.height
    is_a_row = are_amounts and is_in_line and is_near and not name.text.endswith(".")
    return name._replace(parts=(name,)) if is_a_row else None


def _wrapped_header(parts: Sequence[Text | Grid]) -> tuple[Text, int] | None:
    """Cells such as "2025" over "£m" are told from prose by the amounts that follow them."""
    row, count = _next_row(parts, may_wrap=True)
    below = [each for each in parts[count : count + 2] if isinstance(each, Text)]
    has_amounts = any(is_amount(part.text) for line in below for part in line.parts[1:])
    return (row, count) if row and count > 1 and has_amounts else None


def _next_row(parts: Sequence[Text | Grid], may_wrap: bool) -> tuple[Text | None, int]:
    """Return the row that `parts` open with, and how many lines its wrapped cells take."""
    first = parts[0]
    if isinstance(first, Grid):
        return None, 1
    cells = [[part] for part in first.parts or [first]]
    count = 1
    for taken, line in enumerate(parts[1:] if may_wrap else (), 2):
        if isinstance(line, Grid) or len(cells[-1]) > _CELL_LINES:
            break
        (start, *rest), last = line.parts or [line], cells[-1][-1].box
        is_beside = start.box.left > max(part.box.right for part in cells[-1])
        is_under = -0.3 < (start.box.top - last.bottom) / last.height < 0.5
        if is_beside and first.box.top - 3 * last.height < start.box.top < last.bottom:
            cells.append([start])
        elif is_under and start.box.right > last.left and not is_beside:
            if cells[1:] and start.box.left < cells[-2][0].box.right:
                break  # the next row, or text under the table
            if not cells[1:] and rest and not start.text[0].islower():
                break  # a row under the name of a section
            cells[-1].append(start)
        else:
            break
        cells += ([part] for part in rest)
        count = taken
    if not cells[1:]:
        return None, 1
    joined = tuple(
        Text(
            "\n".join(part.text for part in cell),
            _around([part.box for part in cell]),
            first.is_bold,
            words=() if cell[1:] else cell[0].words,
        )
        for cell in cells
    )
    return first._replace(text=" ".join(part.text for part in joined), parts=joined), count


def _columns(lines: Sequence[Text]) -> Iterator[Text | Grid]:
    if _names_groups(lines):
        names, (first, *others) = lines[0].parts, _columns(lines[1:])
        spans = _spans(lines[2:])[1:]
        if isinstance(first, Grid) and len(first.rows[0]) - 1 == len(spans) > len(names):
            top = ["", *_over(spans, names)]
            yield Grid([top, *first.rows], _around([lines[0].box, first.box]), True)
            yield from others
            return
    lines = [_parted_as_the_amounts(lines[0], lines[1:]), *lines[1:]]
    spans = _spans(lines)
    rows = [
        [[part for part in line.parts if left <= part.box.left <= right] for left, right in spans]
        for line in lines
    ]
    columns = [[part for cell in column for part in cell] for column in zip(*rows, strict=True)]
    if not spans[1:] or any(cell[1:] for row in rows for cell in row if len(lines) == 2):
        yield from lines  # justified text, with wide spaces
    elif all(map(_is_prose, columns)):  # a page's columns, written line by line across them
        yield from (part for column in columns for part in column)
    else:
        texts = [[" ".join(part.text for part in cell) for cell in row] for row in rows]
        yield Grid(texts, _around([line.box for line in lines]), lines[0].is_bold)


def _over(spans: Sequence[list[float]], names: Sequence[Text]) -> list[str]:
    """Share the columns equally among the names, or else give each to the nearest."""
    each, rest = divmod(len(spans), len(names))
    if not rest:
        return [name.text for name in names for _ in range(each)]
    return [
        min(names, key=lambda name: max(name.box.left - right, left - name.box.right)).text
        for left, right in spans
    ]


def _spans(lines: Sequence[Text]) -> list[list[float]]:
    """Return the left and right edge of each column."""
    spans: list[list[float]] = []
    for left, _, right, _ in sorted(part.box for line in lines for part in line.parts):
        if spans and left <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], right)
        else:
            spans.append([left, right])
    return spans


def _parted_as_the_amounts(header: Text, body: Sequence[Text]) -> Text:
    """Long names stand so close that they read as one, which would join the columns below."""
    if len(body) < 2 or not all(is_amount(part.text) for part in body[0].parts[1:]):
        return header
    spans, parts = _spans(body), []
    for part in header.parts:
        below = [(a, b) for a, b in spans if a < part.box.right and part.box.left < b]
        if len(below) < 2 or not (names := _names_in(part, len(below))):
            parts.append(part)
            continue
        for name, (left, right) in zip(names, below, strict=True):
            parts.append(part._replace(text=name, box=part.box._replace(left=left, right=right)))
    return header._replace(parts=tuple(parts))


def _names_in(header: Text, count: int) -> list[str]:
    """Part it at the gaps that are wider than a space, or else into names of equal length."""
    gaps = [second.box.left - first.box.right for first, second in pairwise(header.words)]
    cuts = [at for at, gap in enumerate(gaps, 1) if gap > _WIDER_THAN_A_SPACE * min(gaps)]
    words = [word.text for word in header.words]
    if len(cuts) != count - 1:
        words = header.text.split(" ")
        size, rest = divmod(len(words), count)
        if rest:
            return []
        cuts = list(range(size, len(words), size))
    return [" ".join(words[start:end]) for start, end in pairwise([0, *cuts, len(words)])]


def _names_groups(lines: Sequence[Text]) -> bool:
    """Say whether the first line may stand over groups of columns, which it would run together."""
    if len(lines) < 3 or len(lines[0].parts) >= len(lines[1].parts):
        return False
    is_indented = lines[0].box.left > max(line.parts[0].box.right for line in lines[2:])
    return is_indented and not any(is_amount(part.text) for part in lines[0].parts)


def _is_prose(lines: Sequence[Text]) -> bool:
    is_long = median(len(line.text.split()) for line in lines) >= _PROSE_WORDS
    return is_long and any(line.text[0].islower() for line in lines)
