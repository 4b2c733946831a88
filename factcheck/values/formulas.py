"""The formulas that a claim's words allow, over the figures that they come closest to naming."""

import heapq
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from math import fsum, prod
from statistics import fmean, median
from typing import Literal, get_args

from ..types import Entry, Fact, Item, Table
from .calendar import MONTHS
from .figures import (
    Figure,
    Terms,
    Wording,
    are_alike,
    counts_things,
    figures_of,
    label_terms,
    time_of,
)
from .kinds import Quantity, Value
from .parse import find_values
from .qualifiers import FALLS, LESS, MORE, RISES
from .selecting import MONEY, select

Operation = Literal[
    "difference",
    "change",
    "ratio",
    "share",
    "sum",
    "mean",
    "product",
    "part",
    "less",
    "plus",
    "bill",
]
"""`change` is in percent. `part`, `less` and `plus` take a percentage of, off or onto an amount.
`share` divides the first operand by the sum of the others. `bill` adds prices times quantities."""
OPERATIONS: tuple[Operation, ...] = get_args(Operation)
Grouping = Literal["pair", "row", "periods", "column", "section", "passage", "named", "chosen"]

# Words that name an operation, as a unit names a dimension.
CUES = {
    name: re.compile(rf"(?<!\w)(?:{words})(?!\w)", re.IGNORECASE)
    for name, words in {
        "change": r"chang\w+|movement|variance|year.on.year|swing",
        "difference": r"differences?|differential|differs?|gap|spread|margin of"
        r"|exceed\w*|outnumber\w*|minus",
        "rise": RISES,
        "fall": rf"{FALLS}|off",
        "comparison": rf"{MORE}|{LESS}|faster|slower|farther|further|warmer|colder|ahead|behind"
        "|extra|additional|short of|beat|leads?|trails?",
        "remainder": r"left|remain\w*|leav(?:es|ing)|refund\w*|owes?|net|profit|excluding|without",
        "sum": r"total\w*|sum|combined|together|altogether|in all|overall|adds? up|comes? to"
        r"|aggregate|cumulative|both|plus|between them|across|jointly|subtotal",
        "mean": r"averag\w+|mean|median",
        "share": r"share|proportion|fraction|portion|percent(?:age)? of|% of|□ of|out of|as a"
        r"|accounts? for|accounted for|ma[kd]es? up|represent\w*|constitut\w+|margin|rate",
        "percent": r"percent\w*|%",
        "ratio": r"ratio|times|as (?:many|much|\w+ as)|per|each(?! other)|apiece|divided|split",
        "after": r"with|after|including|inclusive|becomes?|brings?|final",
        "markup": r"tax|vat|tip|interest|surcharge|commission|deposit|discount\w*|off|fee",
    }.items()
}
SUBTRACTS = {"change", "difference", "rise", "fall", "comparison", "remainder"}
QUANTITY_COLUMN = label_terms("quantity qty units count nights seats tickets")
_IDENTIFIES = re.compile(r"(?i)\b(?:id|number|no|code|zip|phone|notes?|sku)\.?$")
_UNIT_PRICE = re.compile(r"\b(?:each|per|apiece|an?|at)\b|/")
_SYMMETRIC: tuple[Operation, ...] = ("difference", "sum", "mean")
_PERIODS = [
    re.compile(kind)
    for kind in (r"(?:19|20)\d\d", "[1-4]", "|".join(sorted(label_terms(" ".join(MONTHS)))))
]
"""The terms of years, of quarters and of months."""
_CLOSEST = 14
_GROUPS = 4
_NAMED = 0.66


