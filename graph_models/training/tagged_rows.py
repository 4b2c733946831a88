"""The tagger's written rows, in `rows/`.

A line is one sentence. Words in `{tag ...}` take that tag, and all others are claims. It may
start with the user's last words and ` >>> `, then with `heading: `, `columns: ` or `user: `. A
tool's result is written `tool: TAG | name | result`.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from factcheck.claims.outcomes import outcome_question
from factcheck.claims.tags import POSSIBLE, Kind, Tag, Utterance

_LINE = re.compile(r"(?:(?P<prompt>.*) >>> )?(?:(?P<kind>heading|columns|user): )?(?P<text>.+)")
_PIECE = re.compile(r"\{(\w+) ([^{}]*)\}|[^{}]+")

CLAIM = frozenset({Tag.CLAIM})


class Piece(NamedTuple):
    text: str
    tags: frozenset[Tag]
    """Any of these is right. None at all means that it is not known."""


class Tagged(NamedTuple):
    pieces: tuple[Piece, ...]
    kind: Kind = "reply"
    prompt: str = ""

    @property
    def utterance(self) -> Utterance:
        return Utterance("".join(piece.text for piece in self.pieces), self.kind, self.prompt)

    @property
    def tags(self) -> frozenset[Tag]:
        worded = (piece for piece in self.pieces if piece.text.strip(" .,!?:;"))
        return frozenset(tag for piece in worded for tag in piece.tags)


def written_rows() -> Iterator[Tagged]:
    for path in sorted(Path(__file__).with_name("rows").glob("*.txt")):
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
            if line.strip() and not line.startswith("// "):
                try:
                    yield read_row(line.strip())
                except ValueError as error:
                    raise ValueError(f"{path.name}:{number}: {error}") from None


def read_row(line: str) -> Tagged:
    if line.startswith("tool: "):
        tag, name, result = line.removeprefix("tool: ").split(" |", 2)
        text, kind, prompt = outcome_question(name.strip(), result.strip())
        return Tagged((Piece(text, frozenset({Tag(tag)})),), kind, prompt)
    parts: Any = _LINE.fullmatch(line)
    found = list(_PIECE.finditer(parts["text"]))
    pieces = (Piece(p[2], frozenset({Tag(p[1])})) if p[1] else Piece(p[0], CLAIM) for p in found)
    row = Tagged(tuple(pieces), parts["kind"] or "reply", parts["prompt"] or "")
    if "".join(piece[0] for piece in found) != parts["text"] or not row.tags <= POSSIBLE[row.kind]:
        raise ValueError("a brace is unpaired, or a tag does not go with this speaker")
    return row
