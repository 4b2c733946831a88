"""One run of the gate: what is checked, whole or in part, and what is listed as left out."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from ..checker import Checker
from ..references.kg.sources import is_endpoint, resolve
from ..references.loading import reference_files
from ..system.folders import not_read, summary, why_refused
from .changes import Changes
from .commits import History
from .files import References, Selection, shown
from .findings import FileResult, check_file
from .settings import GateSettings, differs_from


class Run(NamedTuple):
    results: list[FileResult]
    notes: list[str]


def run_gate(
    selection: Selection,
    groups: dict[References, list[Path]],
    settings: GateSettings,
    settings_file: Path,
    since: str | None,
    commits: str | None = None,
) -> Run:
    root = settings_file.parent
    changes = Changes(root, since) if since else None
    weights = root / settings.weights if settings.weights else None
    history = History(root, commits) if commits is not None else None
    notes = [history.note] if history else []
    if changes and differs_from(settings_file, changes.earlier(settings_file)):
        changes = None
        notes.append("Checked everything, as the settings have changed.")
    results = _refusals(selection.refused, changes)
    for references, files in groups.items():
        checker = cache(partial(_checker, references, settings, weights, history))
        edits = changes
        if changes and history:
            edits = None  # a new commit may revert what an old line rests on
        elif changes:
            read = reference_files(references.context, references.kg)
            inputs = [*read, *references.context, *references.globs, *filter(None, [weights])]
            if changes.touch(inputs):
                edits = None
                names = summary(map(shown, files))
                notes.append(f"Checked whole, as a reference has changed: {names}.")
            elif unknown := _outside_git(read, references.kg, changes):
                notes.append(f"Not in git, so taken as unchanged: {unknown}.")
        results += [
            check_file(checker(), file, edits.earlier(file) if edits else None, history)
            for file in files
            if not (edits and edits.is_unchanged(file))
        ]
    notes += not_read({shown(each.path): each.unread for each in results})
    if skipped := [
        each for each in selection.skipped if not (changes and changes.is_unchanged(each))
    ]:
        notes.append(f"Skipped (assets and hidden files): {summary(map(shown, skipped))}.")
    if silent := [each.path for each in results if each.whole and not (each.claims or each.errors)]:
        notes.append(f"Skipped (no claims): {summary(map(shown, silent))}.")
    return Run(sorted(results, key=lambda result: result.path), list(dict.fromkeys(notes)))


def _checker(
    references: References, settings: GateSettings, weights: Path | None, history: History | None
) -> Checker:
    context = [*references.context, *(history.passages if history else ())]
    return Checker(
        context=context or None,
        kg=list(references.kg) or None,
        weights=weights,
        **settings.model_dump(include={"extractor", "scorer", "preset", "threshold"}),
    )


def _outside_git(files: Sequence[Path], kg: Sequence[str], changes: Changes) -> str:
    # A URL may hold a password, so it is not shown.
    endpoint = "an endpoint" * any(is_endpoint(resolve(source)[0]) for source in kg)
    untracked = summary(file for file in files if not changes.tracks(file))
    return ", ".join(filter(None, (untracked, endpoint)))


def _refusals(entries: Sequence[Path], changes: Changes | None) -> list[FileResult]:
    advice = "Save it in a format that is read, or leave it out with `exclude`."
    return [
        FileResult(entry, errors=[f"{shown(entry)}: {why_refused(entry)}. {advice}"])
        for entry in entries
        if not (changes and changes.is_unchanged(entry))
    ]
