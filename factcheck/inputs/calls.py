"""The tool calls that a model asks an application to run, and the values in them."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

from pydantic import BaseModel

from ..errors import InputError, type_of
from ..references.loading import listed
from ..system.limits import MAX_DEPTH, MAX_RESPONSE, require_within
from ..text.structured import is_json

_SCHEMA_KEYS = ("parameters", "input_schema", "parametersJsonSchema", "parameters_json_schema")
_GROUPS = ("functionDeclarations", "function_declarations", "tools")


@dataclass(frozen=True)
class Call:
    name: str
    arguments: str
    """JSON, if the model wrote it well."""
    id: str | None = None
    schema: Any = None
    """The JSON Schema of the tool's arguments."""
    trusted: bool = False
    """Whether its arguments are only listed, as those of a tool that the user exempts are."""
    raw: Any = field(default=None, repr=False, compare=False)
    """What holds it in a provider's reply."""

    def decoded(self) -> Any:
        return json.loads(self.arguments.strip() or "{}", strict=False)


class Leaf(NamedTuple):
    """A string, number, boolean or null in some JSON."""

    path: str
    keys: tuple[str, ...]
    value: Any
    schemas: list[Any]
    """Every schema that may describe it."""


def as_text(arguments: Any) -> str:
    if arguments is None or isinstance(arguments, str):
        return arguments or ""
    return json.dumps(arguments, ensure_ascii=False, default=str)


def _plain(item: Any) -> Any:
    return item.model_dump() if isinstance(item, BaseModel) else item


def schemas_of(tools: Any) -> dict[str, Any]:
    """Return each tool's schema by its name, from any API's list of tools."""
    schemas: dict[str, Any] = {}
    for tool in map(_plain, listed(tools)):
        if isinstance(tool, Mapping):
            tool = tool["function"] if isinstance(tool.get("function"), Mapping) else tool
            schemas |= schemas_of(next(filter(None, map(tool.get, _GROUPS)), None))
            schemas[str(tool.get("name"))] = next(filter(None, map(tool.get, _SCHEMA_KEYS)), None)
    return schemas


def read_calls(items: Any, tools: Any = None) -> tuple[Call, ...]:
    """Read calls as any API or SDK shapes them."""
    schemas, calls = schemas_of(tools), []
    for index, item in enumerate(map(_plain, listed(items))):
        if isinstance(item, Call):
            calls.append(item)
            continue
        is_object = isinstance(item, Mapping)
        body = item.get("function") or item.get("custom") or item if is_object else None
        keys = [
            k for k in ("arguments", "args", "input") if isinstance(body, Mapping) and k in body
        ]
        if not (body and keys and isinstance(name := body.get("name"), str)):
            what = "has no name or no arguments" if body else f"is {type_of(item)}"
            raise InputError(
                f'tool_calls[{index}] {what}. Give an object such as {{"name": "refund", '
                '"arguments": {"order_id": "A1"}}.'
            )
        call_id = item.get("call_id") or item.get("id")
        arguments = as_text(body[keys[0]])
        takes_text = item.get("type") in ("custom", "custom_tool_call")
        calls.append(
            Call(name, arguments, str(call_id) if call_id else None, schemas.get(name), takes_text)
        )
    require_within(sum(len(call.arguments) for call in calls), MAX_RESPONSE, "The tool calls' text")
    return tuple(calls)


def _alternatives(schema: Any, root: Any, depth: int = 0) -> Iterator[Any]:
    if not isinstance(schema, Mapping) or depth > 4:
        return
    yield schema
    with suppress(LookupError, TypeError, AttributeError):
        named = reduce(getitem, schema["$ref"].split("/")[1:], root)
        yield from _alternatives(named, root, depth + 1)
    for key in ("anyOf", "any_of", "oneOf", "allOf"):
        for option in listed(schema.get(key)):
            yield from _alternatives(option, root, depth + 1)


def leaves_of(content: Any, root: Any = None) -> Iterator[Leaf]:
    """Walk JSON, and its schema beside it. JSON inside a string is walked too."""

    def walk(
        value: Any, path: str, keys: tuple[str, ...], given: Any, depth: int
    ) -> Iterator[Leaf]:
        if depth > MAX_DEPTH:
            raise RecursionError
        found = {id(each): each for schema in given for each in _alternatives(schema, root)}
        schemas = list(found.values())
        if isinstance(value, str) and value[:1] in "[{" and is_json(value):
            value = json.loads(value)
        if isinstance(value, Mapping):
            fields = [s["properties"] for s in schemas if isinstance(s.get("properties"), Mapping)]
            for key, each in value.items():
                place, own = f"{path}.{key}" if path else str(key), [f.get(key) for f in fields]
                yield from walk(each, place, (*keys, str(key)), own, depth + 1)
        elif isinstance(value, list):
            items = [schema.get("items") for schema in schemas]
            for index, each in enumerate(value):
                yield from walk(each, f"{path}[{index}]", keys, items, depth + 1)
        else:
            yield Leaf(path, keys, value, schemas)

    return walk(content, "", (), [root], 0)
