"""LiteLLM: the module, a `Router`, a `LiteLLM`, or their `completion` and `acompletion`."""

import re
from collections.abc import AsyncIterator, Callable, Iterator
from enum import Enum
from functools import wraps
from inspect import iscoroutinefunction
from typing import Any

import litellm
from litellm.main import AsyncCompletions, Completions
from pydantic import BaseModel
from wrapt import ObjectProxy

from ...inputs.dialects import CHAT, Json
from ..exchange import Exchange
from ..guard import Guard, require_hooks
from ..streams import agated, gated
from ..threads import through_the_loop

_CHECKED = ("completion", "acompletion")
_CLIENTS = (litellm.Router, litellm.LiteLLM)
_DATA = (str, bytes, int, float, list, tuple, set, frozenset, dict, Enum, BaseModel, type(None))
# Whatever else can be called is refused.
_NO_ANSWERS = re.compile(
    r"a?(embedding|moderation|rerank|speech|transcription|image_(generation|edit|variation))"
    r"|a?count_tokens|token_counter|encode|decode|trim_messages|create_(pretrained_)?tokenizer"
    r"|completion_cost|cost_per_token|supports_\w+|stream_chunk_builder|function_to_dict"
    r"|get_(model|deployment|available_deployment|supported|valid)\w*|register_model"
    r"|get_(llm_provider|max_tokens|settings)|validate_environment|_?turn_on_(debug|json)"
    r"|(add|delete|upsert)_deployment|set_model_list|(update_)?settings|reset|discard"
    r"|(enable|disable|update|flush)_cache|close_litellm_async_clients"
    r"|Cache|BudgetManager|CustomLogger|CustomLLM|CustomStreamWrapper"
)
_OF_A_STREAM = ("model", "custom_llm_provider", "hidden_params")


class _Stream(ObjectProxy):  # type: ignore[type-arg]
    def __init__(self, stream: Any, exchange: Exchange) -> None:
        super().__init__(stream)
        self._self_sync, self._self_async = gated(exchange, stream), agated(exchange, stream)
        self._self_guard = exchange.guard

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.__wrapped__, name)
        if self._self_guard.withholds and not (name.startswith("_") or name in _OF_A_STREAM):
            self._self_guard.cannot_check(f"a stream's {name}")  # such as its raw `chunks`
        return found

    def __enter__(self) -> "_Stream":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    async def __aenter__(self) -> "_Stream":
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.aclose()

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
        if isinstance(result, Iterator | AsyncIterator):
            return _attached(exchange, _Stream(result, exchange))
        return _attached(exchange, exchange.complete(result))

    @wraps(complete)
    async def acall(*arguments: Any, **settings: Any) -> Any:
        send = through_the_loop(lambda again: complete(**again))
        request = _request(arguments, settings)
        exchange = Exchange(guard, CHAT, request, send)
        result = await _called(complete, arguments, settings, await exchange.aground())
        if isinstance(result, Iterator | AsyncIterator):
            return _attached(exchange, _Stream(result, exchange))
        return _attached(exchange, await exchange.acomplete(result))

    return acall if iscoroutinefunction(complete) else call


class _Screened(ObjectProxy):  # type: ignore[type-arg]
    """A module or an object, through which only what is checked or harmless can be reached."""

    def __init__(self, client: Any, guard: Guard) -> None:
        super().__init__(client)
        self._self_guard = guard

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.__wrapped__, name)
        return found if name.startswith("_") else _screened(name, found, self._self_guard)


class _ClientType(_Screened):
    """A class whose instances come wrapped."""

    def __call__(self, *arguments: Any, **settings: Any) -> Any:
        return _Screened(self.__wrapped__(*arguments, **settings), self._self_guard)

    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(instance, self.__wrapped__)

    def __mro_entries__(self, bases: object) -> tuple[type]:
        self._self_guard.cannot_check(f"a subclass of litellm's {self.__wrapped__.__name__}")
        return (self.__wrapped__,)


def _screened(name: str, found: Any, guard: Guard) -> Any:
    if isinstance(found, Completions | AsyncCompletions):
        # `chat.completions.create` hands its arguments on to this `completion`.
        require_hooks(found, "params", "router_obj")
        completer: Any = _Screened(found.router_obj or litellm, guard)
        return type(found)(found.params, completer)
    if isinstance(found, _DATA):
        return found
    if not callable(found):
        return _Screened(found, guard)
    if name in _CHECKED:
        return _wrap_completion(found, guard)
    if isinstance(found, type) and issubclass(found, _CLIENTS):
        return _ClientType(found, guard)
    is_data = isinstance(found, type) and issubclass(found, (*_DATA, BaseException))
    if not (is_data or _NO_ANSWERS.fullmatch(name)):
        guard.cannot_check(f"litellm's {name}")
    return found


def wrap_client(client: Any, guard: Guard) -> Any:
    if isinstance(owner := getattr(client, "__self__", None), Completions | AsyncCompletions):
        return getattr(_screened("completions", owner, guard), client.__name__)
    return _screened(getattr(client, "__name__", ""), client, guard)