@dataclass(frozen=True)
class Formula:
    operation: Operation
    operands: tuple[Figure, ...]
    grouping: Grouping = "pair"
    condition: str = ""
    """What chose the rows of a column."""
    is_median: bool = False
    """Whether the kind of mean that the words ask for is the middle one."""

    @property
    def amounts(self) -> list[float]:
        """The operands, in the first one's unit where they have one."""
        first = self.operands[0].value
        assert isinstance(first, Quantity)
        converted = (
            first.in_own_unit(each.value) if isinstance(each.value, Quantity) else None
            for each in self.operands
        )
        pairs = zip(converted, self.operands, strict=True)
        return [each.amount if amount is None else amount for amount, each in pairs]

    @property
    def result(self) -> float | None:
        amounts = self.amounts
        first, second = amounts[:2]
        if self.operation == "share":
            second = fsum(amounts[1:])
        if self.operation in ("change", "ratio", "share") and not second:
            return None
        results: dict[Operation, Callable[[], float]] = {
            "difference": lambda: first - second,
            "change": lambda: (first - second) / second,
            "ratio": lambda: first / second,
            "share": lambda: first / second,
            "sum": lambda: fsum(amounts),
            "mean": lambda: (median if self.is_median else fmean)(amounts),
            "product": lambda: prod(amounts),
            "part": lambda: first * second / 100,
            "less": lambda: first * (1 - second / 100),
            "plus": lambda: first * (1 + second / 100),
            "bill": lambda: fsum(a * b for a, b in zip(amounts[::2], amounts[1::2], strict=True)),
        }
        return results[self.operation]()


def cues_in(wording: Wording) -> set[str]:
    words = wording.unhedged
    cues = {name for name, pattern in CUES.items() if pattern.search(words)}
    # In "at 92,080 km², it is smaller than Spain", the amount is not what it is smaller by.
    attached = re.search(
        rf"(?:by|extra|additional) □|□(?: \S+){{0,3}}? {CUES['comparison'].pattern}", words
    )
    return cues if attached or "□" not in words or "?" in words else cues - {"comparison"}


def operations_for(claimed: Quantity, wording: Wording) -> set[Operation]:
    """Return the operations that the words name, and that could give a value of this kind."""
    cues = cues_in(wording)
    is_share = claimed.dimension == "share"
    allowed: dict[Operation, object] = {
        # A rise from 20% to 25% is one of five points, and not of 5%.
        "difference": cues & (SUBTRACTS if not is_share or wording.is_bare else {"difference"}),
        "change": is_share and (cues & SUBTRACTS or wording.is_bare),
        "ratio": ("share" in cues or wording.is_bare or not cues)
        if is_share
        else "ratio" in cues or ("share" in cues and not claimed.unit),
        "share": is_share and ("share" in cues or not cues),
        "sum": "sum" in cues,
        "mean": "mean" in cues,
        "bill": not is_share and ("sum" in cues or any(counts_in(wording))),
        "product": not is_share and ("sum" in cues or any(counts_in(wording))),
        **dict.fromkeys(
            ("part", "less", "plus"), not is_share and cues & {"markup", "percent", "fall", "rise"}
        ),
    }
    if claimed.noun == "time":
        return {"ratio"}
    if claimed.noun and claimed.text.isalpha():  # "two go into each" divides nothing
        allowed["ratio"] = False
    if claimed.change in ("from", "to"):
        allowed = {name: allowed[name] for name in ("less", "plus") if claimed.change == "to"}
    return {name for name, is_allowed in allowed.items() if is_allowed}


def is_multiplier(value: Quantity) -> bool:
    is_count = value.noun or value.dimension in ("time", "mass", "volume", "length")
    is_plain = value.bound == "exact" and not value.ordinal and value.noun != "time"
    return bool(is_count) and is_plain and 1 < value.amount < 1000


def counts_in(wording: Wording) -> Iterator[Figure]:
    """Yield the "three nights" or "2 tickets" of the words themselves, as operands."""
    for value in wording.values:
        if not (isinstance(value, Quantity) and is_multiplier(value)):
            continue
        if value.unit or counts_things(wording.clause, value):
            name = wording.clause[value.span[0] :].split()[1:2]
            yield _count(value, "".join(name).strip(".,?"))


def _count(value: Value, name: str) -> Figure:
    fact = Fact(value.text, value.text, "claim")
    entry = Entry("", value.text, value, fact)
    return Figure(value, entry, Item(name, [entry], fact), "claim", "", 0, 0, 0)


