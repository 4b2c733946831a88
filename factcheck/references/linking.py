"""Finding a graph's entities in a sentence."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..text.rewrite import Span
from ..text.terms import FUNCTION_WORDS, WORD, fold

_MAX_WORDS = 16
_QUALIFIER = re.compile(r" ?\([^()]*\)|, .*")


class Mention(NamedTuple):
    span: Span
    entities: tuple[str, ...]
    by_part: bool
    """Set where only a part of the name was written."""


def _key(name: str) -> tuple[str, ...]:
    return tuple(fold(word).removesuffix("'s") for word in WORD.findall(name))


class Linker:
    """Matches names whole, ignoring case and accents. A near name is no match."""

    def __init__(self) -> None:
        self._names: defaultdict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
        self._parts: defaultdict[tuple[str, ...], dict[str, None]] = defaultdict(dict)

    def add(self, entity: str, name: str) -> None:
        self._names[_key(name)][entity] = None
        bare = _QUALIFIER.sub("", name).removeprefix("The ")
        if bare != name:
            self._parts[_key(bare)][entity] = None
        words = bare.split()
        if 2 <= len(words) <= 4 and words[0].istitle() and words[-1].istitle():
            for part in (words[0], words[-1], f"{words[0]} {words[-1]}"):
                self._parts[_key(part)][entity] = None

    def mentions(self, text: str) -> Iterator[Mention]:
        words = list(WORD.finditer(text))
        key = _key(text)
        index = 0
        while index < len(words):
            end = index + 1
            for stop in range(min(len(words), index + _MAX_WORDS), index, -1):
                name = key[index:stop]
                if FUNCTION_WORDS.issuperset(name) and not words[index][0].isupper():
                    continue
                span = words[index].start(), words[stop - 1].end()
                if name in self._names:
                    yield Mention(span, tuple(self._names[name]), by_part=False)
                elif name in self._parts and _is_whole_name(text, span):
                    yield Mention(span, tuple(self._parts[name]), by_part=True)
                else:
                    continue
                end = stop
                break
            index = end


def _is_whole_name(text: str, span: Span) -> bool:
    """Refuse the "Mira" of "Mira Solheim": that is somebody else."""
    start, end = span
    before = re.search(r"([^\W\d_]+) $", text[max(0, start - 30) : start])
    extends_left = before and before[1].istitle() and before[1].lower() not in FUNCTION_WORDS
    return text[start].isupper() and not extends_left and not re.match(r" [A-Z]", text[end:])
