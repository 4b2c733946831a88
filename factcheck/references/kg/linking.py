"""Finding a graph's entities in a text. Names match whole, so a near name is no match."""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from ...text.rewrite import Span
from ...text.terms import FUNCTION_WORDS, WORD
from .catalog import Catalog, Namesakes, key_of, partial_keys

_MAX_WORDS = 12
TITLES = frozenset("dr mr mrs ms prof professor president sir dame saint".split())
_POINTS_BACK = re.compile(
    r"(?P<pronoun>It|He|She|They)\b|(?:Its|His|Her|Their)\b"
    r"|(?:The|This|That) (?:[A-Z][a-z]+ (?=[a-z]))?(?P<noun>[a-z]+)\b"
    r"(?! (?:of|that|which|who|whose|where|in|[A-Z]\w*)\b)"
)
_MAX_INFLECTED_WORDS = 4


class Mention(NamedTuple):
    text: str
    span: Span
    entities: tuple[str, ...]
    partial: bool


def points_back(text: str) -> re.Match[str] | None:
    """Match an opening "It", "Her" or "The film", which means something that was named before."""
    return _POINTS_BACK.match(text)


def _other_number(name: str) -> list[str]:
    """Return what a name could be in the singular, or in the plural."""
    if name.count(" ") >= _MAX_INFLECTED_WORDS or not name[-3:].islower():
        return []
    if not name.endswith("s"):
        return [f"{name}s"]
    return [
        name[:-1],
        *[name[:-2]] * name.endswith("es"),
        *[f"{name[:-3]}y"] * name.endswith("ies"),
    ]


def _find(names: Collection[str], catalog: Catalog) -> dict[str, Namesakes]:
    """A common noun links in either number, as do "Battery Packs". "Williams" is not William."""
    others = {name: _other_number(name) for name in names}
    found = dict(catalog.find({*names, *chain.from_iterable(others.values())}))
    inflected = {
        name: found[other]
        for name in sorted(names)
        for other in others[name]
        if name not in found and other in found and not found[other].partial
    }
    labels = catalog.names({node for each in inflected.values() for node in each.entities})
    return found | {
        name: each
        for name, each in inflected.items()
        if name.islower()
        or (" " in name and name.endswith("s"))
        or labels.get(each.entities[0], [""])[0].islower()
    }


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
    found = _find({text[start:end] for spans in options for start, end in spans}, catalog)
    mentions: list[Mention] = []
    for spans in options:
        for start, end in spans:
            if mentions and start < mentions[-1].span[1]:
                break
            name = text[start:end]
            namesakes = found.get(name)
            if namesakes and _joins_a_list(name, namesakes, catalog):
                continue
            if not namesakes or namesakes.partial:
                if not _is_whole_name(text, start, end):
                    continue
                namesakes = _met_before(name, earlier) or namesakes
            if namesakes:
                mentions.append(Mention(name, (start, end), *namesakes))
    return mentions


def _joins_a_list(name: str, namesakes: Namesakes, catalog: Catalog) -> bool:
    """Names match without their punctuation, but "Austria, Hungary" is not Austria-Hungary."""
    if ", " not in name:
        return False
    labels = [label for each in catalog.names(namesakes.entities).values() for label in each]
    own = [label for label in labels if key_of(label) == key_of(name)]
    return bool(own) and not any(mark in label for label in own for mark in ",(.")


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
