"""What a request gives to check against."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, NamedTuple

from ..references import Context, KnowledgeGraph, Passage
from ..references.loading import listed
from ..text.segment import segment
from ..text.structured import is_json
from ..types import Role
from ..values import find_values

_ORDER = re.compile(
    r"(?:you are|you're|your (?:job|task|role|name)|be|act|answer|respond|reply|please|always|never"
    r"|do not|don't|tell|explain|describe|write|give|list|summari[sz]e|say|keep|help"
    r"|hi|hello|thanks|who|what|when|where|why|how|which)\b[^:]*$",
    re.IGNORECASE,
)


class Message(NamedTuple):
    """A part of a request. What the `assistant` wrote earlier is never evidence."""

    role: Role
    text: str
    source: str
    arguments: Any = None
    """For a tool's result, what the tool was called with: a mapping, or JSON text."""


class Sources(NamedTuple):
    context: list[Any]
    kg: list[Any]
    question: str | None = None


_current: ContextVar[Sources | None] = ContextVar("factcheck_sources", default=None)


@contextmanager
def using(
    *, context: "Context | None" = None, kg: "KnowledgeGraph | None" = None
) -> Iterator[None]:
    """Add references for the requests that start in this block, in this thread or task alone."""
    outer = given_sources()
    token = _current.set(Sources([*outer.context, *listed(context)], [*outer.kg, *listed(kg)]))
    try:
        yield
    finally:
        _current.reset(token)


def given_sources() -> Sources:
    """Return the references of the open `using` blocks."""
    return _current.get() or Sources([], [])


def sources_of(messages: Iterable[Message]) -> Sources:
    given = given_sources()
    passages: list[Passage] = []
    question, results = None, 0
    for role, text, source, _ in messages:
        if role == "assistant":
            continue
        if role == "user":
            question, text = text, _without_questions(text)
            results = len(passages)
        if role == "tool":
            passages += _tool_passages(text, source)
        elif role == "context" or _states_something(text):
            passages.append(Passage(text, source, role))
    passages[:results] = (replace(each, earlier=each.role == "tool") for each in passages[:results])
    return Sources([*given.context, *passages], given.kg, question)


def _tool_passages(text: str, source: str) -> list[Passage]:
    """Read a result as a record under its tool's name, which says what was done."""
    result = json.loads(text) if is_json(text) else text
    fields = result if isinstance(result, dict) else {"result": result}
    return [Passage({"tool": source.replace("_", " ")} | fields, source, "tool")]


def _without_questions(text: str) -> str:
    """Blank out questions, keeping offsets: what a question takes for granted is no evidence."""
    pieces: list[str] = []
    read = 0
    for sentence in segment(text) if "?" in text else ():
        if sentence.text.rstrip(" \"'”)").endswith("?"):
            pieces += text[read : sentence.start], "\n" * (sentence.end - sentence.start)
            read = sentence.end
    return "".join(pieces) + text[read:]


def _states_something(text: str) -> bool:
    """Tell a prompt that holds facts from "You are a helpful assistant. Be brief." """
    return len(text) > 1000 or any(
        not _ORDER.match(sentence.text) or find_values(sentence.text) for sentence in segment(text)
    )
