"""Threads that each keep to one core.

That is faster than PyTorch's own threads, and no number can depend on how many there are.
"""

import math
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Barrier
from typing import TypeVar

import torch

from factcheck.system.cores import usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")


@cache
def thread_count() -> int:
    return min(torch.get_num_threads(), usable_cores())


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Start the threads of this `process`: those of a parent do not survive a fork."""
    own_setting = torch.get_num_threads()
    count = thread_count()
    all_started = Barrier(count)

    def use_one_core(_: int) -> None:
        torch.get_num_threads()  # makes torch set this thread up now, not over our setting later
        torch.set_num_threads(1)
        all_started.wait()

    pool = ThreadPoolExecutor(count, "factcheck")
    list(pool.map(use_one_core, range(count)))
    torch.set_num_threads(own_setting)  # the application's own threads keep their setting
    return pool


def on_all_cores(
    work: Callable[[Item], Result], items: Iterable[Item], cost: Callable[[Item], int] = lambda _: 0
) -> list[Result]:
    """Return the results in order. The costliest items start first, so that cores end together."""
    pool = _pool(os.getpid())
    ordered = sorted(enumerate(items), key=lambda entry: -cost(entry[1]))
    futures = {index: pool.submit(work, item) for index, item in ordered}
    try:
        return [futures[index].result() for index in range(len(futures))]
    finally:
        for future in futures.values():
            future.cancel()


def in_packs(
    work: Callable[[list[Item]], list[Result]],
    items: Sequence[Item],
    size: Callable[[Item], int],
    limit: int,
) -> list[Result]:
    """As `on_all_cores`, but small items go together, up to `limit` or to a core's fair share."""
    sizes = list(map(size, items))
    limit = min(limit, math.ceil(sum(sizes) / thread_count()))
    packs: list[list[int]] = []
    room = 0
    for index in sorted(range(len(items)), key=lambda index: -sizes[index]):
        if not packs or sizes[index] > room:
            packs.append([])
            room = limit
        packs[-1].append(index)
        room -= sizes[index]
    done = on_all_cores(
        lambda pack: zip(pack, work([items[index] for index in pack]), strict=True),
        packs,
        lambda pack: sum(sizes[index] for index in pack),
    )
    results = {index: result for pack in done for index, result in pack}
    return [results[index] for index in range(len(items))]
