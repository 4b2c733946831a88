"""Finding the records that a sentence is about, among many that look alike."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ..text.terms import terms_of
from ..types import Fact, Query

_MAX_TERMS = 12
_MIN_RECORDS = 4
_ID_KEYS = frozenset({"id", "sku", "code", "product id", "item number"})

Name = tuple[str, ...]


class RecordNames:
    def __init__(self, facts: Iterable[Fact]) -> None:
        own: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        bearers: defaultdict[str, dict[tuple[str, ...], None]] = defaultdict(dict)
        for index, fact in enumerate(facts):
            if fact.path is None or fact.row:
                continue
            own[fact.owners].append(index)
            for name in fact.owners:
                bearers[name][fact.owners] = None
            if fact.owners and fact.triple and fact.triple[1].lower() in _ID_KEYS:
                bearers[fact.triple[2]][fact.owners] = None
        self._own = dict(own)
        self._bearers: dict[Name, list[tuple[str, ...]]] = {}
        for name, records in bearers.items() if len(own) >= _MIN_RECORDS else ():
            # A bare number or letter is far more often an amount or a word than a name.
            if len(name) > 2 and not name.isdigit():
                self._bearers.setdefault(tuple(terms_of(name)), []).extend(records)
        self._in_names = {term for name in self._bearers for term in name}

    def named_in(self, query: Query) -> list[int]:
        """Return the facts of the records that the statement names, and the text before it."""
        said = terms_of(query.statement)
        names = {*self._names(said), *self._names(terms_of(query.background))}
        # "The Brisa" may be short for a record that is not among them.
        capitalised = (word for word in query.statement.split()[1:] if word[0].isupper())
        stray = self._in_names.intersection(terms_of(" ".join(capitalised))).difference(*names)
        if stray:
            return []
        records = {
            record[:depth]
            for name in names
            for record in self._bearers[name]
            for depth in range(1, len(record) + 1)
        }
        return sorted(index for record in records for index in self._own.get(record, ()))

    def _names(self, terms: list[str]) -> Iterator[Name]:
        """Yield the longest names, from the left."""
        start = 0
        while start < len(terms):
            runs = (tuple(terms[start : start + size]) for size in range(_MAX_TERMS, 0, -1))
            name = next((run for run in runs if run in self._bearers), ())
            start += len(name) or 1
            if name:
                yield name
