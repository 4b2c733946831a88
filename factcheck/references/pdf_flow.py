"""Joining a PDF's lines into paragraphs and its tables across pages, past the running headers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from .blocks import (
    PAGE_LABEL_WORDS,
    Block,
    Place,
    TableRow,
    heading_marker,
    item_marker,
    paragraph,
    plain,
    table,
)
from .pdf_layout import MARKER, Grid, Page, Text, with_unruled_tables

_MARGIN = 0.18  # of the page's height
_MARGIN_LINES = 3
_LARGER = 1.15
_HEADING_WORDS = 14
_NARROWEST_COLUMN = 9  # in heights of a line
_NUMBER = re.compile(r"(?<![\w.,$€£])\d{1,5}(?![\w%]|[.,]\d)")
_ENDS_SENTENCE = re.compile(r"[.!?:][\"'”’)]*(?:\[[\d,]+\])?$")


def flow(pages: Sequence[Page]) -> Iterator[Block]:
    """Yield the text, and then once each what runs along the margins, which leaves `pages`."""
    sizes: Counter[int] = Counter()
    for line in (line for page in pages for line in _texts(page)):
        sizes[round(line.box.height)] += len(line.text)
    body = max(sizes, key=sizes.__getitem__, default=0)
    running = _take_running(pages, body)
    yield from _Flow(pages, body, sorted(size for size in sizes if size > _LARGER * body)).blocks
    for text, place in running.items():
        yield from paragraph(text, place)


def _texts(page: Page) -> list[Text]:
    return [part for part in page.parts if isinstance(part, Text)]


def _forms(text: str, page: Page) -> list[str]:
    """Return the text with each of its numbers, in turn, counted from the page's."""
    found = _NUMBER.finditer(text)
    return [f"{text[: n.start()]}\0{int(n[0]) - page.number}{text[n.end() :]}" for n in found]


def _band(line: Text) -> int:
    """What runs from page to page stays at one height."""
    return round(line.box.middle / 4)


def _take_running(pages: Sequence[Page], body: int) -> dict[str, Place]:
    margins = [(page, line) for page in pages for line in _margins(page, body)]
    seen = Counter(
        (form, _band(line))
        for page, line in margins
        for part in line.parts or [line]
        for form in {part.text, *_forms(part.text, page)}
    )
    running: dict[str, Place] = {}
    numbered: set[str] = set()
    for page, line in margins:
        parts, band = [part.text for part in line.parts or [line]], _band(line)
        counts = {
            text: next(
                (f for f in _forms(text, page) if seen[f, band] > max(1, len(pages) / 3)), None
            )
            for text in parts
        }
        is_number = line.text == str(page.number) or re.fullmatch("[ivx]+", line.text)
        if not (is_number or any(counts.values()) or all(seen[text, band] > 1 for text in parts)):
            continue
        page.parts.remove(line)
        for text, form in counts.items():
            is_label = is_number or (form and len(text.split()) <= PAGE_LABEL_WORDS)
            if not is_label and form not in numbered:
                running.setdefault(text, Place(f"page {page.number}"))
            numbered.update(filter(None, [form]))
    return running


def _margins(page: Page, body: int) -> Iterator[Text]:
    """Yield the lines at the top and the bottom that stand clear of the rest."""
    ordered = sorted(page.parts, key=lambda part: part.box.middle)
    for parts, edge in ((ordered, 0.0), (ordered[::-1], page.height)):
        group: list[Text] = []
        for at, line in enumerate(parts[:_MARGIN_LINES]):
            is_near = abs(line.box.middle - edge) < _MARGIN * page.height
            if not (isinstance(line, Text) and is_near) or 0 < _LARGER * body < line.box.height:
                break
            group.append(line)
            gaps = [_gap(line, inner) for inner in parts[at + 1 : at + 2]]
            if all(gap > 0.7 * line.box.height for gap in gaps):
                yield from group
                break


def _gap(first: Text | Grid, second: Text | Grid) -> float:
    return max(second.box.top - first.box.bottom, first.box.top - second.box.bottom)


