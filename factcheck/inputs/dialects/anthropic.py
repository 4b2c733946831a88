"""Anthropic's API."""

import copy
import json
from collections.abc import Iterator, Sequence

from ..calls import Call, as_text
from ..conversation import Message
from .base import CallPiece, Dialect, Json, Slot, dig, text_of
from .kinds import kind_of, strays

_TEXT = ("text", "incomplete_text", "text_delta")
_FIELDS = """content incomplete_content error provider model stop_sequence stop_details container
    context_management diagnostics input_transformations""".split()
_BLOCK_AT = {"content_block_start": "content_block", "content_block_delta": "delta"}
_RUN_CODE = ("code_execution_tool_result", "bash_code_execution_tool_result")


def _message(payload: Json) -> Json:
    return payload["message"] if payload.get("type") == "message_start" else payload


def _blocks(payload: Json) -> list[Json]:
    """Return the blocks of a message, or the one that an event starts or adds to."""
    if key := _BLOCK_AT.get(payload.get("type")):
        return [payload[key]]
    message = _message(payload)
    return [*(message.get("content") or ()), *(message.get("incomplete_content") or ())]


def _evidence(block: Json, calls: dict[Json, Json], place: str) -> Iterator[Message]:
    """Read a document or a tool's result. A call is kept in `calls` until its result comes."""
    kind, content = str(block.get("type")), block.get("content")
    call = calls.get(block.get("tool_use_id"), {})
    name, arguments = call.get("name") or "tool", call.get("input")
    if kind.endswith("tool_use"):
        calls[block.get("id")] = block
    elif kind in ("tool_result", "mcp_tool_result"):
        text = "Error: " * bool(block.get("is_error")) + text_of(content)
        yield Message("tool", text, name, arguments)
    elif kind in (*_RUN_CODE, "text_editor_code_execution_tool_result"):
        shown = ("stdout", "stderr", "error_code", *["content"] * (kind not in _RUN_CODE))
        result = {key: content[key] for key in shown if content.get(key)}
        yield Message("tool", json.dumps(result), name, arguments)
    elif kind == "web_fetch_tool_result":
        yield from _evidence(content.get("content") or {}, calls, content.get("url") or place)
    elif kind in ("document", "search_result"):
        held = block["source"] if isinstance(block.get("source"), dict) else block
        text = held.get("data") if held.get("type") == "text" else held.get("content")
        yield Message("context", text_of(text), block.get("title") or place)
    # A web search's pages are encrypted. The provider quotes from them in its citations.
    for cited in [block["citation"]] if "citation" in block else _listed(block.get("citations")):
        if cited.get("type") == "web_search_result_location":
            yield Message("context", text_of(cited.get("cited_text")), cited.get("url") or place)


def _listed(citations: Json) -> list[Json]:
    """On a document, `citations` is a setting."""
    return citations if isinstance(citations, list) else []


def _new_events(text: str, calls: Sequence[Call]) -> Iterator[Json]:
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": text})] * bool(text)
    for call in calls:
        delta = {"type": "input_json_delta", "partial_json": call.arguments}
        blocks.append((call.raw | {"input": {}}, delta))
    for block, delta in blocks:
        yield {"type": "content_block_start", "content_block": block}
        yield {"type": "content_block_delta", "delta": delta}
        yield {"type": "content_block_stop"}


def _end_turn(holder: Json) -> None:
    if holder.get("stop_reason") == "tool_use":
        holder["stop_reason"] = "end_turn"


