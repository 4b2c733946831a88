"""The rules on claims that something has been carried out."""

from ..alignment.tool_calls import Outcome
from ..claims.parting import CARRIED_OUT
from ..claims.tags import Tag
from ..text.rewrite import hull, overlap
from ..text.terms import WORD, terms_of
from ..types import Edge, Sentence
from .case import Case, Ruling


def claims_an_action(sentence: Sentence, edge: Edge) -> bool:
    """Say whether an edge is the one that brings the verb of a claimed action."""
    verb = edge.relation.span
    if edge.negated or (verb and not any(overlap(verb, added) for added in edge.adds)):
        return False
    words = sentence.locate(verb or hull(edge.adds))
    return any(overlap(words, action) for action in sentence.actions)


def _outcome(case: Case) -> Outcome | None:
    return next((fact for fact in case.alignment.evidence if isinstance(fact, Outcome)), None)


def unfinished_action(case: Case) -> Ruling | None:
    """The call that the claim reports failed, or has only been accepted."""
    outcome = claims_an_action(case.alignment.claims.sentence, case.edge) and _outcome(case)
    if outcome and outcome.tag != Tag.WORKED and outcome.is_decisive:
        return Ruling("contradicted", "not carried out", case.words, [outcome])
    return None


def action_without_result(case: Case) -> Ruling | None:
    """The speaker says that it has acted, and no tool has."""
    sentence, edge = case.alignment.claims.sentence, case.edge
    is_done = CARRIED_OUT.startswith(edge.subject.text or "-") and CARRIED_OUT in sentence.text
    is_own = is_done or edge.subject.text.lower() in ("i", "we")
    if not (is_own and claims_an_action(sentence, edge)) or _outcome(case):
        return None
    facts = [fact for fact in case.alignment.evidence if fact.role == "context"]
    if any(fact.kind != "passage" for fact in facts):
        return None  # a record may be the result
    # A passage may be a log. One that only says how the thing is done is not.
    verbs = {word.lower() for word in WORD.findall(edge.relation.text) if terms_of(word)}
    logged = any(verbs.intersection(WORD.findall(fact.reading.lower())) for fact in facts)
    in_a_chat = is_done or not {"system", "user", "tool"}.isdisjoint(case.roles)
    if logged or not (in_a_chat or edge.object.text.lower().startswith("your ")):
        return None
    return Ruling("unsupported", "no tool result", case.words)
