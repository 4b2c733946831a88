"""Replies that were cut off, so that a sentence that spans two replies is checked whole."""

from threading import Lock

from cachetools import LRUCache

from ..errors import BlockedError
from ..reports import Report
from ..system.limits import MAX_STATEMENT
from ..text.segment import segment


class Unfinished:
    """How each such reply ended, by the token with which a request goes on with it."""

    def __init__(self) -> None:
        self._endings: LRUCache[str | None, str | Report] = LRUCache(1024)
        self._lock = Lock()

    def keep(self, token: str | None, text: str) -> None:
        tail = text[-MAX_STATEMENT:]
        for sentence in segment(tail)[-1:] if token else ():
            with self._lock:
                self._endings[token] = tail[sentence.start :]

    def block(self, token: str | None, report: Report) -> None:
        """Google's SDK takes any error in a stream for a lost connection, and would pay again."""
        if token:
            with self._lock:
                self._endings[token] = report

    def last_sentence(self, token: str | None) -> str:
        with self._lock:
            ending = self._endings.get(token, "")
        if isinstance(ending, Report):
            raise BlockedError(ending)
        return ending
