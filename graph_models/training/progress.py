"""Progress on standard error: a bar on a terminal, a line each tenth of the way in a log."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich import progress
from rich.console import Console

Item = TypeVar("Item")


def track(items: Iterable[Item], task: str, total: int) -> Iterator[Item]:
    console = Console(stderr=True)
    if console.is_terminal:
        yield from progress.track(items, task, total, console=console)
        return
    start = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if 10 * done // total > 10 * (done - 1) // total:
            console.print(f"{task}: {done} of {total} in {time.monotonic() - start:.0f} s")
