"""Work on another thread, which stops once nobody waits for it."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

from ..checker import Checker
from ..errors import FactcheckError
from ..inputs.conversation import Sources
from ..reports import Report
from ..system.limits import MAX_RESPONSE

Result = TypeVar("Result")

PIECE = 2000
"""Characters that are checked between two looks at whether anyone still waits."""

# Our own threads: they wait on the event loop, whose default threads it needs to look up hosts.
_threads = ThreadPoolExecutor(64, "factcheck-async")
_given_up: ContextVar[Future[None] | None] = ContextVar("factcheck_given_up", default=None)
_winding_down: set[Future[Any]] = set()


class AbandonedError(FactcheckError):
    def __init__(self) -> None:
        super().__init__("Not checked: the caller stopped waiting.")


def winding_down() -> int:
    """Count the threads that are still busy with work that nobody waits for."""
    return len(_winding_down)


@contextmanager
def started(threads: Executor, work: Callable[[], Result]) -> Iterator[Future[Result]]:
    """Start `work`. Leaving the block before it is done tells it to stop."""
    given_up: Future[None] = Future()
    context = copy_context()
    context.run(_given_up.set, given_up)
    future = threads.submit(context.run, work)
    try:
        yield future
    finally:
        if not (future.cancel() or future.done()):
            _winding_down.add(future)
            future.add_done_callback(_winding_down.discard)
            given_up.set_result(None)


def _stop_if_abandoned() -> None:
    if (given_up := _given_up.get()) and given_up.done():
        raise AbandonedError


async def off_the_loop(work: Callable[[], Result]) -> Result:
    with started(_threads, work) as future:
        return await asyncio.wrap_future(future)


def through_the_loop(send: Callable[[Any], Awaitable[Result]]) -> Callable[[Any], Result]:
    """Let the policy, which runs on a thread, call an asynchronous client."""
    loop = asyncio.get_running_loop()

    async def call(request: Any) -> Result:
        return await send(request)

    def wait_for(request: Any) -> Result:
        _stop_if_abandoned()
        reply = asyncio.run_coroutine_threadsafe(call(request), loop)
        if given_up := _given_up.get():
            given_up.add_done_callback(lambda _: reply.cancel())
        return reply.result()

    return wait_for


def check_while_wanted(checker: Checker, text: str, sources: Sources) -> Report:
    """Check a long text as a stream, which gives the same verdicts and can stop on the way."""
    context, kg, question = sources
    _stop_if_abandoned()
    if not (_given_up.get() and PIECE < len(text) <= MAX_RESPONSE):
        return checker.check(text, context=context, kg=kg, question=question)
    stream = checker.stream(context=context, kg=kg, question=question)
    for start in range(0, len(text), PIECE):
        _stop_if_abandoned()
        stream.feed(text[start : start + PIECE])
    stream.close()
    return stream.report()
