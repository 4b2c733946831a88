"""An HTML page's text, lists and tables. Nothing that it links to is fetched, and nothing runs."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from bs4 import UnicodeDammit
from lxml import etree

from ..errors import InputError
from ..system.limits import MAX_CELLS, MAX_TEXT, require_within
from .blocks import Block, Place, TableRow, heading_marker, item_marker, paragraph, raised, table

Element: TypeAlias = Any

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details dialog div dl dt fieldset
    figcaption figure footer form header hr legend li main ol option p pre section summary table td
    th title tr ul""".split()
).union(_HEADINGS)
_NO_TEXT = frozenset("script style template".split())
_UNREAD = {
    "nav": "navigation",
    "noscript": "text for browsers with no scripts",
    **dict.fromkeys("img svg canvas video audio".split(), "pictures"),
    **dict.fromkeys("iframe frame object embed".split(), "embedded files"),
    **dict.fromkeys("del s strike".split(), "struck-out text"),
}
_FENCE = "`" * 8
_MAX_NAME = 80


def read_blocks(data: bytes, name: Path, unread: set[str]) -> Iterator[Block]:
    require_within(len(data), MAX_TEXT, str(name), "bytes")
    decoded = UnicodeDammit(data, user_encodings=["utf-8"], is_html=True)
    is_known = decoded.declared_html_encoding or "utf" in (decoded.original_encoding or "")
    if data and (not is_known or "\0" in (decoded.unicode_markup or "")):
        raise InputError(f"{name}: not UTF-8 text, and it names no charset. Save it as UTF-8.")
    return html_blocks(decoded.unicode_markup or "", unread, has_lines=True)


def html_blocks(html: str, unread: set[str], has_lines: bool) -> Iterator[Block]:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    # Browsers show what follows these, and the parser would drop it.
    root = etree.fromstring(re.sub(r"(?i)</(?:body|html)>", "", html).encode() or b" ", parser)
    if parser.error_log.filter_from_fatals() and root is not None:
        raise RecursionError  # the one fault at which the parser stops
    return iter(() if root is None else _Reader(root, unread, has_lines).blocks)


