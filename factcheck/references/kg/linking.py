"""Finding a graph's entities in a text. Names match whole, so a near name is no match."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...text.rewrite import Span
from ...text.terms import FUNCTION_WORDS, WORD
from .catalog import Catalog, Namesakes, key_of, partial_keys

_MAX_WORDS = 12
TITLES = frozenset("dr mr mrs ms prof professor president sir dame saint".split())


class Mention(NamedTuple):
    text: str
    span: Span
    entities: tuple[str, ...]
    partial: bool


def _spans_from(words: list[re.Match[str]], index: int) -> Iterator[Span]:
    """Yield the places where a name that starts at this word could lie, the longest first."""
    for stop in range(min(len(words), index + _MAX_WORDS), index, -1):
        inside = [word[0] for word in words[index:stop]]
        if not all(word.lower() in FUNCTION_WORDS and not word[1:].isupper() for word in inside):
            yield (
                words[index].start(),
                words[stop - 1].end() - 2 * inside[-1].endswith(("'s", "’s")),
            )


def find_mentions(text: str, catalog: Catalog, earlier: Mapping[str, list[str]]) -> list[Mention]:
    """Find the longest names, from the left. `earlier` has the names of entities met before."""
    words = list(WORD.finditer(text))
    options = [list(_spans_from(words, index)) for index in range(len(words))]
    found = catalog.find({text[start:end] for spans in options for start, end in spans})
    mentions: list[Mention] = []
    for spans in options:
        for start, end in spans:
            if mentions and start < mentions[-1].span[1]:
                break
            name = text[start:end]
            namesakes = found.get(name)
            if not namesakes or namesakes.partial:
                if not _is_whole_name(text, start, end):
                    continue
                namesakes = _met_before(name, earlier) or namesakes
            if namesakes:
                mentions.append(Mention(name, (start, end), *namesakes))
    return mentions


def _met_before(name: str, earlier: Mapping[str, list[str]]) -> Namesakes | None:
    bearers = (
        entity
        for entity, names in earlier.items()
        if any(key_of(name) in partial_keys(full) for full in names)
    )
    return Namesakes(entities, partial=True) if (entities := tuple(bearers)) else None


def _is_whole_name(text: str, start: int, end: int) -> bool:
    """Refuse the "Mira" of "Mira Solheim": that is somebody else."""
    if not text[start].isupper() or re.match(r" [A-Z]", text[end : end + 2]):
        return False
    before = re.search(r"([^\W\d_]+) $", text[max(0, start - 30) : start])
    return not before or not before[1].istitle() or before[1].lower() in FUNCTION_WORDS | TITLES
