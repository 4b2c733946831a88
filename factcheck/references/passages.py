"""Passages as facts, one a sentence."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..text.segment import segment
from ..types import Fact, Role


@dataclass(frozen=True)
class Passage:
    """A passage or record with a name of your own, which evidence from it gives as its `source`."""

    content: str | Mapping[str, Any]
    source: str
    role: Role = "context"
    """Where it came from. A `user`'s words count only where all other sources are silent."""


def passage_facts(text: str, source: str) -> Iterator[Fact]:
    for sentence in segment(text):
        if sentence.kind != "header" and sentence.text.strip():
            yield Fact(
                text=sentence.plain.source,
                reading=sentence.text,
                source=source,
                lead=sentence.lead,
                span=(sentence.start, sentence.end),
            )