class _Reader:
    def __init__(self, root: Element, unread: set[str], has_lines: bool) -> None:
        self.blocks: list[Block] = []
        self._unread, self._has_lines = unread, has_lines
        self._has_own_words = cache(lambda each: _has_words(_texts_outside(each, lambda _: True)))
        self._section, self._cells = "", 0
        self._main = next(iter(root.xpath("//main | //*[@role='main']")), None)
        self._start_paragraph()
        top_heading = root.xpath("normalize-space(//h1)").rstrip("¶# ")
        for title in root.findall("head/title"):
            title.tag = "template" if top_heading and top_heading in (title.text or "") else "h1"
        self._visit(root, depth=0)
        self._end_paragraph()

    def _start_paragraph(self) -> None:
        self._pieces: list[str] = []
        self._marker = ""
        self._line: int | None = None

    def _place(self, line: int | None) -> Place:
        return Place(self._section, line if self._has_lines else None)

    def _end_paragraph(self) -> None:
        if not (text := " ".join("".join(self._pieces).split())):
            return  # an item's marker waits for its first paragraph
        if self._marker.startswith("#"):
            self._section = f'under "{text[:_MAX_NAME]}"'
        self.blocks += paragraph(text, self._place(self._line), self._marker)
        self._start_paragraph()

    def _add(self, text: str | None, line: int | None) -> None:
        if text:
            self._pieces.append(text)
            if self._line is None and line and text.strip():
                self._line = line + text[: len(text) - len(text.lstrip())].count("\n")

    def _is_left_out(self, element: Element) -> bool:
        is_menu = element.get("role") == "navigation" or self._is_links_around_main(element)
        if kind := "navigation" if is_menu else _UNREAD.get(element.tag):
            self._unread.add(kind)
        # A heading's "¶", or the arrow that leads back from a footnote.
        is_mark = element.get("href", "").startswith("#") and not _has_words(element.itertext())
        return bool(kind) or is_mark or element.tag in _NO_TEXT or not isinstance(element.tag, str)

    def _is_links_around_main(self, element: Element) -> bool:
        """Tell the menus of a page's frame from a sentence there, which may be a claim."""
        if element.tag not in ("a", "ul", "p", "div", "header", "footer", "aside"):
            return False
        around = [element, *element.iterancestors()]
        if self._main is None:
            in_frame = any(each.tag in ("header", "footer") for each in around)
            in_frame &= not any(each.tag == "article" for each in around)
        else:
            in_frame = self._main not in around and element not in self._main.iterancestors()
        if not in_frame or next(element.iter("a"), None) is None:
            return False
        if element.tag == "a":
            return _is_link(element) and not self._has_own_words(element.getparent())
        return not _has_words(_texts_outside(element, _is_link))

    def _visit(self, element: Element, depth: int) -> None:
        tag = element.tag
        if self._is_left_out(element):
            return
        if tag in _BLOCKS or tag == "br":
            self._break(element)
        if tag == "table" and _holds_data(element):
            self._table(element)
        elif tag == "pre":
            code = "".join(element.itertext())
            place = self._place(element.sourceline)
            self.blocks.append(Block(f"\n\n{_FENCE}\n{code}\n{_FENCE}", place))
        elif tag in ("sup", "a") and not any(each.tag in _BLOCKS for each in element.iter()):
            self._add(self._inline(element, "".join(self._pieces[-1:])), element.sourceline)
        else:
            if tag in _HEADINGS or tag == "li":
                self._marker = item_marker(depth) if tag == "li" else heading_marker(int(tag[1]))
            if element.get("id", "").startswith(("footnote-", "endnote-")):
                self._section = element.get("id").replace("-", "s ").split()[0]
            self._add(element.text, element.sourceline)
            for child in element:
                self._visit(child, depth + (tag == "li"))
                self._add(child.tail, child.sourceline)
            if tag in _BLOCKS:
                self._end_paragraph()
                self._marker = "" if tag in _HEADINGS or tag == "li" else self._marker
            elif tag in ("button", "label"):
                self._add(" ", None)

    def _break(self, element: Element) -> None:
        """A line break within a sentence only wraps it."""
        wraps = self._marker.startswith("#") or (element.tail or "").lstrip()[:1].islower()
        if element.tag == "br" and wraps:
            self._add(" ", None)
        else:
            self._end_paragraph()

    def _inline(self, element: Element, before: str = "") -> str:
        """Return an element's text on one line."""
        if self._is_left_out(element):
            return ""
        parts = [element.text or ""]
        for child in element:
            parts += self._inline(child, parts[-1] or "".join(parts[-2:])), child.tail or ""
        text, target = "".join(parts), element.get("href", "")
        if element.tag == "sup":
            return raised(text, before)
        if re.fullmatch(r"https?://[^\s()<>]+", target) and text.strip() not in ("", target):
            return text.replace(text.strip(), f"[{text.strip()}]({target})")
        return f" {text} " if element.tag in _BLOCKS or element.tag == "br" else text

    def _table(self, element: Element) -> None:
        for caption in element.findall("caption"):
            self._visit(caption, 0)
        rows, lines = [], list(element.iter("tr"))
        from_above: dict[int, tuple[str, int]] = {}  # by column: a text, and its last row
        for number, line in enumerate(lines):
            cells = {at: text for at, (text, last) in from_above.items() if last >= number}
            at = 0
            for cell in line.iter("td", "th"):
                text = self._inline(cell)
                for _ in range(_span(cell, "colspan")):
                    while at in cells:
                        at += 1
                    cells[at], from_above[at] = text, (text, number + _span(cell, "rowspan") - 1)
            self._cells += (width := max(cells, default=-1) + 1)
            require_within(self._cells, MAX_CELLS, "A page's table", "cells")
            texts = [cells.get(at, "") for at in range(width)]
            rows.append(TableRow(texts, self._place(line.sourceline)))
        is_marked = lines[0].getparent().tag == "thead" or all(
            cell.tag == "th" or cell.xpath(".//strong | .//b") for cell in lines[0][1:]
        )
        self.blocks += table(rows, is_marked and len(lines[0]) > 1)


def _is_link(element: Element) -> bool:
    """An address or a telephone number is content, wherever it stands."""
    return element.tag == "a" and not element.get("href", "").startswith(("mailto:", "tel:"))


def _texts_outside(element: Element, is_apart: Callable[[Element], bool]) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        yield from () if is_apart(child) else _texts_outside(child, is_apart)
        yield child.tail or ""


def _has_words(texts: Iterator[str]) -> bool:
    return any(map(str.isalnum, "".join(texts)))


def _span(cell: Element, name: str) -> int:
    digits = re.match(r"\s*([1-9]\d{0,2})", cell.get(name, ""))
    return int(digits[1]) if digits else 1


def _is_table_text(element: Element) -> bool:
    parent = element.getparent().tag
    return (element.tag, parent) in (("td", "tr"), ("th", "tr"), ("caption", "table"))


def _holds_data(element: Element) -> bool:
    """Mail and old pages lay themselves out in tables. Those are read cell by cell."""
    if element.get("role") == "presentation" or not element.xpath(".//tr/*[2]"):
        return False
    strays = _texts_outside(element, _is_table_text)
    holds_pages = element.xpath(".//table | .//td//h1 | .//td//h2 | .//pre")
    return bool(element.xpath("(.//tr)[2]")) and not holds_pages and not _has_words(strays)
