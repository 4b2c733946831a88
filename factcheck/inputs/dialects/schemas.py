"""Whether changed text still has the form that a request asked for."""

import json
from functools import reduce
from operator import getitem
from typing import Any

_NAMES = {type(None): "null", dict: "object", list: "array"}


def fits(text: str, schema: Any) -> bool:
    """A policy can break a JSON Schema by writing prose, or null where none is allowed."""
    try:
        return _allows(schema, json.loads(text), schema)
    except (ValueError, LookupError, TypeError, RecursionError):
        return False


def _allows(schema: Any, value: Any, root: Any) -> bool:
    name = _NAMES.get(type(value))
    if not name or not isinstance(schema, dict) or (value is None and schema.get("nullable")):
        return True
    if "$ref" in schema:
        return _allows(reduce(getitem, schema["$ref"].split("/")[1:], root), value, root)
    if options := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
        return any(_allows(option, value, root) for option in options)
    if name not in str(schema.get("type", name)).lower() or value not in schema.get(
        "enum", [value]
    ):
        return False
    if isinstance(value, dict):
        named, others = schema.get("properties", {}), schema.get("additionalProperties")
        return all(_allows(named.get(key, others), each, root) for key, each in value.items())
    return all(_allows(schema.get("items"), each, root) for each in value or ())
