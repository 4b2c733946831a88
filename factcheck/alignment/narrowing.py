"""Reading an answer as being about what the user named: their plan, model or place."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ..text.rewrite import Edit
from ..text.terms import WORD, term_of
from ..types import ClaimGraph, Fact, Reference
from ..values import Quantity, find_values
from .contents import view_of

_MAX_NAMES = 2
_MAX_FACTS = 50


def _names(facts: Sequence[Fact]) -> dict[str, list[Fact]]:
    """Each word that the reference only ever writes with a capital, and the facts that have it."""
    holders: defaultdict[str, list[Fact]] = defaultdict(list)
    for fact in (fact for fact in facts if fact.role != "tool"):
        for word in set(WORD.findall(f"{fact.lead} {fact.reading}")):
            holders[word].append(fact)
    return {
        word: found
        for word, found in holders.items()
        if word.istitle() and word.lower() not in holders and term_of(word)
    }


def _only_opens(word: str, facts: Sequence[Fact]) -> bool:
    """Then its capital says nothing."""
    return all(word not in fact.lead + fact.reading[1:] for fact in facts)


def narrowed(graph: ClaimGraph, said: Sequence[str], references: Sequence[Reference]) -> ClaimGraph:
    """After "I'm on Basic. How long is my warranty?", "36 months" is a claim about Basic."""
    statement = graph.statement.text
    amounts = [each for each in find_values(statement) if isinstance(each, Quantity)]
    if graph.sentence.lead or not amounts or not any(said):
        return graph
    known = [view_of(reference, _names) for reference in references]

    def has_such_an_amount(name: str) -> bool:
        facts = (fact for names in known for fact in names.get(name, ())[:_MAX_FACTS])
        stated = (value for fact in facts for value in find_values(fact.reading))
        return any(own.comparable(value) for value in stated for own in amounts)

    def names_in(text: str) -> list[str]:
        return list(filter(has_such_an_amount, dict.fromkeys(map(str.title, WORD.findall(text)))))

    asked = [
        name
        for name in names_in(" ".join(said))
        if name in " ".join(said) or not all(_only_opens(name, k.get(name, ())) for k in known)
    ]
    # A statement that has such a name of its own says for itself what it is about.
    if names_in(statement) or not 0 < len(asked) <= _MAX_NAMES:
        return graph
    return replace(graph, edits=(Edit(0, 0, f"{' '.join(asked)}: "), *graph.edits))
