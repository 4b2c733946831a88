"""Ways to run a checker over rows. All keep the order, and give the same lines."""

import logging
import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from multiprocessing import get_context, parent_process
from threading import Thread
from typing import Any, NamedTuple

from ..checker import Checker
from ..errors import PluginError
from ..inputs.rows import Row
from ..system.cores import usable_cores
from .output import outcome, row_digest

ROWS_A_CHUNK = 16


class Line(NamedTuple):
    text: str
    outcome: str
    error: str | None


class Worker:
    """Holds one checker. It is built from plain settings, so it can be built in any process."""

    def __init__(self, settings: Mapping[str, Any], references: str) -> None:
        self.checker, self._references = Checker(**settings), references

    def lines(self, rows: Sequence[Row]) -> list[Line]:
        reports = (
            report.model_copy(update={"input": row_digest(row, self._references)})
            for row, report in zip(rows, self.checker.check_each(rows), strict=True)
        )
        return [
            Line(each.to_json(), outcome(each.error, each.passed), each.error) for each in reports
        ]


def chunks(rows: Iterable[Row]) -> Iterator[list[Row]]:
    remaining = iter(rows)
    while chunk := list(islice(remaining, ROWS_A_CHUNK)):
        yield chunk


def run_here(worker: Worker, rows: Iterable[Row]) -> Iterator[Line]:
    for chunk in chunks(rows):
        yield from worker.lines(chunk)


_worker: Worker | None = None


def _start(threads: int) -> None:
    os.environ["OMP_NUM_THREADS"] = str(threads)
    logging.getLogger("factcheck.references").setLevel(logging.ERROR)  # the parent listed the skips

    def leave_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    Thread(target=leave_with_parent, daemon=True).start()


def _lines(settings: Mapping[str, Any], references: str, rows: Sequence[Row]) -> list[Line]:
    global _worker
    _worker = _worker or Worker(settings, references)
    return _worker.lines(rows)


def run_in_processes(
    settings: Mapping[str, Any], references: str, rows: Iterable[Row], workers: int
) -> Iterator[Line]:
    threads = max(1, usable_cores() // workers)
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start, (threads,))
    pending: deque[Future[list[Line]]] = deque()
    try:
        for chunk in chunks(rows):
            pending.append(pool.submit(_lines, settings, references, chunk))
            if len(pending) > 2 * workers:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenProcessPool:
        raise PluginError(
            "A worker died, most likely for lack of memory. Run the same command with fewer "
            "--workers to go on."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)
