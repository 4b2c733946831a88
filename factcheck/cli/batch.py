"""`factcheck batch`: JSONL in, JSONL out."""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, TextIO

import typer

from .._checker import DEFAULT_EXTRACTOR, DEFAULT_SCORER, Checker
from .._files import open_bytes
from ..errors import InputError
from ..reports.terminal import counted, printable
from ..rows import read_rows
from . import options

_ERRORS_SHOWN = 10


def batch(
    rows: Annotated[
        Path, typer.Argument(metavar="IN.jsonl", help="One row a line, or - for standard input.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="OUT.jsonl", help="Standard output if left out."),
    ] = None,
    context: options.ContextOption = None,
    kg: options.GraphOption = None,
    extractor: options.ExtractorOption = DEFAULT_EXTRACTOR,
    scorer: options.ScorerOption = DEFAULT_SCORER,
    preset: options.PresetOption = "balanced",
    threshold: options.ThresholdOption = None,
    weights: options.WeightsOption = None,
) -> None:
    """Check each row of a JSONL file, and write one report a line in the same order."""
    start = time.monotonic()
    inputs = [rows, *(context or ()), *map(Path, kg or ())]
    if (
        output
        and output.exists()
        and any(path.exists() and output.samefile(path) for path in inputs)
    ):
        raise InputError(f"{output}: this is also an input, and would be lost. Name another file.")
    checker = Checker(
        context=context or None,
        kg=kg or None,
        extractor=extractor,
        scorer=scorer,
        preset=preset,
        threshold=threshold,
        weights=weights,
    )
    outcomes: Counter[str] = Counter()
    source = nullcontext(sys.stdin.buffer) if str(rows) == "-" else open_bytes(rows)
    with _writing(output) as stream, source as lines:
        for report in options.with_progress(checker.check_each(read_rows(lines, rows)), "Checking"):
            _write(stream, report.to_json(), output)
            outcomes["error" if report.error else "passed" if report.passed else "flagged"] += 1
            if report.error and outcomes["error"] <= _ERRORS_SHOWN:
                print(printable(report.error), file=sys.stderr)
        if not outcomes:
            raise InputError(f"{rows}: no rows. Give JSONL with one response a line.")
    print(
        f"{counted(outcomes.total(), 'row')} in {time.monotonic() - start:.0f} s: "
        f"{outcomes['passed']:,} passed, {outcomes['flagged']:,} flagged, "
        f"{outcomes['error']:,} not checked.",
        file=sys.stderr,
    )
    raise typer.Exit(2 if outcomes["error"] else 0)


@contextmanager
def _writing(output: Path | None) -> Iterator[TextIO]:
    """Replace `output` only once the run is whole, so that a failed run loses nothing."""
    if output is None or str(output) == "-":
        yield sys.stdout
        return
    if output.suffix.lower() == ".gz" or output.is_dir():
        raise InputError(f"{output}: reports are written as plain JSONL. Name a .jsonl file.")
    # A device or a pipe is written to, never replaced.
    in_place = output.exists() and not output.is_file()
    partial = output if in_place else output.resolve().with_name(f"{output.name}.partial")
    try:
        stream = partial.open("w", encoding="utf-8", newline="\n")
    except OSError as error:
        raise _unwritable(output, error) from None
    try:
        with stream:
            yield stream
        if not in_place:
            partial.replace(output.resolve())
    finally:
        if not in_place and partial.exists() and not partial.stat().st_size:
            partial.unlink()


def _write(stream: TextIO, line: str, output: Path | None) -> None:
    try:
        print(line, file=stream, flush=True)
    except OSError as error:
        raise _unwritable(output, error) from None


def _unwritable(output: Path | None, error: OSError) -> InputError:
    return InputError(
        f"{output or 'standard output'}: cannot be written ({error.strerror}). "
        "Name a file in a folder that exists and has room."
    )
