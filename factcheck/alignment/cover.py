"""Greedy cover: the pieces of evidence that between them hold a claim's terms."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence


class Cover:
    """`shares` says what each piece's terms are worth. One that is covered keeps `repeat` of it."""

    def __init__(self, shares: Sequence[Mapping[str, float]], repeat: float = 0.0) -> None:
        self._shares, self._repeat = shares, repeat
        self._covered: Counter[str] = Counter()
        self._remaining = list(range(len(shares)))
        self._gains: dict[int, float] = {}
        self._is_ranked = False

    def gain(self, piece: int) -> float:
        if (gain := self._gains.get(piece)) is None:
            covered, shares = self._covered, self._shares[piece].items()
            gain = sum(share * self._repeat ** min(covered[term], 2) for term, share in shares)
            self._gains[piece] = gain
        return gain

    def best_first(self, rank: Callable[[int], float]) -> Iterator[int]:
        """Offer each piece once, ranking those that are left anew after each that is taken."""
        while self._remaining:
            if not self._is_ranked:
                self._remaining.sort(key=lambda piece: (rank(piece), -piece))
                self._is_ranked = True
            yield self._remaining.pop()

    def take(self, piece: int) -> None:
        changed = {term for term in self._shares[piece] if self._covered[term] < 2}
        self._covered.update(self._shares[piece].keys())
        self._is_ranked = False
        for other in list(self._gains) if changed else ():
            if not changed.isdisjoint(self._shares[other]):
                del self._gains[other]

    def keep_only(self, wanted: Callable[[int], bool]) -> None:
        self._remaining = list(filter(wanted, self._remaining))
