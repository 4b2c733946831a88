"""Words that a look-up shows to be wrong, so that no scorer need read them."""

from collections.abc import Sequence
from typing import NamedTuple

from ..text.rewrite import Span
from ..types import Fact, Sentence, Verdict


class Fault(NamedTuple):
    sentence: Sentence
    span: Span
    """In the original string."""
    verdict: Verdict
    reason: str
    evidence: Sequence[Fact] = ()
