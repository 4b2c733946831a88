"""What can be learned from all of a reference's facts, worked out once and only if it is needed."""

from collections.abc import Callable, Sequence
from threading import Lock
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from ..references.index import TextReference
from ..types import Fact, Reference

View = TypeVar("View")

_views: WeakKeyDictionary[Reference, dict[object, Any]] = WeakKeyDictionary()
_lock = Lock()


def view_of(reference: Reference, build: Callable[[Sequence[Fact]], View]) -> View:
    """A graph or a search service cannot be read whole, so its view is empty."""
    if not isinstance(reference, TextReference):
        return build(())
    with _lock:
        views = _views.setdefault(reference, {})
        if build not in views:
            views[build] = build(reference.facts)
        view: View = views[build]
        return view
