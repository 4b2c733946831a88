"""One request and its response, in any dialect."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from itertools import pairwise
from typing import TypeVar

from ..errors import BlockedError
from ..inputs.conversation import given_sources, sources_of
from ..inputs.dialects import Dialect, Json, Slot
from ..reports import Report, Skip
from .guard import Guard, unchecked
from .policy import Outcome, Policy
from .tickets import Ticket

Result = TypeVar("Result")
Send = Callable[[Json], Json]
"""Makes one more request through the unwrapped client."""

# Our own threads: they wait on the event loop, whose default threads it needs to look up hosts.
_threads = ThreadPoolExecutor(64, "factcheck-async")


async def off_the_loop(work: Callable[[], Result]) -> Result:
    return await asyncio.get_running_loop().run_in_executor(_threads, copy_context().run, work)


def through_the_loop(send: Callable[[Json], Awaitable[Json]]) -> Send:
    """Let the policy, which runs on a thread, call an asynchronous client."""
    loop = asyncio.get_running_loop()

    async def call(request: Json) -> Json:
        return await send(request)

    return lambda request: asyncio.run_coroutine_threadsafe(call(request), loop).result()


def joint(previous: Slot, slot: Slot) -> str:
    return "" if previous.part == slot.part else "\n\n"


def _joined(slots: Sequence[Slot]) -> str:
    return (
        "".join([slots[0].text, *(joint(a, b) + b.text for a, b in pairwise(slots))])
        if slots
        else ""
    )


class Exchange:
    """Made before the request is sent, while the caller's `using` block is still open."""

    def __init__(self, guard: Guard, dialect: Dialect, request: Json, send: Send | None) -> None:
        self.guard, self.dialect, self.ticket = guard, dialect, Ticket()
        self.sources = sources_of(dialect.messages(request))
        self._given = given_sources()._replace(question=self.sources.question)
        self._request, self._send = request, send
        self.preface = ""
        self._answered: int | None = None
        self._unread: defaultdict[int, dict[str, None]] = defaultdict(dict)

    def ground(self) -> Json:
        """Return the parts of the request to change, so that it carries the relevant facts."""
        if self.guard.settings.ground and self._given.question:
            self.preface = self.guard.preface(self._given)
        changes = self.dialect.grounded(self._request, self.preface) if self.preface else {}
        self._request = self._request | changes
        return changes

    async def aground(self) -> Json:
        return await off_the_loop(self.ground) if self.guard.settings.ground else {}

    def note(self, payload: Json) -> None:
        """Take the id, and the outputs that are not checked, from a response or an event."""
        self._answered = self._answered or time.time_ns()
        self.ticket.attach_id(self.dialect.id_of(payload))
        for choice, kind in self.dialect.unread(payload):
            self._unread[choice][kind] = None
            if kind == "audio" and self.guard.withholds:
                raise BlockedError(unchecked("", "factcheck cannot check audio."))

    def complete(self, response: Json) -> bool:
        """Check a whole response and apply the policy to it in place. Say whether it changed."""
        self.note(response)
        slots: defaultdict[int, list[Slot]] = defaultdict(list)
        for slot in self.dialect.slots(response):
            slots[slot.choice].append(slot)
        texts = {choice: _joined(found) for choice, found in slots.items()}
        if not self.guard.withholds:
            self.annotate(texts)
            return False
        outcomes = self.settle(
            {choice: self.guard.check(text, self.sources) for choice, text in texts.items()}, {}
        )
        changed = [choice for choice, text in texts.items() if outcomes[choice].text != text]
        for choice in changed:
            for place, slot in enumerate(slots[choice]):
                slot.write("" if place else outcomes[choice].text)
        if changed:
            self.dialect.scrub(response)
        return bool(changed)

    async def acomplete(self, response: Json) -> bool:
        return await off_the_loop(lambda: self.complete(response))

    def annotate(self, texts: Mapping[int, str]) -> None:
        """Report on text that the caller gets in any case: now, later, or not at all."""

        def check() -> None:
            self.publish({c: self.guard.check(text, self.sources) for c, text in texts.items()})

        if not self.guard.is_sampled():
            self.fail(texts, "Not checked: it was left out of the sample.")
        elif not self.guard.settings.background:
            check()
        else:
            self.ticket.in_background = True
            if not self.guard.in_background(check):
                self.fail(texts, "Not checked: the background queue is full. Raise `queue_size`.")

    def settle(self, reports: Mapping[int, Report], sent: Mapping[int, int]) -> dict[int, Outcome]:
        ask = self._ask if self._send else None
        outcomes, final = {}, dict(reports)
        try:
            for choice, report in reports.items():
                try:
                    outcomes[choice] = Policy(
                        self.guard, self.sources, ask, sent.get(choice, 0)
                    ).apply(report)
                except BlockedError as error:
                    final[choice] = error.report
                    raise
                final[choice] = outcomes[choice].report
        finally:
            self.publish(final)
        return outcomes

    def fail(self, texts: Mapping[int, str], error: str) -> None:
        self.publish(
            {choice: unchecked(text, error) for choice, text in (texts or {0: ""}).items()}
        )

    def publish(self, reports: Mapping[int, Report]) -> None:
        if self.ticket.reports.done():
            return
        choices = range(max([0, *reports, *self._unread]) + 1)
        listed = [_with_skips(reports.get(choice), self._unread[choice]) for choice in choices]
        self.ticket.reports.set_result(listed)
        self.guard.publish(listed, self._answered or time.time_ns())

    def _ask(self, answer: str, instruction: str) -> str:
        assert self._send
        reply = self._send(self.dialect.follow_up(self._request, answer, instruction))
        return _joined([slot for slot in self.dialect.slots(reply) if slot.choice == 0])


def _with_skips(report: Report | None, kinds: Collection[str]) -> Report:
    report = report or Report(response="", passed=True, checker="")
    if "audio" in kinds:
        return unchecked(report.response, "factcheck cannot check audio.")
    end = len(report.response)
    skips = [Skip(text="", start=end, end=end, reason=kind) for kind in kinds]
    return report.model_copy(update={"skipped": [*report.skipped, *skips]}) if skips else report
