"""Finding the rows that sum a table up, and are none of its records."""

import math
import re
from collections.abc import Sequence

from .cells import number_in

_TOTAL = re.compile(r"(?:grand |sub[- ]?)?totals?|sum", re.IGNORECASE)
_SAYS_TOTAL = re.compile(r"\b(?:sub)?totals?\b|\bsum\b", re.IGNORECASE)
_AVERAGE = re.compile(r"average|mean|avg\.?", re.IGNORECASE)
_MANY_ROWS = 6
_MAX_LABEL = 80


class _Sum:
    def __init__(self) -> None:
        self.whole = self.part = self.largest = 0.0
        self.count = 0
        self.has_negatives = False

    def add(self, number: float) -> None:
        self.whole += number
        self.part += number
        self.count += 1
        self.largest = max(self.largest, number)
        self.has_negatives |= number < 0

    def is_total(self, number: float) -> bool:
        sums = self.whole, self.part
        return number != 0 and any(math.isclose(number, each, abs_tol=0.0051) for each in sums)

    def is_average(self, number: float) -> bool:
        return self.count > 1 and math.isclose(number, self.whole / self.count, rel_tol=0.005)


class Totals:
    """Is given a table's rows in order. A label alone can mislead, and so can a sum alone."""

    def __init__(self, width: int) -> None:
        self._sums = [_Sum() for _ in range(width)]
        self._rows = 0

    def kind_of(self, values: Sequence[str], name: str, is_last: bool) -> str | None:
        """Return "total" or "average" for such a row. `name` is its cell among the rows' names."""
        numbers = list(map(number_in, values))
        pairs = [(each, n) for each, n in zip(self._sums, numbers, strict=True) if n is not None]
        words = [text for text, n in zip(values, numbers, strict=True) if n is None and text]
        words = [text.rstrip(":") for text in words if text.strip("-–—")]
        kind = self._kind(pairs, words, name, is_last)
        for each, number in pairs:
            if kind is None:
                each.add(number)
            elif kind == "total":
                each.part = 0.0
        self._rows += kind is None
        return kind

    def _kind(
        self, pairs: Sequence[tuple[_Sum, float]], words: Sequence[str], name: str, is_last: bool
    ) -> str | None:
        label = " ".join(words)
        if words[1:] and not _SAYS_TOTAL.search(label[:_MAX_LABEL]):
            return None
        if _AVERAGE.fullmatch(label):
            return "average" if any(each.is_average(n) for each, n in pairs) else None
        if not (is_last or not name or _SAYS_TOTAL.search(label)):
            return None
        summed = sum(each.is_total(number) for each, number in pairs)
        if _TOTAL.fullmatch(label):
            # A total may be stale or rounded. But one below its parts is a company called Total.
            could_be = any(each.has_negatives or n >= each.largest for each, n in pairs)
            is_total = bool(summed) or could_be or not pairs or label.lower() != "total"
        elif _SAYS_TOTAL.search(label) or not name:
            is_total = bool(summed) and self._rows > (not label)
        else:  # "All regions", or a total in another language
            is_total = 0 < summed == len(pairs) and self._rows >= (3 if summed > 1 else _MANY_ROWS)
        return "total" if is_total else None
