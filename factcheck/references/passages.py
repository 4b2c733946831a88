"""Passages as facts, one a sentence."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..text.segment import segment
from ..types import Fact


@dataclass(frozen=True)
class Passage:
    """A passage with a name of your own, which evidence from it gives as its `source`."""

    text: str
    source: str


def passage_facts(passage: Passage) -> Iterator[Fact]:
    for sentence in segment(passage.text):
        if sentence.kind != "header" and sentence.text.strip():
            yield Fact(
                text=sentence.plain.source,
                reading=sentence.text,
                source=passage.source,
                lead=sentence.lead,
                span=(sentence.start, sentence.end),
            )
