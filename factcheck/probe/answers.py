"""The stored form of a probe: one graded answer a line."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from ..references.kg.catalog import key_of
from ..system.files import stored_lines
from .grading import Grade, Outcome
from .questions import Question

_EXPECTED_SHOWN = 8


class Answer(BaseModel):
    probe: Literal[1] = 1
    """The version of this format."""
    model: str
    test: str
    fact: str
    place: int
    key: str
    subject: str
    relation: str
    popularity: str
    group: str | None = None
    prompt: str
    reply: str
    answer: str
    expected: list[str]
    outcome: Outcome
    chance: float
    """How often a guess among the possible answers would be right."""
    common: bool
    """Whether the relation's most common answer, or a yes, would be right."""
    retrieved: bool | None = None
    """Whether the facts that were put in the prompt name a true object."""


def record(model: str, question: Question, reply: str, grade: Grade) -> Answer:
    fact, uses = question.fact, question.fact.range.uses
    possible = question.options or uses
    expected = [fact.truths[node][0] for node in sorted(fact.truths, key=fact.object.__ne__)]
    chance = sum(node in possible for node in fact.truths) / len(possible)
    common = max(possible, key=uses.__getitem__) in fact.truths
    retrieved = None
    if question.form == "yes-no":
        expected, chance, common = ["yes" if question.holds else "no"], 0.5, question.holds
    elif question.options:
        expected = [fact.range.names[fact.object][0]]
    elif question.test == "grounded" and question.place:
        given = f" {key_of(' '.join(question.facts).replace(fact.subject, ' '))} "
        retrieved = any(f" {key_of(name)} " in given for name in expected)
    return Answer(
        model=model,
        test=question.test,
        fact=fact.id,
        place=question.place,
        key=question.key,
        subject=fact.subject,
        relation=fact.range.words,
        popularity=fact.popularity,
        group=fact.group,
        prompt=question.prompt,
        reply=reply,
        answer=grade.answer,
        expected=expected[:_EXPECTED_SHOWN],
        outcome=grade.outcome,
        chance=chance,
        common=common,
        retrieved=retrieved,
    )


def read_answers(path: Path) -> Iterator[Answer]:
    complaint = (
        "this is not an answer that this release reads. "
        "Name the output of `factcheck probe`, or upgrade factcheck-kg."
    )
    return stored_lines(path, Answer, complaint)
