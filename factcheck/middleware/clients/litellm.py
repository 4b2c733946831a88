"""LiteLLM: the module, a `Router`, or their `completion` and `acompletion`."""

from collections.abc import Callable
from functools import wraps
from inspect import iscoroutinefunction
from typing import Any

from wrapt import ObjectProxy

from ...inputs.dialects import CHAT, Json
from ..exchange import Exchange, through_the_loop
from ..guard import Guard
from ..streams import agated, gated

_CHECKED = ("completion", "acompletion")
_GENERATES = (
    "completion",
    "responses",
    "messages",
    "generate_content",
    "batch",
    "interactions",
    "anthropic",
    "realtime",
)
_ACCOUNTS = ("cost", "token", "exception")


class _Stream(ObjectProxy):  # type: ignore[type-arg]
    def __init__(self, stream: Any, exchange: Exchange) -> None:
        super().__init__(stream)
        self._self_sync, self._self_async = gated(exchange, stream), agated(exchange, stream)

    def __iter__(self) -> "_Stream":
        return self

    def __aiter__(self) -> "_Stream":
        return self

    def __next__(self) -> Any:
        return next(self._self_sync)

    async def __anext__(self) -> Any:
        return await anext(self._self_async)

    def close(self) -> None:
        self._self_sync.close()
        getattr(self.__wrapped__.completion_stream, "close", lambda: None)()

    async def aclose(self) -> None:
        await self._self_async.aclose()
        await self.__wrapped__.aclose()


def _request(arguments: tuple[Any, ...], settings: dict[str, Any]) -> Json:
    return dict(zip(("model", "messages"), arguments, strict=False)) | settings


def _called(
    complete: Callable[..., Any], arguments: tuple[Any, ...], settings: Json, changes: Json
) -> Any:
    """Make the caller's call, with any changed messages where the caller put theirs."""
    if changes and arguments[1:]:
        return complete(arguments[0], changes["messages"], *arguments[2:], **settings)
    return complete(*arguments, **settings | changes)


def _attached(exchange: Exchange, result: Any) -> Any:
    exchange.ticket.attach(result)
    return result


def _wrap_completion(complete: Callable[..., Any], guard: Guard) -> Callable[..., Any]:
    @wraps(complete)
    def call(*arguments: Any, **settings: Any) -> Any:
        request = _request(arguments, settings)
        exchange = Exchange(guard, CHAT, request, lambda again: complete(**again))
        result = _called(complete, arguments, settings, exchange.ground())
        if settings.get("stream"):
            return _attached(exchange, _Stream(result, exchange))
        exchange.complete(result)
        return _attached(exchange, result)

    @wraps(complete)
    async def acall(*arguments: Any, **settings: Any) -> Any:
        send = through_the_loop(lambda again: complete(**again))
        request = _request(arguments, settings)
        exchange = Exchange(guard, CHAT, request, send)
        result = await _called(complete, arguments, settings, await exchange.aground())
        if settings.get("stream"):
            return _attached(exchange, _Stream(result, exchange))
        await exchange.acomplete(result)
        return _attached(exchange, result)

    return acall if iscoroutinefunction(complete) else call


class _Client(ObjectProxy):  # type: ignore[type-arg]
    def __init__(self, client: Any, guard: Guard) -> None:
        super().__init__(client)
        self._self_guard = guard

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.__wrapped__, name)
        if name in _CHECKED:
            return _wrap_completion(found, self._self_guard)
        generates = any(word in name for word in _GENERATES) and not any(
            word in name for word in _ACCOUNTS
        )
        if generates and (callable(found) or name == "anthropic"):
            self._self_guard.cannot_check(f"litellm's {name}")
        return found


def wrap_client(client: Any, guard: Guard) -> Any:
    name = getattr(client, "__name__", "")
    if name in _CHECKED:
        return _wrap_completion(client, guard)
    if callable(client):
        guard.cannot_check(f"litellm's {name}")
        return client
    return _Client(client, guard)
