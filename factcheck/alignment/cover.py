"""Greedy cover: the pieces of evidence that between them hold a claim's terms."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence


class Cover:
    """`shares` says what each piece's terms are worth. One that is covered keeps `repeat` of it."""

    def __init__(self, shares: Sequence[Mapping[str, float]], repeat: float = 0.0) -> None:
        self._shares, self._repeat = shares, repeat
        self._covered: Counter[str] = Counter()
        self._remaining = list(range(len(shares)))

    def gain(self, piece: int) -> float:
        shares = self._shares[piece].items()
        return sum(share * self._repeat ** min(self._covered[term], 2) for term, share in shares)

    def best_first(self, rank: Callable[[int], float]) -> Iterator[int]:
        """Offer each piece once, ranking those that are left anew after each."""
        while self._remaining:
            self._remaining.remove(best := max(self._remaining, key=rank))
            yield best

    def take(self, piece: int) -> None:
        self._covered.update(self._shares[piece].keys())

    def keep_only(self, wanted: Callable[[int], bool]) -> None:
        self._remaining = list(filter(wanted, self._remaining))
