"""The tool call that a claimed action rests on, and how it went, as a piece of evidence."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ..claims.conversation import Call
from ..claims.parting import CARRIED_OUT
from ..claims.tags import Tag
from ..references.index import index_terms
from ..text.terms import terms_of
from ..types import Candidate, Fact, Query, Reference, Retrieval, Sentence

_SHOWN = 200
_FIRST = 20.0  # a priority above any that words give
_OF_THIS_TURN = 3  # how many shared terms that counts for
_READINGS = {
    Tag.WORKED: f"{CARRIED_OUT}: {{}} was successful.",
    Tag.WAITING: "The request has not been carried out yet: {} is pending.",
    Tag.FAILED: "The request was not carried out: {} failed.",
}


@dataclass(frozen=True)
class Outcome(Fact):
    """How a call went, which its result may show only by a code, or by holding no error."""

    tag: Tag = Tag.WORKED


class _Known(Reference):
    def __init__(self, fact: Fact) -> None:
        self._candidate = Candidate(fact, -1, frozenset(terms_of(fact.reading)), priority=_FIRST)

    def weigh(self, terms: Collection[str]) -> Mapping[str, float]:
        return {term: 0.5 for term in terms if term in self._candidate.terms}

    def retrieve(self, queries: Sequence[Query]) -> list[Retrieval]:
        return [Retrieval([self._candidate])] * len(queries)


def outcome_for(sentence: Sentence, calls: Sequence[Call]) -> list[Reference]:
    """Return a reference of one fact if the sentence claims an action that a call attempted."""
    attempts = [call for call in calls if call.outcome != Tag.FOUND and sentence.actions]
    call = _for_all(attempts) if CARRIED_OUT in sentence.text else _meant(sentence.text, attempts)
    if call is None:
        return []
    result = call.result
    shown = result.text if len(result.text) <= _SHOWN else f"{result.text[:_SHOWN]}…"
    reading = _READINGS[call.outcome].format(result.name)
    return [_Known(Outcome(shown, reading, result.tool, role="tool", tag=call.outcome))]


def _for_all(attempts: Sequence[Call]) -> Call | None:
    """A bare "Done" is for the whole request, so one tool that never got through is enough."""
    last = list({call.result.tool: call for call in attempts if not call.earlier}.values())
    return min(last, key=lambda call: call.outcome == Tag.WORKED, default=None)


def _meant(words: str, attempts: Sequence[Call]) -> Call | None:
    """Return the latest of the attempts that these words fit best."""
    said = index_terms(words)

    def fit(call: Call) -> int:
        about = index_terms(f"{call.result.name} {call.result.arguments}"[:1000])
        return len(said & about) + _OF_THIS_TURN * (not call.earlier)

    return max(reversed(attempts), key=fit, default=None)
