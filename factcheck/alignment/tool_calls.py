"""The tool call that a claimed action rests on, and how it went, as a piece of evidence."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..claims.conversation import Call
from ..claims.parting import CARRIED_OUT
from ..claims.tags import Tag
from ..references.index import index_terms
from ..references.tool_results import ToolResult
from ..text.terms import terms_of
from ..types import Candidate, Fact, Query, Reference, Retrieval, Sentence

_ID = re.compile(r"\w*\d\w*")
_SHOWN = 200
_FIRST = 20.0  # a priority above any that words give
_OF_THIS_TURN = 3  # how many shared terms that counts for
_READINGS = {
    Tag.WORKED: f"{CARRIED_OUT}: {{}} was successful.",
    Tag.WAITING: "The request has not been carried out yet: {} is pending.",
    Tag.FAILED: "The request was not carried out: {} failed.",
}
_IN_PART = "Not all of {} was carried out."
_SHORT, _FEW_FIELDS = 60, 2


@dataclass(frozen=True)
class Outcome(Fact):
    """How a call went, which its result may show only by a code, or by holding no error."""

    tag: Tag = Tag.WORKED
    is_decisive: bool = True
    """Unset where a part of the call may have worked, or the sentence may report something else."""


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
    is_decisive = CARRIED_OUT in sentence.text or (
        _is_all_that_is_meant(sentence.text, result)
        and not _may_mean_another(sentence.text, call, attempts)
    )
    if call.outcome != Tag.WORKED and not is_decisive:
        reading = _IN_PART.format(result.name)
    outcome = Outcome(shown, reading, result.tool, role="tool", tag=call.outcome)
    return [_Known(replace(outcome, is_decisive=is_decisive))]


def _is_all_that_is_meant(words: str, result: ToolResult) -> bool:
    """A short result has one outcome. Of a longer one, so has the action that names the tool."""
    fields = [each for each in result.values() if each not in (None, "", [], {})]
    parts = [each for each in fields if isinstance(each, list | dict)]
    has_parts = len(parts) > 1 or any(len(json.dumps(each)) > _SHORT for each in parts)
    is_named = not set(terms_of(result.name)[:1]).isdisjoint(terms_of(words))
    return not has_parts and (is_named or len(fields) <= _FEW_FIELDS)


def _for_all(attempts: Sequence[Call]) -> Call | None:
    """A bare "Done" is for the whole request, so one call that never got through is enough."""
    own = [call for call in attempts if not call.earlier]
    last = [call for at, call in enumerate(own, 1) if not any(_retries(c, call) for c in own[at:])]
    return min(last, key=lambda call: call.outcome == Tag.WORKED, default=None)


def _retries(later: Call, call: Call) -> bool:
    """A second try keeps or adds to the ids of the first. Other ids make it another request."""
    old, new = (set(_ID.findall(str(each.result.arguments or ""))) for each in (call, later))
    is_the_same = not old or 2 * len(old & new) >= len(old)
    return later.result.tool == call.result.tool and is_the_same


def _meant(words: str, attempts: Sequence[Call]) -> Call | None:
    """Return the latest of the attempts that these words fit best."""
    return max(reversed(attempts), key=partial(_fit, words), default=None)


def _may_mean_another(words: str, call: Call, attempts: Sequence[Call]) -> bool:
    """Say whether the words fit another request, which worked, just as well."""
    worked = (each for each in attempts if each.outcome == Tag.WORKED and not _retries(call, each))
    return any(_fit(words, each) == _fit(words, call) for each in worked if not each.earlier)


def _fit(words: str, call: Call) -> int:
    about = index_terms(f"{call.result.name} {call.result.arguments}"[:1000])
    return len(index_terms(words) & about) + _OF_THIS_TURN * (not call.earlier)
