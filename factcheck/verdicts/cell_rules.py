"""Rules for an amount that a table does have, but in another cell than the one that is named."""

import re
from collections.abc import Iterator

from ..text.rewrite import Span, overlap
from ..types import Cell, Fact, Row
from ..values import Date, Quantity, Value, find_values
from ..values.figures import clause_around, label_terms
from ..values.qualifiers import MOVES
from ..values.scales import COMPARATIVE
from .case import Case, Ruling

_YEAR = re.compile(r"(?<![\d,.])(?:19|20)\d\d(?!\d)")
_ANOTHER_PERIOD = re.compile(
    r"(?i)\b(?:before|after|since|prior|previous|preceding|last|next|from|earlier|ago)\b"
)


def wrong_period(case: Case) -> Ruling | None:
    """A statement gives one amount for one date, and the table has it under another."""
    statement = case.alignment.claims.statement.text
    amounts = [each for each in case.alignment.values if isinstance(each.value, Quantity)]
    is_relative = any(each.search(statement) for each in (MOVES, COMPARATIVE, _ANOTHER_PERIOD))
    if len(amounts) != 1 or is_relative or case.alignment.computations:
        return None
    is_alone = len(case.alignment.values) == 1
    if not (meant := _date_in(statement + f" {case.alignment.question}" * is_alone)):
        return None
    for _, span, fact, row, cells in _in_one_row(case):
        dates = [_date_in(cell.column) for cell in cells]
        own = [cell for cell in row.cells[1:] if (at := _date_in(cell.column)) and _has(meant, at)]
        # Of "Revenue 2031" and "Profit 2031", the one that belongs with the amount's column.
        alike = [cell for cell in own if _measure(cell) == _measure(cells[0])]
        own = own if len(own) == 1 else alike
        if len(own) == 1 and all(each and each.conflicts_with(meant) for each in dates):
            return Ruling("contradicted", "value differs", span, [fact], _written(own[0], row))
    return None


def wrong_row(case: Case) -> Ruling | None:
    """A clause names one row in full, and gives the amount of a row that nothing names."""
    alignment, statement = case.alignment, case.alignment.claims.statement.text
    claimed = [each.value for each in alignment.values]
    for value, span, fact, row, cells in _in_one_row(case):
        start, _ = clause_around(statement, value.span)
        start = max([start, *(each.span[1] for each in claimed if _precedes(each, value))])
        said, held = label_terms(statement[start : value.span[0]]), label_terms(row.cells[0].value)
        anywhere = label_terms(f"{statement} {alignment.question}")
        for other in alignment.evidence:
            if not (other.row and other.source == fact.source and other.row.table == row.table):
                continue
            name = label_terms(other.row.cells[0].value)
            # The two names share a word, so the clause is no free wording of the amount's row.
            is_named = len(name) > 1 and name <= said and name & held and name - held
            rival = [cell for cell in other.row.cells if cell.column == cells[0].column]
            if is_named and rival and held - name - anywhere:
                stated = find_values(rival[0].value)
                if stated and not any(each.follows_from(stated[0]) for each in claimed):
                    correction = None if cells[1:] else _written(rival[0], other.row)
                    return Ruling("contradicted", "value differs", span, [other, fact], correction)
    return None


def _precedes(earlier: Value, value: Quantity) -> bool:
    return isinstance(earlier, Quantity) and bool(earlier.unit) and earlier.span < value.span


def _in_one_row(case: Case) -> Iterator[tuple[Quantity, Span, Fact, Row, list[Cell]]]:
    """Yield the edge's amounts that, of all the evidence, only some cells of one row have."""
    alignment = case.alignment
    if case.edge.negated or not any(fact.row for fact in alignment.evidence):
        return
    for value in (each.value for each in alignment.values):
        is_worked = any(overlap(value.span, each.span) for each in alignment.computations)
        if is_worked or not (isinstance(value, Quantity) and (span := case.within(value.span))):
            continue
        holders = [fact for fact in alignment.evidence if _holds(fact.reading, value)]
        row = holders[0].row if len(holders) == 1 else None
        if row and (cells := [cell for cell in row.cells[1:] if _holds(cell.value, value)]):
            yield value, span, holders[0], row, cells


def _holds(text: str, value: Quantity) -> bool:
    return any(map(value.follows_from, find_values(text.replace("-", " "))))


def _date_in(text: str) -> Date | None:
    """Return the one date of a text that has one year."""
    if len(years := set(_YEAR.findall(text))) != 1:
        return None
    year = Date("", (0, 0), ((int(years.pop()), None, None),))
    dates = {each.readings: each for each in find_values(text) if isinstance(each, Date)}
    return next(iter(dates.values())) if len(dates) == 1 else year


def _has(meant: Date, column: Date) -> bool:
    return meant.comparable(column) and not meant.conflicts_with(column)


def _measure(cell: Cell) -> str:
    date = _date_in(cell.column)
    return _YEAR.sub("", cell.column.replace(date.text, "") if date else cell.column)


def _written(cell: Cell, row: Row) -> str:
    return cell.value.lstrip("-" * row.is_of_outflows)
