"""Gathering rows, records and list items into the tables that they came from."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import groupby
from math import isclose

from ..text.terms import words_of_key
from ..types import Entry, Fact, Item, Role, Table
from ..values import Quantity, Value
from ..values.clauses import sole_value

_TOTAL = re.compile(r"(?i)(?:^|\b(?:grand|sub-?) ?)totals?\b|\btotals?:?$|^(?:all|overall|sum)$")
# A list's element, or an object under a key with digits in it, which is an id and not a field.
_ELEMENT = re.compile(r"(.*)(?:\[\d+\]|\.[^.\[]*\d{3}[^.\[]*(?=\.))")
_MANY_ROWS = 6
_LINE_NUMBER = re.compile(r":\d+$")


class Tables:
    """A reference's tables, found by any of their facts."""

    def __init__(self, facts: Sequence[Fact]) -> None:
        tables = [*_grids(facts), *_records(facts), *_lists(facts)]
        self._places: dict[int, tuple[int, ...]] = {}
        for place, table in enumerate(tables):
            alone = (place,)  # nearly every fact is in one table, and so shares this
            for item in table.items:
                for key in {id(item.fact), *(id(entry.fact) for entry in item.entries)}:
                    others = self._places.get(key, ())
                    self._places[key] = others if place in others else others + alone
        self._tables = tables
        # "I found ten" has no word of the results that it counts.
        results = (at for at, table in enumerate(tables) if table.items[0].fact.role == "tool")
        self._results = set(results)

    def around(self, facts: Sequence[Fact]) -> list[Table]:
        places = self._results.union(*(self._places.get(id(fact), ()) for fact in facts))
        return [self._tables[place] for place in sorted(places)]


def _grids(facts: Sequence[Fact]) -> Iterator[Table]:
    rows = ((fact, fact.row) for fact in facts if fact.row and fact.row.cells)
    for _, group in groupby(rows, lambda each: (each[0].source, each[1].table)):
        items: list[Item] = []
        for fact, row in group:
            if not items:
                title = f"{fact.lead.removesuffix(row.section).rstrip(': ')} {row.cells[0].column}"
            name = row.cells[0].value
            entries = [
                Entry(cell.column, cell.value, sole_value(cell.value or cell.written), fact)
                for cell in row.cells
            ]
            has_amounts = any(isinstance(entry.value, Quantity) for entry in entries[1:])
            is_total = has_amounts and bool(_TOTAL.search(name) or (items and not name))
            items.append(Item(name, entries, fact, row.section, is_total))
        if _adds_up_the_rest(items):
            items[-1] = replace(items[-1], is_total=True)
        yield Table(title.strip(), "grid", items)


def _adds_up_the_rest(items: Sequence[Item]) -> bool:
    """Say whether the last row is a total, though it is called "Group" or the like."""
    columns = zip(*([entry.value for entry in item.entries[1:]] for item in items), strict=False)
    amounts = ([each.amount for each in column if isinstance(each, Quantity)] for column in columns)
    sums = sum(
        len(column) == len(items) and column[-1] != 0 and isclose(sum(column[:-1]), column[-1])
        for column in amounts
    )
    return len(items) > 2 and sums >= (2 if len(items) < _MANY_ROWS else 1)


def _records(facts: Sequence[Fact]) -> Iterator[Table]:
    tables: defaultdict[Hashable, dict[Hashable, list[Fact]]] = defaultdict(dict)
    seen: defaultdict[str, dict[str, int]] = defaultdict(dict)
    repeats: dict[str, int] = {}  # a tool that is called twice gives two results of one name
    first_keys: dict[Hashable, str] = {}
    value_of = cache(sole_value)
    for fact in facts:
        if fact.kind != "field" or fact.path is None or not fact.triple:
            continue
        paths = seen[fact.source]
        paths[fact.path] = paths.get(fact.path, 0) + 1
        repeats[fact.source] = max(repeats.get(fact.source, 0), paths[fact.path])
        record = fact.source, repeats[fact.source]
        own, parent = _place(fact.path)
        family: Hashable = record, parent, own.endswith("]")
        if not own:  # whole records belong together if they open with the same field
            family = first_keys.setdefault(record, fact.path), _file_of(fact.source, fact.role)
        tables[family].setdefault((record, own), []).append(fact)
        if fact.text.endswith("]") and fact.triple[2] != "none":
            yield _short_list(fact, *fact.triple)
    for members in tables.values():
        groups = list(members.values())
        first = groups[0][0]
        own, parent = _place(first.path or "")
        has_names = len({group[0].owners for group in groups}) > 1 or len(groups) == 1
        items = [_record(group, has_names, value_of) for group in groups]
        owners = first.owners[: len(first.owners) - (has_names and len(groups) > 1)]
        keys = words_of_key(re.sub(r"\[\d+\]", "", parent).rpartition(".")[2])
        title = (
            " ".join(filter(None, (*owners, keys))) if own else _file_of(first.source, first.role)
        )
        yield Table(title, "records", items)


@lru_cache(maxsize=64)
def _file_of(source: str, role: Role) -> str:
    """Return the name of the file or the tool that a record came from, if it says anything."""
    if role == "tool":
        return words_of_key(source)
    found = re.search(r"([^/\\]+)\.(?:csv|tsv|jsonl?)\b", _LINE_NUMBER.sub("", source))
    return words_of_key(found[1]) if found else ""


@lru_cache(maxsize=1024)
def _place(path: str) -> tuple[str, str]:
    """Return the path of the object that a field belongs to, and of what holds that object."""
    if element := _ELEMENT.match(path):
        return element[0], element[1]
    own = path.rpartition(".")[0]
    return own, own.rpartition(".")[0]


def _record(
    fields: Sequence[Fact], has_name: bool, value_of: Callable[[str], Value | None]
) -> Item:
    first = fields[0]
    own = _place(first.path or "")[0]
    triples = [(fact, fact.triple) for fact in fields if fact.triple]
    entries = [Entry(label, text, value_of(text), fact) for fact, (_, label, text) in triples]
    key = "" if own.endswith("]") else words_of_key(own.rpartition(".")[2])
    name = first.owners[-1] if first.owners and has_name else ""
    if key and not (name and key.isdigit()):
        name = key
    elif not name:
        named_first = sorted(entries, key=lambda entry: not entry.column.endswith("name"))
        words = (entry.text for entry in named_first if entry.value is None)
        name = next(words, entries[0].text if len(entries) > 1 and not has_name else first.lead)
    return Item(name, entries, first, first.lead, bool(_TOTAL.search(name)))


def _short_list(fact: Fact, owner: str, label: str, text: str) -> Table:
    items = [
        Item(each, [Entry(label, each, sole_value(each), fact)], fact) for each in text.split(", ")
    ]
    # An item with a comma in it cannot be told from two.
    is_whole = '"' not in fact.text or fact.text.count('", "') == len(items) - 1
    return Table(f"{owner} {label}".strip(), "list", items, is_whole)


def _lists(facts: Sequence[Fact]) -> Iterator[Table]:
    opening = (fact for fact in facts if fact.opens_item and fact.lead)
    for (_, lead), group in groupby(opening, lambda fact: (fact.source, fact.lead)):
        yield Table(lead, "list", [Item(fact.reading, (), fact) for fact in group])
