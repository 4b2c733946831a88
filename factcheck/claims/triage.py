"""Parting the words of a response that assert something from those that do not."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from ..references.source_labels import FILE_NAME
from ..text.rewrite import Edit, Span, overlap
from ..text.sentence import Sentence, says_something
from ..text.table_rows import table_row
from ..text.terms import NEGATION, WORD, term_of, terms_of
from ..text.yes_no import read_yes_no
from ..values import Literal, Quantity, find_values
from .fields import with_units
from .tags import ASSERTING, Kind, Stretch, Tag, Tagger, Utterance

Knows = Callable[[Collection[str]], Collection[str]]
"""Returns those of some terms that the reference or the conversation holds."""

CARRIED_OUT = "The request was carried out"
_REASONS = {
    Tag.CHAT: "courtesy",
    Tag.ASK: "question",
    Tag.PLAN: "plan",
    Tag.UNSURE: "abstention",
    Tag.TOPIC: "abstention",
    Tag.REFER: "referral",
    Tag.SOURCE: "source",
    Tag.INTRO: "introduction",
}
_KINDS: dict[str, Kind] = {"prose": "reply", "item": "reply", "heading": "heading"}
_KINDS["header"] = "columns"
# The question doubles the tagger's work, and matters only to an opening or a short sentence.
_OPENING_SENTENCES, _SHORT = 2, 8
_TITLE_WORDS = 4
_BARE_NUMBERS = re.compile(r"\[[\d, –-]+\]\W*")
_LOOSE_END = re.compile(r"(?<=\w )\w+(?: \w+)?\W*")


class Aside(NamedTuple):
    span: Span
    reason: str


class Sorted(NamedTuple):
    kept: Sentence | None
    """What is left to check."""
    asides: list[Aside]
    stretches: Sequence[Stretch] = ()
    """What each part of the whole sentence does."""


class Triage:
    """Follows one response. The tagger decides, and code only adds to what is checked."""

    def __init__(self, tagger: Tagger, question: str | None, knows: Knows) -> None:
        self._tagger, self._question, self._knows = tagger, (question or "")[-300:], knows
        self._read = 0
        self._titles: dict[str, str] = {}
        self._requests: dict[str, str] = {}  # by their titles, the headings that ask or plan
        self._header_is_a_row = False

    def sort(self, sentences: Sequence[Sentence]) -> list[Sorted]:
        utterances = [self._utterance(each, self._read + at) for at, each in enumerate(sentences)]
        tagged = iter(self._tagger.tag(list(filter(None, utterances))))
        self._read += len(sentences)
        return [
            self._sort(sentence, next(tagged) if utterance else [])
            for sentence, utterance in zip(sentences, utterances, strict=True)
        ]

    def _utterance(self, sentence: Sentence, place: int) -> Utterance | None:
        if (kind := _KINDS.get(sentence.kind)) is None:
            return None
        is_short = len(sentence.text.split()) <= _SHORT and sentence.kind != "item"
        may_answer = (place < _OPENING_SENTENCES or is_short) and kind != "columns"
        return Utterance(sentence.text, kind, self._question * may_answer)

    def _as_asked(self, item: Sentence, request: str) -> list[Stretch]:
        """Under "Please send me:", an item such as "Your order number" is a part of the request."""
        shift = len(request) + 1
        (stretches,) = self._tagger.tag([Utterance(f"{request} {item.text}")])
        return [
            Stretch((max(0, a - shift), b - shift), tag) for (a, b), tag in stretches if b > shift
        ]

    def _sort(self, sentence: Sentence, stretches: Sequence[Stretch]) -> Sorted:
        whole = sentence.start, sentence.end
        if sentence.kind == "code":
            return Sorted(None, [Aside(whole, "code")])
        if not says_something(sentence.text):
            return Sorted(None, [Aside(whole, "markup")])
        request = self._requests.get(sentence.lead.rpartition(": ")[2])
        if request and sentence.kind == "item":
            stretches = self._as_asked(sentence, request)
        sentence = replace(sentence, lead=self._lead(sentence.lead), proposes=bool(request))
        if sentence.kind == "row":
            return self._row(sentence)
        stretches = [self._guarded(sentence.text, each) for each in stretches]
        stretches = _with_claims_whole(sentence.text, stretches)
        asserted = [
            each
            for each in stretches
            if each.tag in ASSERTING and says_something(sentence.text[slice(*each.span)])
        ]
        if sentence.kind == "header":
            self._header_is_a_row = bool(asserted) and len(sentence.cells) == 2
            if asserted:
                return Sorted(replace(sentence, kind="row"), [])
            return Sorted(None, [Aside(whole, "table header")])
        result = _parted(sentence, stretches, asserted)
        if sentence.kind == "heading":
            self._note_title(sentence, result.kept)
            if _proposes(stretches):
                self._requests[sentence.text.strip(" :#").rpartition(": ")[2]] = sentence.text
        return result

    def _row(self, row: Sentence) -> Sorted:
        if self._header_is_a_row and "|" in row.plain.source:
            row = table_row(row.start, row.plain.source, [], row.lead)
        if not row.cells:
            return Sorted(None, [Aside((row.start, row.end), "markup")])
        said = read_yes_no(row.text)
        return Sorted(replace(with_units(row), answers=bool(said and said.is_whole)), [])

    def _guarded(self, text: str, stretch: Stretch) -> Stretch:
        """An aside is checked all the same if it brings a value or a name that nobody gave."""
        start, end = stretch.span
        # Brackets that cite have been taken out by now, so these hold data.
        if _BARE_NUMBERS.fullmatch(text, start, end) and start > 0:
            return stretch._replace(tag=Tag.CLAIM)
        if stretch.tag in ASSERTING:
            return stretch
        values = [each for each in find_values(text) if start <= each.span[0] < end]
        if stretch.tag == Tag.SOURCE:
            # Numbers and file names are followed as citations. A link, a hash or an id is a claim.
            files = [name.span() for name in FILE_NAME.finditer(text) if "/" not in text[start:end]]
            exact = (each.span for each in values if isinstance(each, Literal))
            is_claim = any(not any(overlap(span, name) for name in files) for span in exact)
            return stretch._replace(tag=Tag.CLAIM) if is_claim else stretch
        if stretch.tag in (Tag.INTRO, Tag.UNSURE, Tag.PLAN):
            # "A summary in 50 words" and "two options" count the reply's own parts.
            values = [each for each in values if not isinstance(each, Quantity) or each.unit]
        brought: set[str] = {each.term for each in values}
        if stretch.tag in (Tag.ASK, Tag.PLAN):
            words = WORD.findall(text, start, end)[1:]
            brought.update(terms_of(" ".join(word for word in words if word.istitle())))
        if brought and len(self._knows(brought)) < len(brought):
            return stretch._replace(tag=Tag.CLAIM)
        return stretch

    def _note_title(self, heading: Sentence, kept: Sentence | None) -> None:
        """Of "Here are the steps to cook rice:", the items below are read with "cook rice"."""
        title = heading.text.strip(" :#")
        words = list(WORD.finditer(title))
        if kept:
            self._titles[title] = kept.text.strip(" :#")
        elif len(words) > _TITLE_WORDS and not NEGATION.search(title):
            known = self._knows(terms_of(title))
            starts = (word.start() for word in words if term_of(word[0]) in known)
            self._titles[title] = title[next(starts, len(title)) :]

    def _lead(self, lead: str) -> str:
        if lead in self._titles:
            return self._titles[lead]
        outer, _, inner = lead.partition(": ")
        return ": ".join(filter(None, (self._titles.get(part, part) for part in (outer, inner))))


def _proposes(stretches: Sequence[Stretch]) -> bool:
    return any(tag in (Tag.ASK, Tag.PLAN) for _, tag in stretches)


def _with_claims_whole(text: str, stretches: Sequence[Stretch]) -> list[Stretch]:
    """Never cut a claim off from the "no" or "not" just before it, or from its last words."""
    kept = list(stretches)
    for at, (before, after) in enumerate(pairwise(stretches)):
        last_word = text[slice(*before.span)].rpartition(" ")[2]
        denies = last_word[-1:].isalpha() and NEGATION.search(last_word)
        if denies and before.tag not in ASSERTING and after.tag in (Tag.CLAIM, Tag.DID):
            kept[at] = before._replace(tag=Tag.CLAIM)
    if len(kept) == 2 and kept[0].tag == Tag.CLAIM and _LOOSE_END.fullmatch(text, kept[1].span[0]):
        kept[1] = kept[1]._replace(tag=Tag.CLAIM)
    return kept


def _stands_apart(text: str, stretch: Stretch) -> bool:
    """Between two claims, only a source or a courtesy in commas can go and leave a sentence."""
    start, end = stretch.span
    marked = all(re.search(r"[,;—–()]", text[max(0, at - 2) : at + 1]) for at in (start, end))
    return marked and stretch.tag in (Tag.SOURCE, Tag.CHAT)


def _parted(
    sentence: Sentence, stretches: Sequence[Stretch], asserted: Sequence[Stretch]
) -> Sorted:
    if not asserted:
        return Sorted(
            None, [Aside((sentence.start, sentence.end), _reason(sentence, stretches))], stretches
        )
    text = sentence.text
    first, last = asserted[0].span[0], asserted[-1].span[1]
    cut = [
        each
        for each in stretches
        if each.tag not in ASSERTING
        and (not first < each.span[0] < last or _stands_apart(text, each))
    ]
    edits = [Edit(0, first, ""), Edit(last, len(text), "." * (last < len(text.rstrip())))]
    edits += [Edit(*each.span, ",") for each in cut if first < each.span[0] < last]
    opening = asserted[0]
    answers = opening.tag in (Tag.YES, Tag.NO) and sentence.kind != "item"
    for each in asserted:
        if each.tag == Tag.DONE or (answers and each is opening):
            words = _said(each, text) + ("." if each is asserted[-1] else ",")
            edits.append(Edit(*each.span, words))
    kept = replace(
        sentence.edited(edits),
        answers=answers,
        proposes=sentence.proposes
        or _proposes([each for each in cut if each.span[0] < first])
        or (text.endswith("?") and _proposes(cut)),
        actions=tuple(sentence.locate(s) for s, tag in asserted if tag in (Tag.DID, Tag.DONE)),
    )
    asides = [
        Aside(sentence.locate(span), _REASONS[tag])
        for span, tag in cut
        if re.search(r"\w", text[slice(*span)])
    ]
    return Sorted(kept, asides, stretches)


def _said(stretch: Stretch, text: str) -> str:
    """Put "You bet" or "All set" in words that every extractor and scorer can read."""
    if stretch.tag == Tag.DONE:
        return CARRIED_OUT
    plain = read_yes_no(text[slice(*stretch.span)])
    return (
        "Yes" if (plain.yes if plain and plain.stands_apart else stretch.tag == Tag.YES) else "No"
    )


def _reason(sentence: Sentence, stretches: Sequence[Stretch]) -> str:
    tags = [tag for _, tag in sorted(stretches, key=lambda each: each.span[0] - each.span[1])]
    reasons = [_REASONS[tag] for tag in tags if tag in _REASONS] or ["markup"]
    if "abstention" in reasons:
        return "abstention"
    is_title = sentence.kind == "heading" and not sentence.text.endswith(":")
    return "heading" if is_title and reasons[0] == "introduction" else reasons[0]
