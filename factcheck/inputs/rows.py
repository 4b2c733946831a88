"""One response to check, with all that comes with it."""

import unicodedata
from dataclasses import dataclass
from typing import Any

from ..errors import InputError, type_of
from ..system.limits import MAX_RESPONSE, MAX_TEXT, require_whole_characters, require_within
from ..text.rewrite import Span
from .calls import Call


def is_blank(text: str) -> bool:
    """Say whether a reader would see nothing. Most often, whatever was to write the text failed."""
    return all(unicodedata.category(each) in ("Zs", "Zl", "Zp", "Cc", "Cf") for each in text)


@dataclass(frozen=True)
class Row:
    """One response to check. A row that could not be read carries its `error`."""

    response: str = ""
    question: str | None = None
    context: Any = None
    kg: Any = None
    id: str | int | None = None
    gold: Any = None
    place: str | None = None
    """Its file and line, for messages."""
    error: str | None = None
    only: tuple[Span, ...] | None = None
    """Where given, only the sentences that touch these spans are checked."""
    needs_text: bool = False
    """True of a user's rows. A stream starts empty, and a client's reply may only call tools."""
    calls: tuple[Call, ...] = ()

    @property
    def only_calls(self) -> bool:
        return bool(self.calls) and isinstance(self.response, str) and is_blank(self.response)

    def validate(self) -> None:
        if not isinstance(self.response, str):
            raise InputError(f"The response is {type_of(self.response)}. Give a string.")
        if self.needs_text and is_blank(self.response) and not self.calls:
            raise InputError(
                "The response is empty, so there is nothing to check. "
                "Mend what wrote it, or drop the row."
            )
        if not isinstance(self.question, str | None):
            raise InputError(f"The question is {type_of(self.question)}. Give a string.")
        require_within(len(self.response), MAX_RESPONSE, "The response")
        require_within(len(self.question or ""), MAX_TEXT, "The question")
        require_whole_characters(f"{self.response}{self.question}", "The text")
