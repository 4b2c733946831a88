"""Cutting a tagged sentence into what is left to check and what is set aside."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from ..text.rewrite import Edit, Span
from ..text.sentence import Sentence
from ..text.terms import NEGATION
from ..text.yes_no import read_yes_no
from .tags import ASSERTING, Stretch, Tag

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


def proposes_something(stretches: Sequence[Stretch]) -> bool:
    return any(tag in (Tag.ASK, Tag.PLAN) for _, tag in stretches)


def with_claims_whole(text: str, stretches: Sequence[Stretch]) -> list[Stretch]:
    """Never cut a claim off from the "no" or "not" just before it, or from its last words."""
    kept = list(stretches)
    for at, (before, after) in enumerate(pairwise(stretches)):
        last_word = text[slice(*before.span)].rpartition(" ")[2]
        denies = last_word[-1:].isalpha() and (
            NEGATION.search(last_word) or text.startswith("not ", after.span[0])
        )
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


def parted(sentence: Sentence, stretches: Sequence[Stretch], asserted: Sequence[Stretch]) -> Sorted:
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
        or proposes_something([each for each in cut if each.span[0] < first])
        or (text.endswith("?") and proposes_something(cut)),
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
