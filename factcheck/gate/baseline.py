"""The file of accepted findings, keyed on file, normalised sentence and count."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from ..errors import InputError
from ..system.files import parse_json, read_text
from ..system.writing import write_whole
from .findings import FileResult


class Baseline(BaseModel):
    version: Literal[1]
    accepted: dict[str, dict[str, int]]
    """By file, relative to the baseline, how often each sentence may be flagged."""


def _read(path: Path) -> Baseline:
    try:
        return Baseline.model_validate(parse_json(read_text(path), path))
    except ValidationError:
        raise InputError(
            f"{path}: this is not a baseline that this release reads. Upgrade factcheck-kg, or "
            "delete it and run with --update-baseline."
        ) from None


def _key(file: Path, baseline: Path) -> str:
    return Path(os.path.relpath(file, baseline.resolve().parent)).as_posix()


def update_baseline(path: Path, results: Sequence[FileResult]) -> None:
    """Accept what was found. Files that this run did not read keep their entries."""
    accepted = _read(path).accepted if path.exists() else {}
    for result in results:
        counts = Counter(sentence for sentence, _ in result.sentences)
        accepted[_key(result.path, path)] = dict(sorted(counts.items()))
    baseline = Baseline(
        version=1, accepted={file: found for file, found in sorted(accepted.items()) if found}
    )
    write_whole(path, f"{baseline.model_dump_json(indent=2)}\n".encode())


def apply_baseline(path: Path, results: Sequence[FileResult]) -> None:
    accepted = _read(path).accepted
    for result in results:
        allowed = Counter(accepted.get(_key(result.path, path), {}))
        # With only some lines checked, the copies on the other lines use up their share first.
        allowed -= result.unchecked_sentences
        kept = []
        for sentence, finding in result.sentences:
            allowed[sentence] -= 1
            if allowed[sentence] >= 0:
                result.accepted += finding.count
            else:
                kept.append((sentence, finding))
        result.sentences = kept
