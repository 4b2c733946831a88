"""Checking the gated files, and placing each flagged claim in its file."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from itertools import groupby, tee
from pathlib import Path

from ..checker import Checker
from ..errors import InputError
from ..inputs.row_files import read_rows
from ..inputs.rows import Row
from ..reports import Claim, Report
from ..system.files import format_of, read_text
from ..text.rewrite import overlap
from ..text.segment import segment
from .files import shown

_HIDDEN = re.compile(r"<!--.*?-->|\A---\r?\n(?=\w+:).*?\n---(?=\r?\n)", re.DOTALL)
_IGNORE = re.compile(r"<!--\s*factcheck[:\s-]+ignore\b[:\s]*(.*?)\s*-->", re.DOTALL | re.IGNORECASE)


@dataclass(frozen=True)
class Finding:
    line: int
    column: int
    end_line: int
    end_column: int
    words: str
    claim: Claim

    @property
    def message(self) -> str:
        claim = self.claim
        text = f'{claim.verdict} ({claim.reason}): "{" ".join(self.words.split())}"'
        if claim.evidence:
            label = "Evidence" if claim.verdict == "contradicted" else "Closest"
            best = claim.evidence[0]
            text += f"\n{label}: {' '.join(best.text.split())} ({best.source})"
        return text


@dataclass
class FileResult:
    path: Path
    claims: int = 0
    ignored: int = 0
    accepted: int = 0
    sentences: list[tuple[str, list[Finding]]] = field(default_factory=list)
    """Each flagged sentence, normalised, with its findings."""
    unchecked_sentences: Counter[str] = field(default_factory=Counter)
    errors: list[str] = field(default_factory=list)

    @property
    def findings(self) -> list[Finding]:
        return [finding for _, findings in self.sentences for finding in findings]

    def add(self, report: Report, findings: Iterator[Finding]) -> None:
        self.claims += len(report.claims)
        self.errors += filter(None, [report.error])
        for (start, end), group in groupby(findings, lambda finding: finding.claim.sentence):
            self.sentences.append((_normalised(report.response[start:end]), list(group)))


def _normalised(sentence: str) -> str:
    """Markup, wrapping and a list's numbering may change; the words and numbers may not."""
    return " ".join(" ".join(each.text for each in segment(sentence)).casefold().split())


def check_file(checker: Checker, path: Path, lines: Container[int] | None) -> FileResult:
    result = FileResult(path)
    (_check_rows if format_of(path) == ".jsonl" else _check_text)(checker, result, lines)
    return result


def _line_of(row: Row) -> int:
    return int(str(row.place or row.id).rpartition(":")[2])


def _check_rows(checker: Checker, result: FileResult, lines: Container[int] | None) -> None:
    rows, again = tee(
        row for row in read_rows(shown(result.path)) if lines is None or _line_of(row) in lines
    )
    for row, report in zip(rows, checker.check_each(again), strict=True):
        line = _line_of(row)
        result.add(
            report,
            (Finding(line, 1, line, 2, row.response[c.start : c.end], c) for c in report.flagged),
        )


def _check_text(checker: Checker, result: FileResult, lines: Container[int] | None) -> None:
    source = read_text(result.path)
    starts = [0, *(match.end() for match in re.finditer("\n", source))]

    def place(offset: int) -> tuple[int, int]:
        line = bisect_right(starts, offset)
        return line, offset - starts[line - 1] + 1

    ignored = set()
    for comment in _IGNORE.finditer(source):
        line, column = place(comment.start())
        if not re.search(r"\w", comment[1]):
            raise InputError(
                f"{shown(result.path)}:{line}:{column}: an ignore needs a reason. "
                "Write <!-- factcheck: ignore because ... -->."
            )
        alone = not source[starts[line - 1] : comment.start()].strip()
        alone &= not source[comment.end() :].partition("\n")[0].strip()
        ignored.add(place(comment.end())[0] + 1 if alone else line)

    # Readers never see comments or front matter. Blanks keep the offsets true.
    text = _HIDDEN.sub(lambda hidden: re.sub(r"[^\n]", " ", hidden[0]), source)
    spans = enumerate(zip(starts, [*starts[1:], len(text)], strict=True), 1)
    only = None if lines is None else tuple(span for number, span in spans if number in lines)
    (report,) = checker.check_each([Row(text, place=str(shown(result.path)), only=only)])
    result.unchecked_sentences.update(
        _normalised(each.plain.source)
        for each in (() if only is None else segment(text))
        if not any(overlap((each.start, each.end), span) for span in only or ())
    )
    findings = []
    for claim in report.flagged:
        first, last = (place(offset)[0] for offset in claim.sentence)
        if ignored.isdisjoint(range(first, last + 1)):
            findings.append(
                Finding(
                    *place(claim.start), *place(claim.end), text[claim.start : claim.end], claim
                )
            )
    result.ignored = len(report.flagged) - len(findings)
    result.add(report, iter(findings))
