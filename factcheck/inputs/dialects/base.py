"""What every API's adapter must say. The defaults read messages in the common chat form."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..calls import Call
from ..conversation import Message

Json = Any

_MAX_CHOICES = 128
_SERVER_TOOL = re.compile(
    "search|fetch|retrieval|maps|url_?context|code_?(execution|interpreter)|mcp|^shell",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Slot:
    """A place that holds some of one choice's text."""

    holder: Json
    key: str
    choice: int = 0
    part: object = None
    """Tells apart the messages or blocks of a choice that are not read as one paragraph."""

    @property
    def text(self) -> str:
        if not isinstance(text := self.holder[self.key] or "", str):
            raise TypeError(f"{self.key} is not text")
        return text

    def write(self, text: str) -> None:
        self.holder[self.key] = text


class CallPiece(NamedTuple):
    """A tool call for the application to run, or in a stream some of one."""

    choice: int
    key: object
    """The same for the pieces of one call, or None for a call that comes once and whole."""
    call: Call
    is_whole: bool = True
    """Whether it has all of the arguments so far, not only their next characters."""


def choice_number(given: Json, place: int) -> int:
    """Return a choice's own index, or its place."""
    if (number := place if given is None else given) not in range(_MAX_CHOICES):
        raise KeyError("no API gives a choice this index")
    return int(number)


def dig(holder: Json, path: str) -> Json:
    """Follow a dotted path of keys, or return None where it ends early."""
    for key in path.split("."):
        holder = holder.get(key) if isinstance(holder, Mapping) else None
    return holder


def text_of(content: Json) -> str:
    if isinstance(content, list):
        return "\n\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        return text_of(content.get("text") or content.get("content") or content.get("parts"))
    return content if isinstance(content, str) else ""


def printed(output: Json) -> str:
    """Return what a tool gave, or what its code printed."""
    if isinstance(output, list):
        return "\n\n".join(filter(None, map(printed, output)))
    streams = (dig(output, key) for key in ("logs", "stdout", "stderr"))
    return text_of([output, *streams])


def found(hits: Json, tool: str) -> Iterator[Message]:
    """Read a search's hits as documents, each under its own name."""
    for hit in hits or ():
        names = (hit.get(key) for key in ("filename", "url", "uri", "title"))
        if text := text_of(hit.get("text") or hit.get("snippet")):
            yield Message("context", text, next(filter(None, names), tool))


def prefaced(content: Json, preface: str) -> Json:
    """Put `preface` before the first text in a message's content or parts."""
    if isinstance(content, str):
        return preface + content
    if isinstance(content, dict):
        key = next(key for key in ("text", "content", "parts") if key in content)
        return content | {key: prefaced(content[key], preface)}
    first = next(index for index, part in enumerate(content) if _says(part))
    return [*content[:first], prefaced(content[first], preface), *content[first + 1 :]]


def _says(part: Json) -> bool:
    return bool(part if isinstance(part, str) else part.get("text"))


def with_preface(messages: Json, preface: str) -> Json:
    """Return messages whose last words from the user start with `preface`."""
    for index, message in reversed(list(enumerate(messages))):
        if message.get("role", "user") == "user":
            content = message.get("content") or message.get("parts") or ()
            if isinstance(content, str) or any(map(_says, content)):
                return [*messages[:index], prefaced(message, preface), *messages[index + 1 :]]
    return messages


