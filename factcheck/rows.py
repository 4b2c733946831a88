"""The rows of a batch: their shape, and reading them from JSONL."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ._files import decode, parse_json
from .errors import InputError

MAX_RESPONSE = 1_000_000
"""Characters. Several hundred pages: far above what a model writes in one reply."""

_SURROGATE = re.compile("[\ud800-\udfff]")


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

    def validate(self) -> None:
        if not isinstance(self.response, str):
            raise InputError(f"The response is {_type(self.response)}. Give a string.")
        if not isinstance(self.question, str | None):
            raise InputError(f"The question is {_type(self.question)}. Give a string.")
        if len(self.response) > MAX_RESPONSE:
            raise InputError(
                f"The response has {len(self.response):,} characters, and the limit is "
                f"{MAX_RESPONSE:,}. Check it in parts."
            )
        if broken := _SURROGATE.search(f"{self.response}{self.question}"):
            raise InputError(
                f"The text holds half of a character (U+{ord(broken[0]):04X}), as it does when "
                "cut inside an emoji. Remove it."
            )


def _type(value: object) -> str:
    return "null" if value is None else f"of type {type(value).__name__}"


def to_row(item: object, place: str | None = None, default_id: str | None = None) -> Row:
    """Read a string or a mapping with the fields of a JSONL row."""
    if isinstance(item, Row):
        return item
    if isinstance(item, str) and place is None:
        return Row(item)
    if not isinstance(item, Mapping):
        error = f'The row is {_type(item)}. Give an object such as {{"response": "..."}}.'
        return Row(id=default_id, place=place, error=error)
    fields = {str(key).strip().lower(): value for key, value in item.items()}
    row_id = fields.get("id", default_id)
    row_id = row_id if row_id is None or type(row_id) in (str, int) else str(row_id)
    if "response" not in fields:
        error = f'The row has no "response". Its fields are: {", ".join(fields) or "none"}.'
        return Row(id=row_id, place=place, error=f"{error} Put the text to check in that field.")
    triples = fields.get("triples")
    # A string in `kg` is a path, and a row must never make the checker open a file.
    if triples is not None and not (
        isinstance(triples, list | tuple) and not any(isinstance(item, str) for item in triples)
    ):
        error = '"triples" must be a list of [subject, relation, object] lists.'
        return Row(fields["response"], id=row_id, place=place, error=error)
    return Row(
        fields["response"],
        fields.get("question"),
        fields.get("context"),
        triples,
        row_id,
        fields.get("gold"),
        place,
    )


def read_rows(lines: Iterable[bytes], name: object) -> Iterator[Row]:
    """Yield a row for each line that is not empty. A row with no id gets its line number."""
    for number, line in enumerate(lines, 1):
        try:
            if text := decode(line, name, number).strip():
                yield to_row(parse_json(text, name, number), f"{name}:{number}", str(number))
        except InputError as error:
            yield Row(id=str(number), error=str(error))
