"""OpenAI's APIs."""

import copy
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from uuid import uuid4

from ...types import Role
from ..calls import Call, as_text
from ..conversation import Message
from .base import (
    CallPiece,
    Dialect,
    Json,
    Slot,
    choice_number,
    dig,
    found,
    printed,
    single,
    text_of,
    turns,
)
from .kinds import fields_of, holds_words, kind_of, stray_fields, strays, unknown

_KINDS = {
    "tool result": ("executed_tools",),
    "refusal": ("refusal",),
    "reasoning": (
        *("reasoning", "reasoning_content", "reasoning_details", "reasoning_items"),
        *("reasoning_text", "thinking_blocks"),
    ),
    "image": ("images",),
    "audio": ("audio",),
}
_CALL_FIELDS = ("tool_calls", "function_call")
_CHOICE_FIELDS = """message delta logprobs stop_reason matched_stop error content_filter_results
    content_filter_result provider_specific_fields""".split()
_BODY_FIELDS = [*_CHOICE_FIELDS, "content", "text", "annotations", "name", "context"]
_BODY_FIELDS += _CALL_FIELDS
_BODY_FIELDS += [key for keys in _KINDS.values() for key in keys]
_EVENTS = re.compile(
    r"error|response\.(created|queued|in_progress|completed|incomplete|failed"
    r"|(output_item|content_part)\.(added|done)|output_text\.(delta|done|annotation\.added)"
    r"|(refusal|reasoning\w*|compaction|mcp_list_tools|\w+_call\w*)\.\w+)"
)


def _is_chat(choice: Json) -> bool:
    return choice.get("message") is not None or choice.get("delta") is not None


def _called(function: Json, holder: Json) -> Call:
    call_id = holder and (holder.get("call_id") or holder.get("id"))
    arguments = as_text(function.get("arguments"))
    return Call(function.get("name") or "", arguments, call_id or None, raw=holder)


def _is_other(call: Json) -> bool:
    """Say whether a call is of no function, as that of a tool that takes free text is."""
    is_typed = call.get("custom") or call.get("type") not in (None, "function")
    return bool(is_typed and not call.get("function"))


def _other_calls(body: Json) -> list[Json]:
    return list(filter(_is_other, body.get("tool_calls") or ()))


