"""How a user's own words count: as evidence only where better sources are silent."""

from ..text.terms import terms_of
from ..types import Alignment, Edge, Judgement, Verdict
from .actions import claims_an_action

_DOUBT = 0.15


def may_rest_on_the_user(
    alignment: Alignment, edge: Edge, judgement: Judgement, verdict: Verdict
) -> bool:
    """Say whether the better sources neither doubt a flagged edge nor speak of the same matter."""
    sentence = alignment.claims.sentence
    if claims_an_action(sentence, edge):
        return False
    if sentence.proposes:
        return True  # what is put to the user is their choice, whatever they had before
    if verdict == "contradicted" or judgement.contradicted > _DOUBT:
        return False
    # A policy speaks of every matter, and of no customer.
    facts = (fact for fact in alignment.evidence if fact.role != "system")
    stated = set(terms_of(" ".join(f"{fact.lead} {fact.reading}" for fact in facts)))
    subject, relation, value = (not stated.isdisjoint(terms_of(part.text)) for part in edge.phrases)
    return not (relation and (subject or value))
