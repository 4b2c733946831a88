"""Telling the words of a response that assert something from those that do not."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from ..text.rewrite import overlap
from ..text.sentence import Sentence, says_something
from ..text.table_rows import table_row
from ..text.terms import NEGATION, WORD, term_of, terms_of
from ..text.yes_no import read_yes_no
from ..values import Literal, Quantity, Value, find_values
from ..values.parse import FILE_NAME
from .fields import with_units
from .parting import Aside, Sorted, parted, proposes_something, with_claims_whole
from .tags import ASSERTING, Kind, Stretch, Tag, Tagger, Utterance

Knows = Callable[[Collection[str]], Collection[str]]
"""Returns those of some terms that the reference or the conversation holds."""

_KINDS: dict[str, Kind] = {
    "prose": "reply",
    "item": "reply",
    "heading": "heading",
    "header": "columns",
}
# The question doubles the tagger's work, and matters only to an opening or a short sentence.
_OPENING_SENTENCES, _SHORT = 2, 8
_TITLE_WORDS, _FEW = 4, 5
_BARE_NUMBERS = re.compile(r"\[[\d, –-]+\]\W*")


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
        is_ticked = place > 0 and not sentence.text[:1].isalnum() and WORD.search(sentence.text)
        may_answer = (
            not is_ticked and (place < _OPENING_SENTENCES or is_short) and kind != "columns"
        )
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
        if sentence.kind == "item" and not request and [tag for _, tag in stretches] == [Tag.INTRO]:
            stretches = [
                stretches[0]._replace(tag=Tag.CLAIM)
            ]  # an item that introduces is a heading
        stretches = [self._guarded(sentence.text, each) for each in stretches]
        stretches = with_claims_whole(sentence.text, stretches)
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
        result = parted(sentence, stretches, asserted)
        if sentence.kind == "heading":
            self._note_title(sentence, result)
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
        is_a_bullet = not WORD.search(text, start, end) and WORD.search(text)
        if stretch.tag == Tag.DONE and is_a_bullet:
            return stretch._replace(tag=Tag.CLAIM)
        if stretch.tag in ASSERTING:
            return stretch
        values = [each for each in find_values(text) if start <= each.span[0] < end]
        if stretch.tag == Tag.SOURCE:
            # Numbers and file names are followed as citations. A link, a hash or an id is a claim.
            files = [name.span() for name in FILE_NAME.finditer(text) if "/" not in text[start:end]]
            exact = (each.span for each in values if isinstance(each, Literal))
            is_claim = any(not any(overlap(span, name) for name in files) for span in exact)
            is_claim |= any(map(_is_an_amount, values))
            return stretch._replace(tag=Tag.CLAIM) if is_claim else stretch
        if stretch.tag in (Tag.INTRO, Tag.UNSURE, Tag.PLAN):
            # "A summary in 50 words" and "two options" count the reply's own parts.
            most = math.inf if stretch.tag == Tag.INTRO else _FEW
            values = [v for v in values if not isinstance(v, Quantity) or v.unit or v.amount > most]
        brought: set[str] = {each.term for each in values}
        if stretch.tag in (Tag.ASK, Tag.PLAN):
            words = WORD.findall(text, start, end)[1:]
            brought.update(terms_of(" ".join(word for word in words if word.istitle())))
        if brought and len(self._knows(brought)) < len(brought):
            return stretch._replace(tag=Tag.CLAIM)
        return stretch

    def _note_title(self, heading: Sentence, parts: Sorted) -> None:
        """Of "Here are the steps to cook rice:", the items below are read with "cook rice"."""
        title = heading.text.strip(" :#")
        if proposes_something(parts.stretches):
            self._requests[title.rpartition(": ")[2]] = heading.text
        if parts.kept:
            self._titles[title] = parts.kept.text.strip(" :#.")
        elif proposes_something(parts.stretches):
            self._titles[title] = ""
        elif _is_a_sentence(title) and not NEGATION.search(title):
            spans = (span for span, tag in parts.stretches if tag == Tag.INTRO)
            clauses = [each for span in spans for each in heading.text[slice(*span)].split(", ")]
            named = max(map(self._from_known_word, clauses), key=len, default="")
            self._titles[title] = named.strip(" :#") if len(named.split()) <= _SHORT else ""

    def _from_known_word(self, text: str) -> str:
        known = self._knows(terms_of(text))
        starts = (word.start() for word in WORD.finditer(text) if term_of(word[0]) in known)
        return text[next(starts, len(text)) :]

    def _lead(self, lead: str) -> str:
        if lead in self._titles:
            return self._titles[lead]
        outer, _, inner = lead.partition(": ")
        return ": ".join(filter(None, (self._titles.get(part, part) for part in (outer, inner))))


def _is_an_amount(value: Value) -> bool:
    """Tell "76 citations" and "$40" from the numbers of "Passage 2 says" and "page 4"."""
    return isinstance(value, Quantity) and bool(value.unit or (value.noun and value.amount > 20))


def _is_a_sentence(title: str) -> bool:
    """Tell "Here you are" from "Side effects"."""
    words = WORD.findall(title)
    return len(words) > _TITLE_WORDS or (len(words) > 2 and not term_of(words[0]))
