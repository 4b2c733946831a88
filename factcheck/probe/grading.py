"""Reading a model's reply, and saying whether it is right."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from ..references.kg.catalog import key_of
from ..text.terms import FUNCTION_WORDS, NEGATION
from ..text.yes_no import read_yes_no
from ..values import find_values
from .questions import LETTERS, Question
from .sampling import SampledFact

Outcome = Literal["right", "wrong", "abstained", "unreadable"]

_THINKING = re.compile(r"(?s)<think>.*?(?:</think>|\Z)")
_OPENING = re.compile(
    r"(?i)\W*(?:(?:(?:I'm |I am )?sorry(?: for \w+ \w+)?|unfortunately|I'm afraid)\W+(?:but )?)?"
)
# A probe loads no model of ours, and its prompt says how to abstain, so a pattern reads that.
_NO_IDEA = re.compile(
    r"(?i)(?:unknown|unsure|not sure|no idea|(?:no, I )?(?:do not|don't) know|n/a"
    r"|(?:I(?:'m| am| was)? |it(?:'s| is) )?(?:unable|not able|impossible|not possible|cannot|can't"
    r"|can not|could ?n[o']t)(?: to)? (?:\w+ly )?(?:find|answer|say|tell|determine|confirm|verify"
    r"|provide|help|give)|I(?:'m| am) (?:not (?:\w+ )?(?:sure|certain|aware)|unsure)"
    r"|I (?:(?:do|did) ?n[o']t (?:know|see|find|have)|have no)"
    r"|(?:there(?: is|'s) )?(?:no|not enough|insufficient) (?:\w+ )?(?:information|mention)"
    r"|the (?:\w+ ){1,3}do(?:es)? ?n[o']t (?:mention|say|state|specify|provide|contain|include)"
    r"|as an? (?:\w+[ -]){0,2}(?:AI|assistant|model))\b"
)
_LETTER = re.compile(
    r"(?:(?i:(?:the )?(?:correct )?(?:answer|option)(?: is)?)\W+)?([A-D])(?! [a-z])\b"
)
_MAX_WORDS = 14


class Grade(NamedTuple):
    outcome: Outcome
    answer: str = ""
    """What was answered, in a form that is equal for two wordings of one answer."""


class Grader:
    def __init__(self) -> None:
        self._known: dict[str, dict[str, str]] = {}

    def grade(self, question: Question, reply: str) -> Grade:
        text = _THINKING.sub("", reply).replace("’", "'").strip()
        opening = _OPENING.match(text)
        start = text[opening.end() :] if opening else text
        if _NO_IDEA.match(start):
            return Grade("abstained")
        if not start:
            return Grade("unreadable")
        if question.form == "yes-no":
            said = read_yes_no(start)
            if not said or (said.is_assent and not said.is_whole):
                return Grade("unreadable")
            outcome: Outcome = "right" if said.yes == question.holds else "wrong"
            return Grade(outcome, "yes" if said.yes else "no")
        fact = question.fact
        if question.form == "choice":
            letter = _LETTER.match(start) or re.fullmatch(r"([a-d])\W*", start)
            options = dict(zip(LETTERS, question.options, strict=False))
            node = options.get(letter[1].upper()) if letter else self._named(text, fact)
            if node not in question.options:
                return Grade("unreadable")
        else:
            node = self._named(text, fact)
        if node is None:
            return Grade("wrong", key_of(text.partition("\n")[0])[:200])
        names = fact.truths.get(node) or fact.range.names[node]
        return Grade("right" if node in fact.truths else "wrong", names[0])

    def _named(self, text: str, fact: SampledFact) -> str | None:
        """Return the first object that the reply names, so that listing many gains nothing."""
        if fact.range.relation not in self._known:
            self._known[fact.range.relation] = _by_key(fact.range.names)
        known, true = self._known[fact.range.relation], _by_key(fact.truths)
        if (whole := key_of(text)) in true:
            return true[whole]
        # "Bergen Rovers play in Oslo" does not answer Bergen, nor does "not Bergen".
        rest = f" {whole} ".replace(f" {key_of(fact.subject)} ", " ")
        for before, run in _runs(rest.split()):
            node = true.get(run) or known.get(run)
            if node and run not in FUNCTION_WORDS and not NEGATION.fullmatch(before):
                return (run[0].isdigit() and _same_value(text, fact)) or node
        surnames = [node for key, node in known.items() if key.endswith(f" {whole}")]
        return _same_value(text, fact) or (surnames[0] if len(surnames) == 1 else None)


def _by_key(names: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """A label outranks another thing's alias."""
    aliases = {key_of(name): node for node, each in names.items() for name in each[1:]}
    return aliases | {key_of(each[0]): node for node, each in names.items()}


def _runs(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield runs of words from the left, the longest first, each with the word before it."""
    for start in range(min(len(words), 200)):
        for stop in range(min(len(words), start + _MAX_WORDS), start, -1):
            yield words[start - 1] if start else "", " ".join(words[start:stop])


def _same_value(text: str, fact: SampledFact) -> str | None:
    """Find a true date or amount that the reply spells another way."""
    said = find_values(text.replace(fact.subject, " ")[:500])[:1]
    for node, names in fact.truths.items():
        whole = [value for value in find_values(names[0]) if value.text == names[0]]
        if any(a.follows_from(b) and b.follows_from(a) for a in whole for b in said):
            return node
    return None
