"""Anthropic's API."""

import copy
from collections.abc import Iterator

from ..conversation import Message
from .base import Dialect, Json, Slot, text_of


class Messages(Dialect):
    """Anthropic's Messages."""

    def messages(self, request: Json) -> Iterator[Message]:
        yield Message("system", text_of(request.get("system")), "system")
        calls: dict[Json, Json] = {}
        for index, message in enumerate(request.get("messages") or ()):
            content = message.get("content")
            blocks: list[Json] = (
                [{"type": "text", "text": content}] if isinstance(content, str) else content
            )
            for block in blocks:
                kind, source = block.get("type"), f"messages[{index}]"
                if kind == "tool_use":
                    calls[block.get("id")] = block
                elif kind == "tool_result":
                    text = "Error: " * bool(block.get("is_error")) + text_of(block.get("content"))
                    call = calls.get(block.get("tool_use_id"), {})
                    yield Message("tool", text, call.get("name") or "tool", call.get("input"))
                elif kind in ("document", "search_result"):
                    held = block["source"] if isinstance(block.get("source"), dict) else block
                    text = held.get("data") if held.get("type") == "text" else held.get("content")
                    yield Message("context", text_of(text), block.get("title") or source)
                elif kind == "text" and message.get("role") in ("user", "system", "assistant"):
                    yield Message(message["role"], block["text"], source)

    def slots(self, response: Json) -> Iterator[Slot]:
        # Citations cut a sentence into several blocks, so neighbouring blocks are one part.
        part = 0
        for block in response.get("content") or ():
            if block.get("type") == "text":
                yield Slot(block, "text", part=part)
            else:
                part += 1

    def unread(self, response: Json) -> Iterator[tuple[int, str]]:
        for block in response.get("content") or [response.get("content_block") or {}]:
            if str(block.get("type")).endswith(("tool_use", "thinking")):
                yield 0, "tool call" if block["type"].endswith("tool_use") else "reasoning"

    def deltas(self, event: Json) -> Iterator[Slot]:
        for holder in (event.get("content_block") or {}, event.get("delta") or {}):
            if holder.get("type") in ("text", "text_delta") and holder.get("text"):
                yield Slot(holder, "text")

    def split_off(self, event: Json) -> Json:
        return copy.deepcopy(event) if "delta" in event else None

    def is_last(self, event: Json) -> bool:
        return bool(event.get("type") == "message_stop")

    def scrub(self, payload: Json) -> None:
        if "content" in payload:  # the API refuses an empty text block when it is sent back
            payload["content"] = [block for block in payload["content"] if block.get("text") != ""]

    def id_of(self, payload: Json) -> str | None:
        return (payload.get("message") or payload).get("id") or None
