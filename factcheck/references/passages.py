"""Passages as facts, one a sentence."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from ..system.limits import MAX_TEXT, require_within
from ..text.segment import segment
from ..types import Fact, Role

_TITLE_WORDS = 5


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
    sentences = segment(text)
    for sentence, following in zip_longest(sentences, sentences[1:]):
        # A short title goes with each sentence under it, and says nothing by itself.
        is_title = (
            sentence.kind == "heading"
            and len(sentence.text.split()) <= _TITLE_WORDS
            and following
            and following.lead.endswith(sentence.text)
            and not any(map(str.isdigit, sentence.text))
        )
        if sentence.kind != "header" and sentence.text.strip() and not is_title:
            yield Fact(
                text=sentence.plain.source,
                reading=sentence.text,
                source=source,
                lead=sentence.lead,
                span=(sentence.start, sentence.end),
                # A table's row is about what its first cell names.
                owners=tuple(sentence.text[slice(*span)] for _, span in sentence.cells[:1]),
            )
