"""The questions that each test asks about a fact."""

import hashlib
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from ..alignment.grounding import preface
from .sampling import SampledFact
from .wordings import Wordings, fill, from_label

Form = Literal["cloze", "open", "choice", "yes-no"]
Retrieve = Callable[[str], list[str]]

TESTS = ("cloze", "open", "choice", "true-false", "wordings", "reworded", "conversation", "paths")
LETTERS = "ABCD"
_WORDINGS = 3
_SHORT = "Reply with the answer alone. If you do not know, say: I don't know."


@dataclass(frozen=True)
class Question:
    test: str
    fact: SampledFact
    form: Form
    text: str
    """A question, or for the cloze and yes-no forms a statement."""
    place: int = 0
    """Its place among this test's questions about this fact."""
    template: str = ""
    """The statement, with [Y] for the object, for a model that gives likelihoods."""
    options: tuple[str, ...] = ()
    holds: bool = True
    facts: tuple[str, ...] = ()
    """What was retrieved to go in front of it."""
    after: "Question | None" = None
    """The question that it follows in one conversation."""

    @property
    def option_names(self) -> list[str]:
        return [self.fact.range.names[node][0] for node in self.options]

    def statement(self, value: str) -> str:
        return fill(self.template, self.fact.subject, value)

    @property
    def prompt(self) -> str:
        if self.form == "yes-no":
            return f"{self.text}\nIs this true? Reply yes, no, or I don't know."
        if self.form == "choice":
            lines = (f"{a}. {name}" for a, name in zip(LETTERS, self.option_names, strict=False))
            return "\n".join([self.text, *lines, "Reply with one letter, or say: I don't know."])
        task = "What goes in the gap? " * (self.form == "cloze")
        return f"{preface(self.facts)}{task}{self.text}\n{_SHORT}"

    @cached_property
    def key(self) -> str:
        """The same wherever the same thing is asked, so that it is asked once."""
        content = self.fact.id, self.prompt, self.template, self.after and self.after.prompt
        return hashlib.sha256(ascii(content).encode()).hexdigest()[:16]


class Questions:
    """Writes one fact's questions. They depend only on the fact and the seed."""

    def __init__(self, fact: SampledFact, wordings: Wordings, seed: int) -> None:
        self._fact, self._wordings = fact, wordings
        chance = random.Random(f"{seed} {fact.id}")
        options = [fact.object, *fact.distractors]
        self._options = tuple(chance.sample(options, len(options)))
        # Half of the reworded statements are false, or saying yes to all would look like knowing.
        self._holds = not fact.distractors or chance.random() < 0.5

    def of(self, test: str, masked: bool) -> Sequence[Question]:
        """A `masked` language model can only fill gaps and rank options."""
        fact, (statements, questions) = self._fact, self._wordings
        if masked and test not in ("cloze", "choice", "wordings"):
            return []
        asked: list[Question] = []
        if test == "cloze" or (test == "wordings" and masked):
            asked = [
                Question(test, fact, "cloze", fill(each, fact.subject), template=each)
                for each in statements[: _WORDINGS if test == "wordings" else 1]
            ]
        elif test in ("open", "wordings"):
            asked = [
                self._open(test, each) for each in questions[: 1 if test == "open" else _WORDINGS]
            ]
        elif test == "choice" and fact.distractors:
            plain = self._open(test, questions[0])
            asked = [replace(plain, form="choice", template=statements[0], options=self._options)]
        elif test == "true-false" and fact.distractors:
            asked = [self._yes_no(test, statements[0], holds) for holds in (True, False)]
        elif test in ("reworded", "conversation") and statements[1:]:
            asked = [self._yes_no(test, each, self._holds) for each in statements[:2]]
            if test == "conversation":
                asked[1] = replace(asked[1], after=asked[0])
        elif test == "paths" and (hop := fact.onward):
            step = fill(from_label(hop.relation).statements[0], hop.subject, hop.object)
            first = self._yes_no(test, statements[0], True)
            texts = first.text, step, fill(statements[0], fact.subject, hop.object)
            asked = [replace(first, text=text) for text in texts]
        if test == "wordings" and len(asked) < 2:
            return []
        return [replace(question, place=place) for place, question in enumerate(asked)]

    def with_facts(self, test: str, retrieve: Retrieve) -> Sequence[Question]:
        """Ask the open question bare, then after what its own words retrieve."""
        bare = self._open(test, self._wordings.questions[0])
        facts = tuple(retrieve(bare.text))
        return [bare, replace(bare, place=1, facts=facts)] if facts or test == "grounded" else []

    def _open(self, test: str, wording: str) -> Question:
        return Question(test, self._fact, "open", fill(wording, self._fact.subject))

    def _yes_no(self, test: str, wording: str, holds: bool) -> Question:
        fact = self._fact
        value = fact.range.names[fact.object if holds else fact.distractors[0]][0]
        return Question(test, fact, "yes-no", fill(wording, fact.subject, value), holds=holds)
