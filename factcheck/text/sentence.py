"""A sentence, and its way back to the text that it came from."""

from dataclasses import dataclass
from typing import Literal

from .rewrite import Rewrite, Span

SentenceKind = Literal["prose", "item", "row", "heading", "header", "code"]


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
