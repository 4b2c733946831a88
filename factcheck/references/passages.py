"""Passages as facts, one a sentence."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..limits import MAX_TEXT, require_within
from ..text.segment import segment
from ..types import Fact, Role


@dataclass(frozen=True)
class Passage:
    """A passage or record with a name of your own, which evidence from it gives as its `source`."""

    content: str | Mapping[str, Any]
    source: str
    role: Role = "context"
    """Where it came from. A `user`'s words count only where all other sources are silent."""
    earlier: bool = False
    """Whether it came before the conversation's last question."""


def passage_facts(text: str, source: str) -> Iterator[Fact]:
    require_within(len(text), MAX_TEXT, source)
    for sentence in segment(text):
        if sentence.kind != "header" and sentence.text.strip():
            yield Fact(
                text=sentence.plain.source,
                reading=sentence.text,
                source=source,
                lead=sentence.lead,
                span=(sentence.start, sentence.end),
                # A table's row is about what its first cell names.
                owners=tuple(sentence.text[slice(*span)] for _, span in sentence.cells[:1]),
            )
