"""Passages as facts, one a sentence."""

import json
import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from ..system.limits import MAX_TEXT, require_within
from ..text.rewrite import Edit, Rewrite, Span
from ..text.segment import segment
from ..text.structured import is_json, json_end
from ..types import Fact, Role, Sentence
from .footnotes import scaled_footnotes
from .grids import grid_facts
from .records import record_facts

_TABLE_KINDS = ("header", "row")
_NOTES, _CAPTION = 8, 40  # sentences before a table, and after it, that may give its scale
_LINE_START = re.compile(r"^(?:[-*+•] ?)?\Z", re.MULTILINE)
_TITLE_WORDS = 5
_NUMBERING = re.compile(r"^\d{1,2}(?:\.\d{1,2})*[.)] ")
_STRUCK = re.compile(r"(?<![~\w])~~(?=[^\s~])[^~\n]*(?<=\S)~~(?!~)")
_RECORD_START = re.compile(r'(?:^ *|: )(?=(?:\[\s*)?\{\s*")', re.MULTILINE)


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
    if is_json(text):
        yield from _sentence_facts(segment(text), [], text, source)
        return
    blocks = deque(_json_blocks(text))
    # Blanked, not cut, so that the offsets of evidence still fit the passage.
    blanks = [Edit(start, end, "\n" * (end - start)) for (start, end), _ in blocks]
    prose = _STRUCK.sub(lambda struck: " " * len(struck[0]), Rewrite(text, blanks).text)
    has_struck = "~~" in text
    before: Fact | None = None
    for fact in _prose_facts(prose, source):
        while blocks and fact.span and blocks[0][0] < fact.span:
            yield from _block_facts(blocks.popleft()[1], before, source)
        yield replace(fact, text=text[slice(*fact.span)]) if fact.span and has_struck else fact
        before = fact
    for _, records in blocks:
        yield from _block_facts(records, before, source)


def _json_blocks(text: str) -> Iterator[tuple[Span, list[Any]]]:
    """Find the records that stand on lines of their own, as after "Tool output:"."""
    position = 0
    while found := _RECORD_START.search(text, position):
        end, searched = json_end(text, found.end())
        position = max(searched, found.end() + 1)
        if end > found.end():
            content = json.loads(text[found.end() : end])
            records = content if isinstance(content, list) else [content]
            if all(isinstance(each, dict) for each in records):
                yield (found.end(), end), records


def _block_facts(records: Sequence[Any], before: Fact | None, source: str) -> Iterator[Fact]:
    """The records stay under the heading of the sentence before them."""
    heading = before.lead if before else ""
    whole = records[0] if len(records) == 1 else {"item": records}
    for fact in record_facts(whole, source):
        yield replace(fact, source=source, lead=", ".join(filter(None, (heading, fact.lead))))


def _prose_facts(text: str, source: str) -> Iterator[Fact]:
    runs = _runs(segment(text))
    rows: list[Fact] = []
    for place, run in enumerate(runs):
        if run[0].kind not in _TABLE_KINDS:
            facts = _sentence_facts(run, runs[place + 1 : place + 2], text, source)
            yield from scaled_footnotes(facts, rows)
            continue
        before = runs[place - 1][-1 : -1 - _NOTES : -1] if place else []
        # What follows a table is its caption, unless it leads into another table.
        after = runs[-1][:_CAPTION] if place == len(runs) - 2 else []
        notes = [each.text for each in (*before, *after) if each.kind not in _TABLE_KINDS]
        rows = list(grid_facts(run, notes, source))
        yield from rows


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
            and not any(map(str.isdigit, _NUMBERING.sub("", sentence.text)))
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
