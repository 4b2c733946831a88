"""A sentence, and its way back to the text that it came from."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, Self

from .rewrite import Edit, Rewrite, Span

SentenceKind = Literal["prose", "item", "row", "heading", "header", "code"]
TELLING_SYMBOLS = "✓✔✅☑✗✘✖❌❎🚫⛔👍👎👌💯★☆⭐"
"""Those that answer or rate. Other emoji are ornament."""


@dataclass(frozen=True)
class Sentence:
    """One sentence, list item or table row, with its markup removed."""

    start: int
    plain: Rewrite
    kind: SentenceKind = "prose"
    lead: str = ""
    """The heading or introduction that it stands under."""
    cells: tuple[tuple[str, Span], ...] = ()
    """For a table row, each column's header and the place of its cell in `text`."""
    answers: bool = False
    """Whether it opens with a yes or no to the question."""
    proposes: bool = False
    """Whether it was a part of a question or a plan, as in "Shall I book a table for four?"."""
    actions: tuple[Span, ...] = ()
    """Where, in the original string, it says that something has been carried out."""

    @property
    def text(self) -> str:
        return self.plain.text

    @property
    def end(self) -> int:
        return self.start + len(self.plain.source)

    def locate(self, span: Span) -> Span:
        """Turn a span of `text` into offsets in the original string."""
        start, end = self.plain.to_source(span)
        return self.start + start, self.start + end

    def edited(self, edits: Iterable[Edit]) -> Self:
        """Apply edits to `text`. The sentence keeps its way back."""
        plain = self.plain
        placed = [
            Edit(*plain.to_source((start, end)), text)
            for start, end, text in edits
            if start < end or text
        ]
        return replace(self, plain=Rewrite(plain.source, [*placed, *plain.edits]))


def says_something(text: str) -> bool:
    """A word does, and so can a tick or a thumb. Punctuation and other emoji do not."""
    return any(each.isalnum() or each in TELLING_SYMBOLS for each in text)
