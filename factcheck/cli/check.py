"""`factcheck check`: one response."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from ..checker import DEFAULT_EXTRACTOR, DEFAULT_SCORER, Checker
from ..errors import InputError, NoReferenceError
from ..inputs.rows import is_blank
from ..references.loading import require_apart
from ..reports.terminal import render
from ..system.files import parse_json, read_text, read_whole
from . import options


def check(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The response, or - for standard input.")
    ],
    context: options.ContextOption = None,
    kg: options.GraphOption = None,
    question: Annotated[str | None, typer.Option(help="What the model was asked.")] = None,
    tool_calls: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The response's tool calls, as a JSON list."),
    ] = None,
    output_format: options.FormatOption = options.Format.TEXT,
    every_claim: Annotated[
        bool, typer.Option("--all", help="Show supported claims and skips too.")
    ] = False,
    extractor: options.ExtractorOption = DEFAULT_EXTRACTOR,
    scorer: options.ScorerOption = DEFAULT_SCORER,
    preset: options.PresetOption = "balanced",
    threshold: options.ThresholdOption = None,
    weights: options.WeightsOption = None,
) -> None:
    """Check one response and show what is wrong with it."""
    if not (context or kg or (tool_calls and question)):
        raise NoReferenceError(
            "There is nothing to check against. Give --context FILE or --kg SOURCE."
        )
    from_input = str(file) == "-"
    text = read_whole(sys.stdin.buffer, "standard input") if from_input else read_text(file)
    calls = parse_json(read_text(tool_calls), tool_calls) if tool_calls else None
    if is_blank(text) and not calls:
        # Most often the command before the pipe has failed, and that must not pass.
        raise InputError(
            f"{'standard input' if from_input else file}: empty. Give the text to check."
        )
    require_apart(filter(None, (file, tool_calls)), context or (), kg or ())
    checker = Checker(
        **options.settings(context, kg, extractor, scorer, preset, threshold, weights)
    )
    report = checker.check(text, question=question, tool_calls=calls)
    if output_format is options.Format.JSON:
        print(report.to_json())
    else:
        Console(highlight=False).print(render(report, every_claim))
    raise typer.Exit(2 if report.error else int(not report.passed))