def _chat_calls(calls: Sequence[Call], others: list[Json], streamed: bool) -> Json:
    """Return the fields of a message or a delta that makes these calls."""
    made, fields = [], {}
    for call in calls:
        function = {"name": call.name, "arguments": call.arguments}
        if call.raw is None:
            fields["function_call"] = function
            continue
        made.append({**fields_of(call.raw), "type": "function", "function": function})
        if streamed:  # the others keep their places, since they have further pieces
            taken = {each.get("index") for each in (*others, *made[:-1])}
            made[-1]["index"] = next(index for index in count() if index not in taken)
    return fields | ({"tool_calls": made} if made else {})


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

    def schema(self, request: Json) -> Json:
        wanted = request.get("response_format")
        if hasattr(wanted, "model_json_schema"):  # LiteLLM takes the class itself
            return wanted.model_json_schema()
        return dig(wanted, "json_schema.schema")

    def _choices(self, payload: Json) -> Iterator[tuple[int, Json]]:
        for place, choice in enumerate(payload.get("choices") or ()):
            yield choice_number(choice.get("index"), place), choice

    def _bodies(self, payload: Json, keys: tuple[str, ...]) -> Iterator[tuple[int, Json]]:
        """Yield what each choice holds under `keys`. A plain completion is its own body."""
        for index, choice in self._choices(payload):
            bodies = map(choice.get, keys) if _is_chat(choice) else [choice]
            yield from ((index, body) for body in bodies if body)

    def _slots(self, bodies: Iterable[tuple[int, Json]]) -> Iterator[Slot]:
        for choice, body in bodies:
            parts = body.get("content")
            if isinstance(parts, list):
                yield from (Slot(part, "text", choice) for part in parts if part.get("text"))
            keys = ("text",) if isinstance(parts, list) else ("content", "text")
            yield from (Slot(body, key, choice) for key in keys if body.get(key))

    def slots(self, response: Json) -> Iterator[Slot]:
        return self._slots(self._bodies(response, ("message", "delta")))

    def deltas(self, event: Json) -> Iterator[Slot]:
        return self._slots(self._bodies(event, ("delta",)))

    def snapshots(self, event: Json) -> Iterator[Slot]:
        """Some servers put the text so far, or all of it, in a chunk's `message`."""
        return self._slots((i, choice.get("message") or {}) for i, choice in self._choices(event))

    def calls(self, payload: Json) -> Iterator[CallPiece]:
        for choice, holder in self._choices(payload):
            for key, whole in (("delta", False), ("message", True)):
                body = holder.get(key) or {}
                if function := body.get("function_call"):
                    yield CallPiece(choice, "function_call", _called(function, None), whole)
                for place, call in enumerate(body.get("tool_calls") or ()):
                    if not _is_other(call):
                        index = place if whole or call.get("index") is None else call["index"]
                        yield CallPiece(
                            choice, index, _called(call.get("function") or {}, call), whole
                        )

    def with_calls(
        self, payloads: list[Json], choice: int, text: str, calls: Sequence[Call]
    ) -> list[Json]:
        holders = [each for p in payloads for index, each in self._choices(p) if index == choice]
        places = [(h, key) for h in holders for key in ("delta", "message") if h.get(key)]
        others = [call for holder, key in places for call in _other_calls(holder[key])]
        places = [(h, key) for h, key in places if any(map(h[key].get, _CALL_FIELDS))]
        for number, (holder, key) in enumerate(places):
            body, kept = holder[key], _other_calls(holder[key])
            fields = {k: v for k, v in fields_of(body).items() if k not in _CALL_FIELDS}
            if not number:
                fields |= _chat_calls(calls, others, key == "delta")
                fields["content"] = text_of(body.get("content")) + text or None
            fields |= {"tool_calls": [*fields.get("tool_calls", ()), *kept]} if kept else {}
            holder[key] = type(body)(**fields)  # LiteLLM's are objects
        for holder in () if calls or others else holders:
            if holder.get("finish_reason") in _CALL_FIELDS:
                holder["finish_reason"] = "stop"
        return payloads

    def unread(self, response: Json) -> Iterator[tuple[int, str]]:
        if response.get("choices") is None and not self.is_error(response):
            yield from strays(response, ())
        for index, choice in self._choices(response):
            if choice.get("finish_reason") == "content_filter":
                yield index, "refusal"
            if _is_chat(choice):
                # Some servers repeat a message's text, or its reasoning, in the choice's `text`.
                said = fields_of(choice.get("message") or choice.get("delta") or {}).values()
                echo = ["text"] if choice.get("text") in said else []
                yield from strays(choice, [*_CHOICE_FIELDS, *echo], index)
        for choice, body in self._bodies(response, ("message", "delta")):
            yield from ((choice, kind) for kind, keys in _KINDS.items() if any(map(body.get, keys)))
            yield from ((choice, "tool call") for _ in _other_calls(body))
            yield from strays(body, _BODY_FIELDS, choice)
            # LiteLLM moves the fields that it doesn't know here, among records of its own.
            moved = (body.get("provider_specific_fields") or {}).items()
            yield from strays({k: v for k, v in moved if isinstance(v, str)}, _BODY_FIELDS, choice)
            for part in parts if isinstance(parts := body.get("content"), list) else ():
                if "text" not in part:
                    yield choice, kind_of(part.get("type"))

    def split_off(self, event: Json) -> Json:
        part = copy.deepcopy(event)
        for holder, key in [
            (part, "usage"),
            *((choice, "finish_reason") for choice in part["choices"]),
        ]:
            if holder.get(key):
                holder[key] = None
        for (_, sent), (_, kept) in zip(self._choices(part), self._choices(event), strict=True):
            for choice, key in ((sent, "tool_calls"), (kept, "role")):
                if (delta := choice.get("delta")) and delta.get(key):
                    delta[key] = None
        return part

    def scrub(self, payload: Json) -> None:
        for choice in payload.get("choices") or ():
            if choice.get("logprobs"):
                choice["logprobs"] = None
            if _is_chat(choice) and choice.get("text"):
                choice["text"] = ""
        # A server's own additions may repeat the text. LiteLLM's replies are objects.
        clear = payload.__setitem__ if isinstance(payload, dict) else payload.__setattr__
        for name in stray_fields(payload, ("choices", "model", "provider", "error")):
            clear(name, None)

    def id_of(self, payload: Json) -> str | None:
        return payload.get("id") or None


