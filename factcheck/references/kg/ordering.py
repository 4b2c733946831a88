"""Making a file and its index agree on which facts come within a limit."""

from collections.abc import Sequence

from .store import Pattern, Store, Triple

_COMPARED = 1000


class OrderedStore:
    """Gives a subject's first facts in the order of their text, not in the store's own."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def match(self, patterns: Sequence[Pattern]) -> list[list[Triple]]:
        wider = [
            each._replace(limit=max(each.limit, _COMPARED)) if each.subject else each
            for each in patterns
        ]
        return [
            sorted(found)[: pattern.limit] if pattern.subject else found
            for pattern, found in zip(patterns, self._store.match(wider), strict=True)
        ]
