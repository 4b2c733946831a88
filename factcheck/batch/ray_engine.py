"""Running a batch on Ray Data, with one model load for each worker."""

import logging
import os
import pickle
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from unittest.mock import patch

from ..errors import FactcheckError
from ..inputs.rows import Row
from ..references.kg.sources import resolve
from ..system.plugins import extra
from .engines import Line, Worker, chunks

_FOR_THE_SERVER = ("FACTCHECK_TOKEN", "FACTCHECK_UPSTREAM_KEY")


@dataclass(frozen=True)
class _Surroundings:
    """What a process on a cluster does not inherit.

    It travels as an argument, since Ray keeps a `runtime_env` in its job records and dashboard.
    """

    folder: str
    variables: Mapping[str, str] = field(repr=False)


def _surroundings(settings: Mapping[str, Any]) -> _Surroundings:
    tokens = [resolve(source)[1].token_variable for source in settings.get("kg") or ()]
    names = {name for name in os.environ if name.startswith("FACTCHECK_")} - {*_FOR_THE_SERVER}
    names |= os.environ.keys() & {"HF_HUB_OFFLINE", *filter(None, tokens)}
    return _Surroundings(str(Path.cwd()), {name: os.environ[name] for name in names})


class _Actor:
    def __init__(
        self, settings: Mapping[str, Any], references: str, surroundings: _Surroundings
    ) -> None:
        os.environ.update(surroundings.variables)
        with suppress(OSError):  # a node needs the folder only if some path is relative to it
            os.chdir(surroundings.folder)
        self._settings, self._references = settings, references

    @cached_property
    def _worker(self) -> Worker:
        return Worker(self._settings, self._references)

    def __call__(self, batch: Mapping[str, Any]) -> dict[str, list[bytes]]:
        # Rows may hold any JSON, which Arrow cannot type. Only this run's own bytes are unpickled.
        return {"lines": [pickle.dumps(self._lines(pickle.loads(rows))) for rows in batch["rows"]]}

    def _lines(self, rows: list[Row]) -> list[Line] | FactcheckError:
        try:
            return self._worker.lines(rows)
        except FactcheckError as error:  # raised here, it would come inside Ray's tracebacks
            return type(error)(f"On a Ray worker: {error}")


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
            fn_constructor_args=(settings, references, _surroundings(settings)),
            batch_size=None,
            compute=ray.data.ActorPoolStrategy(min_size=1, max_size=workers, initial_size=workers),
            num_cpus=1,
        )
        for batch in checked.iter_batches(batch_size=None):
            for lines in map(pickle.loads, batch["lines"]):
                if isinstance(lines, FactcheckError):
                    raise lines
                yield from lines
    finally:
        ray.shutdown()
