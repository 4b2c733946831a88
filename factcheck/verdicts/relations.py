"""What code can tell of an edge and a triple between the same two things: voice and tense."""

import re

from ..text.terms import terms_of
from ..types import Alignment, Edge, Fact


def _agrees(edge: Edge, fact: Fact) -> bool | None:
    """Compare an edge and a triple that join the same two things by the same verb."""
    if not fact.triple:
        return None
    subject, label, value = fact.triple
    said, stated = edge.relation.text.lower().split(), label.lower().split()
    is_verb = stated[-1:] == ["by"] or (len(stated) == 1 and label.endswith("ed"))
    verb = terms_of(label)
    # In "was an influence on" or "took influence from", the verb's voice tells nothing.
    if not (is_verb and verb and verb == terms_of(edge.relation.text)):
        return None
    if not terms_of(said[-2] if said[-1] == "by" and said[1:] else said[-1]):
        return None
    first, second = (set(terms_of(end.text)) for end in (edge.subject, edge.object))
    ends = set(terms_of(subject)), set(terms_of(value))

    def joins(one: set[str], other: set[str]) -> bool:
        return bool(one and other) and all(
            a <= b or b <= a for a, b in zip((one, other), ends, strict=True)
        )

    if not all(ends) or joins(first, second) == joins(second, first):
        return None
    return joins(first, second) == ((said[-1] == "by") == (stated[-1] == "by"))


def reversed_in(edge: Edge, evidence: tuple[Fact, ...]) -> list[Fact]:
    """Return the triples that state the edge only the other way round."""
    verdicts = {fact: _agrees(edge, fact) for fact in evidence if fact.kind == "triple"}
    if edge.negated or any(verdicts.values()):
        return []
    return [fact for fact, agrees in verdicts.items() if agrees is False]


def has_ended(alignment: Alignment, edge: Edge, fact: Fact) -> bool:
    """Say whether an edge puts in the present what the graph says has ended."""
    if not (fact.ended and fact.triple) or edge.negated:
        return False
    statement = alignment.claims.statement.text
    verb = edge.relation.text.partition(" ")[0]
    present = verb in ("is", "are") or (verb.endswith("s") and verb not in ("was", "has"))
    past = re.search(
        r"(?i)\b(?:former(?:ly)?|ex|past|previous(?:ly)?|once|was|were|until)\b", statement
    )
    said = set(terms_of(statement))
    subject, _, value = map(terms_of, fact.triple)
    about_it = not (said.isdisjoint(subject) or set(terms_of(edge.text)).isdisjoint(value))
    # A fact that still holds between the two may be the one that is meant.
    again = any(
        other.triple == fact.triple
        or (
            other.triple[::2] == fact.triple[::2] and not said.isdisjoint(terms_of(other.triple[1]))
        )
        for other in alignment.evidence
        if other.triple and not other.ended
    )
    return present and about_it and not past and not again
