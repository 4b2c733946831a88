"""What the tagger is fitted on: the written rows, real sentences, and the two joined anew."""

import random
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from zlib import crc32

from factcheck.claims.outcomes import outcome_question
from factcheck.claims.tags import ASSERTING, Tag
from factcheck.evaluation.gold import Labelled
from factcheck.references import Passage
from factcheck.references.tool_results import ToolResult
from factcheck.text.segment import segment
from factcheck.text.terms import FUNCTION_WORDS, terms_of
from factcheck.values import find_values

from .tagged_rows import CLAIM, Piece, Tagged

# Sets whose responses are nothing but claims, and sets of chat answers, which hold asides too.
_PLAIN_SETS = ("vitaminc", "infotabs", "defacto", "bump", "summedits", "factcg", "quintd-records")
_CHAT_SETS = ("ragtruth", "ragtruth-qa", "faithjudge", "refchecker")
_ROWS_A_SET = 700
_JOINTS = (
    ", ",
    ", ",
    ", ",
    ", but ",
    ", and ",
    "; ",
    " - ",
    " — ",
    ": ",
    " and ",
    " but ",
    ", so ",
)
_SUBJECTS = frozenset("the a an your our it there you we they this that these my i".split())
_NEUTRAL_FIELD = re.compile(r"[\w ]*(?:id|name|date|amount|total|price|email|at|time|user): .+")
_ANSWERS = frozenset({Tag.YES, Tag.NO})
_ANY_CLAIM = frozenset({Tag.CLAIM, Tag.DID})
_ANY_ASIDE = frozenset({Tag.ASK, Tag.CHAT, Tag.PLAN, Tag.INTRO})


def mixture(
    written: Sequence[Tagged], sets: Mapping[str, list[Labelled]], chance: random.Random
) -> list[Tagged]:
    """Return the rows that go beside the written ones. Most are drawn for each written row."""
    real = _real_rows(sets, random.Random(chance.random()))
    mixer = _Mixer(written, real, chance)
    rows = list(real)
    for row in written:
        # Seeded by the row, so that adding rows leaves most of the others' as they were.
        chance.seed(str(row.utterance))
        rows += filter(None, mixer.made_from(row))
    return rows


def _real_rows(sets: Mapping[str, list[Labelled]], chance: random.Random) -> list[Tagged]:
    """Take the sentences of public sets whose tags follow from their rows."""
    rows: list[Tagged] = []
    for name, labelled in sets.items():
        sample = chance.sample(labelled, min(len(labelled), _ROWS_A_SET))
        if name in _PLAIN_SETS:
            rows += (_claim(s.text) for row, _ in sample[::2] for s in segment(row.response)[:1])
        elif name in _CHAT_SETS:
            rows += (claim for each in sample for claim in _drawn_from_the_reference(each))
        elif name == "sgd":
            rows += (turn for each in labelled[::2] for turn in _turn(each))
    return list(dict.fromkeys(row for row in rows if 0 < len(row.utterance.text) < 220))


def _claim(text: str) -> Tagged:
    return Tagged((Piece(text, CLAIM),))


def _drawn_from_the_reference(labelled: Labelled) -> Iterator[Tagged]:
    """A sentence claims something if it has several words from the reference, not the question."""
    row = labelled.row
    stated, asked = set(terms_of(str(row.context))), set(terms_of(row.question or ""))
    for sentence in segment(row.response)[1::3]:
        terms = set(terms_of(sentence.text))
        drawn = terms & stated - asked
        about_sources = re.search(r"(?i)passage|provid|mention|\bdata\b|article|\?", sentence.text)
        is_drawn = len(drawn) >= max(1 if sentence.kind == "item" else 3, 0.5 * len(terms))
        if sentence.kind in ("prose", "item") and is_drawn and not about_sources:
            # It may open with a "Note that" or an "Overall".
            opening = re.match(r"[^,]{0,25}, |(?:\S+ ){0,6}?that ", sentence.text)
            text, cut = sentence.text, opening.end() if opening else 0
            yield Tagged((Piece(text[:cut], frozenset()), Piece(text[cut:], CLAIM)))


def _turn(labelled: Labelled) -> Iterator[Tagged]:
    """In a real assistant's turn, a value is claimed, and a question without one claims nothing."""
    row, gold = labelled
    results = [dict(each.content) for each in row.context if each.role == "tool"]
    held = re.findall(r"'([A-Z\d][^']{3,})'", str(results))
    swapped = [row.response[span.start : span.end] for span in gold.spans or ()]
    names = [name for name in (*held, *swapped) if name not in ("True", "False")]
    yield from _result(row.context[-1])
    for index, sentence in enumerate(segment(row.response)):
        text, prompt = sentence.text, (row.question or "") * (index == 0)
        known = [*names, *(value.text for value in find_values(text))]
        pattern = "|".join(map(re.escape, sorted(known, key=len, reverse=True))) or "$^"
        parts = re.split(f"(?i)({pattern})", text)
        if parts[1:]:
            tags = (_ANY_CLAIM if at % 2 else frozenset() for at in range(len(parts)))
            yield Tagged(tuple(map(Piece, parts, tags)), prompt=prompt)
        elif text.endswith("?") and not re.search(r"(?<=[a-z,] )[A-Z][a-z]|^.{20,},", text):
            yield Tagged((Piece(text, _ANY_ASIDE),), prompt=prompt)


def _result(last: Passage) -> Iterator[Tagged]:
    """In sgd, a search gives a list, and an action that worked is "confirmed"."""
    if isinstance(result := last.content, ToolResult) and crc32(result.text.encode()) % 2:
        tags = {Tag.WORKED} if result.get("status") == "confirmed" else {Tag.FAILED, Tag.WAITING}
        text, kind, name = outcome_question(result.tool, result.text)
        right = frozenset({Tag.FOUND} if result.text.startswith("[") else tags)
        yield Tagged((Piece(text, right),), kind, name)


