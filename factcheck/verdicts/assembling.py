"""Putting a response's claims together into a report."""

from collections.abc import Iterable

from ..claims.parting import Aside
from ..reports import Claim, Report, Skip, Usage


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
