"""Edited text that remembers where each character came from."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import NamedTuple

Span = tuple[int, int]


class Edit(NamedTuple):
    """Replace `source[start:end]` with `text`."""

    start: int
    end: int
    text: str


def overlap(first: Span, second: Span) -> bool:
    return max(first[0], second[0]) < min(first[1], second[1])


def hull(spans: Iterable[Span]) -> Span:
    starts, ends = zip(*spans, strict=True)
    return min(starts), max(ends)


class Rewrite:
    """`source` with `edits` applied. Of two edits that overlap, the earlier one wins."""

    __slots__ = ("_ends", "_starts", "edits", "source", "text")

    def __init__(self, source: str, edits: Iterable[Edit] = ()) -> None:
        self.source = source
        self.edits: list[Edit] = []
        self._starts: list[int] = []
        self._ends: list[int] = []
        pieces: list[str] = []
        read = written = 0
        for edit in sorted(edits, key=lambda edit: (edit.start, edit.end > edit.start, -edit.end)):
            if edit.start < read:
                continue
            pieces += source[read : edit.start], edit.text
            written += edit.start - read
            self.edits.append(edit)
            self._starts.append(written)
            written += len(edit.text)
            self._ends.append(written)
            read = edit.end
        self.text = "".join(pieces) + source[read:]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rewrite) and (self.source, self.edits) == (
            other.source,
            other.edits,
        )

    def __hash__(self) -> int:
        return hash((self.source, self.text))

    def __repr__(self) -> str:
        return f"Rewrite({self.source!r}, {self.edits!r})"

    def to_source(self, span: Span) -> Span:
        """Map a span of `text` back. Replaced words map to all that they replaced."""
        start, end = span
        if (index := bisect_right(self._starts, start) - 1) >= 0:
            edit, past = self.edits[index], start - self._ends[index]
            start = edit.start if past < 0 else edit.end + past
        if (index := bisect_left(self._starts, end) - 1) >= 0:
            end = self.edits[index].end + max(0, end - self._ends[index])
        return start, max(start, end)

    def excerpt(self, span: Span) -> str:
        """Return what a span of `source` has become, leaving out insertions at its ends."""
        start, end = span
        inside = (
            Edit(edit.start - start, edit.end - start, edit.text)
            for edit in self.edits
            if start <= edit.start < end and start < edit.end <= end
        )
        return Rewrite(self.source[start:end], inside).text
