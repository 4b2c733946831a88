"""Running a checker over labelled rows."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..reports import Report
from .gold import Labelled
from .metrics import Estimate, calibration_error, measure


class Mistake(NamedTuple):
    id: str | int | None
    kind: Literal["missed", "false alarm", "not checked"]
    score: float | None
    words: list[str]


@dataclass(frozen=True)
class Evaluation:
    rows: Sequence[Labelled]
    reports: Sequence[Report]

    def measures(self) -> dict[str, Estimate]:
        references = (ascii((row.context, row.kg)).encode() for row, _ in self.rows)
        sources = [hashlib.sha256(reference).hexdigest() for reference in references]
        return measure(self.reports, [gold for _, gold in self.rows], sources)

    def calibration_error(self) -> float | None:
        return calibration_error(self.reports, [gold for _, gold in self.rows])

    def mistakes(self) -> list[Mistake]:
        """List the rows that were judged wrongly or not at all, with the words in question."""
        found = []
        for (row, gold), report in zip(self.rows, self.reports, strict=True):
            if report.error:
                found.append(Mistake(report.id, "not checked", None, [report.error]))
            elif report.passed and gold.hallucinated:
                words = [row.response[span.start : span.end] for span in gold.spans or ()]
                found.append(Mistake(report.id, "missed", report.score, words or [row.response]))
            elif not report.passed and not gold.hallucinated:
                words = [row.response[claim.start : claim.end] for claim in report.flagged]
                words += [each.value for call in report.tool_calls for each in call.flagged]
                found.append(Mistake(report.id, "false alarm", report.score, words))
        return found
