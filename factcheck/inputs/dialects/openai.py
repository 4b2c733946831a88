"""OpenAI's APIs."""

import copy
from collections.abc import Iterator

from ...types import Role
from ..conversation import Message
from .base import Dialect, Json, Slot, single, text_of, turns


class Chat(Dialect):
    """OpenAI's Chat Completions and Completions, and every server that copies them."""

    def messages(self, request: Json) -> Iterator[Message]:
        if prompt := request.get("prompt"):
            yield Message("user", text_of(prompt), "prompt")
        yield from super().messages(request)

    def follow_up(self, request: Json, answer: str, instruction: str) -> Json:
        if "prompt" not in request:
            return super().follow_up(request, answer, instruction)
        return single(request) | {
            "prompt": f"{text_of(request['prompt'])}{answer}\n\n{instruction}\n\n"
        }

    def _bodies(self, payload: Json) -> Iterator[tuple[int, Json]]:
        for place, choice in enumerate(payload.get("choices") or ()):
            body = choice.get("message") or choice.get("delta") or choice
            yield place if choice.get("index") is None else choice["index"], body

    def slots(self, response: Json) -> Iterator[Slot]:
        for choice, body in self._bodies(response):
            if isinstance(body.get("content"), list):
                yield from (
                    Slot(part, "text", choice) for part in body["content"] if part.get("text")
                )
            else:
                yield from (Slot(body, key, choice) for key in ("content", "text") if body.get(key))

    def unread(self, response: Json) -> Iterator[tuple[int, str]]:
        kinds = {"tool_calls": "tool call", "function_call": "tool call", "refusal": "refusal"}
        kinds |= {"reasoning": "reasoning", "reasoning_content": "reasoning", "audio": "audio"}
        for choice, body in self._bodies(response):
            yield from ((choice, kind) for key, kind in kinds.items() if body.get(key))

    def split_off(self, event: Json) -> Json:
        part = copy.deepcopy(event)
        for holder, key in [
            (part, "usage"),
            *((choice, "finish_reason") for choice in part["choices"]),
        ]:
            if holder.get(key):
                holder[key] = None
        for (_, body), (_, own) in zip(self._bodies(part), self._bodies(event), strict=True):
            for holder, key in ((body, "tool_calls"), (own, "role")):
                if holder.get(key):
                    holder[key] = None
        return part

    def scrub(self, payload: Json) -> None:
        for choice in payload.get("choices") or ():
            if choice.get("logprobs"):
                choice["logprobs"] = None

    def id_of(self, payload: Json) -> str | None:
        return payload.get("id") or None


class Responses(Dialect):
    """OpenAI's Responses."""

    def _items(self, request: Json) -> list[Json]:
        items = request.get("input") or []
        return [{"role": "user", "content": items}] if isinstance(items, str) else list(items)

    def messages(self, request: Json) -> Iterator[Message]:
        yield Message("system", text_of(request.get("instructions")), "instructions")
        items = self._items(request)
        calls = {item.get("call_id"): item for item in items if "name" in item}
        for index, item in enumerate(items):
            if str(item.get("type")).endswith("_output"):
                call = calls.get(item.get("call_id"), {})
                arguments = call.get("arguments", call.get("input"))
                yield Message(
                    "tool", text_of(item.get("output")), call.get("name", "tool"), arguments
                )
            elif item.get("role") in ("system", "developer", "user", "assistant"):
                role: Role = "system" if item["role"] == "developer" else item["role"]
                yield Message(role, text_of(item.get("content")), f"input[{index}]")

    def follow_up(self, request: Json, answer: str, instruction: str) -> Json:
        return single(request) | {"input": [*self._items(request), *turns(answer, instruction)]}

    def _item_slots(self, item: Json) -> Iterator[Slot]:
        for index, part in enumerate(item.get("content") or ()):
            if part.get("type") == "output_text":
                yield Slot(part, "text", part=(item.get("id"), index))

    def slots(self, response: Json) -> Iterator[Slot]:
        return (slot for item in response.get("output") or () for slot in self._item_slots(item))

    def unread(self, response: Json) -> Iterator[tuple[int, str]]:
        for item in response.get("output") or [response.get("item") or {}]:
            if item.get("type") == "reasoning":
                yield 0, "reasoning"
            elif str(item.get("type")).endswith("_call"):
                yield 0, "tool call"
            elif any(part.get("type") == "refusal" for part in item.get("content") or ()):
                yield 0, "refusal"

    def deltas(self, event: Json) -> Iterator[Slot]:
        if event.get("type") == "response.output_text.delta":
            yield Slot(event, "delta", part=(event.get("item_id"), event.get("content_index")))

    def snapshots(self, event: Json) -> Iterator[Slot]:
        part = event.get("item_id"), event.get("content_index")
        if event.get("type") == "response.output_text.done":
            yield Slot(event, "text", part=part)
        if (event.get("part") or {}).get("type") == "output_text":
            yield Slot(event["part"], "text", part=part)
        yield from self._item_slots(event.get("item") or {})
        yield from self.slots(event.get("response") or {})

    def split_off(self, event: Json) -> Json:
        return copy.copy(event)

    def is_last(self, event: Json) -> bool:
        return event.get("type") in ("response.completed", "response.incomplete", "response.failed")

    def scrub(self, payload: Json) -> None:
        for slot in [*self.slots(payload), *self.deltas(payload), *self.snapshots(payload)]:
            slot.holder.update(
                {key: [] for key in ("logprobs", "annotations") if key in slot.holder}
            )
        payload.pop("output_text", None)

    def id_of(self, payload: Json) -> str | None:
        return (payload.get("response") or payload).get("id") or None
