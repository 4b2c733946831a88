"""Checking the gated files, and placing each flagged claim in its file."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby, tee
from pathlib import Path

from ..checker import Checker
from ..errors import InputError
from ..inputs.row_files import read_rows
from ..inputs.rows import Row, is_blank
from ..reports import Claim, Report
from ..system.files import format_of, numbered_lines, open_bytes, read_text, read_whole
from ..text.rewrite import Span
from ..text.segment import segment
from .edits import edits_between
from .files import shown
from .pages import Page

_EMPTY = "empty, so there is nothing to check. Mend what wrote it, or leave it out with `exclude`."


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
    whole: bool = True
    """False if only what has changed in it was checked."""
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

    def add(self, report: Report, findings: Iterable[Finding]) -> None:
        self.claims += len(report.claims)
        self.errors += filter(None, [report.error])
        for (start, end), group in groupby(findings, lambda finding: finding.claim.sentence):
            self.sentences.append((_normalised(report.response[start:end]), list(group)))


def _normalised(sentence: str) -> str:
    """Markup, wrapping and a list's numbering may change; the words and numbers may not."""
    return " ".join(" ".join(each.text for each in segment(sentence)).casefold().split())


def check_file(checker: Checker, path: Path, earlier: bytes | None = None) -> FileResult:
    """Check a file, or what has changed in it since it held `earlier`."""
    result = FileResult(path)
    earlier = None if path.suffix.lower() == ".gz" else earlier
    try:
        (_check_rows if format_of(path) == ".jsonl" else _check_text)(checker, result, earlier)
    except InputError as error:
        result.errors.append(str(error))
    return result


def _line_of(row: Row) -> int:
    return int(str(row.place or row.id).rpartition(":")[2])


def _changed_rows(result: FileResult, earlier: bytes | None) -> Iterator[Row]:
    path, unchanged = shown(result.path), set()
    if earlier:
        result.whole, old = False, Counter(map(bytes.strip, earlier.split(b"\n")))
        with open_bytes(path) as lines:
            for number, line in numbered_lines(lines, path):
                old[line.strip()] -= 1
                unchanged |= {number} if old[line.strip()] >= 0 else set()
    row = None
    for row in read_rows(path):
        if _line_of(row) not in unchanged:
            yield row
        elif isinstance(row.response, str):
            result.unchecked_sentences.update(
                _normalised(each.plain.source) for each in segment(row.response)
            )
    if row is None:
        raise InputError(f"{path}: {_EMPTY}")


def _check_rows(checker: Checker, result: FileResult, earlier: bytes | None) -> None:
    rows, again = tee(_changed_rows(result, earlier))
    for row, report in zip(rows, checker.check_each(again), strict=True):
        line = _line_of(row)
        result.add(
            report,
            (Finding(line, 1, line, 2, row.response[c.start : c.end], c) for c in report.flagged),
        )


def _check_text(checker: Checker, result: FileResult, earlier: bytes | None) -> None:
    path = shown(result.path)
    if is_blank(source := read_text(path)):
        raise InputError(f"{path}: {_EMPTY}")
    page, old = Page(source, path), None
    with suppress(InputError):  # what could not be read was never checked
        old = Page(read_whole(io.BytesIO(earlier), path), path) if earlier else None
    report = _check_edits(checker, result, old, page) if old else _check(checker, page, path)
    findings = [
        Finding(*page.place(c.start), *page.place(c.end), page.text[c.start : c.end], c)
        for c in report.flagged
        if not page.ignores(c.sentence)
    ]
    result.ignored = len(report.flagged) - len(findings)
    result.add(report, findings)


def _check(checker: Checker, page: Page, path: Path, only: Iterable[Span] | None = None) -> Report:
    spans = None if only is None else tuple(_stretches(page, set(only)))
    (report,) = checker.check_each([Row(page.text, place=str(path), only=spans)])
    return report


def _stretches(page: Page, wanted: set[Span]) -> Iterator[Span]:
    """Join neighbours, since the checker tries each sentence against each span."""
    for is_wanted, run in groupby(page.sentences, lambda each: (each.start, each.end) in wanted):
        if is_wanted:
            sentences = list(run)
            yield sentences[0].start, sentences[-1].end


def _check_edits(checker: Checker, result: FileResult, old: Page, page: Page) -> Report:
    """Report on the changed sentences, and on those after them that passed before and fail now."""
    path, (changed, following) = shown(result.path), edits_between(old, page)
    report = _check(checker, page, path, [*changed, *following])
    left_out = set(following)
    if suspects := left_out.intersection(claim.sentence for claim in report.flagged):
        before = _check(checker, old, path, (following[span] for span in suspects))
        known = {claim.sentence for claim in before.flagged if not claim.error}
        left_out -= {span for span in suspects if following[span] not in known}
    reported = {*changed, *following} - left_out
    result.whole = False
    result.unchecked_sentences.update(
        _normalised(each.plain.source)
        for each in page.sentences
        if (each.start, each.end) not in reported
    )
    claims = [claim for claim in report.claims if claim.sentence not in left_out]
    return report.model_copy(update={"claims": claims})
