"""What a request gives to check against."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, NamedTuple

from ..references import Context, KnowledgeGraph, Passage
from ..references.loading import listed
from ..references.tool_results import ToolResult
from ..types import Role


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
    """Return every part as a passage with its role. The checker decides what each is worth."""
    given = given_sources()
    passages: list[Passage] = []
    question, results = None, 0
    for role, text, source, arguments in messages:
        if role == "user":
            question, results = text, len(passages)
        if role == "tool":
            passages.append(Passage(ToolResult(source, arguments, text), source, role))
        elif text.strip():
            passages.append(Passage(text, source, role))
    passages[:results] = (replace(each, earlier=each.role == "tool") for each in passages[:results])
    return Sources([*given.context, *passages], given.kg, question)