def quoted(figure: Figure, wording: Wording) -> Quantity | None:
    """Return the amount in the words that repeats this figure, as in "from 40 to 50"."""
    for value in wording.values:
        if isinstance(value, Quantity):
            is_shortened = value.scale > 1 and value.bound == "exact" and value.step < value.scale
            if value.term == figure.value.term or (is_shortened and _shortens(value, figure)):
                return value
    return None


def _shortens(value: Quantity, figure: Figure) -> bool:
    stated = figure.value
    return isinstance(stated, Quantity) and abs(abs(stated.amount) - value.amount) <= value.step / 2


def closeness(figure: Figure, wording: Wording) -> float:
    name, column = figure.name, figure.column
    return (
        wording.share_of(name)
        + 0.25 * min(len(name & wording.terms), 4)
        + 0.7 * wording.share_of(column)
        + 0.3 * bool(column & wording.terms)
        + 0.2 * min(len((figure.about - name) & wording.terms), 3)
        + 0.25 * figure.item.is_total
        + 2 * bool(wording.values and quoted(figure, wording))
    )


def amounts_of(tables: Sequence[Table]) -> list[Figure]:
    return [
        figure
        for table in tables
        for figure in figures_of(table)
        if isinstance(figure.value, Quantity)
        and not (figure.kind == "grid" and figure.place == 0)
        and not _IDENTIFIES.search(figure.entry.column)
    ]


def formulas_for(
    operations: set[Operation], wording: Wording, tables: Sequence[Table]
) -> Iterator[Formula]:
    figures = amounts_of(tables)
    closest = heapq.nlargest(_CLOSEST, figures, key=lambda each: closeness(each, wording))
    formulas = list(_over(operations, wording, tables, figures, closest))
    groups = [
        set(each.operands) for each in formulas if each.grouping in ("section", "passage", "column")
    ]
    labels = frozenset().union(*(each.terms for each in closest if each.kind != "prose"))
    periods = [_periods(labels & wording.terms, kind) for kind in _PERIODS]
    for formula in formulas:
        if not (_is_of_another_period(formula, periods) or _misreads(formula, wording, groups)):
            yield formula


def _periods(terms: Terms, kind: re.Pattern[str]) -> Terms:
    return frozenset(filter(kind.fullmatch, terms))


def _is_of_another_period(formula: Formula, named: Sequence[Terms]) -> bool:
    """Say whether every operand is of a year, quarter or month other than those named."""
    return any(
        said
        and all(
            (own := _periods(each.terms, kind)) and own.isdisjoint(said)
            for each in formula.operands
        )
        for said, kind in zip(named, _PERIODS, strict=True)
    )


def _misreads(formula: Formula, wording: Wording, groups: Sequence[set[Figure]]) -> bool:
    """In prose, nothing but these checks tells a price from a total, or a part from its whole."""
    first, second = formula.operands[:2]
    if first.kind == "prose" and formula.operation == "share":
        # The part must be the one that the words name, if they name any.
        shared = frozenset.intersection(*(each.name for each in formula.operands))
        named = [each for each in formula.operands if (each.name - shared) & wording.terms]
        return bool(named) and first not in named
    if first.kind != "prose" or formula.grouping != "pair":
        return False
    if formula.operation == "product":
        return second.kind == "prose" and not _UNIT_PRICE.search(first.entry.fact.reading)
    if formula.operation == "ratio":
        return "□ of" in wording.clause and first.amount > second.amount
    is_named = all((a.terms - b.terms) & wording.terms for a, b in permutations((first, second)))
    is_part = any({first, second} < group for group in groups)
    return formula.operation in ("sum", "mean") and is_part and not is_named


def _over(
    operations: set[Operation],
    wording: Wording,
    tables: Sequence[Table],
    figures: Sequence[Figure],
    closest: Sequence[Figure],
) -> Iterator[Formula]:
    counts = list(counts_in(wording))
    for first, second in permutations([*closest, *counts], 2):
        yield from (Formula(name, (first, second)) for name in _for_pair(first, second, operations))
    for first, second in combinations(closest, 2):
        if _belong_together(first, second):
            pair = _oriented(first, second, wording)
            yield from (Formula(name, pair) for name in _SYMMETRIC if name in operations)
    if "bill" in operations and (lines := _as_ordered(counts, wording, closest)):
        yield Formula("bill", lines, "named")
    if not operations.isdisjoint(("sum", "mean", "bill", "share")):
        yield from _over_groups(operations, wording, tables, figures, closest)


