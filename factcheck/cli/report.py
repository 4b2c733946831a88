"""`factcheck report`: a batch's reports as a page or a spreadsheet."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from ..reports import Report
from ..reports.page import page
from ..reports.stored import findings_csv, read_reports
from ..system.writing import write_whole
from .outputs import require_no_input, require_replaceable


def _page(reports: Iterable[Report]) -> str:
    return page(each.model_dump() for each in reports)


def report(
    path: Annotated[Path, typer.Argument(metavar="OUT.jsonl", help="From `factcheck batch`.")],
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="FILE", help="An .html page, or a .csv of findings."
        ),
    ] = Path("report.html"),
) -> None:
    """Show reports as one offline page, the worst first."""
    writers = {".html": _page, ".htm": _page, ".csv": findings_csv}
    if (write := writers.get(output.suffix.lower())) is None:
        raise InputError(f"{output}: name an .html or a .csv file.")
    require_no_input(output, [path])
    require_replaceable(output, "page of reports" if write is _page else "table of findings")
    write_whole(output, write(read_reports(path)).encode(errors="replace"))
    print(f"Wrote {output}")
