"""Putting a reply's tool calls together from their pieces."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ...text.structured import is_json
from ..calls import Call
from .base import CallPiece


@dataclass
class _Gathering:
    call: Call
    pieces: list[str] = field(default_factory=list)

    def ends_before(self, new: Call) -> bool:
        """Some servers give all of their calls one index, or none."""
        if new.name and new.id and self.call.id:
            return new.id != self.call.id
        return bool(new.name and new.arguments) and is_json("".join(self.pieces))

    def add(self, new: Call, is_whole: bool) -> None:
        old = self.call
        if is_whole and new.arguments:
            if not _extends(new.arguments, "".join(self.pieces)):
                raise ValueError("a call's whole arguments differ from their pieces")
            self.pieces = [new.arguments]
        else:
            self.pieces.append(new.arguments)
        name = old.name if new.name == old.name else old.name + new.name
        raw = new.raw if old.raw is None or (is_whole and new.raw) else old.raw
        self.call = Call(name, "", old.id or new.id, raw=raw)


def _extends(whole: str, heard: str) -> bool:
    with suppress(ValueError):
        return whole.startswith(heard) or json.loads(whole) == json.loads(heard)
    return False


class Gathered:
    """The calls of one reply, by choice."""

    def __init__(self) -> None:
        self._calls: dict[int, list[_Gathering]] = {}
        self._open: dict[tuple[int, object], _Gathering] = {}

    def add(self, pieces: Iterable[CallPiece]) -> bool:
        """Return whether there were any."""
        pieces = list(pieces)
        for choice, key, call, is_whole in pieces:
            begun = None if key is None else self._open.get((choice, key))
            if not begun or (not is_whole and begun.ends_before(call)):
                begun = self._open[choice, key] = _Gathering(Call("", ""))
                self._calls.setdefault(choice, []).append(begun)
            begun.add(call, is_whole)
        return bool(pieces)

    def calls(self) -> dict[int, list[Call]]:
        return {
            choice: [replace(each.call, arguments="".join(each.pieces)) for each in found]
            for choice, found in self._calls.items()
        }
