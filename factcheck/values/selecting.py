"""The rows of a table that a claim's words pick out: "the pending orders over $50"."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..types import Entry, Item, Table
from .figures import Terms, Wording, are_alike, label_terms
from .kinds import SIDE, Date, Quantity

_FLAGS = {"yes": True, "true": True, "no": False, "false": False}
_DENIAL = re.compile(r"(?i)(?:\b(?:not|no|non|without|except|excluding)|n't)[ -](?:\w+ )?(\w+)")
_LISTS_YEARS = re.compile(r"\b[Ii]n \d{4}(?:, \d{4})*,? (?:and|or) (?:in )?\d{4}\b")


class Condition(NamedTuple):
    words: str
    terms: Terms
    holds: Callable[[Entry], bool]
    column: str


class Selection(NamedTuple):
    items: list[Item]
    conditions: list[Condition]

    @property
    def words(self) -> str:
        return " and ".join(each.words for each in self.conditions)

    @property
    def terms(self) -> Terms:
        return frozenset().union(*(each.terms for each in self.conditions))


def columns_of(table: Table) -> dict[str, list[Entry]]:
    columns: defaultdict[str, list[Entry]] = defaultdict(list)
    for item in table.items:
        for entry in () if item.is_total else item.entries:
            columns[entry.column].append(entry)
    return columns


def select(table: Table, wording: Wording, ignoring: Terms = frozenset()) -> Selection:
    """Keep the rows that meet every condition in the words. Totals are never among them."""
    columns = columns_of(table)
    said = wording.terms - ignoring
    denied = label_terms(" ".join(_DENIAL.findall(wording.clause)))
    conditions = [
        *(each for name, cells in columns.items() for each in _on_words(name, cells, said, denied)),
        *_on_values(columns, wording),
    ]
    items = [
        item
        for item in table.items
        if not item.is_total
        and all(
            any(entry.column == each.column and each.holds(entry) for entry in item.entries)
            for each in conditions
        )
    ]
    return Selection(items, conditions)


def _on_words(
    column: str, entries: Sequence[Entry], said: Terms, denied: Terms
) -> Iterator[Condition]:
    texts = dict.fromkeys(entry.text for entry in entries if entry.value is None)
    label = label_terms(column)
    if texts and all(text.lower() in _FLAGS for text in texts):
        if label and label <= said:
            wanted = label.isdisjoint(denied)
            words = f"{column}: {'yes' if wanted else 'no'}"
            yield Condition(words, label, lambda e: _FLAGS.get(e.text.lower()) == wanted, column)
        return
    named = {text: terms for text in texts if (terms := label_terms(text[:80])) and terms <= said}
    # "Basic Economy" does not name "Economy" too.
    longest = [text for text in named if not any(named[text] < other for other in named.values())]
    if longest:
        terms = frozenset().union(*(named[text] for text in longest))
        wanted = terms.isdisjoint(denied)
        words = f"{column}: {'' if wanted else 'not '}{' or '.join(longest)}"
        yield Condition(words, terms | label, lambda e: (e.text in longest) == wanted, column)


def _on_values(columns: dict[str, list[Entry]], wording: Wording) -> Iterator[Condition]:
    found: list[Condition] = []
    for value in wording.values:
        is_bound = isinstance(value, Quantity) and SIDE[value.bound]
        if not (is_bound or isinstance(value, Date)):
            continue
        fitting = [
            name
            for name, entries in columns.items()
            if any(entry.value and are_alike(value, entry.value) for entry in entries[:20])
        ]
        ranked = sorted(fitting, key=lambda name: -_fit(name, columns[name], value, wording))
        fits = [_fit(name, columns[name], value, wording) for name in ranked[:2]]
        if len(ranked) == 1 or (ranked and fits[0] > fits[1]):
            side = ("", "after ", "before ")[value.side if isinstance(value, Date) else 0]
            words = f"{ranked[0]}: {side}{value.text}"
            found.append(
                Condition(words, label_terms(words), _meets(value, wording.clause), ranked[0])
            )
    # A date is in one year or the other, though the words say "in 2019 and 2020".
    if (
        len(found) > 1
        and _LISTS_YEARS.search(wording.clause)
        and len({c.column for c in found}) == 1
    ):
        words = " or ".join(each.words for each in found)
        yield Condition(
            words, label_terms(words), lambda e: any(c.holds(e) for c in found), found[0].column
        )
    else:
        yield from found


def _fit(column: str, entries: Sequence[Entry], value: object, wording: Wording) -> float:
    first = entries[0].value
    is_money = isinstance(value, Quantity) and value.dimension == "money"
    has_unit = isinstance(value, Quantity) and isinstance(first, Quantity) and value.unit
    return (
        wording.share_of(label_terms(column))
        + bool(has_unit and isinstance(first, Quantity) and first.unit)
        + bool(is_money and not label_terms(column).isdisjoint(MONEY))
    )


MONEY = label_terms("price cost fee fare amount total charge salary revenue rent balance pay")


def meets_bound(bound: Quantity, amount: float) -> bool:
    if amount == bound.amount:
        return bound.bound not in ("above", "below")
    return SIDE[bound.bound] * (amount - bound.amount) > 0


def _meets(value: object, clause: str) -> Callable[[Entry], bool]:
    def holds(entry: Entry) -> bool:
        if isinstance(value, Quantity) and isinstance(entry.value, Quantity):
            amount = value.in_own_unit(entry.value)
            return amount is not None and meets_bound(value, amount)
        if not (isinstance(value, Date) and isinstance(entry.value, Date)):
            return False
        word = clause[: value.span[0]].lower().split()[-1:]
        if value.admits(entry.value):
            return True
        if value.follows_from(entry.value):
            return word not in (["before"], ["after"])
        order = entry.value.order(value)
        return bool(order) and word in ([["after"], ["since"]] if order > 0 else [["before"]])

    return holds
