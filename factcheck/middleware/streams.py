"""Holding a stream's events back until the text in them has passed."""

from collections import defaultdict, deque
from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable
from dataclasses import dataclass, field
from functools import partial

from ..inputs.dialects import Json, Slot
from ..reports import Claim, Report
from ..stream import CheckStream
from ..text.rewrite import Edit, Rewrite
from .exchange import Exchange, joint, off_the_loop
from .guard import CheckFailedError, unchecked
from .policy import redactions

END: Json = {}
"""Stands for a closing mark, such as `[DONE]`, after which a client reads no more."""


@dataclass
class _Channel:
    """One choice's text."""

    text: str = ""
    last: Slot | None = None
    checks: CheckStream | None = None
    cleared: int = 0
    """Characters before this may go out, with `edits` applied."""
    halted: bool = False
    edits: list[Edit] = field(default_factory=list)

    def outgoing(self, start: int, end: int) -> str:
        """A replacement goes out with the last character that it replaces."""
        edits = [
            Edit(
                max(edit.start, start) - start,
                min(edit.end, end) - start,
                edit.text * (edit.end <= end),
            )
            for edit in self.edits
            if edit.start < end and edit.end > start
        ]
        return Rewrite(self.text[start:end], edits).text


@dataclass
class _Held:
    event: Json
    places: list[tuple[Slot, int, int]]


class Gate:
    """Takes events in, and gives back those that may go out, in order. It does no I/O."""

    def __init__(self, exchange: Exchange) -> None:
        self._exchange, self._guard, self._dialect = exchange, exchange.guard, exchange.dialect
        self._channels: defaultdict[int, _Channel] = defaultdict(_Channel)
        self._held: deque[_Held] = deque()
        self._sent: defaultdict[object, str] = defaultdict(str)
        self._finished = False

    def may_wait(self, event: Json) -> bool:
        return self._guard.withholds or self._is_last(event)

    def _is_last(self, event: Json) -> bool:
        return event is END or self._dialect.is_last(event)

    def feed(self, event: Json) -> list[Json]:
        self._exchange.note(event)
        held = _Held(event, [])
        for slot in self._dialect.deltas(event) if event is not END else ():
            channel = self._channels[slot.choice]
            piece = (joint(channel.last, slot) if channel.last else "") + slot.text
            channel.text, channel.last = channel.text + piece, slot
            held.places.append((slot, len(channel.text) - len(slot.text), len(channel.text)))
            if self._guard.withholds and not self._finished:
                self._advance(slot.choice, piece)
        self._held.append(held)
        return self.finish() if self._is_last(event) else self._release()

    def finish(self) -> list[Json]:
        if not self._finished:
            self._finished = True
            if self._guard.withholds:
                self._settle({choice: self._advance(choice, None) for choice in self._channels})
            else:
                self._exchange.annotate(self._texts())
        return self._release()

    def abandon(self) -> None:
        if not self._finished:
            self._exchange.fail(self._texts(), "Not checked: the stream stopped before its end.")

    def _texts(self) -> dict[int, str]:
        return {choice: channel.text for choice, channel in self._channels.items()}

    def _advance(self, choice: int, piece: str | None) -> Report | None:
        """Check what `piece` completes. None ends the text, and returns its report."""
        channel = self._channels[choice]
        try:
            faults = self._guard.faults(self._guard.run(partial(self._check, channel, piece)))
        except CheckFailedError as failure:
            self._finished = True
            self._exchange.settle({choice: unchecked(channel.text, str(failure))}, {})
            raise
        assert channel.checks
        on_fail = self._guard.settings.on_fail
        if on_fail == "redact":
            channel.edits += redactions(channel.text, faults, self._guard.settings.redaction)
        elif faults and not channel.halted:
            # The other policies need the whole answer, so nothing more goes out until it is in.
            channel.halted = True
            if on_fail == "block" and piece is not None:
                self._finished = True
                self._exchange.settle({choice: channel.checks.report()}, {})
        if not channel.halted:
            channel.cleared = channel.checks.checked
        return channel.checks.report() if piece is None else None

    def _check(self, channel: _Channel, piece: str | None) -> list[Claim]:
        if channel.checks is None:
            context, kg, question = self._guard.references(self._exchange.sources)
            channel.checks = self._guard.checker.stream(context=context, kg=kg, question=question)
        return channel.checks.close() if piece is None else channel.checks.feed(piece)

    def _settle(self, reports: dict[int, Report | None]) -> None:
        sent = {choice: channel.cleared for choice, channel in self._channels.items()}
        outcomes = self._exchange.settle(
            {c: report for c, report in reports.items() if report}, sent
        )
        for choice, outcome in outcomes.items():
            channel = self._channels[choice]
            if channel.halted:
                channel.edits = [
                    Edit(channel.cleared, len(channel.text), outcome.text[channel.cleared :])
                ]
            channel.cleared = len(channel.text)

    def _release(self) -> list[Json]:
        if not self._guard.withholds:
            return [self._held.popleft().event for _ in range(len(self._held))]
        released: list[Json] = []
        while self._held:
            held = self._held[0]
            if any(end > self._channels[slot.choice].cleared for slot, _, end in held.places):
                return released + self._split(held)
            for slot, start, end in held.places:
                self._write(slot, start, end)
            if held.event is not END:
                for slot in self._dialect.snapshots(held.event):
                    slot.write(self._sent[slot.part])
                self._scrub(held.event)
            released.append(self._held.popleft().event)
        return released

    def _split(self, held: _Held) -> list[Json]:
        """Send the part of an event that has passed, or a sentence's end would be kept waiting."""
        if len(held.places) > 1:
            return []
        ((slot, start, end),) = held.places
        cleared = self._channels[slot.choice].cleared
        if cleared <= start or (part := self._dialect.split_off(held.event)) is None:
            return []
        held.places = [(slot, cleared, end)]
        self._write(next(self._dialect.deltas(part)), start, cleared)
        self._dialect.scrub(part)  # its log-probabilities would spell out the rest
        return [part]

    def _write(self, slot: Slot, start: int, end: int) -> None:
        slot.write(self._channels[slot.choice].outgoing(start, end))
        self._sent[slot.part] += slot.text

    def _scrub(self, event: Json) -> None:
        if any(channel.edits for channel in self._channels.values()):
            self._dialect.scrub(event)


def gated(exchange: Exchange, events: Iterable[Json]) -> Generator[Json, None, None]:
    gate = Gate(exchange)
    try:
        for event in events:
            yield from gate.feed(event)
        yield from gate.finish()
    finally:
        gate.abandon()
        getattr(events, "close", lambda: None)()


async def agated(exchange: Exchange, events: AsyncIterable[Json]) -> AsyncGenerator[Json, None]:
    gate = Gate(exchange)
    try:
        async for event in events:
            feed = partial(gate.feed, event)
            for released in await off_the_loop(feed) if gate.may_wait(event) else feed():
                yield released
        for released in await off_the_loop(gate.finish):
            yield released
    finally:
        gate.abandon()
        if close := getattr(events, "aclose", None):
            await close()