def _is_message(item: Json) -> bool:
    return bool(item.get("type", "message") == "message")


def _output(payload: Json) -> list[Json]:
    """Return the items of a response, or those that an event carries."""
    if payload.get("item"):
        return [payload["item"]]
    is_event = "type" in payload
    return list(dig(payload, "response.output" if is_event else "output") or ())


def _calls(items: list[Json]) -> dict[Json, Json]:
    return {item.get("call_id"): item for item in items if str(item.get("type")).endswith("_call")}


def _is_call(item: Json) -> bool:
    return item.get("type") in ("function_call", "mcp_approval_request")


def _new_items(text: str, calls: Sequence[Call]) -> list[Json]:
    part = {"type": "output_text", "text": text, "annotations": []}
    message = {"type": "message", "id": f"msg_{uuid4().hex}", "role": "assistant"}
    items = [message | {"status": "completed", "content": [part]}] if text else []
    return [*items, *(call.raw | {"arguments": call.arguments} for call in calls)]


def _item_events(item: Json, index: int) -> Iterator[Json]:
    def event(kind: str, **fields: Json) -> Json:
        return {"type": f"response.{kind}", "output_index": index, **fields}

    emptied: Json = {"content": []} if _is_message(item) else {"arguments": ""}
    yield event("output_item.added", item=item | emptied)
    for part in item.get("content") or ():
        place = {"item_id": item["id"], "content_index": 0}
        yield event("content_part.added", **place, part=part | {"text": ""})
        yield event("output_text.delta", **place, delta=part["text"], logprobs=[])
        yield event("output_text.done", **place, text=part["text"], logprobs=[])
        yield event("content_part.done", **place, part=part)
    if item["type"] == "function_call":
        place, whole = {"item_id": item.get("id")}, item["arguments"]
        yield event("function_call_arguments.delta", **place, delta=whole)
        yield event("function_call_arguments.done", **place, arguments=whole, name=item["name"])
    yield event("output_item.done", item=item)


def _results(item: Json, calls: dict[Json, Json]) -> Iterator[Message]:
    """Read what a tool gave, whether the caller ran it or the provider did."""
    kind = str(item.get("type"))
    if kind.endswith("_search_call"):
        yield from found(item.get("results"), kind)
    elif kind.endswith("_output") or kind in ("mcp_call", "code_interpreter_call"):
        call = calls.get(item.get("call_id"), {}) if kind.endswith("_output") else item
        name = call.get("name") or str(call.get("type", "tool")).removesuffix("_call")
        arguments = next(filter(None, map(call.get, ("arguments", "input", "action"))), None)
        text = printed(item.get("output") or item.get("outputs") or item.get("result"))
        text = f"Error: {item['error']}" if item.get("error") else text
        yield Message("tool", text, name, arguments)


