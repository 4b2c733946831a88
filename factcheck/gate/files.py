"""Which files are gated, and what each is checked against."""

import glob
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..references import documents
from ..references.kg.sources import is_endpoint
from ..references.loading import require_apart
from ..system import folders
from ..system.files import format_of
from .settings import GateSettings

# Like JSON, the YAML in a folder of pages is mostly their settings. It is read where it is named.
_GATED = (
    *folders.PROSE_FORMATS,
    ".jsonl",
    *(each for each in documents.FORMATS if each not in documents.YAML_FORMATS),
)


class Selection(NamedTuple):
    """Everything that the paths hold and `exclude` does not."""

    files: list[Path]
    skipped: list[Path]
    refused: list[Path]
    """What may be a page, and cannot be read."""


class References(NamedTuple):
    context: tuple[Path, ...]
    kg: tuple[str, ...]
    globs: tuple[Path, ...] = ()
    """The patterns that `context` came from, which a deleted file may also have matched."""


def _matches(pattern: str, base: Path) -> list[Path]:
    if (base / pattern).exists():
        return [base / pattern]
    return sorted(base / name for name in glob.glob(pattern, root_dir=base, recursive=True))  # noqa: PTH207


def _entries(pattern: str, base: Path) -> Iterator[tuple[Path, str]]:
    """Expand a file, folder or glob. A file whose name or ending is spelt out is always read."""
    for match in _matches(pattern, base):
        is_named = match == base / pattern or (
            format_of(match) and format_of(match) == format_of(Path(pattern))
        )
        if is_named and match.is_file():
            yield match.resolve(), "read"
        elif is_named or match.name not in folders.LITTER:
            for entry in folders.walk(match) if match.is_dir() else [match]:
                treatment = folders.treatment(entry, _GATED)
                yield (entry.resolve() if entry.exists() else entry), treatment


def _all_files(patterns: Iterable[str], base: Path) -> set[Path]:
    return {file for pattern in patterns for file, _ in _entries(pattern, base)}


def select(
    patterns: Sequence[str], exclude: Sequence[str], settings: GateSettings, root: Path
) -> Selection:
    """`patterns` and `exclude` are the command line's, and so start from the working folder."""
    base = Path.cwd() if patterns else root
    patterns = (
        patterns or settings.paths or [each for rule in settings.rules for each in rule.files]
    )
    if not patterns:
        raise InputError(
            "There is nothing to gate. Name files, or set `paths` in [tool.factcheck]."
        )
    found: dict[str, set[Path]] = {"read": set(), "skip": set(), "refuse": set()}
    for pattern in patterns:
        entries = list(_entries(pattern, base))
        if all(treatment == "skip" for _, treatment in entries):
            raise InputError(f"{pattern}: matches no {', '.join(_GATED)} file. Mend the path.")
        for entry, treatment in entries:
            found[treatment].add(entry)
    excluded = _all_files(settings.exclude, root) | _all_files(exclude, Path.cwd())
    files = found["read"] - excluded
    skipped, refused = (sorted(found[name] - files - excluded) for name in ("skip", "refuse"))
    if not files and not refused:
        raise InputError("`exclude` leaves no file to gate. Narrow it.")
    return Selection(sorted(files), skipped, refused)


def references_of(
    files: Sequence[Path], given: References, settings: GateSettings, root: Path
) -> dict[References, list[Path]]:
    """Group files by their references: the command line's, the table's and those of their rules."""
    rules = [(rule, _all_files(rule.files, root)) for rule in settings.rules]
    groups: dict[References, list[Path]] = {}
    for file in files:
        tables = [settings, *(rule for rule, members in rules if file in members)]
        patterns = [pattern for table in tables for pattern in table.context]
        context = [
            path for pattern in patterns for path in _matches(pattern, root) or [root / pattern]
        ]
        kg = [
            name if is_endpoint(name) else str(shown(root / name))
            for table in tables
            for name in table.kg
        ]
        found = References(
            (*given.context, *map(shown, context)),
            (*given.kg, *kg),
            tuple(root / pattern for pattern in patterns),
        )
        groups.setdefault(found, []).append(file)
    for references, members in groups.items():
        require_apart(members, references.context, references.kg)
    return groups


def shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def repository_of(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
