"""Where LangChain keeps its text. A response or an event is `{"generations": [...]}`."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from langchain_core.messages import AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk
from langchain_core.utils.function_calling import convert_to_json_schema

from ...inputs.calls import Call, as_text
from ...inputs.conversation import Message
from ...inputs.dialects import Dialect, Json, Slot
from ...inputs.dialects.base import CallPiece, dig, found, printed
from ...inputs.dialects.kinds import kind_of

_TEXT = (None, "text", "text_delta", "output_text", "incomplete_text")
_EXTRAS = {"audio": "audio", "refusal": "refusal"}
_ENDS = {"finish_reason": ("tool_calls", "stop"), "stop_reason": ("tool_use", "end_turn")}
_CALL_FIELDS = {"tool_calls", "invalid_tool_calls", "tool_call_chunks"}
# The blocks in which providers repeat a message's `tool_calls`.
_CALLS = "tool_use tool_call tool_call_chunk invalid_tool_call function_call".split()


class Structure(NamedTuple):
    """What `with_structured_output` asked for. A call to any tool but `tools` is the answer."""

    schema: Any
    tools: Collection[str]


class _Arguments(Slot):
    @property
    def text(self) -> str:
        return json.dumps(self.holder[self.key], ensure_ascii=False, default=str)

    def write(self, text: str) -> None:
        self.holder[self.key] = json.loads(text)


def _blocks(message: Any) -> list[Json]:
    if isinstance(content := message.content, str):
        return []
    content[:] = [{"type": "text", "text": b} if isinstance(b, str) else b for b in content]
    return list(content)


def _kind(block: Json) -> str:
    block = block["value"] if block.get("type") == "non_standard" else block
    return kind_of(block.get("type"))


def _is_call(block: Json) -> bool:
    return block.get("type") in _CALLS


def _whole_calls(message: Any) -> list[Json]:
    return [*getattr(message, "tool_calls", ()), *getattr(message, "invalid_tool_calls", ())]


def _call(held: Json) -> Call:
    arguments = next(filter(None, map(held.get, ("args", "arguments", "input"))), None)
    return Call(held.get("name") or "", as_text(arguments), held.get("id"))


def _drop_calls(message: Any, kept: Sequence[Json]) -> None:
    for key in _CALL_FIELDS & vars(message).keys():
        setattr(message, key, [call for call in getattr(message, key) if call in kept])
    for key in ("tool_calls", "function_call"):
        message.additional_kwargs.pop(key, None)
    if blocks := _blocks(message):
        message.content = [b for b in blocks if b.get("type") not in (*_CALLS, "input_json_delta")]


def _add(message: Any, text: str, calls: Sequence[Call]) -> None:
    chunks: Any = []
    for index, call in enumerate(calls):
        if call.raw is None:
            chunks.append(
                {"name": call.name, "args": call.arguments, "id": call.id, "index": index}
            )
        else:
            message.additional_kwargs["function_call"] = call.raw | {"arguments": call.arguments}
    parsed = AIMessageChunk(content="", tool_call_chunks=chunks)
    for key in _CALL_FIELDS & vars(message).keys():
        getattr(message, key).extend(getattr(parsed, key))
    if text:
        message.content += (
            text if isinstance(message.content, str) else [{"type": "text", "text": text}]
        )


def _is_text(block: Json) -> bool:
    return block.get("type") in _TEXT and ("text" in block or block.get("type") is not None)


class Generations(Dialect):
    def __init__(self, structure: Structure | None) -> None:
        self._structure = structure

    def schema(self, request: Json) -> Json:
        if self._structure is None:
            return None
        schema = self._structure.schema or {}
        if not isinstance(schema, dict):
            return convert_to_json_schema(schema)
        paths = ("json_schema.schema", "function.parameters", "parameters", "schema")
        return next(filter(None, (dig(schema, path) for path in paths)), schema)

    def _answers(self, message: Any) -> list[Json]:
        """Return the calls that hold structured output."""
        if self._structure is None:
            return []
        return [
            call for call in _whole_calls(message) if call.get("name") not in self._structure.tools
        ]

    def slots(self, response: Json) -> Iterator[Slot]:
        # Each call is read by itself, as JSON. What does not come first counts as a further choice.
        further = count(len(response["generations"]))
        for first, generation in enumerate(response["generations"]):
            message, choice = generation.message, first
            for place, call in enumerate(calls := self._answers(message)):
                kind = Slot if isinstance(call["args"], str) else _Arguments
                yield kind(call, "args", next(further) if place else first)
            texts = [(b, "text") for b in _blocks(message) if _is_text(b) and b.get("text")]
            if isinstance(message.content, str) and message.content:
                texts = [(vars(message), "content")]
            if calls and any(holder[key].strip() for holder, key in texts):
                choice = next(further)
            elif calls:
                continue
            yield from (Slot(holder, key, choice) for holder, key in texts)

    def calls(self, payload: Json) -> Iterator[CallPiece]:
        for choice, generation in enumerate(payload["generations"]):
            message, answers = generation.message, self._answers(generation.message)
            if not self._structure and (chunks := getattr(message, "tool_call_chunks", None)):
                yield from (CallPiece(choice, c.get("index"), _call(c), False) for c in chunks)
            elif whole := _whole_calls(message):
                yield from (CallPiece(choice, None, _call(c)) for c in whole if c not in answers)
            elif old := message.additional_kwargs.get("function_call"):
                yield CallPiece(choice, "function_call", replace(_call(old), raw=old), False)
            else:  # a model of one's own may keep its calls in its content alone
                calls = map(_call, filter(_is_call, _blocks(message)))
                yield from (CallPiece(choice, None, call) for call in calls if call.arguments)

    def with_calls(
        self, payloads: list[Json], choice: int, text: str, calls: Sequence[Call]
    ) -> list[Json]:
        first = next(payload for payload in payloads if any(self.calls(payload)))
        for generation in (payload["generations"][choice] for payload in payloads):
            message = generation.message
            _drop_calls(message, self._answers(message))
            for holder in (generation.generation_info or {}, message.response_metadata):
                for key, (calling, ending) in _ENDS.items():
                    if not calls and holder.get(key) == calling:
                        holder[key] = ending
        _add(first["generations"][choice].message, text, calls)
        return payloads

    def unread(self, response: Json) -> Iterator[tuple[int, str]]:
        for choice, generation in enumerate(response["generations"]):
            message = generation.message
            kinds = {
                _kind(block): None
                for block in _blocks(message)
                if not (_is_text(block) or _is_call(block))
            }
            kinds |= {
                kind: None for key, kind in _EXTRAS.items() if message.additional_kwargs.get(key)
            }
            if any(block["type"] == "reasoning" for block in message.content_blocks):
                kinds["reasoning"] = None
            yield from ((choice, kind) for kind in kinds)

    def results(self, response: Json) -> Iterator[Message]:
        for generation in response["generations"]:
            message, blocks = generation.message, generation.message.content_blocks
            calls = {
                block.get("id"): block for block in blocks if block["type"] == "server_tool_call"
            }
            for block in blocks:
                if block["type"] == "server_tool_result":
                    yield from _server_results(block, calls.get(block.get("tool_call_id"), {}))
            metadata = (generation.generation_info or {}) | message.response_metadata
            for chunk in dig(metadata, "grounding_metadata.grounding_chunks") or ():
                yield from found(filter(None, chunk.values()), "grounding")

    def split_off(self, event: Json) -> Json:
        message = event["generations"][0].message
        content: Any = (
            message.content
            if isinstance(message.content, str)
            else [dict(next(self.slots(event)).holder)]
        )
        return {
            "generations": [
                ChatGenerationChunk(message=AIMessageChunk(content=content, id=message.id))
            ]
        }

    def scrub(self, payload: Json) -> None:
        for generation in payload["generations"]:
            message = generation.message
            for holder in (generation.generation_info or {}, message.response_metadata):
                holder.pop("logprobs", None)
                (holder.get("grounding_metadata") or {}).pop("grounding_supports", None)
            if (parsed := message.additional_kwargs.pop("parsed", None)) is not None:
                message.additional_kwargs["parsed"] = _parsed_again(parsed, message.text)
            if self._answers(message):  # providers keep the calls in their own forms too
                for key in ("tool_calls", "function_call"):
                    message.additional_kwargs.pop(key, None)
                if blocks := _blocks(message):
                    message.content = [b for b in blocks if _is_text(b) or _kind(b) != "tool call"]


def _server_results(result: Json, call: Json) -> Iterator[Message]:
    name, output = str(call.get("name") or "tool"), result.get("output")
    if name.endswith("search"):
        yield from found(output if isinstance(output, list) else (), name)
    elif page := dig(output, "content.source.data") if name == "web_fetch" else None:
        yield Message("context", page, output.get("url") or name)
    elif name != "advisor" and (text := printed(output)):  # an advisor is another model
        failed = result.get("status") == "error"
        yield Message("tool", "Error: " * failed + text, name, call.get("args"))


def _parsed_again(parsed: Any, text: str) -> Any:
    return (
        type(parsed).model_validate_json(text)
        if hasattr(parsed, "model_dump")
        else json.loads(text)
    )
