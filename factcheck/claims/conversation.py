"""What each part of a conversation is worth: evidence, a record of actions, or only context."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

from ..references import Passage
from ..references.tool_results import ToolResult
from ..text.rewrite import Edit, Rewrite, Span
from ..text.segment import segment
from ..text.sentence import Sentence
from ..values import find_values
from .outcomes import outcome_question
from .tags import Stretch, Tag, Tagger, Utterance

_LONG_PROMPT = 1000  # characters, past which a system prompt surely states something
_PASTED = 400  # characters of statements, from which a user's message holds a document
_OWN_SENTENCES = 6  # at each end of a long message. Those between belong to what was pasted
_PERSONAL = re.compile(r"\b(?:I|[Mm]e|[Mm]y|[Ww]e|[Oo]ur|[Yy]our?)\b")


class Call(NamedTuple):
    result: ToolResult
    outcome: Tag
    earlier: bool
    """Whether it came before the user's last request."""


@dataclass
class Conversation:
    context: list[Any] = field(default_factory=list)
    """The references, with only those of the user's words that can be evidence."""
    turns: list[str] = field(default_factory=list)
    """What both sides have said, in order."""
    own: list[str] = field(default_factory=list)
    """What the user has said of themselves."""
    calls: list[Call] = field(default_factory=list)


def read_conversation(items: Sequence[Any], tagger: Tagger, has_references: bool) -> Conversation:
    """Sort a check's `context`. `has_references` says whether it has others besides."""
    found = Conversation()
    sources = [_is_source(item, tagger) for item in items]
    alone = not (has_references or any(sources))
    for item, is_source in zip(items, sources, strict=True):
        if is_source:
            found.context.append(item)
        elif item.role != "system":
            found.turns.append(item.content)
            if item.role == "user":
                _hear(item, found, tagger, alone)
        if isinstance(item, Passage) and isinstance(item.content, ToolResult):
            question = outcome_question(item.content.tool, item.content.text)
            found.calls.append(Call(item.content, tagger.tag([question])[0][0].tag, False))
    return found


def asked_in(message: str, tagger: Tagger) -> str:
    """Return a message's last question, without any greeting around it."""
    sentences = segment(message[-1000:])[-_OWN_SENTENCES:]
    questions = [
        sentence.text[slice(*span)]
        for sentence, stretches in zip(sentences, _tagged(sentences, tagger), strict=True)
        for span, tag in stretches
        if tag == Tag.ASK and len(sentence.text[slice(*span)].split()) > 1
    ]
    return questions[-1].strip(" ,.?!") + "?" if questions else ""


def is_spoken(item: object) -> bool:
    """Say whether an item of `context` is a part of the conversation."""
    if not isinstance(item, Passage) or item.role == "context":
        return False
    return isinstance(item.content, str | ToolResult)


def _is_source(item: Any, tagger: Tagger) -> bool:
    if not is_spoken(item) or item.role == "tool":
        return True
    return item.role == "system" and _states(item.content, tagger)


def _tagged(sentences: Sequence[Sentence], tagger: Tagger) -> list[list[Stretch]]:
    return tagger.tag([Utterance(sentence.text, "user") for sentence in sentences])


def _states(prompt: str, tagger: Tagger) -> bool:
    """Tell a prompt that holds facts from "You are a helpful assistant. Be brief." """
    if len(prompt) > _LONG_PROMPT or find_values(prompt):
        return True
    stretches = (each for sentence in _tagged(segment(prompt), tagger) for each in sentence)
    return any(tag in (Tag.CLAIM, Tag.OWN) for _, tag in stretches)


def _hear(message: Passage, found: Conversation, tagger: Tagger, alone: bool) -> None:
    """Take a user's own details and wishes as evidence, and a document that they paste."""
    evidence, own, is_chat = _heard(str(message.content), tagger, alone)
    found.context.append(replace(message, content=evidence))
    found.own += own
    if not is_chat:
        found.calls = [
            call if call.earlier else call._replace(earlier=True) for call in found.calls
        ]


@lru_cache(maxsize=1024)  # earlier turns come again with each request
def _heard(text: str, tagger: Tagger, alone: bool) -> tuple[str, list[str], bool]:
    """Return what of a message is evidence, what is the user's own, and whether all is chat."""
    sentences = segment(text)
    middle = sentences[_OWN_SENTENCES:-_OWN_SENTENCES]
    pasted = sum(len(each.text) for each in middle)
    if pasted >= _PASTED:
        sentences = sentences[:_OWN_SENTENCES] + sentences[-_OWN_SENTENCES:]
    else:
        pasted = 0
    parts: list[tuple[Span, Tag]] = [
        (sentence.locate(span), tag)
        for sentence, stretches in zip(sentences, _tagged(sentences, tagger), strict=True)
        for span, tag in stretches
    ]
    pasted += sum(end - start for (start, end), tag in parts if tag == Tag.CLAIM)

    def counts(span: Span, tag: Tag) -> bool:
        if pasted >= _PASTED:
            return tag != Tag.ASK
        # With nothing else to go by, what the user states is the reference. A promise never is.
        return tag == Tag.OWN or (tag == Tag.CLAIM and alone and not _PERSONAL.search(text, *span))

    # Blanked, not cut, so that the offsets of evidence still fit the message.
    blanks = [Edit(a, b, "\n" * (b - a)) for (a, b), tag in parts if not counts((a, b), tag)]
    own = [text[slice(*span)] for span, tag in parts if tag == Tag.OWN]
    return Rewrite(text, blanks).text, own, all(tag == Tag.CHAT for _, tag in parts)
