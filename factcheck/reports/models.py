"""The report: what a check returns and what `factcheck batch` stores."""

import json
from typing import Literal

from pydantic import BaseModel, ConfigDict

from ..types import Role, Verdict
from .page import notebook_frame


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class Evidence(_Model):
    """A sentence, field or triple of the reference."""

    text: str
    source: str
    """Your own id, file or IRI where there is one, else a place such as `context[0]`."""
    start: int | None = None
    end: int | None = None
    """Offsets in the passage, or in the field's string."""
    path: str | None = None
    """The field of a record, such as `hours.Monday`."""
    role: Role = "context"
    iris: list[str] = []
    """The nodes and relations of a graph's triple or path."""


class Claim(_Model):
    """One edge of the response's graph, and its verdict."""

    subject: str
    relation: str
    object: str
    start: int
    end: int
    """Offsets of the words that this edge adds; on a flagged edge, of those at fault."""
    sentence: tuple[int, int]
    verdict: Verdict
    reason: str
    score: float
    """The probability that the reference supports the claim."""
    evidence: list[Evidence] = []
    correction: str | None = None
    """What the reference has in place of the words at fault, where it has exactly one value."""
    error: str | None = None
    """Why the scorer could not judge it."""
    tokens: float | None = None
    """Its share of the tokens spent, if it was sent to an LLM."""
    negated: bool = False
    modality: str | None = None
    attribution: str | None = None

    @property
    def flagged(self) -> bool:
        return self.verdict != "supported"


class Skip(_Model):
    """Words that claim nothing, and so were not checked."""

    text: str
    start: int
    end: int
    reason: str


class Usage(_Model):
    """What an LLM judge was asked."""

    share_sent: float
    """Of the response's claims."""
    tokens: int


class Report(_Model):
    """The claims of one response."""

    version: Literal[1] = 1
    id: str | int | None = None
    response: str
    passed: bool
    """True if the response was checked and no claim is flagged."""
    score: float | None = None
    """The lowest claim's score, or None with no claims."""
    error: str | None = None
    retryable: bool = False
    """Whether the error lay outside the row, in an endpoint or a plug-in, and so may pass."""
    skipped: list[Skip] = []
    checker: str
    """A fingerprint of the models and settings."""
    claims: list[Claim] = []
    usage: Usage | None = None
    input: str | None = None
    """From `factcheck batch`: a digest of the row and its references, by which a run resumes."""
    action: Literal["blocked", "corrected", "redacted", "replaced", "retried"] | None = None
    """What a wrapped client's policy did about it."""
    earlier: list["Report"] = []
    """The reports of the drafts that a retry or a correction replaced."""

    @property
    def flagged(self) -> list[Claim]:
        """The claims that are contradicted or unsupported."""
        return [claim for claim in self.claims if claim.flagged]

    def _repr_html_(self) -> str:
        return notebook_frame(self.model_dump())

    def to_json(self) -> str:
        """Return one line of ASCII JSON, which no terminal or line splitter can misread."""
        return json.dumps(self.model_dump()).replace("\x7f", "\\u007f")
