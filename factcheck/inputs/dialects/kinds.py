"""What a reply may hold beside its text. Whatever is not named here cannot be checked."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from pydantic import BaseModel

_TYPES = {
    "reasoning": r".*thinking|(thinking|signature)_delta|reasoning.*|advisor_tool_result",
    "tool call": r".*(_call|_call_chunk|tool_use)|mcp_approval_request|program"
    r"|executable_code",
    "tool result": r".*(_call_output|tool_result)|program_output|code_execution_result"
    r"|mcp_list_tools|mcp_tool_listing|tool_search_output",
    "refusal": "refusal",
    "compaction": "compaction(_delta)?",
    "image": "image(_url)?",
    "": "citations_delta|input_json_delta|container_upload|fallback|additional_tools"
    "|configuration_update|current_time_reminder|mcp_approval_response",
}
SKIPPED = {*_TYPES, "code"}
"""The kinds that are no answer, and so pass as listed skips."""

_IDENTIFIER = re.compile(r"[\w.-]{1,60}", re.ASCII)
_WORDS = re.compile(r"[^!-~]")


def kind_of(name: object) -> str:
    """Say what a block or an item of this type is, or "" if it holds nothing of the model's."""
    known = (kind for kind, types in _TYPES.items() if re.fullmatch(types, str(name)))
    return next(known, "audio" if name == "audio" else unknown("output", name))


def unknown(what: str, name: object) -> str:
    """Name something for a message, which must never hold the model's words."""
    is_plain = isinstance(name, str) and _IDENTIFIER.fullmatch(name)
    return f'the unknown {what} "{name}"' if is_plain else f"an unknown {what}"


def fields_of(holder: Any) -> Mapping[str, Any]:
    return dict(iter(holder)) if isinstance(holder, BaseModel) else holder


def holds_words(value: object) -> bool:
    """Servers add ids, counts and flags of their own freely. Only those have no spaces."""
    if isinstance(value, Mapping | BaseModel):
        value = list(fields_of(value).values())
    if isinstance(value, list):
        return any(map(holds_words, value))
    return isinstance(value, str) and bool(_WORDS.search(value))


def stray_fields(holder: Any, known: Collection[str]) -> list[str]:
    """Return the fields that hold words and are not known."""
    return [
        name
        for name, value in fields_of(holder).items()
        if name not in known and holds_words(value)
    ]


def strays(holder: Any, known: Collection[str], choice: int = 0) -> Iterator[tuple[int, str]]:
    return ((choice, unknown("field", name)) for name in stray_fields(holder, known))
