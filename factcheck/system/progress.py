"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

Item = TypeVar("Item")

_SECONDS_A_LINE = 30


def track(items: Iterable[Item], task: str, total: int | None = None) -> Iterator[Item]:
    console = Console(stderr=True)
    if console.is_terminal:
        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            yield from bar.track(items, total, description=task)
        return
    start = told = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if (now := time.monotonic()) - told > _SECONDS_A_LINE:
            left = timedelta(seconds=round((now - start) / done * ((total or done) - done)))
            console.print(f"{task}: {done:,}" + (f" of {total:,}, {left} left" if total else ""))
            told = now
