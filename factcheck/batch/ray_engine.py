"""Running a batch on Ray Data, with one model load for each worker."""

import logging
import os
import pickle
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from unittest.mock import patch

from ..inputs.rows import Row
from ..system.plugins import extra
from .engines import Line, Worker, chunks


class _Actor:
    def __init__(self, settings: Mapping[str, Any], references: str) -> None:
        self._worker = Worker(settings, references)

    def __call__(self, batch: Mapping[str, Any]) -> dict[str, list[bytes]]:
        # Rows may hold any JSON, which Arrow cannot type. Only this run's own bytes are unpickled.
        return {
            "lines": [
                pickle.dumps(self._worker.lines(pickle.loads(rows))) for rows in batch["rows"]
            ]
        }


def run_on_ray(
    settings: Mapping[str, Any], references: str, rows: Iterable[Row], workers: int
) -> Iterator[Line]:
    """Use the cluster that RAY_ADDRESS names, or start one on this machine's loopback."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if not os.environ.get("RAY_ADDRESS"):
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on any system: bind to loopback
    ray, pyarrow = extra("ray", "ray"), extra("pyarrow", "ray")
    if os.environ.get("RAY_ADDRESS"):
        ray.init(logging_level=logging.ERROR, log_to_driver=False)
    else:
        # Even with the dashboard and usage statistics off, Ray's API server asks the clouds'
        # metadata addresses where it is running. Nothing here needs that server.
        with patch("ray._private.node.Node.start_api_server"):
            ray.init(
                "local", include_dashboard=False, logging_level=logging.ERROR, log_to_driver=False
            )
    try:
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order, context.enable_progress_bars = True, False
        # In the object store, which spills to disk, so the input need not fit in memory.
        blocks = [ray.put(pyarrow.table({"rows": [pickle.dumps(chunk)]})) for chunk in chunks(rows)]
        if not blocks:
            return
        checked = ray.data.from_arrow_refs(blocks).map_batches(
            _Actor,
            fn_constructor_args=(settings, references),
            batch_size=None,
            compute=ray.data.ActorPoolStrategy(min_size=1, max_size=workers, initial_size=workers),
            num_cpus=1,
        )
        for batch in checked.iter_batches(batch_size=None):
            for lines in batch["lines"]:
                yield from pickle.loads(lines)
    finally:
        ray.shutdown()
