"""`factcheck probe`: test models on a graph."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from ..probe import Probe
from ..probe.questions import TESTS
from ..probe.run import MAX_REQUESTS
from ..probe.views import page, summary
from ..reports.terminal import counted, printable
from ..system.writing import write_whole
from .outputs import require_no_input, require_replaceable


def probe(
    kg: Annotated[str, typer.Option(metavar="SOURCE", help="The graph, as for `check`.")],
    model: Annotated[
        list[str],
        typer.Option(
            "--model",
            metavar="MODEL",
            help="NAME@URL for an endpoint, OWNER/NAME or a folder for a Hugging Face model, or "
            "python:MODULE.FUNCTION. Repeatable.",
        ),
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="OUT.jsonl", help="The page goes beside it."),
    ] = Path("probe.jsonl"),
    facts: Annotated[int, typer.Option(min=1, help="How many facts to draw.")] = 100,
    test: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"Only these: {', '.join(TESTS)}. Repeatable."),
    ] = None,
    relation: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only these relations. Repeatable.")
    ] = None,
    templates: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own wordings, as JSONL.")
    ] = None,
    ground: Annotated[
        bool, typer.Option("--ground", help="Measure what the graph's facts in the prompt gain.")
    ] = False,
    mislead: Annotated[
        str | None,
        typer.Option(metavar="SOURCE", help="Measure how far this graph's statements sway it."),
    ] = None,
    group_by: Annotated[
        str | None, typer.Option(metavar="RELATION", help="Group subjects by their value for it.")
    ] = None,
    max_requests: Annotated[
        int, typer.Option(min=0, help="Make no request if more than this are needed.")
    ] = MAX_REQUESTS,
    seed: int = 0,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Start again, replacing the output.")
    ] = False,
) -> None:
    """Test what models know of a graph, and how consistently. Run again, it resumes."""
    if output.suffix.lower() != ".jsonl":
        raise InputError(f"{output}: name a .jsonl file. The page is written beside it.")
    shown = output.with_suffix(".html")
    require_no_input(output, [templates], kg=[kg, mislead] if mislead else [kg])
    require_replaceable(shown, "page of a probe")
    planned = Probe(
        kg,
        facts=facts,
        seed=seed,
        tests=[name.strip().lower() for names in test or TESTS for name in names.split(",")],
        relations=relation or (),
        templates=templates,
        ground=ground,
        mislead=mislead,
        group_by=group_by,
    )

    def announce(name: str, requests: int) -> None:
        about = counted(len(planned.facts), "fact")
        print(printable(f"{name}: {counted(requests, 'request')} on {about}."), file=sys.stderr)

    answers = planned.run(
        *model, output=output, overwrite=overwrite, max_requests=max_requests, announce=announce
    )
    write_whole(shown, page(answers).encode())
    print(printable(f"{summary(answers)}\nWrote {output} and {shown}"))
