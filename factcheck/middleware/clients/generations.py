"""Where LangChain keeps its text. A response or an event is `{"generations": [...]}`."""

import json
from collections.abc import Collection, Iterator
from itertools import count
from typing import Any, NamedTuple

from langchain_core.messages import AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk
from langchain_core.utils.function_calling import convert_to_json_schema

from ...inputs.conversation import Message
from ...inputs.dialects import Dialect, Json, Slot
from ...inputs.dialects.base import dig, found, printed
from ...inputs.dialects.kinds import kind_of

_TEXT = (None, "text", "text_delta", "output_text", "incomplete_text")
_EXTRAS = {"audio": "audio", "refusal": "refusal", "function_call": "tool call"}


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
        calls = [*getattr(message, "tool_calls", ()), *getattr(message, "invalid_tool_calls", ())]
        return [call for call in calls if call.get("name") not in self._structure.tools]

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

    def unread(self, response: Json) -> Iterator[tuple[int, str]]:
        for choice, generation in enumerate(response["generations"]):
            message = generation.message
            kinds = {_kind(block): None for block in _blocks(message) if not _is_text(block)}
            kinds |= {
                kind: None for key, kind in _EXTRAS.items() if message.additional_kwargs.get(key)
            }
            if any(
                getattr(message, key, None)
                for key in ("tool_calls", "invalid_tool_calls", "tool_call_chunks")
            ):
                kinds["tool call"] = None
            if any(block["type"] == "reasoning" for block in message.content_blocks):
                kinds["reasoning"] = None
            if self._answers(message) and not (self._structure and self._structure.tools):
                kinds.pop("tool call")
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
