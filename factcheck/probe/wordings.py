"""Ways to state a relation and to ask for its object, from its label or the user's templates."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from ..errors import InputError, first_fault
from ..references.kg.wording import local_name, triple_sentence
from ..system.files import json_lines
from ..system.tables import column_key

BLANK = "___"


class Wordings(NamedTuple):
    """[X] is the subject and [Y] the object."""

    statements: list[str]
    questions: list[str]


class _Template(BaseModel):
    relation: str
    patterns: list[str] = []
    questions: list[str] = []


def fill(template: str, subject: str, value: str = BLANK) -> str:
    """In one pass, so that a name that holds "[Y]" stays a name."""
    return re.sub(r"\[([XY])\]", lambda slot: subject if slot[1] == "X" else value, template)


def from_label(label: str) -> Wordings:
    plain = triple_sentence("[X]", label, "[Y]")
    if plain.startswith("[X]'s "):
        return Wordings(
            [f"The {label} of [X] is [Y].", plain, f"[Y] is the {label} of [X]."],
            [f"What is the {label} of [X]?", f"What is [X]'s {label}?", f"Name [X]'s {label}."],
        )
    start = plain.removesuffix(" [Y].")
    return Wordings(
        [plain, f"It is known that {plain}", f"According to the records, {plain}"],
        [
            f"{start} what?",
            f"Complete the sentence: {start} ...",
            f"Fill the gap: {start} {BLANK}.",
        ],
    )


def read_templates(path: Path) -> dict[str, Wordings]:
    templates = {}
    for place, item in json_lines(path):
        try:
            template = _Template.model_validate(item)
        except ValidationError as error:
            raise InputError(
                f'{place}: {first_fault(error)}. Give "relation", and "patterns" or "questions".'
            ) from None
        for texts, slots in ((template.patterns, 1), (template.questions, 0)):
            for text in texts:
                if "[X]" not in text or text.count("[Y]") != slots:
                    raise InputError(
                        f"{place}: {text!r} cannot be filled in. A pattern needs [X] and one "
                        "[Y], and a question [X] alone."
                    )
        templates[column_key(template.relation)] = Wordings(template.patterns, template.questions)
    return templates


def wordings_of(relation: str, label: str, templates: Mapping[str, Wordings]) -> Wordings:
    keys = map(column_key, (relation, local_name(relation), label))
    own, default = next(filter(None, map(templates.get, keys)), None), from_label(label)
    if own is None:
        return default
    gaps = [f"Fill the gap: {pattern.replace('[Y]', BLANK)}" for pattern in own.statements]
    return Wordings(
        own.statements or default.statements, own.questions or gaps or default.questions
    )
