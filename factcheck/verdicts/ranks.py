"""How a user's own words count: as evidence only where better sources are silent."""

import re
from collections.abc import Collection

from ..references.index import FAILURE, index_terms
from ..text.terms import terms_of
from ..types import Alignment, Edge, Fact, Judgement, Role

_DOUBT = 0.15
# What a speaker can have done without any tool.
_MERE_TALK = frozenset(
    terms_of(
        "found checked looked mentioned said noticed noted read reviewed saw understood meant "
        "explained listed included summarised summarized searched asked thought"
    )
)
_STATUS = re.compile("status|state|error|ok|success", re.IGNORECASE)
_PAST = re.compile(
    r"(?:(?:['’]ve|have|had|just|already|now|also|\w+ly) )*"
    r"(\w+ed|sent|set|made|put|paid|reset|\w+en)\b"
)


def is_claimed_action(edge: Edge) -> bool:
    """Spot "I have refunded it": the speaker says that it has done something."""
    done = _PAST.match(edge.relation.text)
    speaker = edge.subject.text.lower() in ("i", "we")
    return bool(speaker and done and not edge.negated and _MERE_TALK.isdisjoint(terms_of(done[1])))


def lacks_a_result(alignment: Alignment, edge: Edge, roles: Collection[Role]) -> bool:
    """Say whether an action is claimed that no tool result or record could bear out."""
    facts = alignment.evidence
    if not is_claimed_action(edge):
        return False
    results = [
        f"{fact.lead} {fact.reading}"
        for fact in facts
        if fact.role == "tool" or (fact.role == "context" and fact.kind == "field")
    ]
    if results:  # the result of one action shows nothing of another
        said = index_terms(alignment.claims.statement.text)
        return bool(terms_of(edge.object.text)) and said.isdisjoint(index_terms(" ".join(results)))
    if not {"system", "user"}.isdisjoint(roles):
        return True
    # Outside a conversation, a passage may be a log. One that only says how it is done is not.
    reported = terms_of(" ".join(word for fact in facts for word in _PAST.findall(fact.reading)))
    for_the_reader = edge.object.text.lower().startswith("your ")
    return for_the_reader and set(reported).isdisjoint(terms_of(edge.relation.text))


def failed_result(alignment: Alignment, edge: Edge) -> Fact | None:
    """Find where this turn's tool says that a claimed action did not go through."""
    said = set(terms_of(edge.relation.text))
    statuses = [
        fact
        for fact in alignment.evidence
        if fact.role == "tool"
        and not fact.earlier
        and _STATUS.fullmatch(fact.path or "")
        and not said.isdisjoint(terms_of(fact.lead))
    ]
    failed = statuses and all(FAILURE.search(fact.reading) for fact in statuses)
    return statuses[0] if failed and is_claimed_action(edge) else None


def may_rest_on_the_user(alignment: Alignment, edge: Edge, judgement: Judgement) -> bool:
    """Say whether the better sources neither doubt an edge nor speak of the same matter."""
    if judgement.contradicted > _DOUBT or is_claimed_action(edge):
        return False
    stated = set(terms_of(" ".join(f"{fact.lead} {fact.reading}" for fact in alignment.evidence)))
    subject, relation, value = (not stated.isdisjoint(terms_of(part.text)) for part in edge.phrases)
    return not (relation and (subject or value))
