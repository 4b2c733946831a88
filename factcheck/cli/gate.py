"""`factcheck gate`: fail a build on unsupported claims."""

import os
import sys
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..checker import Checker
from ..errors import InputError, SettingsError
from ..gate import formats
from ..gate.baseline import apply_baseline, update_baseline
from ..gate.changes import changed_lines, fork_point
from ..gate.files import References, gated_files, references_of
from ..gate.findings import FileResult, check_file
from ..gate.settings import GateSettings, find_settings
from ..reports.terminal import counted
from . import options

_DEFAULT_BASELINE = "factcheck-baseline.json"


class Format(StrEnum):
    TEXT = "text"
    GITHUB = "github"


def gate(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="PATH...", help="Markdown, text or JSONL files, folders or globs."),
    ] = None,
    context: options.ContextOption = None,
    kg: options.GraphOption = None,
    changed_since: Annotated[
        str | None,
        typer.Option(metavar="REF", help="Check only lines changed since this git commit."),
    ] = None,
    max_rate: Annotated[
        float | None,
        typer.Option(min=0, max=0.999, help="The share of claims that may be flagged."),
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Accepted findings.")
    ] = None,
    update: Annotated[
        bool, typer.Option("--update-baseline", help="Accept all that is found now.")
    ] = False,
    output_format: Annotated[
        Format | None,
        typer.Option("--format", help="Default: github in GitHub Actions, else text."),
    ] = None,
    sarif: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write SARIF.")] = None,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML.")
    ] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: the nearest pyproject.toml.")
    ] = None,
    extractor: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    scorer: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    preset: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    threshold: options.ThresholdOption = None,
    weights: options.WeightsOption = None,
) -> None:
    """Check files in CI. Options override [tool.factcheck]; references add to it."""
    if update and changed_since:
        raise SettingsError("--update-baseline must see whole files. Leave out --changed-since.")
    settings, root = find_settings(config)
    overrides: dict[str, object] = {
        "extractor": extractor,
        "scorer": scorer,
        "preset": preset,
        "threshold": threshold,
    }
    overrides |= {"max_rate": max_rate, "weights": weights and str(weights.resolve())}
    settings = settings.model_copy(update={k: v for k, v in overrides.items() if v is not None})
    files = gated_files(paths or (), settings, root)
    for output in (sarif, junit):
        options.refuse_to_replace(output, [*files, *(context or ())])
    groups = references_of(files, References(tuple(context or ()), tuple(kg or ())), settings, root)
    results = _check(groups, settings, root, changed_since)

    errors = [error for result in results for error in result.errors]
    claims = sum(result.claims for result in results)
    if not claims and not errors and not changed_since:
        raise InputError(
            "All that was read was skipped (code, headings, questions). "
            "Gate text that makes claims."
        )
    baseline_file = baseline or root / (settings.baseline or _DEFAULT_BASELINE)
    if update and not errors:
        update_baseline(baseline_file, results)
    if baseline_file.exists() or ((baseline or settings.baseline) and not update):
        apply_baseline(baseline_file, results)

    flagged = sum(len(result.findings) for result in results)
    failed = flagged > settings.max_rate * claims
    verdict = _verdict(results, failed, len(errors), changed_since)
    in_actions = os.environ.get("GITHUB_ACTIONS") == "true"
    github = output_format is Format.GITHUB or (output_format is None and in_actions)
    for line in [
        *formats.text_lines(results),
        *(formats.github_lines(results, failed) if github else ()),
    ]:
        print(line)
    for error in errors:
        print(formats.log_line(error), file=sys.stderr)
    print(formats.log_line(verdict))
    if github and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        with Path(summary).open("a", encoding="utf-8") as stream:
            stream.write(formats.job_summary(results, verdict))
    if sarif:
        sarif.write_text(formats.sarif(results), "utf-8")
    if junit:
        junit.write_text(formats.junit(results, failed), "utf-8")
    raise typer.Exit(2 if errors else int(failed))


def _check(
    groups: dict[References, list[Path]], settings: GateSettings, root: Path, since: str | None
) -> list[FileResult]:
    commit = since and fork_point(root, since)
    results = []
    for references, files in groups.items():
        checker = Checker(
            context=list(references.context) or None,
            kg=list(references.kg) or None,
            weights=root / settings.weights if settings.weights else None,
            **settings.model_dump(include={"extractor", "scorer", "preset", "threshold"}),
        )
        for file in files:
            lines = changed_lines(file, commit) if commit else None
            if lines is None or lines:
                results.append(check_file(checker, file, lines))
    return sorted(results, key=lambda result: result.path)


def _verdict(results: Sequence[FileResult], failed: bool, errors: int, since: str | None) -> str:
    if errors:
        return f"Could not check: {counted(errors, 'error')}."
    if not (claims := sum(result.claims for result in results)):
        return f"Passed: no gated text that makes a claim has changed since {since}."
    flagged = sum(len(result.findings) for result in results)
    notes = {
        "accepted by the baseline": sum(result.accepted for result in results),
        "ignored": sum(result.ignored for result in results),
    }
    noted = "".join(f", {count:,} {note}" for note, count in notes.items() if count)
    return (
        f"{'Failed' if failed else 'Passed'}: {flagged:,} of {counted(claims, 'claim')} flagged "
        f"in {counted(len(results), 'file')}{noted}."
    )
