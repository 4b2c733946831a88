"""What words can do in a message, and the model that tells which of them do what."""

from collections.abc import Hashable, Sequence
from enum import StrEnum
from typing import Literal, NamedTuple, Protocol

from ..text.rewrite import Span


class Tag(StrEnum):
    CLAIM = "claim"
    """Asserts something, or takes it for granted."""
    DID = "did"
    """Claims that an action has been carried out."""
    DONE = "done"
    """Says only that the request has been carried out."""
    YES = "yes"
    NO = "no"
    CHAT = "chat"
    ASK = "ask"
    PLAN = "plan"
    """What the speaker is about to do or, in a system prompt, how the assistant is to behave."""
    UNSURE = "unsure"
    TOPIC = "topic"
    """What the sources are said to be silent on."""
    REFER = "refer"
    """Advice to ask elsewhere."""
    SOURCE = "source"
    INTRO = "intro"
    OWN = "own"
    """What is a user's to say: their own details, wishes and choices."""
    WORKED = "worked"
    """A tool carried out an action."""
    FOUND = "found"
    """A tool only looked something up."""
    WAITING = "waiting"
    FAILED = "failed"


Kind = Literal["reply", "heading", "columns", "user", "tool"]

ASSERTING = frozenset({Tag.CLAIM, Tag.DID, Tag.DONE, Tag.YES, Tag.NO})
OUTCOMES = frozenset({Tag.WORKED, Tag.FOUND, Tag.WAITING, Tag.FAILED})
_IN_A_REPLY = frozenset(Tag) - OUTCOMES - {Tag.OWN}
POSSIBLE: dict[Kind, frozenset[Tag]] = {
    "reply": _IN_A_REPLY,
    "heading": _IN_A_REPLY,
    "columns": frozenset({Tag.CLAIM, Tag.INTRO}),
    "user": frozenset({Tag.CLAIM, Tag.CHAT, Tag.ASK, Tag.PLAN, Tag.OWN}),
    "tool": OUTCOMES,
}


class Utterance(NamedTuple):
    """A sentence, or a tool's result."""

    text: str
    kind: Kind = "reply"
    prompt: str = ""
    """What it answers: the user's last words, or the name of the tool."""


class Stretch(NamedTuple):
    span: Span
    tag: Tag


class Tagger(Hashable, Protocol):
    fingerprint: str

    def tag(self, utterances: Sequence[Utterance]) -> list[list[Stretch]]:
        """Divide each text, leaving out only blanks. A tool's result is one stretch."""
        ...
