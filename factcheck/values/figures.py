"""The amounts and dates that can be computed with, and the words of a claim that point to them."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

from ..text.rewrite import Edit, Rewrite, Span
from ..text.terms import terms_of
from ..types import Entry, Fact, Item, Role, Table
from .calendar import MONTHS
from .kinds import Date, Quantity, Value
from .parse import find_values

Terms = frozenset[str]
COMPUTED = "computed"
"""The source of a fact that code worked out."""
_CLAUSE_END = re.compile(
    r"; |, (?:and|but|so) (?=\S+ \S+ \S)|,? (?:while|whereas|(?:al)?though) | but "
    r"|, with (?=(?:[A-Z]\S* ){1,4}[a-z]+ing )"
)
_AND_MORE = re.compile(r"^, (?:\w+ ){1,2}than .*")  # "73 tonnes, more than the South did"
_FOOTNOTE = re.compile(r"\(\d\)")
_BEFORE = re.compile(r"(?i)\b(?:old|previous|prior|original|was|last|before|opening|beginning)\b")
_AFTER = re.compile(r"(?i)\b(?:new|current|now|sale|this|after|closing|ending)\b")
_QUARTER = re.compile(r"\bQ([1-4])\b")
_MONTH = re.compile("|".join(rf"\b{name[:3]}(?=(?:{name[3:]}|t)?\b)" for name in MONTHS))
_DATED = re.compile(
    r"(?i)year|date|born|birth|death|died|since|until|start|\bend|built|inception|founded|released"
    r"|opened|closed|established|launched|published|joined|created|completed| in$"
)
_PLURAL = re.compile(
    r"-[a-z]|(?: of \w+)?(?: [\w'’-]+){0,3}? (?!(?:was|has|its|his|this|does)\b)"
    r"(?:[\w-]{2,}(?<![isu])s|people|children|staff|\w*men)\b"
)
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
_MAX_OPERANDS_SHOWN = 12
_SHORT_ANSWER = 2  # terms


@lru_cache(maxsize=16384)
def label_terms(label: str) -> Terms:
    label = re.sub(r"\b(?:FY|F)(\d\d)\b", r"20\1", _FOOTNOTE.sub("", label))
    label = re.sub(r"\bMay\b", "Maymonth", label)  # else it is dropped, as the verb is
    return frozenset(terms_of(re.sub(r"\bQ([1-4])\b", r"\1q quarter", label)))


@lru_cache(maxsize=16384)
def time_of(label: str) -> float | None:
    """Place a label such as "2019", "Q3" or "March" in time."""
    years = re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", re.sub(r"\b(?:FY|F)(\d\d)\b", r"20\1", label))
    quarter, month = _QUARTER.search(label), _MONTH.search(label)
    part = int(quarter[1]) / 4.1 if quarter else _MONTHS.index(month[0]) / 36 if month else None
    return int(years[-1]) + (part or 0) if years else part


@dataclass(frozen=True, eq=False)
class Figure:
    """An entry that holds a value, with its place in its table."""

    value: Value
    entry: Entry
    item: Item
    kind: str
    title: str
    table: int
    row: int
    place: int

    @property
    def amount(self) -> float:
        assert isinstance(self.value, Quantity)
        return self.value.amount

    @property
    def name(self) -> Terms:
        return label_terms(self.item.name)

    @property
    def column(self) -> Terms:
        return label_terms(self.entry.column)

    @cached_property
    def about(self) -> Terms:
        """Its section, and what the cells beside it say in words."""
        beside = (each.text[:60] for each in self.item.entries[:20] if each.value is None)
        return label_terms(self.item.about).union(*map(label_terms, beside))

    @property
    def terms(self) -> Terms:
        return self.name | self.column

    @property
    def label(self) -> str:
        return ", ".join(filter(None, dict.fromkeys((self.item.name, self.entry.column))))

    def shares_row(self, other: "Figure") -> bool:
        return self.item is other.item

    def shares_column(self, other: "Figure") -> bool:
        is_placed = self.kind != "grid" or self.place == other.place
        return self.table == other.table and self.entry.column == other.entry.column and is_placed

    def follows(self, other: "Figure") -> int:
        """Return 1 if its labels put it later than the other, -1 if earlier, and else 0."""
        for own, its in (
            (self.entry.column, other.entry.column),
            (self.item.name, other.item.name),
        ):
            first, second = time_of(own), time_of(its)
            if first is not None and second is not None and first != second:
                return 1 if first > second else -1
            if age := _newness(own) - _newness(its):
                return 1 if age > 0 else -1
        return 0


def _newness(label: str) -> int:
    words = label.replace(" was ", " ")
    return bool(_AFTER.search(words)) - bool(_BEFORE.search(words))


_figures: WeakKeyDictionary[Table, list[Figure]] = WeakKeyDictionary()


def figures_of(table: Table) -> list[Figure]:
    if table not in _figures:
        _figures[table] = [
            Figure(value, entry, item, table.kind, table.title, id(table), row, place)
            for row, item in enumerate(table.items)
            for place, entry in enumerate(item.entries)
            if (value := under_its_column(entry))
        ]
    return _figures[table]


def under_its_column(entry: Entry) -> Value | None:
    """A field's 2000, or 1204, is a year only under a label that speaks of time."""
    value = entry.value
    if (
        value is None
        or not re.fullmatch(r"\d{4}", value.text)
        or not (entry.fact.triple or entry.fact.row)
    ):
        return value
    if _DATED.search(entry.column) and int(value.text) < 2200:
        return Date(value.text, value.span, ((int(value.text), None, None),))
    return find_values(f"{int(value.text):,}")[0]


