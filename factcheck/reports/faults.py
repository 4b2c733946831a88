"""A sentence's flagged claims as one finding."""

from collections.abc import Sequence
from typing import NamedTuple

from ..text.rewrite import Span
from .models import Claim


class MainFault(NamedTuple):
    claim: Claim
    span: Span
    others: list[str]
    """The sentence's other values and names that are at fault."""


def is_exact(claim: Claim) -> bool:
    """Say whether its words are the fault itself, and not just a part of what is unsupported."""
    return claim.reason.startswith(("value", "entity"))


def main_fault(claims: Sequence[Claim], text: str) -> MainFault:
    claim = min(claims, key=lambda c: (not is_exact(c), c.verdict != "contradicted", c.score))
    start, end = claim.start, claim.end
    if not is_exact(claim):
        start, end = min(each.start for each in claims), max(each.end for each in claims)
    faults = dict.fromkeys(text[each.start : each.end] for each in claims if is_exact(each))
    return MainFault(claim, (start, end), [each for each in faults if each != text[start:end]])
