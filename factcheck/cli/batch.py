"""`factcheck batch`: rows in, JSONL out."""

import sys
import time
from collections import Counter
from contextlib import ExitStack
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import IO, Annotated

import typer

from ..batch.engines import Worker, run_here, run_in_processes
from ..batch.output import open_output, references_digest, skip_done, write_line
from ..batch.ray_engine import run_on_ray
from ..checker import DEFAULT_EXTRACTOR, DEFAULT_SCORER
from ..errors import InputError
from ..inputs.row_files import count_rows, read_rows
from ..references.loading import require_apart
from ..reports.terminal import counted, printable
from ..system.files import require_known_format
from ..system.progress import track
from ..system.writing import is_device
from . import options
from .outputs import require_no_input

_ERRORS_SHOWN = 10


class Engine(StrEnum):
    LOCAL = "local"
    RAY = "ray"


def batch(
    path: Annotated[
        Path,
        typer.Argument(metavar="IN", help="JSONL or CSV, gzipped or not, or - for standard input."),
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="OUT.jsonl", help="Standard output if left out."),
    ] = None,
    context: options.ContextOption = None,
    kg: options.GraphOption = None,
    field: options.FieldOption = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Start again, replacing the output.")
    ] = False,
    workers: Annotated[int, typer.Option(min=1, help="Processes, each with its own models.")] = 1,
    engine: Engine = Engine.LOCAL,
    extractor: options.ExtractorOption = DEFAULT_EXTRACTOR,
    scorer: options.ScorerOption = DEFAULT_SCORER,
    preset: options.PresetOption = "balanced",
    threshold: options.ThresholdOption = None,
    weights: options.WeightsOption = None,
) -> None:
    """Check each row, and write one report a line in the same order. Run again, it resumes."""
    start = time.monotonic()
    require_known_format(path)
    require_apart([path], context or (), kg or ())
    output = None if str(output) == "-" else output
    if output:
        require_no_input(output, [path, weights], context or (), kg or ())
    total, rows = count_rows(path), read_rows(path, options.field_mapping(field))
    if (first := next(rows, None)) is None:
        raise InputError(f"{path}: no rows. Give one response a line.")
    rows = chain([first], rows)
    settings = options.settings(context, kg, extractor, scorer, preset, threshold, weights)
    references = references_digest(context or (), kg or ())
    worker = Worker(settings, references)
    outcomes: Counter[str] = Counter()
    with ExitStack() as stack:
        stream: IO[bytes] = sys.stdout.buffer
        if output and is_device(output):
            stream = stack.enter_context(output.open("wb", buffering=0))
        elif output:
            if overwrite:
                worker.checker.load()  # bad settings must not cost the old output
            stream = stack.enter_context(open_output(output, overwrite))
            if output.stat().st_size:
                rows = skip_done(output, rows, references, worker.checker.fingerprint, outcomes)
        resumed = outcomes.total()
        if engine is Engine.RAY:
            lines = run_on_ray(settings, references, rows, workers)
        elif workers > 1:
            lines = run_in_processes(settings, references, rows, workers)
        else:
            lines = run_here(worker, rows)
        for line in track(lines, "Checking", total and total - resumed):
            write_line(stream, line.text)
            outcomes[line.outcome] += 1
            if line.error and outcomes[line.outcome] <= _ERRORS_SHOWN:
                print(printable(line.error), file=sys.stderr)
    counts = ", ".join(
        f"{outcomes[name]:,} {name}" for name in ("passed", "flagged", "not checked")
    )
    seconds = time.monotonic() - start
    earlier = f" ({resumed:,} from an earlier run)" if resumed else ""
    print(
        f"{counted(outcomes.total(), 'row')}{earlier} in {seconds:.0f} s: {counts}.",
        file=sys.stderr,
    )
    raise typer.Exit(2 if outcomes["not checked"] else 0)
