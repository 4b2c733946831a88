"""Which files are gated, and what each is checked against."""

import glob
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..references.kg.sources import is_endpoint, resolve
from ..references.loading import files_in
from ..system.files import format_of
from .settings import GateSettings

_GATED = (".md", ".markdown", ".mdx", ".txt", ".rst", ".jsonl")


class References(NamedTuple):
    context: tuple[Path, ...]
    kg: tuple[str, ...]


def _matches(pattern: str, base: Path) -> list[Path]:
    if (base / pattern).exists():
        return [base / pattern]
    return sorted(base / name for name in glob.glob(pattern, root_dir=base, recursive=True))  # noqa: PTH207


def _files(pattern: str, base: Path) -> list[Path]:
    """Expand a file, folder or glob. A file that is named outright is taken whatever its ending."""
    if (base / pattern).is_file():
        return [(base / pattern).resolve()]
    found = [
        file
        for match in _matches(pattern, base)
        for file in (_matches("**/*", match) if match.is_dir() else [match])
        if "node_modules" not in file.relative_to(match).parts
    ]
    return [file.resolve() for file in found if file.is_file() and format_of(file) in _GATED]


def _all_files(patterns: Iterable[str], base: Path) -> set[Path]:
    return {file for pattern in patterns for file in _files(pattern, base)}


def gated_files(patterns: Sequence[str], settings: GateSettings, root: Path) -> list[Path]:
    base = Path.cwd() if patterns else root
    patterns = (
        patterns or settings.paths or [each for rule in settings.rules for each in rule.files]
    )
    if not patterns:
        raise InputError(
            "There is nothing to gate. Name files, or set `paths` in [tool.factcheck]."
        )
    for pattern in patterns:
        if not _files(pattern, base):
            raise InputError(f"{pattern}: matches no {', '.join(_GATED)} file. Mend the path.")
    if not (files := _all_files(patterns, base) - _all_files(settings.exclude, root)):
        raise InputError("`exclude` leaves no file to gate. Narrow it.")
    return sorted(files)


def references_of(
    files: Sequence[Path], given: References, settings: GateSettings, root: Path
) -> dict[References, list[Path]]:
    """Group files by their references: the command line's, the table's and those of their rules."""
    rules = [(rule, _all_files(rule.files, root)) for rule in settings.rules]
    groups: dict[References, list[Path]] = {}
    for file in files:
        tables = [settings, *(rule for rule, members in rules if file in members)]
        context = [
            path
            for table in tables
            for pattern in table.context
            for path in _matches(pattern, root) or [root / pattern]
        ]
        kg = [
            name if is_endpoint(name) else str(shown(root / name))
            for table in tables
            for name in table.kg
        ]
        found = References((*given.context, *map(shown, context)), (*given.kg, *kg))
        groups.setdefault(found, []).append(file)
    for references, members in groups.items():
        used = [file for path in references.context for file in files_in(path)]
        used += [file for source in references.kg for file in resolve(source)[2]]
        if own := sorted({file.resolve() for file in used}.intersection(members)):
            raise InputError(
                f"{shown(own[0])} is its own reference, so it would always pass. "
                "Exclude it, or move the reference apart."
            )
    return groups


def shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
