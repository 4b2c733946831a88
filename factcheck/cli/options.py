"""Options that several commands share."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from typer import Argument, Option

Item = TypeVar("Item")


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


ContextOption = Annotated[
    list[Path] | None,
    Option(
        "--context",
        metavar="FILE",
        help="Text, Markdown, JSON, JSONL or CSV, or a folder. Repeatable.",
    ),
]
GraphOption = Annotated[
    list[str] | None,
    Option(
        "--kg",
        metavar="SOURCE",
        help="An RDF, CSV or mapping file, an index, a SPARQL URL or wikidata. Repeatable.",
    ),
]
ExtractorOption = Annotated[str, Option(metavar="NAME", help="Turns sentences into triples.")]
ScorerOption = Annotated[str, Option(metavar="NAME", help="Judges each triple.")]
PresetOption = Annotated[
    str, Option(metavar="NAME", help="balanced, or precise for fewer false alarms.")
]
ThresholdOption = Annotated[
    float | None, Option(help="Flag claims that score below this. Overrides the preset.")
]
WeightsOption = Annotated[
    Path | None, Option(metavar="FILE", help="Weights from `factcheck train`.")
]
FormatOption = Annotated[Format, Option("--format", case_sensitive=False)]
LabelledArgument = Annotated[
    list[Path],
    Argument(metavar="PATH...", help="JSONL files with `gold` labels, or folders of them."),
]


def with_progress(items: Iterable[Item], task: str, total: int | None = None) -> Iterator[Item]:
    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(
        *columns,
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as bar:
        yield from bar.track(items, total, description=task)
