"""Finding extractors, scorers, taggers and trainers by name, ours as anyone else's."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from threading import RLock
from typing import Any, Literal

from ..errors import FactcheckError, PluginError, SettingsError

Kind = Literal["extractor", "scorer", "tagger", "trainer"]

_instances: dict[tuple[Kind, str], Any] = {}
_lock = RLock()  # one plug-in may ask for another


@cache
def find(kind: Kind, name: str) -> EntryPoint:
    installed = entry_points(group=f"factcheck.{kind}s")
    if name not in installed.names:
        raise SettingsError(
            f"Unknown {kind} {name!r}. Choose one of: {', '.join(sorted(installed.names))}."
        )
    return installed[name]


def load(kind: Kind, name: str) -> Any:
    try:
        return find(kind, name).load()
    except ImportError as error:
        raise PluginError(
            f"The {kind} {name!r} cannot be imported ({error}). Reinstall its package."
        ) from error


def shared(kind: Kind, name: str) -> Any:
    """Return this process's one instance, so that all checkers share the loaded models."""
    with _lock:
        if (kind, name) not in _instances:
            _instances[kind, name] = load(kind, name)()
        return _instances[kind, name]


def extra(module: str, name: str) -> Any:
    """Import a module that only the extra `name` installs."""
    try:
        return import_module(module)
    except ImportError:
        raise SettingsError(
            f"This needs the extra {name!r}. In the checkout, run: pip install '.[{name}]'"
        ) from None


@contextmanager
def blamed(stage: str) -> Iterator[None]:
    """Turn any failure of a stage into a `PluginError`, so that a batch can go on."""
    try:
        yield
    except FactcheckError:
        raise
    except Exception as error:
        raise PluginError(
            # The error's own message may quote the text, so it is only chained.
            f"{stage} failed with {type(error).__name__}. "
            "Report this to the authors of the extractor, reference or scorer."
        ) from error
