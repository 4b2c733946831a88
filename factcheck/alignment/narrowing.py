"""Reading an answer as being about what the user named: their plan, model or place."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..text.rewrite import Edit
from ..text.terms import WORD, term_of
from ..types import ClaimGraph, Fact, Reference
from ..values import find_values
from .contents import view_of

_MAX_NAMES = 2


def _names(facts: Sequence[Fact]) -> dict[str, str]:
    """By its lower case, each word that the reference only ever writes with a capital."""
    texts = (f"{fact.lead}. {fact.reading}" for fact in facts if fact.role != "tool")
    words = {word for text in texts for word in WORD.findall(text) if term_of(word)}
    return {word.lower(): word for word in words if word.istitle() and word.lower() not in words}


def narrowed(graph: ClaimGraph, said: Sequence[str], references: Sequence[Reference]) -> ClaimGraph:
    """After "I'm on Basic. How long is my warranty?", "36 months" is a claim about Basic."""
    statement = graph.statement.text
    if graph.sentence.lead or not find_values(statement):
        return graph
    known = [view_of(reference, _names) for reference in references]

    def names_in(text: str) -> list[str]:
        words = (word.lower() for word in WORD.findall(text))
        return [names[word] for word in words for names in known if word in names]

    asked = list(dict.fromkeys(name for text in said for name in names_in(text)))
    # A statement that has a name of its own says for itself what it is about.
    has_own = set(asked) & set(names_in(statement)) or any(
        re.search(rf"\b{name}\b", statement) for name in names_in(statement)
    )
    if has_own or not 0 < len(asked) <= _MAX_NAMES:
        return graph
    return replace(graph, edits=(Edit(0, 0, f"{' '.join(asked)}: "), *graph.edits))
