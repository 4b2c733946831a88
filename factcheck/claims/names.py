"""Which of the names in some texts are one entity's."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ..references.kg.catalog import key_of, partial_keys
from ..references.kg.linking import TITLES

_ARTICLE = re.compile(r"^(?:the|an?) ", re.IGNORECASE)
# Saint John Paul is not John Paul, nor is Mrs Jon Tebb her husband.
_TITLE = re.compile(
    rf"^(?:{'|'.join(sorted(TITLES - {'saint', 'mrs'}))})\.? (?=\S+ \S)", re.IGNORECASE
)
_LEGAL_FORM = re.compile(r"(?<=\S),? (?:Ltd|Inc|LLC|plc|Corp|GmbH|AG|AS|SA)\.?$")


class Said(NamedTuple):
    """A name, with the text and the sentence that it stands in."""

    name: str
    source: str
    sentence: str


def without_article(phrase: str) -> str:
    return _ARTICLE.sub("", phrase)


def without_title(name: str) -> str:
    return _TITLE.sub("", name)


def full_names(
    mentions: Iterable[Said], expansions: Mapping[tuple[str, str], set[str]]
) -> dict[tuple[str, str], str]:
    """Map each source and name to the name that its entity goes by.

    `expansions` has what the extractor took a short name for. A first word alone is never merged:
    Bergen is not Bergen Foods, and a wrong merge would support what no text says.
    """
    mentions = list(mentions)
    forms: defaultdict[str, dict[str, str]] = defaultdict(dict)
    longer = defaultdict(set, {place: set(names) for place, names in expansions.items()})
    for each in mentions:
        forms[_core(each.name)].setdefault(key_of(each.name), each.name)
        for short in _short_forms(each):
            longer[each.source, short].add(each.name)

    def fullest(name: str) -> str:
        known = forms[_core(name)]
        # Two longer forms, such as Veld Ltd and Veld Inc, may be two things.
        dressed = [form for key, form in known.items() if key != _core(name)]
        return dressed[0] if len(dressed) == 1 else known.get(key_of(name), name)

    for each in mentions:  # anybody else of that surname makes it unclear
        if (place := (each.source, each.name.split()[-1])) in longer and " " in each.name:
            longer[place].add(each.name)
    found = {}
    for name, source, _ in mentions:
        meant = set(map(fullest, longer.get((source, name), ())))
        found[source, name] = meant.pop() if len(meant) == 1 else fullest(name)
    return found


def _core(name: str) -> str:
    return key_of(_LEGAL_FORM.sub("", without_title(name)))


def _short_forms(mention: Said) -> Iterator[str]:
    """Yield the "Tebb" of "Dr. Jon Tebb", and the "PRI" of "Polar Research Institute (PRI)"."""
    if _TITLE.match(mention.name):
        yield mention.name.split()[-1]
    for key in partial_keys(mention.name):
        if key.isupper() and f"{mention.name} ({key})" in mention.sentence:
            yield key
