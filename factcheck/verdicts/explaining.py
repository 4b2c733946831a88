"""Saying why a flagged edge is wrong, and which of its words are."""

from collections.abc import Sequence

from ..alignment.relating import link_of
from ..text.rewrite import Span, hull, overlap
from ..text.terms import terms_of
from ..types import Alignment, Edge, Fact, Verdict
from ..values import Comparison, find_values
from .case import Case, Ruling
from .citing import MAX_CITED

_VAGUE = frozenset(terms_of("place date year city"))


def explain(case: Case, cited: list[Fact], blame: Sequence[Span]) -> Ruling:
    """Silence is not contradiction. In a graph, the kind of relation decides, not the model."""
    alignment, edge, judgement = case.alignment, case.edge, case.judgement
    span = hull(blame or edge.adds)
    if not terms_of(alignment.claims.sentence.text[slice(*span)]):
        span = case.words  # a lone "by" or "of" would tell the reader nothing
    elif span == edge.subject.span and alignment.weights.keys() >= set(terms_of(edge.subject.text)):
        span = case.words  # the reference knows the subject, so what is said of it may be the fault
    elif span == edge.relation.span and any(_has_the_relation(fact, edge) for fact in cited):
        span = case.words  # the verb is the graph's own, so it alone is not what is wrong
    rivals = [fact for fact in alignment.evidence if _rules_out(fact, alignment, edge)]
    likely = 2 * judgement.contradicted > 1 - judgement.supported
    conflict = bool(rivals) or (likely and cited[0].exclusive and cited[0].kind != "triple")
    correction = None
    if len(rivals) == 1 and rivals[0].triple and not edge.negated:
        subject, _, value = rivals[0].triple
        wrong = (
            edge.subject
            if set(terms_of(subject)).isdisjoint(terms_of(edge.subject.text))
            else edge.object
        )
        if wrong.span in edge.adds:
            span, correction = wrong.span, value
    verdict, reason = _reason(alignment, edge, span, conflict)
    # For a wrong amount, the reader wants to see the amount that the reference has.
    holders = (each.evidence for each in _unmatched(alignment, span))
    amounts = [alignment.evidence[index] for index in holders if index is not None]
    if amounts and amounts[0].source == cited[0].source:
        cited = list(dict.fromkeys([amounts[0], *cited]))[:MAX_CITED]
    return Ruling(
        verdict,
        reason,
        span,
        rivals[:MAX_CITED] or cited,
        correction if verdict == "contradicted" else None,
    )


def _has_the_relation(fact: Fact, edge: Edge) -> bool:
    return bool(fact.triple and terms_of(fact.triple[1]) == terms_of(edge.relation.text))


def _unmatched(alignment: Alignment, span: Span) -> list[Comparison]:
    """Return the values in a span of the sentence that the evidence does not bear out."""
    return [
        comparison
        for comparison in alignment.values
        if comparison.status != "equal"
        and overlap(alignment.claims.statement.to_source(comparison.value.span), span)
    ]


def _reason(alignment: Alignment, edge: Edge, span: Span, conflict: bool) -> tuple[Verdict, str]:
    statement = alignment.claims.statement
    unmatched = _unmatched(alignment, span)
    if _unknown_name(alignment, edge.subject.text):
        return "unsupported", "entity unknown"
    if conflict:
        return "contradicted", "value differs" if unmatched else "evidence conflicts"
    if unmatched:
        return "unsupported", "value absent"
    if _unknown_name(alignment, statement.excerpt(span) if span[0] else ""):
        return "unsupported", "entity unknown"
    relation = terms_of(edge.relation.text)
    in_graph = any(fact.kind == "triple" for fact in alignment.evidence)
    if in_graph and relation and not any(term in alignment.weights for term in relation):
        return "unsupported", "relation unknown"
    return "unsupported", "fact absent"


def _unknown_name(alignment: Alignment, phrase: str) -> bool:
    words = phrase.split()
    # A capital on the first word alone may only mark the start of the sentence.
    names = [word for word in words if word[0].isupper()] if words[1:] else []
    if names == words[:1]:
        return False
    known = terms_of(alignment.claims.statement.text)
    return any(
        term in known and term not in alignment.weights for term in terms_of(" ".join(names))
    )


def _rules_out(fact: Fact, alignment: Alignment, edge: Edge) -> bool:
    """Say whether a graph's fact is what the edge denies, or the one true value of its relation."""
    if fact.kind != "triple" or not fact.triple:
        return False
    subject, relation, value = (set(terms_of(part)) for part in fact.triple)
    said = set(terms_of(edge.text))
    if said.isdisjoint(subject):
        return False
    if edge.negated:
        return not said.isdisjoint(value)
    if not fact.exclusive or said.isdisjoint(relation - _VAGUE or relation) or value <= said:
        return False
    # The claim must offer a rival: a value of the same kind, or a thing that the graph knows.
    if stated := find_values(fact.triple[2]):
        return any(own.conflicts_with(other) for own in find_values(edge.text) for other in stated)
    if fact.nodes and not fact.nodes[2] and link_of(edge.object, alignment):
        return False  # an entity is no rival to a text
    rival = set(terms_of(f"{edge.subject.text} {edge.object.text}")) - subject - relation
    return bool(rival) and not find_values(edge.object.text) and rival <= alignment.weights.keys()
