"""The parts of a response that claim nothing: questions, courtesy, abstention and code."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from ...text.rewrite import Edit, Rewrite, Span
from ...text.terms import WORD, term_of, terms_of
from ...text.yes_no import read_yes_no
from ...types import ClaimGraph, Edge, Sentence
from ...values import find_values
from .wordings import (
    ABOUT_ITSELF,
    ASKS_FOR_A_QUALITY,
    ASKS_WHETHER,
    CLAUSE_BREAK,
    COMPLETION,
    FRAME,
    LEAD_IN,
    OPENINGS,
    PRAISE,
    PRESUPPOSES,
)

Knows = Callable[[Collection[str]], Collection[str]]
"""Returns those of some terms that the reference holds."""

_NO_VERB = re.compile(
    r"(?:of|in|on|at|to|for|from|with|by|about|as|under|over|between|after|before|\w+ing)\b", re.I
)
_GENERIC_NAMES = frozenset(terms_of("JSON AI OK FAQ"))


class Aside(NamedTuple):
    span: Span
    reason: str


class Triage:
    """Sets aside what claims nothing, unless it brings a name, number or link of its own."""

    def __init__(self, question: str | None, knows: Knows, acted: bool = False) -> None:
        self._asked = frozenset(terms_of(question or "")) | _GENERIC_NAMES
        self._knows = knows
        last_words = (question or "")[-500:]
        self._remarks = [PRAISE] * (not ASKS_FOR_A_QUALITY.search(last_words))
        self._remarks += [COMPLETION] * acted
        self._awaits_yes = bool(ASKS_WHETHER.search(last_words))

    def split(self, sentence: Sentence) -> tuple[Sentence | None, list[Aside]]:
        """Return what is left of `sentence` to check, and the parts that are set aside."""
        whole = sentence.start, sentence.end
        if sentence.kind in ("code", "header"):
            return None, [Aside(whole, "code" if sentence.kind == "code" else "table header")]
        sentence = replace(sentence, lead=_topic(sentence.lead))
        if sentence.kind == "row":
            return (sentence, []) if sentence.cells else (None, [Aside(whole, "markup")])
        awaited, self._awaits_yes = self._awaits_yes, False
        if awaited and (said := read_yes_no(sentence.text)) and said.is_assent and said.is_whole:
            return sentence, []
        sentence = _without(sentence, _frames(sentence.text))
        if not WORD.search(sentence.text):
            return None, [Aside(whole, "introduction")]
        clauses = list(_clauses(sentence.text))
        reasons = [self._reason(sentence.text[start:end]) for start, end in clauses]
        if all(reasons):
            reason = "abstention" if "abstention" in reasons else reasons[-1]
            return None, [Aside(whole, reason or "")]
        # Only the ends are trimmed, so what remains still reads as a sentence.
        kept = [index for index, reason in enumerate(reasons) if not reason]
        start, end = clauses[kept[0]][0], clauses[kept[-1]][1]
        if sentence.text[:start].endswith(("which ", "who ")):
            start = 0
        asides = [
            Aside(sentence.locate(span), reason)
            for span, reason in zip(clauses, reasons, strict=True)
            if reason and not start <= span[0] < end
        ]
        return _without(sentence, [(0, start), (end, len(sentence.text))]), asides

    def is_title(self, graph: ClaimGraph) -> bool:
        """Say whether a heading only names a topic. The items under it are checked with it."""
        sentence = graph.sentence
        if sentence.kind != "heading" or any(map(_is_clause, graph.edges)):
            return False
        words = [word for word in WORD.findall(sentence.text) if term_of(word)]
        title_case = not any(word.islower() for word in words)
        return not self._brings_specifics(sentence.text.lower() if title_case else sentence.text)

    def _reason(self, clause: str) -> str | None:
        clause = clause.replace("’", "'").lstrip(" \"'(")
        reason = next((name for name, kind in OPENINGS.items() if kind.match(clause)), None)
        if not reason and any(remark.match(clause) for remark in self._remarks):
            reason = "courtesy"
        if not reason and clause.rstrip(" )").endswith("?"):
            reason = "question"
        if not reason or PRESUPPOSES.search(clause) or self._brings_specifics(clause):
            return None
        return reason

    def _brings_specifics(self, text: str) -> bool:
        text = ABOUT_ITSELF.sub("", text)
        if any(not self._asked.issuperset(terms_of(value.text)) for value in find_values(text)):
            return True
        capitalised = [word for word in WORD.findall(text)[1:] if word[0].isupper()]
        names = set(terms_of(" ".join(capitalised))) - self._asked
        return bool(names) and len(self._knows(names)) < len(names)


def _is_clause(edge: Edge) -> bool:
    """Tell "Prices rise in May" from "Prices in May", "Steps to follow" and "What's new"."""
    has_subject = edge.subject.span and terms_of(edge.subject.text)
    if not edge.object.text and re.fullmatch(r"\w+s", edge.relation.text):
        return False  # the parser takes the plural in "Release notes" or "Bug fixes" for a verb
    return bool(has_subject and edge.relation.span and not _NO_VERB.match(edge.relation.text))


def _frames(text: str) -> list[Span]:
    """Find framing words, including those that come to light once outer ones are gone."""
    spans: list[Span] = []
    for _ in range(3):
        rest = Rewrite(text, [Edit(*span, "") for span in spans])
        found = [rest.to_source(match.span()) for match in FRAME.finditer(rest.text) if match[0]]
        if not found:
            break
        spans += [
            (start, end + (start == 0 or text[start - 1] == " ") * text.startswith(" ", end))
            for start, end in found
        ]
    return spans


def _clauses(text: str) -> Iterator[Span]:
    start = 0
    for joint in CLAUSE_BREAK.finditer(text):
        if WORD.search(text, start, joint.start()) and WORD.search(text, joint.end()):
            yield start, joint.start()
            start = joint.end()
    yield start, len(text)


def _without(sentence: Sentence, spans: list[Span]) -> Sentence:
    cuts = [Edit(*sentence.plain.to_source(span), "") for span in spans if span[0] < span[1]]
    if not cuts:
        return sentence
    return replace(sentence, plain=Rewrite(sentence.plain.source, [*cuts, *sentence.plain.edits]))


def _topic(lead: str) -> str:
    """Reduce "Based on the passage, here are the steps" to "the steps"."""
    lead = Rewrite(lead, [Edit(*span, "") for span in _frames(lead)]).text
    return "" if re.search(r"\b(?:summary|overview|answers?)\b", lead) else LEAD_IN.sub("", lead)
