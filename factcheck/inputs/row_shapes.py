"""Rows as factcheck, Ragas, DeepEval, chat logs and OpenAI's batch results shape them."""

import ast
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..errors import InputError, type_of
from ..references.loading import listed
from ..system.tables import column_key
from ..text.terms import words_of_key
from .calls import Call, read_calls
from .conversation import sources_of
from .dialects import CHAT, MESSAGES, RESPONSES
from .dialects.base import text_of
from .rows import Row

Fields = Mapping[str, str]
"""By one of our fields, the key or dotted path that holds it in the user's rows."""

# Where a row has several, the first is taken: an "answer" beside a "response" is the ideal one.
KNOWN_KEYS = {
    "response": ("response", "actual_output", "answer", "output", "completion"),
    "question": ("question", "user_input", "input", "query", "prompt"),
    "context": ("retrieved_contexts", "retrieval_context", "contexts", "context"),
    "triples": ("triples",),
    "tool_calls": ("tool_calls",),
    "tools": ("tools", "functions"),
    "id": ("custom_id", "id"),
    "gold": ("gold",),
}


def _normal(key: object) -> str:
    return column_key(words_of_key(str(key)))


def to_row(
    item: object,
    place: str | None = None,
    default_id: str | None = None,
    fields: Fields | None = None,
) -> Row:
    """Read a string or a mapping. One that cannot be read becomes a row with an error."""
    if isinstance(item, Row):
        return item
    if isinstance(item, str) and place is None:
        return Row(item, needs_text=True)
    row = Row(id=default_id, place=place, needs_text=True)
    if not isinstance(item, Mapping):
        return replace(
            row, error=f'The row is {type_of(item)}. Give an object such as {{"response": "..."}}.'
        )
    given = {_normal(key): value for key, value in item.items()}
    found = {
        name: next((given[key] for key in keys if given.get(key) is not None), None)
        for name, keys in KNOWN_KEYS.items()
    }
    # A response that is missing must not be stood in for by the ideal answer beside it.
    found["response"] = next((given[key] for key in KNOWN_KEYS["response"] if key in given), None)
    if found["id"] is not None:
        row = replace(row, id=found["id"] if type(found["id"]) in (str, int) else str(found["id"]))
    try:
        for name, path in (fields or {}).items():
            found[name] = _follow(item, path)
        if "id" in (fields or {}):
            row = replace(row, id=str(found["id"]))
        if isinstance(found["response"], str):
            row = replace(row, response=found["response"])
        return _filled(row, found, given)
    except InputError as error:
        return replace(row, error=str(error))
    except (AttributeError, KeyError, TypeError):
        return replace(
            row,
            error="The row's messages are not shaped as a chat API's. "
            'Give "response" and "context".',
        )


def _follow(item: Any, path: str) -> Any:
    for step in [path] if _normal(path) in map(_normal, item) else path.split("."):
        keyed = (
            {_normal(key): value for key, value in item.items()}
            if isinstance(item, Mapping)
            else {}
        )
        keyed |= {str(i): value for i, value in enumerate(item)} if isinstance(item, list) else {}
        if _normal(step) not in keyed:
            raise InputError(
                f'The row has no "{path}". Mend --field; '
                f"it has: {', '.join(keyed) or 'nothing'} there."
            )
        item = keyed[_normal(step)]
    return item


def _filled(row: Row, found: dict[str, Any], given: Mapping[str, Any]) -> Row:
    response, question, context = found["response"], found["question"], found["context"]
    # Some logs keep a count or the tools' names under this key.
    calls: Any = [each for each in listed(found["tool_calls"]) if not isinstance(each, str | int)]
    if "custom_id" in given and ("error" in given or isinstance(response, Mapping)):
        response, calls = _batch_result(response)
    elif isinstance(messages := given.get("messages"), list):
        if response is None and messages and messages[-1].get("role") == "assistant":
            *messages, last = messages
            response, calls = text_of(last.get("content")) or None, calls or _calls_in(last)
        blocks = (
            block
            for each in messages
            if isinstance(each.get("content"), list)
            for block in each["content"]
        )
        anthropic = "system" in given or any(
            block.get("type") in ("tool_result", "document") for block in blocks
        )
        sources = sources_of(
            (MESSAGES if anthropic else CHAT).messages({**given, "messages": messages})
        )
        context, question = [*listed(context), *sources.context], question or sources.question
    if response is None and not calls:
        raise InputError(
            f'The row has no "response" with text. Its fields are: {", ".join(given) or "none"}. '
            "Name the right one with --field response=KEY."
        )
    triples = found["triples"]
    # A string in `kg` is a path or a URL, and a row must never make the checker open one.
    if triples is not None and (
        not isinstance(triples, list | tuple) or any(isinstance(each, str) for each in triples)
    ):
        raise InputError('"triples" must be a list of [subject, relation, object] lists.')
    return replace(
        row,
        response="" if response is None else response,
        question=question,
        context=context,
        kg=triples,
        gold=found["gold"],
        calls=read_calls(calls, found["tools"]),
    )


def _calls_in(message: Mapping[str, Any]) -> list[Any]:
    blocks = content if isinstance(content := message.get("content"), list) else ()
    used = (
        block for block in blocks if isinstance(block, dict) and block.get("type") == "tool_use"
    )
    return [*listed(message.get("tool_calls")), *listed(message.get("function_call")), *used]


def _batch_result(response: Any) -> tuple[str, list[Call]]:
    body = response.get("body") if response and response.get("status_code", 200) == 200 else None
    dialect = CHAT if "choices" in (body or ()) else RESPONSES
    slots = list(dialect.slots(body)) if body else []
    if not slots or any(slot.choice for slot in slots):
        raise InputError(
            "This batch result has no text, or several choices. Give one answer a row."
        )
    # With no prompt, nothing says what the user gave.
    calls = [replace(piece.call, trusted=True, raw=None) for piece in dialect.calls(body)]
    return "\n\n".join(slot.text for slot in slots), calls


def cell_value(cell: str) -> Any:
    """Read a CSV cell that holds a list or an object, as JSON or as pandas prints it."""
    if cell.startswith(("[", "{")):
        for read in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return read(cell)
    return cell or None
