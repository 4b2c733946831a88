"""The numbers and file names by which a response can cite the parts of a reference."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from ..types import Fact
from ..values.parse import FILE_NAME

_LABEL = re.compile(
    r"""[#*\s]*(?:\[(?:[A-Za-z]+\ ?)?(?P<bracketed>\d{1,2})\]|<\w+\ \w+="?(?P<tagged>\d{1,2})\b
    |(?P<word>[A-Za-z]+)\ ?\#?(?P<worded>\d{1,2})\**(?::|$))""",
    re.VERBOSE,
)
_NEXT_LABEL = re.compile(r"[.!?] \[(\d{1,2})\]$")
_NUMBERED_SOURCE = re.compile(r"[A-Za-z _#-]{0,12}(\d{1,2})")
_PLACE = re.compile(r"context\[(\d+)\]")
PART = re.compile(r"\b([A-Za-z]{4,}) (\d{1,3}(?:\.\d{1,3})*|[A-Z]|[IVX]{2,5})\b(?![.,/-]\d)")
"""Such as "Clause 9", "section 3.2" and "Appendix B"."""
_OPENS_PART = re.compile(rf"{PART.pattern}(?:[.:)]| [–—-]|$)")
_MAX_KINDS = 8
_BEFORE_A_LIST = re.compile(r"(\w+) \[\d+[,–-]")


class SourceLabels:
    """By label, the facts that it names. Empty where nothing is numbered or named."""

    def __init__(self, facts: Sequence[Fact]) -> None:
        labelled = _own_numbers(facts)
        self.numbered, self.is_by_place = labelled or _by_place(facts), not labelled
        self._parts = _parts(facts)
        self.files: defaultdict[str, list[Fact]] = defaultdict(list)
        self.mentioned_files: set[str] = set()
        self.before_lists: set[str] = set()
        """Words that a bracketed list of numbers follows, as in "ports [80, 81]"."""
        self.marks: set[str] = set()
        """The reference's own citation marks, which a response may copy."""
        for source, own in groupby(facts, attrgetter("source")):
            named = list(own)
            for name in FILE_NAME.findall(source)[-1:] or _own_file(named):
                self.files[name.lower()] += named
        for fact in facts:
            if "." in fact.text[:-1]:
                self.mentioned_files.update(map(str.lower, FILE_NAME.findall(fact.text)))
            if "[" in fact.text[1:]:
                self.before_lists.update(_BEFORE_A_LIST.findall(fact.reading.lower()))
                self.marks.update(re.findall(r"\[(\d{1,2})\]", fact.text[1:]))

    def part(self, noun: str, label: str) -> list[Fact] | None:
        """Return a part with those inside it, or None if the reference has no parts of its kind."""
        parts = self._parts.get(noun.lower(), {})
        inside = (own for each, own in parts.items() if f"{each}.".startswith(f"{label}."))
        return [fact for own in inside for fact in own] if len(parts) > 1 else None


def _parts(facts: Sequence[Fact]) -> dict[str, dict[str, list[Fact]]]:
    """Follow labels such as "Clause 9." Each holds until the next of its kind, in its source."""
    parts: defaultdict[str, defaultdict[str, list[Fact]]] = defaultdict(lambda: defaultdict(list))
    for _, own in groupby(facts, attrgetter("source")):
        current: dict[str, str] = {}
        for fact in own:
            openings = map(_OPENS_PART.match, (*fact.lead.split(": "), fact.reading))
            current |= {found[1].lower(): found[2] for found in openings if found}
            current.pop("page", None)  # its number may stand at its foot
            for noun, label in list(current.items())[-_MAX_KINDS:]:
                parts[noun][label].append(fact)
    return {noun: dict(own) for noun, own in parts.items()}


def _own_file(facts: Sequence[Fact]) -> list[str]:
    """Find the one file that a record gives as a field, or that a passage opens with."""
    fields = [fact.triple[2] for fact in facts if fact.triple]
    names = [name[0] for each in fields if (name := FILE_NAME.search(each)) and " " not in each]
    names += [] if fields else FILE_NAME.findall(" ".join(facts[0].text.split()[:2]))
    return names if len(names) == 1 else []


def _own_numbers(facts: Sequence[Fact]) -> dict[int, list[Fact]]:
    """Follow labels such as "[2]" and "Passage 2:", each of which holds until the next."""
    numbered: defaultdict[int, list[Fact]] = defaultdict(list)
    source, number, word = "", None, ""
    for fact in facts:
        is_first = fact.source != source
        if is_first:
            named = _NUMBERED_SOURCE.fullmatch(source := fact.source)
            number = int(named[1]) if named else None
        if label := _LABEL.match(fact.text):
            # "Step 2:" inside a passage is no label, unless such labels divide the whole text.
            if label["word"] and (is_first or fact.role in ("system", "user")) and not word:
                word = label["word"].lower()
            if not label["word"] or label["word"].lower() == word:
                number = int(label["bracketed"] or label["tagged"] or label["worded"])
        if number is not None:
            numbered[number].append(fact)
            following = _NEXT_LABEL.search(fact.text)
            number += bool(following and int(following[1]) == number + 1)
    return dict(numbered)


def _by_place(facts: Sequence[Fact]) -> dict[int, list[Fact]]:
    """Passages with no numbers of their own count from 1. A folder's files have no order."""
    numbered: defaultdict[int, list[Fact]] = defaultdict(list)
    places: dict[str, int] = {}
    for fact in facts:
        if fact.role != "context" or FILE_NAME.search(fact.source):
            return {}
        given = _PLACE.fullmatch(fact.source)
        place = places.setdefault(fact.source, int(given[1]) if given else len(places))
        numbered[place + 1].append(fact)
    return dict(numbered)