def of_another_measure(claimed: Quantity, figures: Sequence[Figure]) -> set[Figure]:
    """Return the cells that are plainly not in the claim's unit, in tables where others are.

    Accounts give the currency only at the top of a column and in its total.
    """
    wanted = "share" if claimed.dimension == "points" else claimed.dimension
    if claimed.dimension in (None, "share"):
        return set()
    cells = [
        (f, f.value.dimension)
        for f in figures
        if f.kind == "grid" and isinstance(f.value, Quantity)
    ]
    tops: dict[tuple[int, int], int] = {}
    for figure, dimension in cells:
        if dimension == wanted:
            column, row = (figure.table, figure.place), figure.row * (not figure.item.is_total)
            tops[column] = min(row, tops.get(column, row))
    tables = {table for table, _ in tops}
    return {
        figure
        for figure, dimension in cells
        if figure.table in tables
        and dimension not in (wanted, "share")
        and (dimension or figure.row < tops.get((figure.table, figure.place), math.inf))
    }


def are_alike(first: Value, second: Value) -> bool:
    """Say whether two values can be added or ordered."""
    if isinstance(first, Quantity) and isinstance(second, Quantity):
        if first.unit and second.unit:
            return first.in_own_unit(second) is not None
        return "share" not in (first.dimension, second.dimension)
    return type(first) is type(second)


@dataclass(frozen=True)
class Wording:
    """The words that say what a claim computes. The result itself is never among them."""

    clause: str
    rest: str
    """The sentence's other clauses, and the question."""
    is_bare: bool = False
    """Whether the answer is little but a value, so that the question says what it is."""

    @cached_property
    def order(self) -> list[str]:
        return terms_of(re.sub(r"\bQ([1-4])\b", r"\1q quarter", self.clause))

    @cached_property
    def terms(self) -> Terms:
        spans = re.findall(r"(20\d\d) ?(?:[-–]|to|through|and) ?(20\d\d)", self.clause)
        between = (range(*sorted(map(int, span))) for span in spans if "and" not in self.clause)
        return label_terms(self.clause).union(str(year) for years in between for year in years)

    @cached_property
    def other_terms(self) -> Terms:
        return label_terms(self.rest) - self.terms

    @cached_property
    def values(self) -> tuple[Value, ...]:
        return find_values(self.clause)

    @cached_property
    def unhedged(self) -> str:
        """The clause without the "less than" of its other amounts, which compares nothing."""
        amounts = (each for each in self.values if isinstance(each, Quantity))
        return Rewrite(self.clause, (Edit(a.span[0], a.figure[0], "") for a in amounts)).text

    def share_of(self, label: Terms) -> float:
        """Return how much of a label these words have. Those outside the clause count less."""
        return (len(label & self.terms) + 0.6 * len(label & self.other_terms)) / (len(label) or 1)

    def place_of(self, label: Terms) -> float | None:
        places = [place for place, term in enumerate(self.order) if term in label]
        return sum(places) / len(places) if places else None


def counts_things(text: str, value: Quantity) -> bool:
    """Tell "3 open tickets" and "a 3-night stay" from "Chapter 3 grossed"."""
    return bool(_PLURAL.match(text, value.span[1]))


def clause_around(text: str, span: Span) -> Span:
    joints = [joint.span() for joint in _CLAUSE_END.finditer(text)]
    start = max((end for _, end in joints if end <= span[0]), default=0)
    return start, min((begin for begin, _ in joints if begin >= span[1]), default=len(text))


def wording_of(statement: str, span: Span, sentence: str, question: str) -> Wording:
    """`sentence` is the statement as it was written, before it was made to stand alone."""
    text, asked = statement[slice(*span)], question[-300:]
    own = set(terms_of(sentence)) - set(terms_of(text))
    unit = re.search(r"(?<=\d )(?!\w+illion|thousand|per ?cent)[a-z]{3,}$", text)
    is_short = "?" in asked and len(own) <= _SHORT_ANSWER
    if is_short and len(own) <= 1 and sentence.count(" ") < 5:
        said = (word for word in sentence.split() if own.intersection(terms_of(word)))
        return Wording(" ".join((asked, *said, unit[0] if unit else "")), "", is_bare=True)
    start, end = clause_around(statement, span)
    clause = f"{statement[start : span[0]]}□{_AND_MORE.sub('', statement[span[1] : end])}"
    clause += f" ({unit[0]})" if unit else ""
    rest = f"{statement[:start]} ; {statement[end:]}"
    return Wording(f"{asked} {clause}", rest) if is_short else Wording(clause, f"{rest} ; {asked}")


def computed_fact(working: str, reading: str, operands: Iterable[Fact]) -> Fact:
    shown: dict[Fact, None] = {}
    for fact in operands:
        shown[fact] = None
        if len(shown) == _MAX_OPERANDS_SHOWN:
            break
    # A result is worth no more than its weakest operand.
    roles: list[Role] = [fact.role for fact in shown] or ["context"]
    role: Role = "user" if "user" in roles else roles[0]
    reading = " ".join(reading.split())
    return Fact(working, reading[:1].upper() + reading[1:], COMPUTED, role=role, operands=(*shown,))


def in_a_row(names: Sequence[str], most: int = 6) -> str:
    """Write "A, B and C", cutting a long list short."""
    names = [name[:60] for name in names[: most + 1]]
    if len(names) > most:
        return ", ".join(names[:most]) + ", …"
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