class _Flow:
    def __init__(self, pages: Sequence[Page], body: int, larger: Sequence[int]) -> None:
        self.blocks: list[Block] = []
        self._body, self._larger = body, larger
        self._vocabulary = {
            word
            for page in pages
            for line in _texts(page)
            for word in re.findall(r"\w+(?:-\w+)*", re.sub(r"^[a-z]+|\w+-$", "", line.text).lower())
        }
        self._rows: list[TableRow] = []
        self._grid: Grid | None = None
        self._last: Text | None = None
        self._edge = 0.0  # the right one of the last line's column
        for page in pages:
            place = Place(f"page {page.number}")
            parts = list(with_unruled_tables(page.parts))
            lines = [part for part in parts if isinstance(part, Text)]
            for at, part in enumerate(parts):
                if not (at == 0 and self._continues_table(part)):
                    self._end_table()
                if isinstance(part, Grid) or self._grid:
                    self._add_rows(part, place)
                else:
                    self._add_line(part, parts[at + 1 : at + 2], lines, place)
        self._end_table()

    def _continues_table(self, part: Text | Grid) -> bool:
        if not self._grid:
            return False
        first = _rows_of(part)[0]
        is_another = isinstance(part, Grid) and part.has_header and first not in self._grid.rows[:2]
        return len(first) == len(self._grid.rows[0]) and not is_another

    def _add_rows(self, part: Text | Grid, place: Place) -> None:
        rows = _rows_of(part)
        if self._grid:
            rows = [row for at, row in enumerate(rows) if self._grid.rows[at : at + 1] != [row]]
        elif isinstance(part, Grid):
            self._grid, self._last = part, None
        self._rows += (TableRow(list(map(self._unwrapped, row)), place) for row in rows)

    def _end_table(self) -> None:
        if self._grid:
            self.blocks += table(self._rows, self._grid.has_header)
        self._rows, self._grid = [], None

    def _unwrapped(self, cell: str) -> str:
        text, *lines = cell.split("\n")
        for line in lines:
            text = self._before(text, line) + line
        return text

    def _before(self, text: str, following: str) -> str:
        """Return `text` as it must end for `following` to go on from it."""
        if not (first := re.search(r"(\w+)-$", text[-60:])):
            return f"{text} "
        start, rest = first[1].lower(), "".join(re.findall(r"^[a-z]+", following))
        if not (rest and start.isalpha() and start[1:]) or f"{start}-{rest}" in self._vocabulary:
            return text
        # With no dictionary, the file's own words tell "well-known" from "reim-bursed".
        is_compound = {start, rest} <= self._vocabulary and start + rest not in self._vocabulary
        return text if is_compound else text[:-1]

    def _add_line(
        self, line: Text, following: Sequence[Text | Grid], lines: Sequence[Text], place: Place
    ) -> None:
        line = line._replace(text=self._unwrapped(line.text))
        marker = MARKER.fullmatch(line.text.split()[0])
        if self._last and self._goes_on(self._last, line, bool(marker)):
            text, earlier = self.blocks.pop()
            self.blocks += Block(self._before(text, line.text), earlier), Block(line.text, place)
        elif level := self._level(line, following):
            self.blocks += paragraph(line.text, place, heading_marker(level))
        elif marker and marker["bullet"] and " " in line.text:
            self.blocks += paragraph(line.text.partition(" ")[2], place, item_marker(0))
        else:
            self.blocks.append(Block(f"\n\n{plain(line.text)}", place))
        size = line.box.height
        column = [each.box for each in lines if abs(each.box.left - line.box.left) < 3 * size]
        self._last, self._edge = line, max(box.right for box in column)

    def _level(self, line: Text, following: Sequence[Text | Grid]) -> int:
        size = round(line.box.height)
        if len(line.text.split()) > _HEADING_WORDS or line.text.endswith((".", ",")):
            return 0
        if size in self._larger:
            return min(5, len(self._larger) - self._larger.index(size))
        runs_on = any(isinstance(each, Text) and each.text[0].islower() for each in following)
        return 6 if line.is_bold and size >= self._body and not runs_on else 0

    def _goes_on(self, last: Text, line: Text, has_marker: bool) -> bool:
        size, width = last.box.height, line.box.right - line.box.left
        if abs(line.box.height - size) > 0.15 * size:
            return False
        first_word = width * (len(line.text.split()[0]) + 1) / len(line.text)
        is_wide = last.box.right - last.box.left > _NARROWEST_COLUMN * size
        is_full = is_wide and last.box.right + first_word + size > self._edge
        is_open = not _ENDS_SENTENCE.search(last.text)
        if has_marker:  # "12." may also end a sentence that has wrapped
            return is_full and is_open and line.text[0].isdigit() and last.text[-1].islower()
        if is_open and (line.text[0].islower() or last.text.endswith("-")):
            return True
        is_near = line.box.top - last.box.bottom < (1.3 if is_open else 0.4) * size
        is_spread = bool(last.parts and line.parts)
        return is_full and is_near and last.is_bold == line.is_bold and not is_spread


def _rows_of(part: Text | Grid) -> list[list[str]]:
    return part.rows if isinstance(part, Grid) else [[each.text for each in part.parts]]
