"""Telling which of a folder's files a sentence is about, where each has a subject of its own."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..text.terms import WORD, term_of, terms_of
from ..types import Fact, Query
from ..values.parse import FILE_NAME
from .postings import Postings

_TITLE = 80  # characters
_SAMPLE = 200  # facts


class FileSubjects:
    """A subject is a word of a file's name or title that no file without it there ever uses."""

    def __init__(self, facts: Sequence[Fact], postings: Postings) -> None:
        self._facts, self._postings = facts, postings
        self._titles: defaultdict[int, list[str]] = defaultdict(list)
        self._names: dict[str, bool] = {}
        self._titled: defaultdict[str, list[int]] = defaultdict(list)
        numbers: dict[str, int] = {}
        for fact in facts:
            if fact.source not in numbers:
                numbers[fact.source] = len(numbers)
                self._note(fact, numbers[fact.source])
        self._files = np.fromiter((numbers[fact.source] for fact in facts), np.int32)

    def _note(self, first: Fact, number: int) -> None:
        name = FILE_NAME.fullmatch(first.source.replace("\\", "/").rpartition("/")[2])
        if name and first.kind == "passage":
            title = f"{name[0].rpartition('.')[0]} {(first.lead or first.reading)[:_TITLE]}"
            for term in filter(str.isalpha, set(terms_of(title))):
                self._titled[term].append(number)
                self._titles[number].append(term)

    def beside_the_point(self, query: Query) -> NDArray[np.bool_] | None:
        """Mark the facts of files about something other than what the text names."""
        for text in (query.statement, f"{query.before} {query.question}", query.background):
            if meant := [self._titled[name] for name in self._subjects_in(text)]:
                return ~np.isin(self._files, np.concatenate(meant))
        return None

    def about_strangers(self, query: Query, places: Sequence[int]) -> set[int]:
        """Of these facts, find those of a named thing's file where only other names are in play."""
        said = f"{query.statement} {query.before} {query.question} {query.background}"
        meant = set(filter(self._is_a_name, self._subjects_in(said)))
        files = {int(self._files[at]) for at in places} if meant else set()
        strangers = {
            file
            for file in files
            if meant.isdisjoint(self._titles[file])
            and any(map(self._is_a_name, self._titles[file]))
        }
        return {at for at in places if self._files[at] in strangers}

    def _subjects_in(self, text: str) -> list[str]:
        names = {term_of(word) for word in WORD.findall(text) if word[0].isupper()}
        return [name for name in names if name and self._is_a_subject(name)]

    def _is_a_name(self, term: str) -> bool:
        """Say whether a subject is one that sentences use, and always with a capital."""
        if term not in self._names:
            holders = self._postings.holders(term)[:_SAMPLE] if self._is_a_subject(term) else ()
            facts = (self._facts[at] for at in holders)
            prose = " ".join(fact.reading for fact in facts if fact.reading.endswith("."))
            uses = [word for word in WORD.findall(prose) if term_of(word) == term]
            self._names[term] = bool(uses) and all(word[0].isupper() for word in uses)
        return self._names[term]

    def _is_a_subject(self, term: str) -> bool:
        if term not in self._titled:
            return False
        return bool(np.isin(self._files[self._postings.holders(term)], self._titled[term]).all())