def _as_ordered(
    counts: Sequence[Figure], wording: Wording, prices: Sequence[Figure]
) -> tuple[Figure, ...]:
    """Set each count of "two adults and one child" beside the price of what it counts."""
    (one,) = find_values("1")
    singles = (
        _count(one, name) for name in re.findall(r"(?i)\b(?:one|an?|1) (\w+)", wording.clause)
    )
    lines: list[Figure] = []
    for count in (*counts, *singles) if counts else ():
        fitting = (each for each in prices if count.name & each.terms and each not in lines)
        if price := next((each for each in fitting if _is_price(each)), None):
            lines += price, count
    return tuple(lines) if len(lines) > 2 else ()


def _is_price(figure: Figure) -> bool:
    is_money = isinstance(figure.value, Quantity) and figure.value.dimension == "money"
    return is_money or not figure.column.isdisjoint(MONEY)


def _is_share(figure: Figure) -> bool:
    return isinstance(figure.value, Quantity) and figure.value.dimension == "share"


def _belong_together(first: Figure, second: Figure) -> bool:
    in_line = first.shares_row(second) or first.shares_column(second)
    apart = first.kind != "grid" or first.table != second.table
    # A table may give its unit once for all its cells. A sentence gives it each time.
    units = {bool(getattr(each.value, "unit", None)) for each in (first, second)}
    is_mixed = "prose" in (first.kind, second.kind) and len(units) > 1
    return are_alike(first.value, second.value) and (in_line or apart) and not is_mixed


def _for_pair(first: Figure, second: Figure, operations: set[Operation]) -> Iterator[Operation]:
    is_amount = first.kind != "claim" and not _is_share(first)
    assert isinstance(second.value, Quantity)
    is_count = second.value.dimension not in ("money", "share") and second.amount > 1
    fits: dict[Operation, bool] = {
        "change": "claim" not in (first.kind, second.kind) and _belong_together(first, second),
        "ratio": first.kind != "claim" and _is_share(first) == _is_share(second),
        "product": is_amount and is_count and not first.shares_column(second),
        **dict.fromkeys(("part", "less", "plus"), is_amount and _is_share(second)),
    }
    if first.kind == "prose" and is_amount and is_count:
        fits["product"] = True
    return (name for name, is_fit in fits.items() if is_fit and name in operations)


def orientation(first: Figure, second: Figure, wording: Wording) -> int:
    """Return 1 if the words speak of the first against the second, -1 for the reverse, or 0."""
    parts = [getattr(quoted(each, wording), "change", None) for each in (first, second)]
    if "from" in parts and parts[0] != parts[1]:
        return 1 if parts[1] == "from" else -1
    against = re.search(r"(?i)\b(?:than|compared (?:with|to)|versus|as \w+ as)\b", wording.clause)
    if against:
        after = label_terms(wording.clause[against.end() :])
        own, its = first.terms - second.terms, second.terms - first.terms
        if lead := len(its & after) / (len(its) or 1) - len(own & after) / (len(own) or 1):
            return 1 if lead > 0 else -1
    return first.follows(second)


def _oriented(first: Figure, second: Figure, wording: Wording) -> tuple[Figure, Figure]:
    way = orientation(first, second, wording) or (1 if first.amount >= second.amount else -1)
    return (first, second) if way > 0 else (second, first)


