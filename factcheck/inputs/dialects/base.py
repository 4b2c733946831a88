"""What every API's adapter must say. The defaults read messages in the common chat form."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..conversation import Message

Json = Any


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
        return str(self.holder[self.key] or "")

    def write(self, text: str) -> None:
        self.holder[self.key] = text


def text_of(content: Json) -> str:
    if isinstance(content, list):
        return "\n\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        return text_of(content.get("text") or content.get("content") or content.get("parts"))
    return content if isinstance(content, str) else ""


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

    def follow_up(self, request: Json, answer: str, instruction: str) -> Json:
        """Return a request for one more plain answer."""
        return single(request) | {"messages": [*request["messages"], *turns(answer, instruction)]}

    def grounded(self, request: Json, preface: str) -> Json:
        """Return the part of the request that holds the question, with `preface` before it."""
        key = next(key for key in ("messages", "input", "contents", "prompt") if request.get(key))
        held = request[key]
        if key == "prompt" and isinstance(held, list):
            return {key: [prefaced(each, preface) for each in held]}
        return {key: preface + held if isinstance(held, str) else with_preface(held, preface)}

    def slots(self, response: Json) -> Iterator[Slot]:
        yield Slot(response, "text")

    def unread(self, response: Json) -> Iterator[tuple[int, str]]:
        """Yield the choice and the kind of each output that is not checked. Takes events too."""
        return ((0, kind) for kind in response.get("unread", ()))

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
