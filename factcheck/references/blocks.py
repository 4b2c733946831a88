"""What a document says, as Markdown in pieces that each know their place in the file."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..errors import InputError
from ..system.headers import Line, words_over_values
from ..system.limits import MAX_TEXT, require_within
from .cells import number_in

PAGE_LABEL_WORDS = 4
"""A page's number with no more words than this, as in "Page 3 of 12", says nothing."""

_OPENS_MARKUP = re.compile(r"[#|>]|```|~~~")
_YEAR = re.compile(r"(?:19|20)\d\d")
_BASE = re.compile(r"[×x*] ?10$|(?<!\w)[a-z]$")
_LENGTH = re.compile(r"(?<![^\W\d])(?:[kcm]?m|ft|in|yd)$")


class Place(NamedTuple):
    name: str = ""
    """As a reader would look for it: `page 3`, `slide 2`, `under "Refunds"`."""
    line: int | None = None
    """Only in a file that is text."""


class Block(NamedTuple):
    text: str
    """Markdown, which opens with what parts it from the block before."""
    place: Place


class TableRow(NamedTuple):
    cells: list[str]
    """A merged cell stands in each of the rows and columns that it covers."""
    place: Place


class Contents:
    """A document's blocks, joined."""

    def __init__(self, blocks: Iterable[Block], name: object) -> None:
        parts: list[str] = []
        self._starts, self._places = [0], []
        for text, place in blocks:
            parts.append(text)
            self._places.append(place)
            self._starts.append(self._starts[-1] + len(text))
            require_within(self._starts[-1], MAX_TEXT, f"{name}: its text")
        self.text = "".join(parts)

    def place(self, offset: int) -> Place:
        return self._places[bisect_right(self._starts, offset, hi=len(self._places)) - 1]


def no_text(name: object, unread: Iterable[str]) -> InputError:
    besides = f" but for what is not read ({', '.join(sorted(unread))})" if unread else ""
    return InputError(f"{name}: it is empty{besides}. Give a file that holds text.")


def plain(text: str) -> str:
    """Put text on one line, where it can open no heading, table or code."""
    text = " ".join(text.split())
    return f"\u200b{text}" if _OPENS_MARKUP.match(text) else text


def paragraph(text: str, place: Place, marker: str = "") -> Iterator[Block]:
    if text := plain(text):
        yield Block(f"\n\n{marker}{text}", place)


def heading_marker(level: int) -> str:
    return f"{'#' * min(level, 6)} "


def item_marker(depth: int) -> str:
    return f"{'  ' * depth}- "


def raised(text: str, before: str) -> str:
    """Write a superscript so that a footnote's mark does not turn $48 into $481."""
    if not re.fullmatch(r"[-−]?\d[\d,– ]*", text):
        return text
    if text in ("2", "3") and _LENGTH.search(before[-4:]):
        return "²" if text == "2" else "³"
    return f"^{text}" if _BASE.search(before[-4:]) else f"[{text}]"


def is_amount(cell: str) -> bool:
    return number_in(cell) is not None and not _YEAR.fullmatch(cell)


def joined_headers(top: Sequence[str], below: Sequence[str]) -> list[str] | None:
    """Make one header of two rows, where the upper names groups of the lower's columns."""
    grouped = [at for at, (left, right) in enumerate(pairwise(top)) if left and left == right]
    if not grouped or top[0] not in ("", below[0]) or any(map(is_amount, (*top, *below))):
        return None
    if any(below[at] == below[at + 1] for at in grouped):
        return None
    return [" ".join(dict.fromkeys(filter(None, pair))) for pair in zip(top, below, strict=True)]


def table(rows: Iterable[TableRow], has_header: bool = False) -> Iterator[Block]:
    """`has_header` is for a file that marks its header. Otherwise the cells show it."""
    rows = [row for row in rows if any(map(str.strip, row.cells))]
    width = max((len(row.cells) for row in rows), default=0)
    rows = [TableRow(_fitted(cells, width), place) for cells, place in rows]
    while rows and rows[0].cells[0] and not any(rows[0].cells[1:]):  # a title
        cells, place = rows.pop(0)
        yield from paragraph(cells[0], place)
    if rows[2:] and (header := joined_headers(rows[0].cells, rows[1].cells)):
        rows[:2], has_header = [TableRow(header, rows[0].place)], True
    if not (rows[1:] and (has_header or _opens_with_header(rows))):
        for cells, place in rows:
            first, *others = dict.fromkeys(cells) if len(set(cells)) == 1 else filter(None, cells)
            text = f"{first.rstrip(':')}: {'; '.join(others)}" if others else first
            yield from paragraph(text, place, item_marker(0))
        return
    yield Block(f"\n\n{_row(rows[0].cells)}\n{'|---' * width}|", rows[0].place)
    for cells, place in rows[1:]:
        if cells != rows[0].cells:
            yield Block(f"\n{_row(cells)}", place)


def _fitted(cells: Sequence[str], width: int) -> list[str]:
    cells = [" ".join(cell.split()) for cell in cells]
    if len(set(cells)) == 1:  # one cell across the table names a section
        cells = cells[:1]
    return [*cells, *[""] * (width - len(cells))]


def _opens_with_header(rows: Sequence[TableRow]) -> bool:
    first, *others = (Line(0, row.cells) for row in rows)
    if len(first.cells) == 2:  # as often a list of labels and values
        return words_over_values(first, others)
    columns = list(zip(*(row.cells for row in rows), strict=True))[1:]
    named = [top for top, *rest in columns if not is_amount(top) and all(map(is_amount, rest))]
    return not any(map(is_amount, first.cells[1:])) or len(set(named)) > 1


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
