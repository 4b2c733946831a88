"""The few amounts that a result may rest on when its words name no formula."""

import heapq
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..text.rewrite import overlap
from ..text.terms import terms_of
from ..types import Computation, Entry, Fact, Table
from .compare import Comparison
from .figures import Figure, Wording, label_terms, of_another_measure
from .formulas import QUANTITY_COLUMN, amounts_of, closeness
from .kinds import SIDE, Quantity
from .parse import find_values
from .units import find_unit

_NAMED, _COUNTS = 8, 3
_MONTHLY = re.compile(r"(?i)(?:\b(?:a|per|each) |/)mo(?:nth)?\b|\bmonthly\b")
_YEARLY = re.compile(r"(?i)(?:\b(?:a|per|each|the|full) |/)y(?:ea)?r\b|\b(?:annual|yearly)")


class Operand(NamedTuple):
    label: str
    value: Quantity
    """As the response wrote it, if it did."""
    exact: float
    fact: Fact
    figure: Figure | None = None
    """Its place in a table, unless the response quoted it."""

    @property
    def is_count(self) -> bool:
        value = self.value
        is_counted = value.noun or value.dimension not in (None, "money", "share", "points")
        return bool(is_counted or (self.figure and _counts(self.figure))) and value.amount > 1


def borne_out(
    values: Sequence[Comparison], evidence: Sequence[Fact], computations: Sequence[Computation]
) -> Iterator[Entry]:
    """Yield a statement's amounts that the reference gives, or that were worked out from it."""
    results = [each for each in computations if each.outcome == "agrees"]
    for each in values:
        value, stated = each.value, each.stated
        if not isinstance(value, Quantity) or value.ordinal or SIDE[value.bound]:
            continue
        if result := next((r.fact for r in results if overlap(r.span, value.span)), None):
            yield Entry("", value.unhedged, value, result)
        elif each.status == "equal" and isinstance(stated, Quantity):
            fact = evidence[each.evidence or 0]
            exact = replace(value, amount=value.in_own_unit(stated) or value.amount)
            yield Entry(_label(fact, stated), value.unhedged, exact, fact)


def _label(fact: Fact, stated: Quantity) -> str:
    if fact.row:
        columns = (cell.column for cell in fact.row.cells if stated.text in cell.value)
        return ", ".join(filter(None, (*fact.owners[:1], next(columns, ""))))
    if fact.triple:
        owner = fact.owners[-1:] if fact.kind == "field" else fact.triple[:1]
        is_noted = stated.text not in fact.triple[2]
        return " ".join(fact.triple) if is_noted else ", ".join((*owner, fact.triple[1]))
    return ""


def quoted_operands(entries: Sequence[Entry]) -> list[Operand]:
    """An amount that the response repeats stands once, where it last stood."""
    found: dict[object, Operand] = {}
    for entry in entries:
        value = entry.value
        assert isinstance(value, Quantity)
        exact = abs(value.amount)
        written = replace(value, amount=round(exact / value.step) * value.step, text=entry.text)
        key = exact, entry.fact.text, entry.column
        found.pop(key, None)
        found[key] = Operand(entry.column, written, exact, entry.fact)
    return list(found.values())


def supposed_operands(question: str) -> list[Operand]:
    """The "12 nights" of "What would 12 nights cost?" are the asker's to choose."""
    fact = Fact(question, question, "question", role="user")
    amounts = (each for each in find_values(question) if isinstance(each, Quantity))
    given = [each for each in amounts if (each.unit or each.noun) and each.amount > 0]
    return [Operand("", each, each.amount, fact) for each in given[-_COUNTS:]]


def months_of_a_year(wording: Wording, evidence: Sequence[Fact]) -> list[Operand]:
    """A price by the month may be given by the year, unless the reference has its own for that."""
    if not (_YEARLY.search(wording.clause) and any(_MONTHLY.search(f.reading) for f in evidence)):
        return []
    said = {term for term in terms_of(_YEARLY.sub(" ", wording.clause)) if term.isalpha()}
    yearly = (f"{fact.lead} {fact.reading}" for fact in evidence if _YEARLY.search(fact.reading))
    is_stated = any(find_values(text) and said.intersection(terms_of(text)) for text in yearly)
    return [] if is_stated else supposed_operands("12 months")


def _counts(figure: Figure) -> bool:
    last = figure.entry.column.rpartition(" ")[2]
    is_a_period = (find_unit(last) or ("", ""))[1] == "time" and last.endswith("s")
    return is_a_period or bool(figure.column and figure.column <= QUANTITY_COLUMN)


def named_operands(
    claimed: Quantity,
    wording: Wording,
    tables: Sequence[Table],
    evidence: Sequence[Fact],
    quoted: Sequence[Entry],
) -> list[Operand]:
    """Return the amounts of the rows that the words name or the evidence holds, and any counts."""
    figures = amounts_of(tables)
    apart = of_another_measure(claimed, figures)
    facts, sources = set(map(id, evidence)), {each.fact.text for each in quoted}
    last = quoted[-1].fact.text if quoted else None  # what "that" most likely means

    def is_named(figure: Figure) -> bool:
        if figure.kind == "prose":
            fact = figure.entry.fact
            is_said = figure.name & (wording.terms | wording.other_terms)
            return fact.text in sources or (id(fact) in facts and bool(is_said))
        fact = figure.entry.fact
        return id(fact) in facts or fact.text in sources or wording.share_of(figure.name) >= 0.5

    def closest(count: int, among: Iterator[Figure]) -> list[Figure]:
        return heapq.nlargest(
            count, among, lambda each: closeness(each, wording) + (each.entry.fact.text == last)
        )

    chosen = closest(_NAMED, (each for each in figures if each not in apart and is_named(each)))
    chosen += closest(_COUNTS, (each for each in figures if _counts(each) and each not in chosen))
    return _noted(evidence, wording) + [
        Operand(
            each.label[:80],
            replace(each.value, amount=abs(each.amount)),
            abs(each.amount),
            each.entry.fact,
            each,
        )
        for each in chosen
        if isinstance(each.value, Quantity) and each.amount and not each.value.ordinal
    ]


def _noted(evidence: Sequence[Fact], wording: Wording) -> list[Operand]:
    """Return amounts among the properties of a graph's edges, which no table holds."""
    edges = [(fact, fact.triple) for fact in evidence if fact.kind == "triple" and fact.triple]
    edges.sort(key=lambda each: -wording.share_of(label_terms(" ".join(each[1]))))
    return [
        Operand(" ".join(triple), value, value.amount, fact)
        for fact, triple in edges
        for value in find_values(fact.reading.partition(" (")[2])
        if isinstance(value, Quantity) and value.amount > 0
    ][:_NAMED]
