"""Any function that returns text or yields it in pieces, sync or async."""

import inspect
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing
from functools import partial, wraps
from typing import Any

from ...errors import InputError
from ...inputs.conversation import using
from ...inputs.dialects import PLAIN, Json
from ..exchange import Exchange, Send
from ..guard import Guard
from ..streams import agated, gated
from ..threads import through_the_loop

_PROMPTS = ("messages", "question", "prompt", "query")


class CheckedText(str):
    """An ordinary string, except that `report_of` knows it."""


class _Call:
    """Reads a call's arguments: a prompt or messages, and a reference named `context` or `kg`."""

    def __init__(
        self, function: Callable[..., Any], arguments: tuple[Any, ...], named: dict[str, Any]
    ) -> None:
        self._function, self._as_called = function, partial(function, *arguments, **named)
        self._bound = inspect.signature(function).bind(*arguments, **named)
        given = self._bound.arguments
        texts = (
            name
            for name, value in given.items()
            if isinstance(value, str) and name not in ("context", "kg")
        )
        self._prompt = next((name for name in _PROMPTS if name in given), None) or next(texts, None)

    def begin(self, guard: Guard, send: Send) -> Exchange:
        given = self._bound.arguments
        prompt = given.get(self._prompt or "")
        messages = prompt if isinstance(prompt, list) else [{"role": "user", "content": prompt}]
        with using(context=given.get("context"), kg=given.get("kg")):
            return Exchange(guard, PLAIN, {"messages": messages}, send if self._prompt else None)

    def first(self, changes: Json) -> Any:
        """Call the function, with the grounded prompt if there is one."""
        if not changes or not self._prompt:
            return self._as_called()
        messages = changes["messages"]
        is_text = isinstance(self._bound.arguments[self._prompt], str)
        return self._with(messages[0]["content"] if is_text else messages)

    def again(self, request: Json) -> Any:
        assert self._prompt
        prompt = request["messages"]
        if isinstance(self._bound.arguments[self._prompt], str):
            asked, answer, instruction = (message["content"] for message in prompt)
            prompt = f"{asked}\n\nYour answer was:\n{answer}\n\n{instruction}"
        return self._with(prompt)

    def _with(self, prompt: object) -> Any:
        assert self._prompt
        changed = inspect.BoundArguments(self._bound.signature, self._bound.arguments.copy())
        changed.arguments[self._prompt] = prompt
        return self._function(*changed.args, **changed.kwargs)

    def send(self, request: Json) -> Json:
        reply = self.again(request)
        return _payload(reply if isinstance(reply, str) else "".join(reply))

    async def asend(self, request: Json) -> Json:
        reply = self.again(request)
        return _payload(
            await reply if inspect.isawaitable(reply) else "".join([piece async for piece in reply])
        )


def _payload(text: object) -> Json:
    if not isinstance(text, str):
        raise InputError(
            f"The wrapped function gave a {type(text).__name__}. Return text, or wrap the client."
        )
    return {"text": text}


def _text(exchange: Exchange, payload: Json) -> str:
    text = CheckedText(payload["text"])
    exchange.ticket.attach(text)
    return text


def wrap_client(function: Callable[..., Any], guard: Guard) -> Callable[..., Any]:
    @wraps(function)
    def call(*arguments: Any, **named: Any) -> str | Iterator[str]:
        made = _Call(function, arguments, named)
        exchange = made.begin(guard, made.send)
        result = made.first(exchange.ground())
        if not isinstance(result, Iterator):
            return _text(exchange, exchange.complete(_payload(result)))
        events = gated(exchange, (_payload(piece) for piece in result))
        pieces = (_text(exchange, event) for event in events if event["text"])
        exchange.ticket.attach(pieces)
        return pieces

    @wraps(function)
    async def acall(*arguments: Any, **named: Any) -> str:
        made = _Call(function, arguments, named)
        exchange = made.begin(guard, through_the_loop(made.asend))
        payload = _payload(await made.first(await exchange.aground()))
        return _text(exchange, await exchange.acomplete(payload))

    @wraps(function)
    def astream(*arguments: Any, **named: Any) -> AsyncIterator[str]:
        made = _Call(function, arguments, named)
        exchange = made.begin(guard, through_the_loop(made.asend))

        async def run() -> AsyncIterator[str]:
            upstream = made.first(await exchange.aground())
            events = agated(exchange, (_payload(piece) async for piece in upstream))
            async with aclosing(upstream), aclosing(events):
                async for event in events:
                    if event["text"]:
                        yield _text(exchange, event)

        exchange.ticket.attach(pieces := run())
        return pieces

    if inspect.isasyncgenfunction(function):
        return astream
    return acall if inspect.iscoroutinefunction(function) else call
