"""Finding the report that belongs to something a wrapped client returned."""

import weakref
from concurrent.futures import Future
from threading import Lock
from uuid import uuid4

from cachetools import LRUCache

from ..errors import InputError
from ..reports import Report

# Where SDKs' stream managers, raw responses and chunks keep what they came from.
_HOLDERS = ("response", "http_response", "_response", "_raw_stream", "sdk_http_response")
HEADER = "x-factcheck-report"
_IDS = ("id", "response_id")


class Ticket:
    """The reports of one request, by choice."""

    def __init__(self) -> None:
        self.reports: Future[list[Report]] = Future()
        self.in_background = self.is_attached = False
        self._key = uuid4().hex

    def attach(self, holder: object) -> None:
        """Keep this ticket for as long as `holder` lives."""
        self.is_attached = True
        if id(holder) not in _by_object:
            try:
                weakref.finalize(holder, _by_object.pop, id(holder), None)
            except TypeError:  # bytes or a plain dict, which are found by their id field instead
                return
        _by_object[id(holder)] = self

    def key(self) -> str:
        """Return an id of our own, for results that have no other way back to their ticket."""
        self.attach_id(self._key)
        return self._key

    def attach_id(self, response_id: str | None) -> None:
        if response_id and isinstance(response_id, str):
            with _lock:
                # A server that repeats its ids must not get one request another's report.
                _by_id[response_id] = self if _by_id.get(response_id, self) is self else None


_by_object: dict[int, Ticket] = {}
_by_id: LRUCache[str, Ticket | None] = LRUCache(2048)
_lock = Lock()


def ticket_of(holder: object, depth: int = 3) -> Ticket | None:
    if id(holder) in _by_object:
        return _by_object[id(holder)]
    inner = (getattr(holder, name, None) for name in _HOLDERS if depth)
    if found := next(
        filter(None, (ticket_of(each, depth - 1) for each in inner if each is not None)), None
    ):
        return found
    ids = (
        [holder.get("id")] if isinstance(holder, dict) else [getattr(holder, n, None) for n in _IDS]
    )
    for carrier in (getattr(holder, name, None) for name in ("headers", "response_metadata")):
        ids = [carrier.get(HEADER), *ids] if isinstance(carrier, dict) else ids
    with _lock:
        return next((_by_id.get(each) for each in ids if isinstance(each, str)), None)


def report_of(response: object, choice: int = 0) -> Report:
    """Return the report on a wrapped client's response, or on a stream that has been read.

    In background mode, this waits for the check.
    """
    if (ticket := ticket_of(response)) is None:
        raise InputError(
            f"This {type(response).__name__} has no report. "
            "Pass what the wrapped client returned, not its text or a copy."
        )
    if not (ticket.reports.done() or ticket.in_background):
        raise InputError("The stream is still open. Read it to its end, then ask for the report.")
    reports = ticket.reports.result()
    if not 0 <= choice < len(reports):
        raise InputError(f"There is no choice {choice}. The response has {len(reports)}.")
    return reports[choice]
