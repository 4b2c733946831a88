"""A PowerPoint file's slides, with their tables and their speaker's notes."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pptx import Presentation
from pptx.shapes.group import GroupShape

from .blocks import Block, Place, TableRow, heading_marker, item_marker, paragraph, raised, table
from .office import open_package

_STAMPS = ("sldNum", "dt")  # placeholders that the program fills in


def read_blocks(data: bytes, name: Path, unread: set[str]) -> Iterator[Block]:
    open_package(data, name, unread).close()
    footers: dict[str, Place] = {}
    for number, slide in enumerate(Presentation(io.BytesIO(data)).slides, 1):
        if slide.element.get("show") in ("0", "false"):
            unread.add(f"hidden slide {number}")
            continue
        if slide.element.xpath(".//*[local-name()='AlternateContent']//a:t"):
            unread.add(f"equations or drawings on slide {number}")
        place, title = Place(f"slide {number}"), slide.shapes.title
        words = " ".join(map(_text, title.text_frame.paragraphs)) if title is not None else ""
        blocks: list[Block] = []
        for shape in _shapes(slide.shapes):
            if _kind(shape) == "ftr":
                footers.setdefault(shape.text_frame.text, place)
            elif shape != title and _kind(shape) not in _STAMPS:
                blocks += _shape_blocks(shape, place)
        for shape in _shapes(slide.notes_slide.shapes) if slide.has_notes_slide else ():
            if _kind(shape) in ("", "body"):
                blocks += _shape_blocks(shape, Place(f"notes of slide {number}"))
        # A slide with no title must not stand under the title of the one before.
        yield from paragraph(words.strip() or "Slide" * bool(blocks), place, heading_marker(1))
        yield from blocks
        for template in (slide.slide_layout, slide.slide_layout.slide_master):
            if template.element.xpath(".//p:sp[not(.//p:ph | .//a:fld)]//a:t[text()]"):
                unread.add("text of the slides' template")
    for text, place in footers.items():
        yield from paragraph(text, place)


def _kind(shape: Any) -> str:
    return "".join(shape.element.xpath("./*/p:nvPr/p:ph/@type"))


def _shapes(shapes: Any) -> Iterator[Any]:
    for shape in shapes:
        yield from _shapes(shape.shapes) if isinstance(shape, GroupShape) else [shape]


def _shape_blocks(shape: Any, place: Place) -> Iterator[Block]:
    if shape.has_text_frame:
        for each in shape.text_frame.paragraphs:
            yield from paragraph(_text(each), place, item_marker(each.level))
    elif getattr(shape, "has_table", False):
        grid = [list(row.cells) for row in shape.table.rows]
        texts = [[" ".join(map(_text, cell.text_frame.paragraphs)) for cell in row] for row in grid]
        for down, row in enumerate(grid):
            for across, cell in enumerate(row):
                for covered in texts[down : down + cell.span_height * cell.is_merge_origin]:
                    end = min(across + cell.span_width, len(covered))
                    covered[across:end] = [texts[down][across]] * (end - across)
        yield from table((TableRow(row, place) for row in texts), shape.table.first_row)


def _text(line: Any) -> str:
    text = ""
    for piece in line._element.content_children:  # its runs alone lack its fields and breaks
        shift = "".join(piece.xpath("./*/@baseline"))
        text += raised(piece.text, text) if shift[:1] not in "-0" else piece.text
    return text
