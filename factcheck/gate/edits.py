"""Which sentences of a page an edit may have given another verdict."""

from difflib import SequenceMatcher
from typing import NamedTuple

from ..text.rewrite import Span
from .pages import Page


class Edits(NamedTuple):
    changed: list[Span]
    following: dict[Span, Span]
    """The rest of each edited section, where "it" may now mean something else, by where it is
    now and where it was."""


def edits_between(old: Page, new: Page) -> Edits:
    """Compare sentences, not lines: a comment's or a fence's marks change the lines between."""
    before, after = _readings(old), _readings(new)
    edits, in_edited_section = Edits([], {}), False
    for kind, old_start, _, start, end in SequenceMatcher(None, before, after).get_opcodes():
        in_edited_section |= kind != "equal"
        for index, sentence in enumerate(new.sentences[start:end], old_start):
            span = sentence.start, sentence.end
            if kind != "equal":
                edits.changed.append(span)
            elif in_edited_section := in_edited_section and sentence.kind != "heading":
                edits.following[span] = old.sentences[index].start, old.sentences[index].end
    return edits


def _readings(page: Page) -> list[tuple[str, str, str, bool]]:
    return [
        (each.text, each.kind, each.lead, page.ignores((each.start, each.end)))
        for each in page.sentences
    ]
