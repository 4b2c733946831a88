"""A PDF's words and ruled tables, page by page. No script in it runs, and no link is followed."""

import ctypes
import io
import logging
import re
import unicodedata
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cache
from itertools import groupby
from math import degrees
from operator import itemgetter
from pathlib import Path
from statistics import mode
from threading import Lock
from typing import Any

import pdfplumber
import pypdfium2
from pypdfium2 import raw

from ..errors import InputError
from ..system.limits import MAX_PAGES, MAX_TEXT, MAX_UNPACKED, require_within
from .blocks import Block, raised
from .pdf_flow import flow
from .pdf_layout import Box, Page, Word, lay_out

_PDFIUM = Lock()  # it is not safe in two threads, even on two files
_HYPHENS = "\x02\ufffe\xad"  # how a hyphen that ends a line is marked
_WORD = re.compile(rf"[^\s\0{_HYPHENS}]+[{_HYPHENS}]?")
_UNMAPPED = re.compile("[\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_RULES_OF_A_TABLE = 10  # segments: a grid of two by two has no fewer
_CHUNK = 1 << 16
_SHOWN_PAGES = 5

logging.getLogger("pdfminer").addHandler(logging.NullHandler())  # it remarks on fonts and colours


def read_blocks(data: bytes, name: Path, unread: set[str]) -> Iterator[Block]:
    _require_small_unpacked(data, name)
    with _PDFIUM, closing(_opened(data, name)) as document:
        require_within(len(document), MAX_PAGES, str(name), "pages")
        if document.count_attachments():
            unread.add("embedded files")
        ruled = cache(lambda: pdfplumber.open(io.BytesIO(data)).pages)
        pages, characters = [], 0
        for number in range(1, len(document) + 1):
            with closing(document[number - 1]) as page:
                letters = page.get_textpage()  # it closes with its page
                if is_turned := (turns := _turns(letters)) != page.get_rotation():
                    page.set_rotation(turns)  # which changes the order that the text comes in
                    letters = page.get_textpage()
                words = list(_words(letters, page.get_mediabox(), turns))
                characters += sum(len(word.text) for word in words)
                require_within(characters, MAX_TEXT, f"{name}: its text")
                pages.append(_page(page, number, words, None if is_turned else ruled, unread))
    blocks = list(flow(pages))
    _account_for_pictures(pages, name, unread)
    return iter(blocks)


def _opened(data: bytes, name: Path) -> Any:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError(
                f"{name}: it is locked with a password. Save a copy that has none."
            ) from None
        raise


def _require_small_unpacked(data: bytes, name: Path) -> None:
    """The libraries unpack a stream whole, so the streams are measured first."""
    size, view, read = 0, memoryview(data), 0
    for stream in _STREAM.finditer(data):
        described = data[max(read, stream.start() - 500) : stream.start()].rpartition(b"obj")[2]
        if stream.start() < read or b"/Image" in described:  # pictures are never unpacked
            continue
        unpacker, read = zlib.decompressobj(), stream.end()
        try:
            while not unpacker.eof and read < len(data):
                size += len(unpacker.decompress(view[read : read + _CHUNK]))
                read = min(read + _CHUNK, len(data)) - len(unpacker.unused_data)
                require_within(size, MAX_UNPACKED, f"{name}, unpacked,", "bytes")
        except zlib.error:
            continue  # it is not packed this way


def _page(
    page: Any,
    number: int,
    words: list[Word],
    ruled: Callable[[], Any] | None,
    unread: set[str],
) -> Page:
    segments = pictures = 0
    for each in page.get_objects(filter=(raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE)):
        pictures += each.type == raw.FPDF_PAGEOBJ_IMAGE
        segments += max(0, raw.FPDFPath_CountSegments(each))
    if pictures:
        unread.add("pictures")
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        if (kind := raw.FPDFAnnot_GetSubtype(note)) != raw.FPDF_ANNOT_LINK:
            unread.add("form fields" if kind == raw.FPDF_ANNOT_WIDGET else "comments")
        raw.FPDFPage_CloseAnnot(note)
    text = "".join(word.text for word in words)
    is_garbled = 3 * len(_UNMAPPED.findall(text)) > len(text)
    words = [] if is_garbled else words
    # Finding tables takes many times as long as reading text, so it is done only where it can be.
    has_rules = words and segments >= _RULES_OF_A_TABLE
    tables = _tables(ruled()[number - 1]) if ruled and has_rules else []
    is_drawn = bool(pictures) or is_garbled or segments > 50 * _RULES_OF_A_TABLE
    return lay_out(number, page.get_height(), words, tables, is_drawn)


def _tables(page: Any) -> list[list[Box]]:
    with closing(page):
        x, y = page.bbox[:2]
        # Word shades a cell with a second box, a little inside the first.
        found = page.find_tables({"snap_x_tolerance": 6, "intersection_x_tolerance": 6})
        return [[Box(a - x, b - y, c - x, d - y) for a, b, c, d in each.cells] for each in found]


def _turns(letters: Any) -> int:
    """Return the degrees by which the page must turn for most of its text to stand upright."""
    places = range(0, letters.count_chars(), 7)
    angles = (degrees(raw.FPDFText_GetCharAngle(letters.raw, at)) for at in places)
    return mode([-round(angle / 90) % 4 * 90 for angle in angles] or [0])


def _words(letters: Any, sheet: Sequence[float], turns: int) -> Iterator[Word]:
    """Yield words in the order that they were written, which follows a page's columns."""
    x0, y0, x1, y1 = sheet
    found, font = raw.FS_RECTF(), ctypes.create_string_buffer(128)

    def box(index: int) -> Box:
        raw.FPDFText_GetLooseCharBox(letters.raw, index, found)
        left, top, right, bottom = found.left, found.top, found.right, found.bottom
        if turns == 0:
            return Box(left - x0, y1 - top, right - x0, y1 - bottom)
        if turns == 90:
            return Box(bottom - y0, left - x0, top - y0, right - x0)
        if turns == 180:
            return Box(x1 - right, bottom - y0, x1 - left, top - y0)
        return Box(y1 - top, x1 - right, y1 - bottom, x1 - left)

    codes = (raw.FPDFText_GetUnicode(letters.raw, at) for at in range(letters.count_chars()))
    for match in _WORD.finditer("".join(map(chr, codes))):
        text, (start, end) = match[0], match.span()
        first, last = box(start), box(end - 1)
        base = last if first.is_raised_beside(last) else first
        if any(map(str.isdigit, text)):
            text = _with_superscripts(
                text, [box(n).is_raised_beside(base) for n in range(start, end)]
            )
        raw.FPDFText_GetFontInfo(letters.raw, start, font, len(font), None)
        whole = Box(first.left, base.top, max(first.right, last.right), base.bottom)
        yield Word(_spelt(text), whole, b"bold" in font.value.lower())


def _with_superscripts(word: str, are_raised: Sequence[bool]) -> str:
    text = ""
    for is_raised, run in groupby(zip(word, are_raised, strict=True), itemgetter(1)):
        part = "".join(letter for letter, _ in run)
        text += raised(part, text) if is_raised else part
    return text


def _spelt(text: str) -> str:
    if text[-1] in _HYPHENS:
        text = f"{text[:-1]}-"
    if text.isascii():
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if len(text) == 1 and "\ue000" <= text <= "\uf8ff":
        return "•"  # from a font of symbols
    return _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)


def _account_for_pictures(pages: list[Page], name: Path, unread: set[str]) -> None:
    """A cover may be a picture. A file that is mostly pictures is a scan."""
    scanned = [page.number for page in pages if page.is_drawn and not page.parts]
    if len(scanned) > sum(bool(page.parts) for page in pages):
        raise InputError(
            f"{name}: it is scanned, or its letters are only drawn: {len(scanned)} of its "
            f"{len(pages)} pages hold no text. Run OCR on it, or give the file that it came from."
        )
    if scanned:
        more = f" and {len(scanned) - _SHOWN_PAGES} more" * (len(scanned) > _SHOWN_PAGES)
        unread.add(f"scanned or drawn pages ({', '.join(map(str, scanned[:_SHOWN_PAGES]))}{more})")
