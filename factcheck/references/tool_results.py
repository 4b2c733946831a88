"""A tool's result as a record, under the call that it answers."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from ..text.structured import is_json
from ..text.terms import words_of_key
from ..values.spelling import spell_out

_MAX_ARGUMENTS = 5
_MAX_ARGUMENT = 40


class ToolResult(Mapping[str, Any]):
    def __init__(self, tool: str, arguments: Any, text: str) -> None:
        self.tool, self.text = tool, text
        self.name = words_of_key(tool).replace("_", " ")
        self.arguments = _decoded(arguments)
        result = _decoded(text)
        self._fields = result if isinstance(result, dict) and result else {"result": result}

    @property
    def call(self) -> str:
        """The tool's name, with what it was asked that the result does not repeat.

        A model wrote the arguments, so they only say what the result is about.
        """
        given = self.arguments.items() if isinstance(self.arguments, Mapping) else ()
        values = ((key, str(each)) for key, each in given if type(each) in (str, int, float))
        # A name says what it is. A date or an amount needs its key.
        new = [
            f"{words_of_key(key)} {spell_out(each)}" if each[:1].isdigit() else each
            for key, each in values
            if len(each) <= _MAX_ARGUMENT and each not in self.text
        ]
        about = " / ".join(new[:_MAX_ARGUMENTS]).replace(", ", " ")
        return f"{self.name} ({about})" if about else self.name

    def __getitem__(self, key: str) -> Any:
        return self._fields[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __repr__(self) -> str:
        return f"ToolResult({self.tool!r}, {self.arguments!r}, {self.text!r})"


def _decoded(text: Any) -> Any:
    return json.loads(text) if isinstance(text, str) and is_json(text) else text
