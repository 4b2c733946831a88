"""`factcheck gate`: fail a build on unsupported claims."""

import os
import sys
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError, SettingsError
from ..gate import formats
from ..gate.baseline import apply_baseline, update_baseline
from ..gate.changes import hook_base
from ..gate.files import References, references_of, select
from ..gate.findings import FileResult
from ..gate.run import run_gate
from ..gate.settings import find_settings
from ..reports.terminal import counted
from ..system.writing import is_device, write_whole
from . import options
from .outputs import require_no_input, require_replaceable

_DEFAULT_BASELINE = "factcheck-baseline.json"


class Format(StrEnum):
    TEXT = "text"
    GITHUB = "github"


def gate(
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="PATH...", help="Pages, documents or JSONL: files, folders or globs."
        ),
    ] = None,
    context: options.ContextOption = None,
    kg: options.GraphOption = None,
    commits: Annotated[
        str | None,
        typer.Option(metavar="RANGE", help="Check against git's log, as in v1.2..HEAD."),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="A file, folder or glob to leave out. Repeatable."),
    ] = None,
    changed_since: Annotated[
        str | None,
        typer.Option(metavar="REF", help="Check only what has changed since this git commit."),
    ] = None,
    hook: Annotated[
        bool,
        typer.Option("--hook", help="Check what a commit or a push changes, or else everything."),
    ] = False,
    max_rate: Annotated[
        float | None,
        typer.Option(min=0, max=0.999, help="The share of claims that may be flagged."),
    ] = None,
    kind: options.KindOption = None,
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
    """Check files in CI. Options override [tool.factcheck]; references and --exclude add to it."""
    settings, settings_file = find_settings(config)
    root = settings_file.parent
    changed_since = changed_since or (hook_base(root) if hook else None)
    if update and changed_since:
        raise SettingsError("--update-baseline must see whole files. Leave out --changed-since.")
    overrides: dict[str, object] = {
        "extractor": extractor,
        "scorer": scorer,
        "preset": preset,
        "threshold": threshold,
        "kinds": options.kinds(kind),
    }
    overrides |= {"max_rate": max_rate, "weights": weights and str(weights.resolve())}
    settings = settings.model_copy(update={k: v for k, v in overrides.items() if v is not None})
    selection = select(paths or (), exclude or (), settings, root)
    given = References(tuple(context or ()), tuple(kg or ()))
    groups = references_of(selection.files, given, settings, root)
    baseline_file = baseline or root / (settings.baseline or _DEFAULT_BASELINE)
    _require_safe_outputs(sarif, junit, baseline_file if update else None, groups)
    results, notes = run_gate(selection, groups, settings, settings_file, changed_since, commits)

    errors = [error for result in results for error in result.errors]
    claims = sum(result.claims for result in results)
    if not claims and not errors and not changed_since:
        raise InputError(
            "All that was read was skipped (code, headings, questions). "
            "Gate text that makes claims."
        )
    if update and not errors:
        update_baseline(baseline_file, results)
    if baseline_file.exists() or ((baseline or settings.baseline) and not update):
        apply_baseline(baseline_file, results)

    flagged = sum(result.flagged for result in results)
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
    for line in (*notes, verdict):
        print(formats.log_line(line))
    if github and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        with Path(summary).open("a", encoding="utf-8") as stream:
            stream.write(formats.job_summary(results, verdict))
    if sarif:
        write_whole(sarif, formats.sarif(results).encode())
    if junit:
        write_whole(junit, formats.junit(results, failed).encode())
    raise typer.Exit(2 if errors else int(failed))


def _require_safe_outputs(
    sarif: Path | None,
    junit: Path | None,
    baseline: Path | None,
    groups: dict[References, list[Path]],
) -> None:
    outputs = [path for path in (sarif, junit, baseline) if path and not is_device(path)]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise SettingsError("Two outputs are the same file. Give each its own.")
    for output in outputs:
        for references, files in groups.items():
            require_no_input(output, files, references.context, references.kg)
    for path, kind in ((sarif, "SARIF log"), (junit, "JUnit report")):
        if path:
            require_replaceable(path, kind)


def _verdict(results: Sequence[FileResult], failed: bool, errors: int, since: str | None) -> str:
    if errors:
        return f"Could not check: {counted(errors, 'error')}."
    if not (claims := sum(result.claims for result in results)):
        return f"Passed: no gated text that makes a claim has changed since {since}."
    flagged = sum(result.flagged for result in results)
    notes = {
        "accepted by the baseline": sum(result.accepted for result in results),
        "ignored": sum(result.ignored for result in results),
        "of other kinds allowed": sum(result.other_kinds for result in results),
    }
    noted = "".join(f", {count:,} {note}" for note, count in notes.items() if count)
    return (
        f"{'Failed' if failed else 'Passed'}: {flagged:,} of {counted(claims, 'claim')} flagged "
        f"in {counted(len(results), 'file')}{noted}."
    )
