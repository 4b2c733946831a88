"""Which lines have changed, according to git."""

import re
import subprocess
from collections.abc import Container
from pathlib import Path

from ..errors import InputError

_HUNK = re.compile(r"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_EVERY_LINE = range(1, 1 << 62)


def _git(folder: Path, *arguments: str) -> str:
    command = ["git", "--literal-pathspecs", "-C", str(folder), *arguments]
    try:
        return subprocess.run(command, capture_output=True, check=True).stdout.decode(
            errors="replace"
        )
    except FileNotFoundError:
        raise InputError("--changed-since needs git. Install it.") from None
    except subprocess.CalledProcessError as error:
        cause = (
            error.stderr.decode(errors="replace").strip().partition("\n")[0] or "no common commit"
        )
        raise InputError(
            f"--changed-since: {cause}. Name a commit that this clone has; in CI, fetch the whole "
            "history (fetch-depth: 0)."
        ) from None


def fork_point(folder: Path, reference: str) -> str:
    return _git(folder, "merge-base", "--end-of-options", reference, "HEAD").strip()


def changed_lines(file: Path, commit: str) -> Container[int]:
    """Return the lines that differ from `commit`, in the working tree. Empty if none do."""
    if not _git(file.parent, "ls-files", "--", file.name) or file.suffix == ".gz":
        return _EVERY_LINE
    plain = "--unified=0", "--text", "--no-color", "--no-ext-diff", "--no-textconv"
    lines: set[int] = set()
    for first, count in _HUNK.findall(_git(file.parent, "diff", *plain, commit, "--", file.name)):
        # Where lines were only removed, those on either side may now say something else.
        lines.update(range(int(first), int(first) + (int(count or 1) or 2)))
    return lines
