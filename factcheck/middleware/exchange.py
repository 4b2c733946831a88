"""One request and its response, in any dialect."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from ..errors import BlockedError
from ..inputs.calls import Call, schemas_of
from ..inputs.conversation import Sources, given_sources, sources_of
from ..inputs.dialects import Dialect, Json, Slot
from ..inputs.dialects.gathering import Gathered
from ..inputs.dialects.kinds import SKIPPED
from ..inputs.dialects.schemas import fits
from ..inputs.rows import is_blank
from ..references.loading import listed
from ..reports import Report, Skip
from ..text.structured import is_json
from .guard import Guard, unchecked
from .policy import Outcome, Policy, blocked
from .threads import off_the_loop
from .tickets import Ticket

Send = Callable[[Json], Json]
"""Makes one more request through the unwrapped client."""

STOPPED = "Not checked: the stream stopped before its end."
MISSHAPEN = AttributeError, LookupError, TypeError, ValueError, RecursionError
"""What a dialect raises on something that is not in its form."""

_NO_TEXT = "No text was found in the reply. Ask again, or look at it with the unwrapped client."


def joint(previous: Slot, slot: Slot) -> str:
    return "" if previous.part == slot.part else "\n\n"


def _joined(slots: Sequence[Slot]) -> str:
    return (
        "".join([slots[0].text, *(joint(a, b) + b.text for a, b in pairwise(slots))])
        if slots
        else ""
    )


def _rewrite(slots: Sequence[Slot], text: str) -> None:
    """Put `text` in the slots. Those before and after the change keep what they hold."""
    first, last = 0, len(slots) - 1
    joints = [joint(*pair) for pair in pairwise(slots)]
    while first < last and text.startswith(kept := slots[first].text + joints[first]):
        text, first = text.removeprefix(kept), first + 1
    while first < last and text.endswith(kept := joints[last - 1] + slots[last].text):
        text, last = text.removesuffix(kept), last - 1
    for place in range(first, last + 1):
        slots[place].write(text if place == first else "")


def _silent(text: str) -> Report:
    return Report(response=text, passed=True, checker="")


class Exchange:
    """Made before the request is sent, while the caller's `using` block is still open."""

    def __init__(self, guard: Guard, dialect: Dialect, request: Json, send: Send | None) -> None:
        self.guard, self.dialect, self.ticket = guard, dialect, Ticket()
        self._messages, self._as_called = list(dialect.messages(request)), copy_context()
        self._given = given_sources()._replace(question=self.sources.question)
        self._request, self._send = request, send
        self.awaits_results = dialect.awaits_results(request)
        self.continues = dialect.continues(request)
        self.begun = guard.unfinished.last_sentence(self.continues)
        """The last sentence of the cut-off reply that this one goes on with. It has gone out."""
        self.preface = ""
        self.retry: Json = None
        """The reply that took the place of the first choice."""
        self.calls = Gathered()
        """The draft's tool calls."""
        self._schemas = schemas_of(
            [*listed(request.get("tools")), *listed(request.get("functions"))]
        )
        self._last_reply: Json = None
        self._answered: int | None = None
        self._skipped: defaultdict[int, dict[str, None]] = defaultdict(dict)
        self._unreadable: str | None = None
        self._provider_failed = False

    @cached_property
    def sources(self) -> Sources:
        return self._as_called.run(sources_of, self._messages)

    def ground(self) -> Json:
        """Return the parts of the request to change, so that it carries the relevant facts."""
        if self.guard.settings.ground and self._given.question:
            self.preface = self.guard.preface(self._given)
        changes = self.dialect.grounded(self._request, self.preface) if self.preface else {}
        self._request = self._request | changes
        return changes

    async def aground(self) -> Json:
        return await off_the_loop(self.ground) if self.guard.settings.ground else {}

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Surrounds the reading of a reply, so that one in a strange form is never a pass."""
        try:
            yield
        except MISSHAPEN:
            self.cannot_read("a reply that is not in the API's form")

    def cannot_read(self, what: str) -> None:
        self._unreadable = self._unreadable or f"factcheck cannot check {what}."
        if self.guard.withholds:
            error = blocked(unchecked("", self._unreadable))
            self.publish({0: error.report})
            raise error from None

    def note(self, dialect: Dialect, payload: Json) -> None:
        """Take all but the text from a response or an event: its id, evidence and other outputs."""
        self._answered = self._answered or time.time_ns()
        self.ticket.attach_id(dialect.id_of(payload))
        self._provider_failed |= dialect.is_error(payload)
        for choice, kind in dialect.unread(payload):
            if kind not in SKIPPED:
                self.cannot_read(kind)
            elif kind:
                self._skipped[choice][kind] = None
        for result in dialect.results(payload):
            if result not in self._messages:  # a stream's last event repeats them
                self._messages.append(result)
                vars(self).pop("sources", None)

    def _read(
        self, response: Json, calls: Gathered
    ) -> tuple[dict[int, list[Slot]], dict[int, str]]:
        slots: defaultdict[int, list[Slot]] = defaultdict(list)
        with self.reading():
            self.note(self.dialect, response)
            calls.add(self.dialect.calls(response))
            for slot in self.dialect.slots(response):
                slots[slot.choice].append(slot)
            return slots, {choice: _joined(found) for choice, found in slots.items()}
        return {}, {}

    def complete(self, response: Json) -> Json:
        """Check a whole response. Return it, changed as the policy says, or the retry's."""
        slots, texts = self._read(response, self.calls)
        texts |= {0: self.begun + texts[0]} if 0 in texts else {}
        if self.guard.withholds:
            reports = self._reports(texts)
            is_replaceable = not self.begun and {*texts, *self.calls.calls(), *self._skipped} == {0}
            outcomes = self.settle(reports, {0: len(self.begun)}, is_replaceable)
            # Its id, reasoning and tool calls belong with its text, and the draft's do not.
            if self.retry and is_replaceable and self._has_one_choice(self.retry):
                return self.retry
            changed = {
                choice: each
                for choice, each in outcomes.items()
                if each.calls is not None
                or (choice in reports and each.text != texts.get(choice, ""))
            }
            for choice, (text, _, calls) in changed.items():
                if choice in texts:
                    _rewrite(slots[choice], text if choice else text.removeprefix(self.begun))
                if calls is not None and choice in self.calls.calls():
                    added = "" if choice in texts else text
                    self.dialect.with_calls([response], choice, added, calls)
                texts[choice] = text
            if changed:
                self.dialect.scrub(response)
        else:
            self.annotate(texts)
        if 0 in texts:
            self.guard.unfinished.keep(self.dialect.continuation(response), texts[0])
        return response

    def _has_one_choice(self, response: Json) -> bool:
        texts = self._read(response, calls := Gathered())[1]
        return {*texts, *calls.calls()} == {0}

    async def acomplete(self, response: Json) -> Json:
        return await off_the_loop(lambda: self.complete(response))

    def _check(self, text: str, calls: Sequence[Call] = ()) -> Report:
        is_silent = calls and is_blank(text)
        report = _silent(text) if is_silent else self.guard.check(text, self.sources)
        return self._check_calls(report, calls)

    def _check_calls(self, report: Report, calls: Sequence[Call]) -> Report:
        described = [replace(call, schema=self._schemas.get(call.name)) for call in calls]
        return self.guard.check_calls(report, described, self.sources)

    def _reports(self, texts: Mapping[int, str]) -> dict[int, Report]:
        return self.with_calls(
            {c: self._check(text) for c, text in texts.items() if not is_blank(text)}
        )

    def with_calls(self, reports: Mapping[int, Report]) -> dict[int, Report]:
        """Add the verdicts on each choice's tool calls to the reports on the texts."""
        return dict(reports) | {
            choice: self._check_calls(reports.get(choice) or _silent(""), calls)
            for choice, calls in self.calls.calls().items()
        }

    def annotate(self, texts: Mapping[int, str]) -> None:
        """Report on text that the caller gets in any case: now, later, or not at all."""

        def check() -> None:
            self.publish(self._reports(texts))

        if self._unreadable:
            self.fail(texts, self._unreadable)
        elif not self.guard.is_sampled():
            self.fail(texts, "Not checked: it was left out of the sample.")
        elif not self.guard.settings.background:
            check()
        else:
            self.ticket.in_background = True
            if not self.guard.in_background(check):
                self.fail(texts, "Not checked: the background queue is full. Raise `queue_size`.")

    def settle(
        self, reports: Mapping[int, Report], sent: Mapping[int, int], is_replaceable: bool = False
    ) -> dict[int, Outcome]:
        """Apply the policy to each choice. A provider's own error is left to reach the caller."""
        ask = self._ask if self._send else None
        outcomes, final = (
            {},
            dict(reports) if self._provider_failed else self._with_textless(reports),
        )
        try:
            for choice, report in final.items():
                try:
                    calls, start = self.calls.calls().get(choice, ()), sent.get(choice, 0)
                    policy = Policy(self.guard, self._check, ask, calls, start, is_replaceable)
                    outcome = policy.apply(report)
                    if outcome.text != report.response and self._breaks_form(report, outcome):
                        raise blocked(report)
                except BlockedError as error:
                    final[choice] = error.report
                    raise
                outcomes[choice], final[choice] = outcome, outcome.report
                if choice == 0 and outcome.report.action == "retried":
                    self.retry = self._last_reply
        finally:
            self.publish(final)
        return outcomes

    def _breaks_form(self, draft: Report, outcome: Outcome) -> bool:
        """The caller's parser would fail on such a text, with an error that tells them nothing."""
        schema = self.dialect.schema(self._request)
        if outcome.calls and not outcome.text:
            return False
        is_answer = is_json(draft.response) or bool(draft.flagged_calls and not outcome.calls)
        return schema is not None and is_answer and not fits(outcome.text, schema)

    def fail(self, texts: Mapping[int, str], error: str) -> None:
        self.publish(
            {choice: unchecked(text, error) for choice, text in (texts or {0: ""}).items()}
        )

    def stop(self) -> None:
        """Give a stream that was closed early its error report."""
        if not self.ticket.in_background:
            self.fail({}, STOPPED)

    def _with_textless(self, reports: Mapping[int, Report]) -> dict[int, Report]:
        """A choice with no text passes only if it is known to hold something else."""
        final = dict(reports)
        for choice in range(max([0, *reports, *self._skipped]) + 1):
            if self._provider_failed:
                final.setdefault(choice, unchecked("", "Not checked: the provider sent an error."))
            elif choice in self._skipped:
                final.setdefault(choice, _silent(""))
            else:
                final.setdefault(choice, unchecked("", _NO_TEXT))
        return final

    def publish(self, reports: Mapping[int, Report]) -> None:
        if self.ticket.reports.done():
            return
        final = sorted(self._with_textless(reports).items())
        shown = [self._with_skips(choice, report) for choice, report in final]
        self.ticket.reports.set_result(shown)
        self.guard.publish(shown, self._answered or time.time_ns())

    def _with_skips(self, choice: int, report: Report) -> Report:
        end, kinds = len(report.response), self._skipped.get(choice, ())
        skips = [Skip(text="", start=end, end=end, reason=kind) for kind in kinds]
        return report.model_copy(update={"skipped": [*report.skipped, *skips]}) if skips else report

    def _ask(self, answer: str, instruction: str) -> tuple[str, Sequence[Call]]:
        assert self._send
        self._last_reply = self._send(self.dialect.follow_up(self._request, answer, instruction))
        texts = self._read(self._last_reply, calls := Gathered())[1]
        return texts.get(0, ""), calls.calls().get(0, ())
