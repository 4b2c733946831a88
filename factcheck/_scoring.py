"""Running a scorer over readings, and putting the claims together into a report."""

from collections.abc import Iterable, Sequence
from itertools import islice

from . import _plugins
from ._align import Reading
from ._ranks import may_rest_on_the_user
from ._verdicts import foreign_claim, judge
from .asides import Aside
from .errors import PluginError
from .reports import Claim, Report, Skip, Usage
from .types import Alignment, Judgement, Scorer


def _score(scorer: Scorer, alignments: Sequence[Alignment]) -> list[list[Judgement]]:
    judgements = scorer.score(alignments) if alignments else []
    counts = [len(alignment.claims.edges) for alignment in alignments]
    if list(map(len, judgements)) != counts or not all(
        0 <= judgement.supported <= 1 for sentence in judgements for judgement in sentence
    ):
        raise PluginError("The scorer must return a probability for each edge, in order.")
    return judgements


def score_readings(
    readings: Sequence[Reading], scorer: Scorer, threshold: float
) -> list[list[Claim]]:
    """Return each reading's claims, in the order of the text."""
    with _plugins.blamed("Scoring"):
        scored = iter(_score(scorer, [each for reading in readings for each in reading.alignments]))
        return [
            _claims(reading, list(islice(scored, len(reading.alignments))), scorer, threshold)
            for reading in readings
        ]


def _claims(
    reading: Reading, judgements: Sequence[list[Judgement]], scorer: Scorer, threshold: float
) -> list[Claim]:
    sentences = [
        list(judge(alignment, judged, threshold, reading.roles))
        for alignment, judged in zip(reading.alignments, judgements, strict=True)
    ]
    if reading.with_user:
        open_edges = [
            (index, place)
            for index, alignment in enumerate(reading.alignments)
            for place, edge in enumerate(alignment.claims.edges)
            if sentences[index][place].verdict == "unsupported"
            and not sentences[index][place].error
            and may_rest_on_the_user(alignment, edge, judgements[index][place])
        ]
        indexes = sorted({index for index, _ in open_edges})
        again = reading.with_user(indexes)
        for index, alignment, judged in zip(indexes, again, _score(scorer, again), strict=True):
            for place, claim in enumerate(judge(alignment, judged, threshold, reading.roles)):
                if (index, place) in open_edges and not claim.flagged:
                    sentences[index][place] = claim
    claims = [
        *map(foreign_claim, reading.foreign),
        *(c for sentence in sentences for c in sentence),
    ]
    return sorted(claims, key=lambda claim: claim.sentence)


def assemble(
    text: str,
    claims: list[Claim],
    asides: Iterable[Aside],
    checker: str,
    row_id: str | int | None = None,
) -> Report:
    error = next((claim.error for claim in claims if claim.error), None)
    spent = [claim.tokens for claim in claims if claim.tokens is not None]
    return Report(
        error=error,
        retryable=bool(error),
        usage=Usage(share_sent=len(spent) / len(claims), tokens=round(sum(spent)))
        if spent
        else None,
        id=row_id,
        response=text,
        passed=not any(claim.flagged for claim in claims),
        score=min((claim.score for claim in claims), default=None),
        skipped=[
            Skip(text=text[start:end], start=start, end=end, reason=reason)
            for (start, end), reason in asides
        ],
        checker=checker,
        claims=claims,
    )