class Dialect:
    """The plainest case: a request is a list of messages, and a response is `{"text": ...}`."""

    def messages(self, request: Json) -> Iterator[Message]:
        calls: dict[Json, Json] = {}
        for index, message in enumerate(request.get("messages") or ()):
            role, text = message.get("role"), text_of(message.get("content"))
            for call in message.get("tool_calls") or ():
                calls[call.get("id")] = call.get("function") or {}
            if role in ("tool", "function"):
                call = calls.get(message.get("tool_call_id"), {})
                name = call.get("name") or message.get("name") or "tool"
                yield Message("tool", text, name, call.get("arguments"))
            elif role in ("system", "developer", "user", "assistant"):
                yield Message("system" if role == "developer" else role, text, f"messages[{index}]")

    def schema(self, request: Json) -> Json:
        """Return the JSON Schema that the answer must fit, if there is one."""
        return None

    def awaits_results(self, request: Json) -> bool:
        """Say whether the provider may run a tool itself, and so send evidence with its reply."""
        tools = (tool for tool in request.get("tools") or () if isinstance(tool, Mapping))
        kinds = (str(kind) for tool in tools for kind in {tool.get("type"), *tool})
        return bool(request.get("mcp_servers")) or any(map(_SERVER_TOOL.search, kinds))

    def continues(self, request: Json) -> str | None:
        """Return the token of the cut-off reply that this request goes on with."""
        return None

    def continuation(self, payload: Json) -> str | None:
        """Return the token by which a cut-off reply can be gone on with."""
        return None

    def follow_up(self, request: Json, answer: str, instruction: str) -> Json:
        """Return a request for one more plain answer."""
        earlier = request.get("messages") or ()
        return single(request) | {"messages": [*earlier, *turns(answer, instruction)]}

    def grounded(self, request: Json, preface: str) -> Json:
        """Return the part of the request that holds the question, with `preface` before it."""
        key = next(key for key in ("messages", "input", "contents", "prompt") if request.get(key))
        held = request[key]
        if key == "prompt" and isinstance(held, list):
            return {key: [prefaced(each, preface) for each in held]}
        return {key: preface + held if isinstance(held, str) else with_preface(held, preface)}

    def slots(self, response: Json) -> Iterator[Slot]:
        yield Slot(response, "text")

    def calls(self, payload: Json) -> Iterator[CallPiece]:
        """Yield the calls of functions that the application is to run. Takes events too."""
        return iter(())

    def with_calls(
        self, payloads: list[Json], choice: int, text: str, calls: Sequence[Call]
    ) -> list[Json]:
        """Put `text` and `calls` in the place of a choice's own calls.

        `payloads` is one response, or a stream's events from that of the first call or before.
        """
        raise NotImplementedError

    def unread(self, response: Json) -> Iterator[tuple[int, str]]:
        """Yield the choice and the kind of each output that is not checked. Takes events too.

        A kind that is not in `kinds.SKIPPED` makes the whole reply one that cannot be checked.
        """
        return iter(())

    def results(self, response: Json) -> Iterator[Message]:
        """Yield the results of the tools that the provider ran itself. Takes events too."""
        return iter(())

    def is_error(self, payload: Json) -> bool:
        """Say whether the provider reports a failure, which the SDK or its caller will handle."""
        return bool(payload.get("error") or payload.get("type") == "error")

    def for_stream(self) -> "Dialect":
        """Return the dialect that reads the events of one stream."""
        return self

    def deltas(self, event: Json) -> Iterator[Slot]:
        return self.slots(event)

    def snapshots(self, event: Json) -> Iterator[Slot]:
        """Yield the places where an event repeats a part's whole text."""
        return iter(())

    def split_off(self, event: Json) -> Json:
        """Copy a text event, without whatever in it ends the stream or counts tokens."""
        return {"text": event["text"]}

    def is_last(self, event: Json) -> bool:
        return False

    def tidied(self, event: Json) -> list[Json]:
        """Return what goes out for an event that has passed."""
        return [event]

    def rename(self, event: Json, retry: Json) -> None:
        """Make an event name the reply that replaced its draft, if a later request can cite it."""

    def scrub(self, payload: Json) -> None:
        """Remove what would repeat, or point into, text that has been changed."""

    def id_of(self, payload: Json) -> str | None:
        return None


def single(request: Json) -> Json:
    return {
        key: value for key, value in request.items() if key not in ("stream", "stream_options", "n")
    }


def turns(answer: str, instruction: str) -> list[Json]:
    return [{"role": "assistant", "content": answer}, {"role": "user", "content": instruction}]
