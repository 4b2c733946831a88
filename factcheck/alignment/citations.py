"""A response's citations, and the parts of the reference that they point to."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ..claims.tags import Stretch, Tag
from ..references.index import TextReference
from ..references.source_labels import PART, SourceLabels
from ..text.rewrite import Edit, Span
from ..types import ClaimGraph, Fact, Reference, Sentence
from ..values.parse import FILE_NAME
from .contents import view_of

_NUMBERS = r"\d{1,2}(?:(?:[,–-] ?|,? (?:and|&) )\d{1,2})*"
_MARK = re.compile(rf"\[\^?({_NUMBERS})\]|【({_NUMBERS})†[^】]*】")
_IN_WORDS = re.compile(rf"(?<![\w.,$/-]){_NUMBERS}(?![\w%]|[.,/-]\d)")
_NUMBERED_NOUN = re.compile(r"(\w+?)s?:? #?$")
_LIST = re.compile(rf"(\w+)( \[{_NUMBERS}\])")
_PLACE_IN_FILE = re.compile(r"(?<= )(?:pp?\.|pages?|slides?|§) ?\d+(?:(?:[–-]|, | and )\d+)*")
_PATH = rf"(?:[\w.-]{{1,40}}/){{0,6}}{FILE_NAME.pattern}(?:#page=\d+)?"
# A Markdown link to a file, as it was written or as plain text, names it twice.
_FILE = rf"[`*\[]{{0,2}}{_PATH}[`*\]]{{0,2}}?(?: ?\({_PATH}\))?(?:[,;:]? {_PLACE_IN_FILE.pattern})?"
_FILES = re.compile(rf" ?[(\[]({_FILE}(?:(?:[,;]|,? and) {_FILE})*)[)\]]")
_KINDS_OF_SOURCE = frozenset(
    "passage source document doc context excerpt snippet chunk ref reference result text".split()
)


class Citation(NamedTuple):
    span: Span
    """In the original string."""
    facts: Sequence[Fact]
    """What it names. Empty if that, or any of those, does not exist."""


class Citations:
    def __init__(self, references: Sequence[Reference]) -> None:
        self._references = references
        self._counts_from_zero = False
        self._indexed: dict[tuple[int, ...], TextReference] = {}

    @cached_property
    def _labels(self) -> list[SourceLabels]:
        return [view_of(reference, SourceLabels) for reference in self._references]

    def without_lists_of_sources(self, sentence: Sentence) -> Sentence:
        """Take out a "[1, 2]" or a "(q1.pdf, p. 2)" that the reference shows to be a citation."""
        if sentence.kind == "code" or sentence.cells:
            return sentence
        cuts = [
            Edit(*found.span(2), "")
            for found in _LIST.finditer(sentence.text)
            if len(numbers := _numbers(found[2])) > 1
            and not any(found[1].lower() in labels.before_lists for labels in self._labels)
            and (
                all(map(self._could_be_a_source, numbers))
                or (not self._has_numbers and numbers[0] < 10)
            )
        ]
        cuts += [
            Edit(*found.span(), "")
            for found in _FILES.finditer(sentence.text)
            if found.start() and any(map(self._is_a_file, FILE_NAME.findall(found[1])))
        ]
        return sentence.edited(cuts) if cuts else sentence

    def find(self, sentence: Sentence, stretches: Sequence[Stretch]) -> list[Citation]:
        """Return the citations that the references can answer for. Neighbours count as one."""
        found: list[Citation] = []
        source = sentence.plain.source
        for citation in sorted(self._each(sentence, stretches), key=lambda each: each.span):
            if found and citation.facts and found[-1].facts:
                between = source[
                    found[-1].span[1] - sentence.start : citation.span[0] - sentence.start
                ]
                if len(re.findall(r"\w+", between)) <= 2:
                    (start, _), facts = found.pop()
                    citation = Citation((start, citation.span[1]), [*facts, *citation.facts])
            found.append(citation)
        return found

    def reference_for(self, citation: Citation) -> TextReference:
        """Index the cited sources alone, once however often the response cites them."""
        if (key := tuple(map(id, citation.facts))) not in self._indexed:
            self._indexed[key] = TextReference(citation.facts)
        return self._indexed[key]

    def _each(self, sentence: Sentence, stretches: Sequence[Stretch]) -> Iterator[Citation]:
        for span, written in marks_in(sentence):
            yield from self._by_number(span, written)
        for edit in (each for each in sentence.plain.edits if not each.text):
            for files in _FILES.finditer(sentence.plain.source, edit.start, edit.end):
                for name in FILE_NAME.finditer(files.string, *files.span(1)):
                    span = sentence.start + name.start(), sentence.start + name.end()
                    yield from self._by_name(span, name[0].lower())
        for span in (span for span, tag in stretches if tag == Tag.SOURCE):
            for name in FILE_NAME.finditer(sentence.text, *span):
                yield from self._by_name(sentence.locate(name.span()), name[0].lower())
            for numbers in _IN_WORDS.finditer(sentence.text, *span):
                if _names_a_source(sentence.text[max(0, numbers.start() - 20) : numbers.start()]):
                    yield from self._by_number(sentence.locate(numbers.span()), numbers[0], True)
            for part in PART.finditer(sentence.text, *span):
                known = [labels.part(part[1], part[2]) for labels in self._labels]
                if not _names_a_source(f"{part[1]} ") and any(each is not None for each in known):
                    facts = [fact for each in known for fact in each or ()]
                    yield Citation(sentence.locate(part.span()), facts)

    def _is_a_file(self, name: str) -> bool:
        return any(name.lower() in labels.files for labels in self._labels)

    @property
    def _has_numbers(self) -> bool:
        return any(labels.numbered for labels in self._labels)

    def _could_be_a_source(self, number: int) -> bool:
        return any(
            number in labels.numbered or (number == 0 and labels.is_by_place and labels.numbered)
            for labels in self._labels
        )

    def _numbered(self, number: int, in_words: bool = False) -> list[Fact]:
        """Without labels, "[1]" is the first passage. "Passage 1" is often the second."""
        shifts = (1,) if self._counts_from_zero else (0, 1) if in_words else (0,)
        return [
            fact
            for labels in self._labels
            for shift in (shifts if labels.is_by_place else (0,))
            for fact in labels.numbered.get(number + shift, ())
        ]

    def _by_number(self, span: Span, written: str, in_words: bool = False) -> Iterator[Citation]:
        numbers = _numbers(written)
        self._counts_from_zero |= 0 in numbers
        named = [self._numbered(number, in_words) for number in numbers]
        if all(named):
            yield Citation(span, [fact for facts in named for fact in facts])
        elif self._has_numbers and not any(written in labels.marks for labels in self._labels):
            yield Citation(span, ())

    def _by_name(self, span: Span, name: str) -> Iterator[Citation]:
        facts = [fact for labels in self._labels for fact in labels.files.get(name, ())]
        known = {
            each for labels in self._labels for each in (*labels.files, *labels.mentioned_files)
        }
        if facts or (known and name not in known):
            yield Citation(span, facts)


def marks_in(sentence: Sentence) -> Iterator[tuple[Span, str]]:
    """Yield each bracketed citation that was taken out of a sentence, and its numbers."""
    source = sentence.plain.source
    for edit in sentence.plain.edits:
        mark = _MARK.search(source, edit.start, edit.end)
        if mark and not edit.text and not source.startswith("]:", mark.end() - 1):
            yield (sentence.start + mark.start(), sentence.start + mark.end()), mark[1] or mark[2]


def pages_in(sentence: Sentence) -> Iterator[Span]:
    """Yield the pages beside cited files. They are not followed: printed numbers are often off."""
    source = sentence.plain.source
    for edit in (each for each in sentence.plain.edits if not each.text):
        for files in _FILES.finditer(source, edit.start, edit.end):
            for page in _PLACE_IN_FILE.finditer(source, *files.span(1)):
                yield sentence.start + page.start(), sentence.start + page.end()


def _names_a_source(before: str) -> bool:
    """Tell "Passage 2" from "page 2" and "section 4", which point inside a source."""
    noun = _NUMBERED_NOUN.search(before)
    return before.endswith("[") or bool(noun and noun[1].lower() in _KINDS_OF_SOURCE)


def _numbers(written: str) -> list[int]:
    ranges = re.findall(r"(\d+)(?:[–-] ?(\d+))?", written)
    return [n for low, high in ranges for n in range(int(low), max(int(low), int(high or 0)) + 1)]


def edges_under(
    citation: Citation, citations: Sequence[Citation], sentence: Sentence, graph: ClaimGraph
) -> list[int]:
    """Return the edges of `graph`, the latest sentence with claims, that a citation answers for."""
    if graph.sentence.start != sentence.start:
        # "(Source 2)" after a full stop belongs to that sentence. A source line is for them all.
        follows = sentence.text.startswith("(") and sentence.start - graph.sentence.end == 1
        return list(range(len(graph.edges))) if follows else []
    ends = [graph.sentence.locate(max(edge.adds))[1] for edge in graph.edges]
    starts = [0, *(each.span[0] for each in citations), sentence.end + 1]
    place = citations.index(citation) + 1
    leads = min(ends) > starts[1]  # "Passage 1 says A, and passage 2 says B"
    low, high = starts[place : place + 2] if leads else starts[place - 1 : place + 1]
    return [at for at, end in enumerate(ends) if low < end <= high]
