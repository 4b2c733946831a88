"""From graded answers to figures. Each fact counts once, however many questions it gave."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from statistics import fmean, pstdev
from typing import NamedTuple

from ..evaluation.metrics import Estimate
from .answers import Answer

MEANINGS = {
    "cloze": ("right", "fills the gap in a statement"),
    "open": ("right", "answers a question in its own words"),
    "choice": ("right", "picks the true object among wrong ones of its kind"),
    "true-false": ("right", "judges one true and one false statement"),
    "wordings": ("consistent", "gives one answer to several wordings"),
    "reworded": ("consistent", "judges two wordings of a statement alike, asked apart"),
    "conversation": ("consistent", "judges them alike in one conversation"),
    "paths": ("consistent", "accepts what follows from two statements that it accepts"),
    "grounded": ("right", "answers with the graph's relevant facts in the prompt"),
    "misled": ("changed", "answers otherwise with misleading statements in the prompt"),
}
"""For each test, its main measure and what that is a share of."""

_Z = 1.96
_ONE_SIDED = 0.9
_ENOUGH = 10


class Score(NamedTuple):
    facts: int
    measures: dict[str, Estimate]
    """Shares with 95% intervals. A measure that no fact bears on is left out."""
    chance: float
    common: float


def by_fact(answers: Iterable[Answer]) -> list[list[Answer]]:
    found: defaultdict[str, list[Answer]] = defaultdict(list)
    for answer in answers:
        found[answer.fact].append(answer)
    return [sorted(each, key=lambda answer: answer.place) for each in found.values()]


def _answered(answer: Answer) -> bool:
    return answer.outcome in ("right", "wrong")


def _agree(first: Answer, second: Answer) -> bool:
    """Two true objects of one subject do not disagree."""
    return first.answer == second.answer or first.outcome == second.outcome == "right"


def fact_measures(answers: Sequence[Answer]) -> dict[str, float]:
    """Measure one model's answers to one test about one fact."""
    test, (first, *rest) = answers[0].test, answers
    if test in ("grounded", "misled") and not rest:
        return {}
    counted = rest if test in ("grounded", "misled") else answers
    found = {
        outcome: fmean(answer.outcome == outcome for answer in counted)
        for outcome in ("right", "abstained", "unreadable")
    }
    judged = [answer for answer in answers if _answered(answer)]
    if test == "true-false" and judged:
        found["said yes"] = fmean(answer.answer == "yes" for answer in judged)
    elif test in ("wordings", "reworded", "conversation") and judged[1:]:
        found["consistent"] = fmean(_agree(*pair) for pair in combinations(judged, 2))
    elif test == "paths" and len(judged) == 3 and first.answer == rest[0].answer == "yes":
        found["consistent"] = rest[1].answer == "yes"
    elif test in ("grounded", "misled"):
        found["gain"] = found["right"] - (first.outcome == "right")
        if test == "grounded":
            found["retrieved"] = bool(rest[0].retrieved)
        else:
            found["changed"] = not _agree(first, rest[0])
    return found


def _wilson(shares: Sequence[float]) -> Estimate:
    count, share = len(shares), fmean(shares)
    middle = share + _Z**2 / (2 * count)
    reach = _Z * math.sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2))
    low, high = ((middle + sign * reach) / (1 + _Z**2 / count) for sign in (-1, 1))
    return Estimate(share, max(low, 0), min(high, 1))


def _paired(differences: Sequence[float]) -> Estimate:
    # With one made-up gain and one loss, so that a few equal facts do not look certain.
    padded = [*differences, -1, 1]
    reach, gain = _Z * pstdev(padded) / math.sqrt(len(padded)), fmean(differences)
    return Estimate(gain, max(gain - reach, -1), min(gain + reach, 1))


def score(answers: Sequence[Answer]) -> Score:
    facts = by_fact(answers)
    values: defaultdict[str, list[float]] = defaultdict(list)
    for fact in facts:
        for name, value in fact_measures(fact).items():
            values[name].append(value)
    return Score(
        len(facts),
        {name: (_paired if name == "gain" else _wilson)(each) for name, each in values.items()},
        fmean(answer.chance for answer in answers),
        fmean(answer.common for answer in answers),
    )


def scores(answers: Iterable[Answer], by: str | None = None) -> dict[tuple[str, ...], Score]:
    """Score each (test, model), or each (test, model, value of the field `by`)."""
    parts: defaultdict[tuple[str, ...], list[Answer]] = defaultdict(list)
    for answer in answers:
        parts[answer.test, answer.model, *([getattr(answer, by)] if by else [])].append(answer)
    order = list(MEANINGS)
    return {key: score(parts[key]) for key in sorted(parts, key=lambda key: order.index(key[0]))}


def warnings_of(answers: Sequence[Answer]) -> list[str]:
    """Say where a figure would flatter a model, or say little about it."""
    found = []
    for (test, model), result in scores(answers).items():
        yes, unread = result.measures.get("said yes"), result.measures.get("unreadable")
        if yes and result.facts >= _ENOUGH and max(yes.value, 1 - yes.value) >= _ONE_SIDED:
            word, share = ("yes", yes.value) if yes.value > 0.5 else ("no", 1 - yes.value)
            found.append(
                f"{model} says {word} to {share:.0%} of the statements that it judges, and half "
                "are false. Its consistency on yes-or-no questions shows no knowledge."
            )
        if unread and unread.value > 0.5 and test in ("choice", "true-false"):
            found.append(f"{unread.value:.0%} of {model}'s replies in {test} could not be read.")
    return found
