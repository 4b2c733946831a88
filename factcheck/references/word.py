"""A Word file, as it stands with its tracked changes accepted."""

import html
import io
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

import mammoth
from lxml import etree

from .blocks import PAGE_LABEL_WORDS, Block, Place, paragraph
from .hypertext import Element, html_blocks
from .office import open_package

_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name^='TOC '] => nav:fresh
p[style-name^='List Bullet'] => ul > li:fresh
p[style-name^='List Number'] => ol > li:fresh
"""
_TEXT_PART = re.compile(r"word/(document|footnotes|endnotes|header|footer)\d*\.xml")
_UNREAD = {
    "text deleted in tracked changes": "//w:del[w:r] | //w:moveFrom[w:r] | //w:tr[w:trPr/w:del]",
    "hidden text": "//w:r[w:rPr/w:vanish[not(@w:val='0' or @w:val='false')]]",
    "embedded files": "//w:altChunk | //w:subDoc",
    "equations": "//*[local-name()='oMath']",
}
_SHOWN_TEXT = "//w:t[not(ancestor::*[local-name()='Fallback'])]/text()"
_WRAPPERS = ("moveTo", "fldSimple", "customXml", "dir", "bdo")  # the converter drops their text


def read_blocks(data: bytes, name: Path, unread: set[str]) -> Iterator[Block]:
    margins: dict[str, Place] = {}
    written: Counter[str] = Counter()
    with open_package(data, name, unread) as package, ZipFile(kept := io.BytesIO(), "w") as copy:
        for part in dict.fromkeys(package.namelist()):
            content = b"" if "/media/" in part else package.read(part)
            if kind := _TEXT_PART.fullmatch(part):
                root = _as_shown(content, unread)
                content = etree.tostring(root)
                if kind[1] == "document":
                    written = _letters("".join(_find(root, _SHOWN_TEXT)))
                elif kind[1] in ("header", "footer"):
                    margins |= dict.fromkeys(_margin_texts(root), Place(f"page {kind[1]}"))
            copy.writestr(part, content)
    converted = mammoth.convert_to_html(
        kept,
        style_map=_STYLES,
        include_embedded_style_map=False,
        convert_image=lambda _: [],
        external_file_access=False,
    )
    if written - _letters(html.unescape(re.sub("<[^>]*>", "", converted.value))):
        unread.add("text in shapes or controls")  # the converter drops what it does not know
    yield from html_blocks(converted.value, unread, has_lines=False)
    for text, place in margins.items():
        yield from paragraph(text, place)


def _letters(text: str) -> Counter[str]:
    return Counter(filter(str.isalnum, text))


def _find(element: Element, query: str) -> list[Element]:
    return list(element.xpath(query, namespaces={"w": element.nsmap[element.prefix]}))


def _as_shown(content: bytes, unread: set[str]) -> Element:
    root = etree.fromstring(content, etree.XMLParser(resolve_entities=False))
    for kind, query in _UNREAD.items():
        for element in _find(root, query):
            unread.add(kind)
            element.getparent().remove(element)
    etree.strip_tags(root, *(f"{{{root.nsmap[root.prefix]}}}{tag}" for tag in _WRAPPERS))
    return root


def _margin_texts(root: Element) -> Iterator[str]:
    """Yield what a header or footer says, apart from the page's number."""
    for line in _find(root, "//w:p[not(.//w:p)]"):
        pieces = _find(line, ".//w:t | .//w:r/w:tab | .//w:br")
        for text in "".join(piece.text or "\t" for piece in pieces).split("\t"):
            if len(text.split()) > PAGE_LABEL_WORDS or not _is_page_label(text, line):
                yield text


def _is_page_label(text: str, line: Element) -> bool:
    is_numbered = any("PAGE" in code for code in _find(line, ".//w:instrText/text()"))
    return text.strip().isdecimal() or (is_numbered and any(map(str.isdigit, text)))
