"""Passages as facts, one a sentence."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from ..system.limits import MAX_TEXT, require_within
from ..text.segment import segment
from ..text.structured import is_json
from ..types import Fact, Role, Sentence
from .grids import grid_facts

_TABLE_KINDS = ("header", "row")
_NOTES, _CAPTION = 2, 40  # sentences before a table, and after it, that may give its scale
_LINE_START = re.compile(r"^(?:[-*+•] ?)?\Z", re.MULTILINE)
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
    if is_json(text):
        yield from _sentence_facts(sentences, [], text, source)
        return
    runs = _runs(sentences)
    for place, run in enumerate(runs):
        if run[0].kind not in _TABLE_KINDS:
            yield from _sentence_facts(run, runs[place + 1 : place + 2], text, source)
            continue
        before = runs[place - 1][-1 : -1 - _NOTES : -1] if place else []
        # What follows a table is its caption, unless it leads into another table.
        after = runs[-1][:_CAPTION] if place == len(runs) - 2 else []
        notes = [each.text for each in (*before, *after) if each.kind not in _TABLE_KINDS]
        yield from grid_facts(run, notes, source)


def _runs(sentences: Sequence[Sentence]) -> list[list[Sentence]]:
    """Divide a passage into its tables and what lies between them."""
    runs: list[list[Sentence]] = []
    for sentence in sentences:
        in_table = sentence.kind in _TABLE_KINDS
        if not runs or sentence.kind == "header" or in_table != (runs[-1][-1].kind in _TABLE_KINDS):
            runs.append([])
        runs[-1].append(sentence)
    return runs


def _sentence_facts(
    sentences: Sequence[Sentence], later: Sequence[Sequence[Sentence]], text: str, source: str
) -> Iterator[Fact]:
    followers = [*sentences[1:], *(run[-1] for run in later)]
    for sentence, following in zip_longest(sentences, followers):
        # A short title goes with each sentence under it, and says nothing by itself.
        is_title = (
            sentence.kind == "heading"
            and len(sentence.text.split()) <= _TITLE_WORDS
            and following
            and following.lead.endswith(sentence.text)
            and not any(map(str.isdigit, sentence.text))
        )
        if sentence.text.strip() and not is_title:
            yield Fact(
                text=sentence.plain.source,
                reading=sentence.text,
                source=source,
                lead=sentence.lead,
                span=(sentence.start, sentence.end),
                owners=tuple(sentence.text[slice(*span)] for _, span in sentence.cells[:1]),
                opens_item=sentence.kind == "item"
                and bool(_LINE_START.search(text, max(0, sentence.start - 8), sentence.start)),
            )
