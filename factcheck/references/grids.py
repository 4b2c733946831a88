"""A Markdown table's rows, with each cell read under its headers, its scale and its sign."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..text.markup import markup_edits
from ..text.rewrite import Rewrite
from ..types import Cell, Fact, Row, Sentence
from ..values import Date, find_values
from ..values.labels import scale_in
from ..values.qualifiers import HEDGE

_AMOUNT = re.compile(
    r"(?P<before>[-−–(]? ?(?P<sign>[A-Z]{0,2}\$|[€£¥₹])? ?[-−–(]?) ?"
    r"(?P<digits>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?) ?"
    r"(?P<share>%?)(?P<closed>\)?) ?(?P<after>%?)"
)
_HEDGED = re.compile(rf"({HEDGE})(\S*\d)", re.IGNORECASE | re.VERBOSE)
_SHARE = re.compile(r"%|\bpercent", re.IGNORECASE)
_ROW_OF_SHARES = re.compile(r"\(%[^()]*\)$|[ ,]%$")
_RANGE = re.compile(r"(?!(?:19|20)\d\d\b)([$€£]?\d[\d,.]*)(?: ?[-–] ?| to )([$€£]?\d[\d,.]*)")
# A table's scale is not meant for these.
_UNSCALED = re.compile(
    r"%|\b(?:percent\w*|per|eps|margin|ratio|life|lives|price|employees|headcount|rank)\b|rates?$",
    re.I,
)
_NOTHING = re.compile(r"[$€£]? ?[-−–—]{1,2} ?%?")
_MAX_HEADERS = 5
_MAX_LABEL = 200


def _texts(row: Sentence) -> list[str]:
    cells = re.split(r"(?<!\\)\|", row.plain.source.removeprefix("|").removesuffix("|"))
    return [Rewrite(cell, markup_edits(cell)).text.strip() for cell in cells]


def _is_amount(cell: str) -> bool:
    return bool(_AMOUNT.fullmatch(cell)) and not re.fullmatch(r"(?:19|20)\d\d|\D*000", cell)


def _is_period(cell: str) -> bool:
    values = find_values(cell)
    return bool(values) and isinstance(values[0], Date)


def _continues_header(cells: Sequence[str], columns: Sequence[str]) -> bool:
    others = [cell for cell in cells[1:] if cell]
    if not others or any(map(_is_amount, others)):
        return False
    return not cells[0] or "" in columns[1:] or bool(scale_in(cells[0]))


def _spread(labels: Sequence[str]) -> list[str]:
    """Give a header that spans several columns to each of them."""
    given = [label for label in labels if label]
    if not given or len(labels) % len(given) == 0:
        return [label for label in given for _ in range(len(labels) // len(given))] or list(labels)
    spread = [labels[0]]
    for label in labels[1:]:
        spread.append(label or spread[-1])
    return spread


def _columns(headers: Sequence[Sequence[str]], width: int) -> tuple[list[str], list[str]]:
    """Join rows of headers. Also return what they say of the whole table."""
    padded = [[*row, *[""] * width][:width] for row in headers]
    if len(padded) == 1:
        return padded[0], []
    over_all = [row for row in padded if width > 2 and len(set(row[1:]) - {""}) == 1]
    own = [row for row in padded if row not in over_all] or [over_all.pop()]
    spread = [[row[0], *_spread(row[1:])] for row in own[:-1]] + own[-1:]
    columns = [" ".join(filter(None, labels))[:_MAX_LABEL] for labels in zip(*spread, strict=True)]
    return columns, [cell for row in over_all for cell in dict.fromkeys(row) if cell]


def _read_cell(cell: str, labels: Sequence[str], sign: str, scale: str) -> str:
    """Turn "(8)%" into "-8%", and "12,640" in a table of millions into "$12,640 million"."""
    if scale and (hedged := _HEDGED.fullmatch(cell)):
        return hedged[1] + _read_cell(hedged[2], labels, sign, scale)
    if scale and (ends := _RANGE.fullmatch(cell)):
        return " to ".join(_read_cell(end, labels, sign, scale) for end in ends.groups())
    amount = _AMOUNT.fullmatch(cell)
    if not amount or not _is_amount(cell) or ("(" in amount["before"]) != bool(amount["closed"]):
        return cell
    minus = "-" * bool(re.search("[-−–(]", amount["before"]))
    is_share = _SHARE.search(labels[0]) or _ROW_OF_SHARES.search(labels[1])
    if amount["share"] or amount["after"] or (is_share and not amount["sign"]):
        return f"{minus}{amount['digits']}%"
    if any(map(_UNSCALED.search, labels)):
        sign = scale = ""
    return f"{minus}{amount['sign'] or sign}{amount['digits']} {scale}".rstrip()


def grid_facts(rows: Sequence[Sentence], notes: Sequence[str], source: str) -> Iterator[Fact]:
    """Read a table from its header on. `notes` is the text near it, which may give its scale."""
    grid = list(map(_texts, rows))
    headers = grid[:1] if rows[0].kind == "header" else [[]]
    first = len(headers[0]) > 0
    width = max(map(len, grid))
    if any(_is_amount(cell) for cells in grid for cell in cells[1:]):
        for cells in grid[1:_MAX_HEADERS] if first else ():
            if not _continues_header(cells, headers[-1]):
                break
            headers.append(cells)
    columns, titles = _columns(headers, width)
    caption = ": ".join(filter(None, (rows[-1].lead, *titles)))[: 2 * _MAX_LABEL]
    note = next((note for note in (*titles, columns[0], caption, *notes) if scale_in(note)), "")
    section = ""
    for row, cells in list(zip(rows, grid, strict=True))[first * len(headers) :]:
        others = [cell for cell in cells[1:] if cell]
        fact = Fact(row.plain.source, row.text, source, lead=caption, span=(row.start, row.end))
        if len(words := [cell for cell in cells if cell]) == 1 and scale_in(words[0]):
            note = words[0]
        elif not others and width > 1:
            section = cells[0].rstrip(":")[:_MAX_LABEL]
        elif not cells[0] and len(others) == width - 1 and all(map(_is_period, others)):
            columns = [columns[0], *others]
        elif not cells[0] and others and all(map(scale_in, others)):
            note = others[0]
        else:
            read = tuple(_cells(cells, columns, (cells[0], section), note))
            fact = replace(
                fact,
                reading="; ".join(
                    f"{cell.column}: {cell.value}" if cell.column else cell.value
                    for cell in read
                    if cell.value
                ),
                lead=": ".join(filter(None, (caption, section))),
                owners=tuple(cell.value for cell in read if cell.value)[:1],
                row=Row(rows[0].start, section, read),
            )
            if re.match(r"(?i)total\b", cells[0]) or not cells[0]:
                section = ""
        if fact.reading.strip():
            yield fact


def _cells(
    cells: Sequence[str], columns: Sequence[str], labels: tuple[str, str], note: str
) -> Iterator[Cell]:
    for place, (column, cell) in enumerate(zip(columns, cells, strict=False)):
        own = (scale_in(label) for label in (column, *labels, note))
        sign, scale = next(filter(None, own), ("", ""))
        value = _read_cell(cell, (column, *labels), sign, scale) if place else cell
        yield Cell(column, "" if _NOTHING.fullmatch(cell) else value, cell)