class Messages(Dialect):
    """Anthropic's Messages."""

    def messages(self, request: Json) -> Iterator[Message]:
        yield Message("system", text_of(request.get("system")), "system")
        calls: dict[Json, Json] = {}
        for index, message in enumerate(request.get("messages") or ()):
            content, role, place = message.get("content"), message.get("role"), f"messages[{index}]"
            blocks: list[Json] = (
                [{"type": "text", "text": content}] if isinstance(content, str) else content
            )
            for block in blocks or ():
                yield from _evidence(block, calls, place)
                if block.get("type") == "text" and role in ("user", "system", "assistant"):
                    yield Message(role, block["text"], place)

    def schema(self, request: Json) -> Json:
        return dig(request, "output_config.format.schema") or dig(request, "output_format.schema")

    def follow_up(self, request: Json, answer: str, instruction: str) -> Json:
        if dig(request, "resumption.token"):  # it would go on with the rejected turn
            request = request | {"resumption": {"type": "enabled"}}
        return super().follow_up(request, answer, instruction)

    def slots(self, response: Json) -> Iterator[Slot]:
        # Citations cut a sentence into several blocks, so neighbouring blocks are one part.
        part = 0
        for block in _blocks(response):
            if block.get("type") in _TEXT:
                yield Slot(block, "text", part=part)
            elif block.get("type") != "fallback":  # where another model goes on with the text
                part += 1

    def calls(self, payload: Json) -> Iterator[CallPiece]:
        for block in _blocks(payload):
            if block.get("type") == "tool_use":
                arguments = as_text(block.get("input") or None)
                call = Call(block.get("name") or "", arguments, block.get("id"), raw=block)
                yield CallPiece(0, payload.get("index"), call)

    def with_calls(
        self, payloads: list[Json], choice: int, text: str, calls: Sequence[Call]
    ) -> list[Json]:
        message = _message(payloads[0])
        blocks = [*[{"type": "text", "text": text}] * bool(text), *(call.raw for call in calls)]
        for key, new in (("content", blocks), ("incomplete_content", [])):
            if new or message.get(key):
                kept = [b for b in message.get(key) or () if b.get("type") != "tool_use"]
                message[key] = [*kept, *new]
        if not calls:
            _end_turn(message)
        return payloads

    def unread(self, response: Json) -> Iterator[tuple[int, str]]:
        message = response["delta"] if response.get("type") == "message_delta" else response
        yield from strays(_message(message), [*_FIELDS, _BLOCK_AT.get(response.get("type"), "")])
        for block in _blocks(response):
            if block.get("type") not in (*_TEXT, "tool_use"):
                yield 0, kind_of(block.get("type"))
        if message.get("stop_reason") == "refusal":
            yield 0, "refusal"

    def results(self, response: Json) -> Iterator[Message]:
        calls: dict[Json, Json] = {}
        return (each for block in _blocks(response) for each in _evidence(block, calls, "response"))

    def for_stream(self) -> Dialect:
        return _MessagesStream()

    def scrub(self, payload: Json) -> None:
        message = _message(payload)
        for key in ("content", "incomplete_content"):
            if message.get(key):  # the API refuses an empty text block when it is sent back
                message[key] = [block for block in message[key] if block.get("text") != ""]

    def id_of(self, payload: Json) -> str | None:
        return _message(payload).get("id") or None


class _MessagesStream(Messages):
    """An event names its block only by an index, so this remembers the blocks of one stream."""

    def __init__(self) -> None:
        self._breaks: set[int] = set()
        self._call_blocks: set[int] = set()
        self._calls: dict[Json, Json] = {}
        self._open_call: Json = {}
        self._unopened: list[Json] = []
        self._dropped = 0

    def deltas(self, event: Json) -> Iterator[Slot]:
        index = event.get("index", -1)
        if dig(event, "content_block.type") not in (None, "fallback", *_TEXT):
            self._breaks.add(index)
        part = sum(each < index for each in self._breaks)
        return (Slot(slot.holder, "text", part=part) for slot in self.slots(event) if slot.text)

    def calls(self, payload: Json) -> Iterator[CallPiece]:
        for piece in super().calls(payload):
            self._call_blocks.update([payload["index"]] if "index" in payload else ())
            yield piece
        if payload.get("index") in self._call_blocks and "delta" in payload:
            text = as_text(payload["delta"].get("partial_json"))
            yield CallPiece(0, payload["index"], Call("", text), is_whole=False)

    def with_calls(
        self, payloads: list[Json], choice: int, text: str, calls: Sequence[Call]
    ) -> list[Json]:
        if any(payloads[0].get("type") == "message_start" for _ in super().calls(payloads[0])):
            super().with_calls(payloads, choice, text, calls)  # they came with the message's start
            new = []
        else:
            new = list(_new_events(text, calls))
        kept, first = [], min(self._call_blocks, default=0)
        for event in payloads:
            if event.get("index") not in self._call_blocks:
                kept.append(event)
            elif event["type"] == "content_block_start" and event["index"] == first:
                kept += (each | {"index": first} for each in new)
            if event.get("type") == "message_delta" and not calls:
                _end_turn(event["delta"])
        index = first - 1
        for event in (each for each in kept if each.get("index", -1) >= first):
            index += event["type"] == "content_block_start"
            event["index"] = index
        return kept

    def results(self, response: Json) -> Iterator[Message]:
        for block in _blocks(response):
            if str(block.get("type")).endswith("tool_use"):
                block = self._open_call = dict(block)
            elif block.get("type") == "input_json_delta":
                begun = self._open_call.get("input") or ""
                self._open_call["input"] = f"{begun}{block.get('partial_json')}"
            yield from _evidence(block, self._calls, "response")

    def split_off(self, event: Json) -> Json:
        return copy.deepcopy(event) if "delta" in event else None

    def is_last(self, event: Json) -> bool:
        return bool(event.get("type") == "message_stop")

    def tidied(self, event: Json) -> list[Json]:
        """Leave out a text block that has lost all of its text, and close the gap."""
        if "index" not in event:
            return [event]
        event["index"] -= self._dropped
        if not self._unopened and dig(event, "content_block.type") != "text":
            return [event]
        self._unopened.append(event)
        if event.get("type") == "content_block_stop":
            self._unopened, self._dropped = [], self._dropped + 1
        elif any(slot.text for slot in self.slots(event)):
            events, self._unopened = self._unopened, []
            return events
        return []
