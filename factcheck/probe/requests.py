"""What a probed model is asked, and the interface by which it replies."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from ..llm import Turn
from .questions import Question


class Request(NamedTuple):
    question: Question
    turns: list[Turn]


class Respondent(Protocol):
    name: str
    masked: bool

    def can_answer(self, question: Question) -> bool: ...

    def reply(self, requests: Sequence[Request]) -> Iterator[tuple[Request, str]]: ...