class Responses(Dialect):
    """OpenAI's Responses."""

    def _items(self, request: Json) -> list[Json]:
        items = request.get("input") or []
        return [{"role": "user", "content": items}] if isinstance(items, str) else list(items)

    def messages(self, request: Json) -> Iterator[Message]:
        yield Message("system", text_of(request.get("instructions")), "instructions")
        items = self._items(request)
        calls = _calls(items)
        for index, item in enumerate(items):
            yield from _results(item, calls)
            if item.get("role") in ("system", "developer", "user", "assistant"):
                role: Role = "system" if item["role"] == "developer" else item["role"]
                yield Message(role, text_of(item.get("content")), f"input[{index}]")

    def follow_up(self, request: Json, answer: str, instruction: str) -> Json:
        # A stored conversation would take in the question again, and our instruction.
        kept = {k: v for k, v in single(request).items() if k not in ("conversation", "background")}
        return kept | {"input": [*self._items(request), *turns(answer, instruction)]}

    def schema(self, request: Json) -> Json:
        return dig(request, "text.format.schema")

    def _item_slots(self, item: Json) -> Iterator[Slot]:
        for index, part in enumerate(item.get("content") or () if _is_message(item) else ()):
            if part.get("type") == "output_text":
                yield Slot(part, "text", part=(item.get("id"), index))

    def slots(self, response: Json) -> Iterator[Slot]:
        return (slot for item in response.get("output") or () for slot in self._item_slots(item))

    def calls(self, payload: Json) -> Iterator[CallPiece]:
        kind, index = str(payload.get("type")), payload.get("output_index")
        if kind.startswith("response.function_call_arguments"):
            text = as_text(payload.get("delta") or payload.get("arguments"))
            yield CallPiece(0, index, Call("", text), "delta" not in payload)
        for place, item in enumerate(_output(payload)):
            if _is_call(item):
                yield CallPiece(0, place if index is None else index, _called(item, item))

    def with_calls(
        self, payloads: list[Json], choice: int, text: str, calls: Sequence[Call]
    ) -> list[Json]:
        items, kept = _new_items(text, calls), []
        gone = {piece.key for payload in payloads for piece in self.calls(payload)}
        first = min(index for index in gone if isinstance(index, int))
        for payload in payloads:
            if (index := payload.get("output_index")) is None:
                response = payload.get("response") or payload
                if output := response.get("output"):
                    rest = [item for item in output[first:] if not _is_call(item)]
                    response["output"] = [*output[:first], *items, *rest]
                kept.append(payload)
            elif index not in gone:
                shift = len(items) - len(gone.intersection(range(index)))
                payload["output_index"] += shift * (index > first)
                kept.append(payload)
            elif payload["type"] == "response.output_item.added" and index == first:
                kept += (e for n, item in enumerate(items) for e in _item_events(item, first + n))
        if (start := payloads[0].get("sequence_number")) is not None:
            for number, event in enumerate(kept, start):
                event["sequence_number"] = number
        return kept

    def unread(self, response: Json) -> Iterator[tuple[int, str]]:
        name = str(response.get("type", ""))
        if name.startswith("response.audio"):
            yield 0, "audio"
        elif name and not _EVENTS.fullmatch(name):
            if holds_words(response) or response.get("delta"):
                yield 0, unknown("event", name)
        elif not (name or "output" in response or self.is_error(response)):
            yield from strays(response, ())
        parts = [response["part"]] if name.startswith("response.content_part") else []
        for item in _output(response):
            if _is_message(item):
                parts += item.get("content") or ()
            elif not _is_call(item):
                yield 0, kind_of(item.get("type"))
        yield from ((0, kind_of(p.get("type"))) for p in parts if p.get("type") != "output_text")

    def results(self, response: Json) -> Iterator[Message]:
        if response.get("type") != "response.output_item.added":
            calls = _calls(items := _output(response))
            yield from (result for item in items for result in _results(item, calls))

    def is_error(self, payload: Json) -> bool:
        return super().is_error(payload.get("response") or payload)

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
        (payload.get("response") or payload).pop("output_text", None)

    def rename(self, event: Json, retry: Json) -> None:
        # A call can only be answered under the id of the reply that made it.
        if event.get("response") and _calls(_output(event)).keys() <= {
            None,
            *_calls(_output(retry)),
        }:
            event["response"]["id"] = retry.get("id")

    def id_of(self, payload: Json) -> str | None:
        return (payload.get("response") or payload).get("id") or None
