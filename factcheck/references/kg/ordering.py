"""Which facts a look-up gives, alike from a file and from its index."""

from collections.abc import Sequence

from .store import Pattern, Store, Triple
from .vocabulary import REPORT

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
        return list(map(_first, patterns, self._store.match(wider)))


def _first(pattern: Pattern, found: list[Triple]) -> list[Triple]:
    if pattern.subject:
        return sorted(found)[: pattern.limit]
    # A report is evidence only for a sentence that names its speaker, even in a small graph.
    return found if pattern.relation else [each for each in found if each.relation != REPORT]