class _Mixer:
    """Makes new sentences of old ones, so that no claim can hide behind a familiar aside."""

    def __init__(
        self, written: Sequence[Tagged], real: Sequence[Tagged], chance: random.Random
    ) -> None:
        self._chance = chance
        replies = [row for row in written if row.kind == "reply"]
        self._asides = [row for row in replies if _is_an_aside(row)]
        # The claims inside written asides are short and everyday, as those that hide best are.
        self._claims = [
            Tagged((piece,))
            for row in replies
            for piece in row.pieces
            if piece.tags <= _ANY_CLAIM and _is_a_clause(piece.text)
        ]
        short = [row for row in real if row.tags == CLAIM and len(row.utterance.text) < 80]
        self._claims += short[:: 1 + 2 * len(short) // (len(self._claims) or 1)]
        self._prompts = [row.prompt for row in real if row.prompt]
        self._prompts += [row.prompt for row in replies if row.prompt]
        self._users = [row for row in written if row.kind == "user"]
        self._questions = [row.prompt for row in replies if row.tags & _ANSWERS]
        self._tools = [row for row in written if row.kind == "tool"]

    def made_from(self, row: Tagged) -> Iterator[Tagged | None]:
        chance = self._chance
        if row.kind == "tool":
            yield from self._results(row)
        elif row.kind == "user":
            yield self._join(row, chance.choice(self._users))
            yield (
                chance.choice(self._claims)._replace(kind="user") if chance.random() < 0.4 else None
            )
        elif row.tags & _ANSWERS:
            yield from (row._replace(prompt=chance.choice(self._questions)) for _ in range(2))
            # The question as the user's own sentence, so that it can be found in a message.
            is_plain = not re.search(r"[,.!]|\?.", row.prompt)
            yield Tagged((Piece(row.prompt, frozenset({Tag.ASK})),), "user") if is_plain else None
        elif row.kind == "reply":
            yield self._varied(row)
            if _is_an_aside(row):
                yield self._join(row, chance.choice(self._claims))
                other = chance.choice(chance.choice((self._claims, self._asides)))
                yield self._join(other, row)
            elif row.tags - ASSERTING:
                yield self._reframed(row)

    def _varied(self, row: Tagged) -> Tagged:
        """The same row as it may also come: with a prompt or none, unpunctuated, as a heading."""
        draw = self._chance.random
        if len(row.utterance.text.split()) > 3 or not row.prompt:
            row = row._replace(prompt="" if row.prompt else self._chance.choice(self._prompts))
        if draw() < 0.08:
            row = row._replace(pieces=tuple(p._replace(text=p.text.lower()) for p in row.pieces))
        if draw() < 0.25:
            row = row._replace(pieces=_closed(row.pieces))
        return row._replace(kind="heading") if draw() < 0.12 else row

    def _reframed(self, row: Tagged) -> Tagged | None:
        """The same row with another clause in the place of its claim."""
        for at, (old, tags) in enumerate(row.pieces):
            if tags == CLAIM and _is_a_clause(old):
                lead, tail = old[: len(old) - len(old.lstrip())], old[len(old.rstrip(" .!?,")) :]
                new = _closed(_opened(self._chance.choice(self._claims).pieces, at > 0))
                middle = Piece(lead, CLAIM), *new, Piece(tail, CLAIM)
                return Tagged((*row.pieces[:at], *middle, *row.pieces[at + 1 :]))
        return None

    def _results(self, row: Tagged) -> Iterator[Tagged]:
        """A result means the same among the fields of a record that says nothing of how it went."""
        ((text, tags),) = row.pieces
        for _ in range(2):
            fields = self._chance.choice(self._tools).pieces[0].text.split("; ")
            neutral = [field for field in fields[:4] if _NEUTRAL_FIELD.fullmatch(field)]
            if neutral and ": " in text:
                parts = self._chance.sample([text, "; ".join(neutral)], 2)
                yield row._replace(pieces=(Piece("; ".join(parts), tags),))

    def _join(self, first: Tagged, second: Tagged) -> Tagged:
        joint = Piece(self._chance.choice(_JOINTS), frozenset())
        pieces = (*_closed(_opened(first.pieces, False)), joint, *_opened(second.pieces, True))
        prompt = self._chance.choice(self._prompts) * (self._chance.random() < 0.3)
        return Tagged(pieces, first.kind, prompt * (first.kind == "reply"))


def _is_an_aside(row: Tagged) -> bool:
    return row.tags.isdisjoint(ASSERTING)


def _is_a_clause(text: str) -> bool:
    """Roughly tell a clause from a noun phrase, by a finite verb that is easy to spot."""
    verb = r"\b(?:is|are|was|were|has|have|will|can|does|did|costs?)\b|n't"
    words = text.lower().split()
    found = re.search(verb, text)
    return bool(found and found.start() > 1 and words[0] not in FUNCTION_WORDS - _SUBJECTS)


def _opened(pieces: Iterable[Piece], inside: bool) -> tuple[Piece, ...]:
    first, *rest = (piece for piece in pieces if piece.text)
    text = first.text.lstrip()
    initial = text[:1].lower() if inside and not re.match(r"I\b|.[A-Z]", text) else text[:1].upper()
    return first._replace(text=initial + text[1:]), *rest


def _closed(pieces: Iterable[Piece]) -> tuple[Piece, ...]:
    *rest, last = pieces
    text = last.text.rstrip(" .!?:,")
    return (*rest, last._replace(text=text)) if text or not rest else _closed(rest)
