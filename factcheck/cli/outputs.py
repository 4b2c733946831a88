"""Where a command may write. These are asked before the work starts, so that none is wasted."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..errors import InputError
from ..references.kg.sources import resolve
from ..references.loading import reference_files
from ..system.files import identity

_HEAD = 2048
_MARKS = {
    "page of reports": rb"<title>factcheck report</title>",
    "page of a probe": rb"<title>factcheck probe</title>",
    "table of findings": rb'\A\xef\xbb\xbf"id","verdict","reason","score","words",',
    "SARIF log": rb'"driver": \{\s*"name": "factcheck"',
    "JUnit report": rb'\A<\?xml [^>]*>\s*<testsuite name="factcheck"',
    "weights file": rb'"__metadata__":\{"factcheck"',
}
"""How each of our outputs opens."""


def require_no_input(
    output: Path,
    inputs: Iterable[Path | None],
    context: Sequence[Path] = (),
    kg: Sequence[str] = (),
) -> None:
    """Refuse an output that is an input under any name, or that would become one."""
    files = [*filter(None, inputs), *reference_files(context, kg)]
    if (key := identity(output)) and key in map(identity, files):
        raise InputError(f"{output}: this is also an input, and would be lost. Name another file.")
    for folder in [*context, *(path for source in kg for path in resolve(source)[2])]:
        if folder.is_dir() and output.resolve().is_relative_to(folder.resolve()):
            raise InputError(
                f"{output}: this is inside the reference {folder}. Name a file outside it."
            )


def require_replaceable(output: Path, kind: str) -> None:
    """Allow a new or empty file, a device, or what the same command wrote earlier."""
    if output.is_dir() or not output.parent.is_dir():
        raise InputError(f"{output}: cannot be written. Name a file in a folder that exists.")
    if output.is_file():
        with output.open("rb") as stream:
            head = stream.read(_HEAD)
        if head and not re.search(_MARKS[kind], head):
            raise InputError(
                f"{output}: this exists and is not a {kind} that factcheck wrote, so it would be "
                "lost. Name another file, or delete it."
            )
