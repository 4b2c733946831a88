"""Measuring reports against labels."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..reports.models import Report
from ..text.rewrite import overlap
from .gold import Gold

_RESAMPLES = 1000
_BINS = 10

Floats = NDArray[np.float64]


class Estimate(NamedTuple):
    """A share from 0 to 1, with its 95% bootstrap interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{100 * self.value:.1f} ({100 * self.low:.0f}–{100 * self.high:.0f})"


def _counts(report: Report, gold: Gold) -> list[int]:
    """Count one row's hit, false alarm, miss and pass, then the same in characters."""
    flagged, wrong = not report.passed, gold.hallucinated
    if report.error:
        flagged = not wrong  # a row that was not checked counts as an error either way
    marked: set[int] = set()
    faulty: set[int] = set()
    if gold.spans is not None and bool(gold.spans) == wrong:
        marked = {place for claim in report.flagged for place in range(claim.start, claim.end)}
        faulty = {place for span in gold.spans for place in range(span.start, span.end)}
    outcomes = [
        flagged and wrong,
        flagged and not wrong,
        wrong and not flagged,
        not (flagged or wrong),
    ]
    return [*outcomes, len(marked & faulty), len(marked - faulty), len(faulty - marked)]


def _shares(totals: Floats) -> dict[str, Floats]:
    hits, alarms, misses, passes, found, extra, missed = totals.T
    with np.errstate(invalid="ignore", divide="ignore"):
        recall, false_alarms = hits / (hits + misses), alarms / (alarms + passes)
        return {
            "balanced accuracy": (recall + 1 - false_alarms) / 2,
            "F1": 2 * hits / (2 * hits + alarms + misses),
            "span F1": np.where(
                found + missed > 0, 2 * found / (2 * found + extra + missed), np.nan
            ),
            "false alarms": false_alarms,
            "precision": hits / (hits + alarms),
            "recall": recall,
        }


def measure(
    reports: Sequence[Report], golds: Sequence[Gold], sources: Sequence[str]
) -> dict[str, Estimate]:
    """Return each measure that the labels allow. A hallucinated response is a positive.

    Rows about one source rise and fall together, so the bootstrap draws sources, not rows.
    """
    groups = np.unique(sources, return_inverse=True)[1]
    if groups.max() < 9:
        groups = np.arange(len(sources))
    counts = np.zeros((groups.max() + 1, 7))
    np.add.at(counts, groups, list(map(_counts, reports, golds)))
    chance = np.random.default_rng(0)
    draws = [
        counts[chance.integers(len(counts), size=len(counts))].sum(0) for _ in range(_RESAMPLES)
    ]
    resampled = _shares(np.array(draws))
    return {
        name: Estimate(float(value), *np.nanpercentile(resampled[name], (2.5, 97.5)).tolist())
        for name, value in _shares(counts.sum(0)).items()
        if not np.isnan(value)
    }


def calibration_error(reports: Sequence[Report], golds: Sequence[Gold]) -> float | None:
    """Return the expected calibration error of claims' scores, on rows with span labels."""
    pairs = [
        (
            claim.score,
            not any(overlap((claim.start, claim.end), (s.start, s.end)) for s in gold.spans),
        )
        for report, gold in zip(reports, golds, strict=True)
        if gold.spans is not None and bool(gold.spans) == gold.hallucinated
        for claim in report.claims
    ]
    if not pairs or not any(gold.spans for gold in golds):
        return None
    scores, supported = np.array(pairs, float).T
    bins = np.minimum((scores * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, scores - supported)).sum() / len(scores))


def threshold_for(faithful_scores: Sequence[float], false_alarm_rate: float) -> float:
    """Return the highest threshold expected to flag at most that share of new faithful rows.

    With n rows, a new one falls below the k-th lowest with probability k / (n + 1).
    """
    rank = math.floor(false_alarm_rate * (len(faithful_scores) + 1))
    if rank < 1:
        raise InputError(
            f"A false-alarm rate of {false_alarm_rate:g} needs at least "
            f"{math.ceil(1 / false_alarm_rate) - 1} faithful rows, and there are "
            f"{len(faithful_scores)}. Give more rows, or a higher rate."
        )
    return sorted(faithful_scores)[rank - 1]