def _over_groups(
    operations: set[Operation],
    wording: Wording,
    tables: Sequence[Table],
    figures: Sequence[Figure],
    closest: Sequence[Figure],
) -> Iterator[Formula]:
    rows: defaultdict[Item, list[Figure]] = defaultdict(list)
    columns: defaultdict[object, list[Figure]] = defaultdict(list)
    for figure in figures:
        rows[figure.item].append(figure)
        columns[_column_key(figure)].append(figure)
    groups: dict[tuple[Figure, ...], tuple[Grouping, str]] = {}
    for anchor in list({each.item: each for each in reversed(closest)}.values())[-_GROUPS:]:
        alike = tuple(each for each in rows[anchor.item] if are_alike(anchor.value, each.value))
        most = max(len(each.column & wording.terms) for each in alike) or 1
        groups[tuple(e for e in alike if time_of(e.entry.column) is not None)] = "row", ""
        groups[tuple(each for each in alike if "total" not in each.column)] = "row", ""
        for least in (1, most):
            groups[tuple(e for e in alike if len(e.column & wording.terms) >= least)] = (
                "periods",
                "",
            )
    by_id = {id(table): table for table in tables}
    anchors = {_column_key(each): each for each in reversed(closest)}
    for key, anchor in list(anchors.items())[-2 * _GROUPS :]:
        column = [each for each in columns[key] if are_alike(anchor.value, each.value)]
        groups |= _in_column(anchor, column, by_id[anchor.table], wording)
    for anchor in (each for each in closest[: 2 * _GROUPS] if each.kind == "prose"):
        # Prose has no columns. Its amounts of one kind are those that share the claim's words.
        if shared := anchor.terms & wording.terms:
            alike = tuple(each for each in columns[_column_key(anchor)] if shared <= each.terms)
            groups[alike] = "column", ""
    for group, (grouping, condition) in groups.items():
        if len(group) < 2:
            continue
        wanted = (name for name in _SYMMETRIC[1:] if name in operations)
        is_median = "median" in wording.terms
        yield from (Formula(name, group, grouping, condition, is_median) for name in wanted)
        if "share" in operations and grouping in ("column", "section", "passage", "row"):
            parts = (each for each in closest[:_GROUPS] if each in group and not _is_share(each))
            yield from (Formula("share", (part, *group), grouping) for part in parts)
        if "bill" in operations and (lines := _with_quantities(group, rows)):
            yield Formula("bill", lines, grouping, condition)


def _column_key(figure: Figure) -> object:
    if figure.kind == "prose" and isinstance(figure.value, Quantity):
        return figure.table, figure.entry.fact.source, figure.value.dimension
    return figure.table, figure.place if figure.kind == "grid" else figure.entry.column


def _in_column(
    anchor: Figure, column: Sequence[Figure], table: Table, wording: Wording
) -> dict[tuple[Figure, ...], tuple[Grouping, str]]:
    parts = [each for each in column if not each.item.is_total]
    groups: dict[tuple[Figure, ...], tuple[Grouping, str]] = {}
    common: Terms = frozenset.intersection(*(each.name for each in column))
    named = (each for each in column if wording.share_of(each.name - common) >= _NAMED)
    groups[tuple(named)] = "named", ""
    if table.kind == "prose":
        fact = anchor.entry.fact
        groups[tuple(parts)] = "passage", ""
        same = (e for e in parts if e.entry.fact is fact or e.entry.fact.lead == fact.lead != "")
        groups[tuple(same)] = "section", ""
    else:
        groups[tuple(each for each in parts if each.item.about == anchor.item.about)] = (
            "section",
            "",
        )
    if table.kind != "prose" and table.is_whole:
        groups[tuple(parts)] = "column", ""
        selection = select(table, wording)
        kept = set(selection.items)
        if len(chosen := tuple(each for each in parts if each.item in kept)) < len(parts):
            groups[chosen] = "chosen", selection.words
    return groups


def _with_quantities(
    prices: Sequence[Figure], rows: dict[Item, list[Figure]]
) -> tuple[Figure, ...]:
    """Set each price beside its row's quantity, if every row has one."""
    lines: list[Figure] = []
    for price in prices:
        counts = (each for each in rows[price.item] if each.column <= QUANTITY_COLUMN)
        count = next((each for each in counts if each.column and each is not price), None)
        if not count or not _is_price(price) or "total" in price.column:
            return ()
        lines += price, count
    return tuple(lines)
