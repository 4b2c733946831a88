"""Reports in files: reading a batch's output, and writing findings for a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..errors import InputError
from ..system.files import stored_lines
from .models import Report
from .terminal import printable


def read_reports(path: Path) -> Iterator[Report]:
    found = False
    complaint = (
        "this is not a report that this release reads. "
        "Give the output of `factcheck batch`, or upgrade factcheck-kg."
    )
    for report in stored_lines(path, Report, complaint):
        yield report
        found = True
    if not found:
        raise InputError(f"{path}: no reports. Give the output of `factcheck batch`.")


def _cell(value: object) -> str:
    """Keep a spreadsheet from running text as a formula."""
    text = printable(str(value))
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def findings_csv(reports: Iterable[Report]) -> str:
    """Write a row for each flagged claim or argument, and for each response left unchecked."""
    table = io.StringIO()
    writer = csv.writer(table, quoting=csv.QUOTE_ALL)
    writer.writerow(["id", "verdict", "reason", "score", "words", "sentence", "evidence", "source"])
    for report in reports:
        if report.error:
            writer.writerow(map(_cell, [report.id, "not checked", report.error, *[""] * 5]))
        for claim in report.flagged:
            words, sentence = (
                report.response[slice(*s)] for s in ((claim.start, claim.end), claim.sentence)
            )
            evidence = [(each.text, each.source) for each in claim.evidence] or [("", "")]
            writer.writerow(
                map(
                    _cell,
                    [
                        report.id,
                        claim.verdict,
                        claim.reason,
                        claim.score,
                        words,
                        sentence,
                        *evidence[0],
                    ],
                )
            )
        for call in report.flagged_calls:
            for value in call.flagged:
                found = value.value, f"{call.name}({call.arguments})", value.closest, value.source
                cells = report.id, value.verdict, value.reason, "", *(each or "" for each in found)
                writer.writerow(map(_cell, cells))
    return f"\ufeff{table.getvalue()}"  # without the mark, Excel misreads UTF-8
