"""`factcheck extract`: a text's graph."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..checker import DEFAULT_EXTRACTOR, TAGGER
from ..claims.combined import extractor_named
from ..claims.export import extract_triples, turtle
from ..errors import InputError
from ..references.documents import FORMATS, read_document
from ..references.loading import contents_of, note_skips
from ..reports.terminal import printable
from ..system import plugins
from ..system.files import format_of, read_text, read_whole
from ..system.folders import not_read
from . import options
from .labels import tell


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    TURTLE = "turtle"


def _text_of(file: Path) -> str:
    if str(file) == "-":
        return read_whole(sys.stdin.buffer, "standard input")
    if format_of(file) not in FORMATS:
        return read_text(file)
    unread: set[str] = set()
    text = read_document(file, unread).text
    for line in not_read({file: unread}):
        tell(line)
    return text


def extract(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="Files, folders, or - for standard input."),
    ],
    output_format: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.TABLE,
    extractor: options.ExtractorOption = DEFAULT_EXTRACTOR,
) -> None:
    """Print the triples of some text. As Turtle, they are a graph that --kg takes."""
    contents = list(map(contents_of, paths))
    note_skips([entry for _, skipped in contents for entry in skipped])
    texts = {str(file): _text_of(file) for files, _ in contents for file in files}
    model = extractor_named(extractor)
    with plugins.blamed("Extracting"):
        triples = [
            triple
            for name, text in texts.items()
            for triple in extract_triples(model, plugins.shared("tagger", TAGGER), text, name)
        ]
    if not triples:
        raise InputError("The text claims nothing, so it has no graph. Give text that does.")
    if output_format is Format.TURTLE:
        sys.stdout.buffer.write(turtle(triples))
    elif output_format is Format.JSON:
        print(json.dumps([triple._asdict() for triple in triples], indent=1))
    else:
        table = Table("subject", "relation", "object", "place", box=None)
        for each in triples:
            line = texts[each.source].count("\n", 0, each.start) + 1
            table.add_row(
                *(
                    Text(printable(cell))
                    for cell in (each.subject, each.relation, each.object, f"{each.source}:{line}")
                )
            )
        Console().print(table)
