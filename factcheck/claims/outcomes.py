"""Putting a tool's result to the tagger, which says whether the call worked."""

import json
from collections.abc import Iterator
from itertools import islice

from ..text.structured import is_json
from ..text.terms import words_of_key
from .tags import Utterance

_LENGTH = 300
_VALUE_LENGTH = 100
_FIELDS = 200


def outcome_question(tool: str, result: str) -> Utterance:
    """A result can be any size. How the call went is said in its outer fields, or at its ends."""
    if is_json(result):
        fields = list(islice(_outermost_first(json.loads(result)), _FIELDS))
        result = "; ".join(fields) or result
        text = result[:_LENGTH]
    else:
        half = _LENGTH // 2
        text = result if len(result) <= _LENGTH else f"{result[:half]} ... {result[-half:]}"
    return Utterance(" ".join(text.split()) or "(nothing)", "tool", words_of_key(tool))


def _outermost_first(result: object) -> Iterator[str]:
    pending: list[tuple[str, object]] = [("", result)]
    for key, value in pending:
        if isinstance(value, dict) and value:
            pending += ((words_of_key(str(name)), each) for name, each in value.items())
        elif isinstance(value, list) and value:
            pending += ((key, each) for each in value[:3])
        else:
            written = value if isinstance(value, str) else json.dumps(value)
            yield f"{key}: {written[:_VALUE_LENGTH]}".removeprefix(": ")
