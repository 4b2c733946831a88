"""OpenAI's and Anthropic's clients, which share a design.

Every method, helper and raw response goes through `request` and `_process_response`. The HTTP
body is checked there, before the SDK parses it, so all of its types stay as they are.
"""

import json
import re
import sys
from collections.abc import AsyncIterator, Iterator
from contextvars import ContextVar
from functools import cache, partial
from inspect import iscoroutinefunction
from types import ModuleType
from typing import Any

from ...errors import SettingsError
from ...inputs.dialects import CHAT, MESSAGES, RESPONSES, Dialect, Json
from ..exchange import Exchange, Send, through_the_loop
from ..guard import Guard
from ..sse import achecked_bytes, checked_bytes

_DIALECTS = {
    "/chat/completions": CHAT,
    "/completions": CHAT,
    "/responses": RESPONSES,
    "/v1/messages": MESSAGES,
}
_UNCHECKED = re.compile(
    r"post .*/(?:batches|runs|submit_tool_outputs|decisions|complete"
    r"|realtime/.*|live/.*|sessions(?:/.*)?)"
    r"|get .*/(?:responses/[^/]+|chat/completions(?:/[^/]+)?"
    r"|threads/.*/messages|batches/.*/results)"
)
_exchange: ContextVar[Exchange | None] = ContextVar("factcheck_exchange", default=None)


class _CarriedError(Exception):
    """Takes an error past the SDK's retry loop, which would pay for the first answer again."""


def wrap_client(client: Any, guard: Guard) -> Any:
    client = getattr(client, "factcheck_inner", client)  # wrapping again replaces the settings
    mixin = _Async if iscoroutinefunction(client.request) else _Sync
    # The SDK's `copy` builds whatever class it is called on, with all of the client's settings.
    template: Any = object.__new__(_subclass(mixin, client.__class__))
    vars(template).update(vars(client))
    wrapped = type(client).copy(template)
    wrapped.factcheck_guard, wrapped.factcheck_inner = guard, client
    return wrapped


@cache
def _subclass(mixin: type, client_type: type) -> type:
    return type(client_type.__name__, (mixin, client_type), {})


class _Common:
    factcheck_guard: Guard
    factcheck_inner: Any

    def copy(self, **settings: Any) -> Any:
        return wrap_client(self.factcheck_inner.copy(**settings), self.factcheck_guard)

    with_options = copy

    @property
    def websocket_base_url(self) -> Any:
        """Read only when a WebSocket is about to open."""
        if "factcheck_guard" in vars(self):
            self.factcheck_guard.cannot_check("a WebSocket connection")
        return vars(self).get("websocket_base_url")

    @websocket_base_url.setter
    def websocket_base_url(self, url: Any) -> None:
        vars(self)["websocket_base_url"] = url

    def _begin(self, options: Any, send: Send) -> Exchange | None:
        path = str(options.url).partition("?")[0]
        dialect: Dialect | None = _DIALECTS.get(path) if options.method.lower() == "post" else None
        if dialect is None:
            if _UNCHECKED.fullmatch(f"{options.method.lower()} {path}"):
                self.factcheck_guard.cannot_check(path)
            return None
        return Exchange(self.factcheck_guard, dialect, _body(options), send)

    def _again(self, options: Any, body: Json) -> Any:
        headers = {
            k: v
            for k, v in (options.headers or {}).items()
            if not k.lower().startswith("x-stainless")
        }
        settings = {"headers": headers, "params": options.params, "timeout": options.timeout}
        return self.factcheck_inner.post(options.url, body=body, cast_to=object, options=settings)


def _body(options: Any) -> Json:
    """Return the request as it will be sent: plain JSON, whatever models the caller passed."""
    merged = {**(options.json_data or {}), **(options.extra_json or {})}
    return json.loads(
        json.dumps(
            merged,
            default=lambda v: v.model_dump(mode="json") if hasattr(v, "model_dump") else None,
        )
    )


def _amend(options: Any, changes: Json) -> None:
    if changes:
        options.extra_json = {**(options.extra_json or {}), **changes}


def _replaced(response: Any, **content: Any) -> Any:
    stale = ("content-length", "content-encoding", "transfer-encoding")
    headers = [(name, value) for name, value in response.headers.items() if name not in stale]
    return type(response)(
        response.status_code, headers=headers, request=response.request, **content
    )


def _is_stream(response: Any, stream: bool) -> bool:
    kind = response.headers.get("content-type", "")
    if "amazon.eventstream" in kind:
        raise SettingsError("factcheck cannot read Bedrock's streams. Leave `stream` out.")
    return "event-stream" in kind or (stream and "json" not in kind)


def _http_library(response: Any) -> ModuleType:
    return sys.modules[type(response).__module__.partition(".")[0]]


class _Body:
    def __init__(self, exchange: Exchange, upstream: Any) -> None:
        self._exchange, self._upstream = exchange, upstream

    def _stop(self) -> None:
        if not self._exchange.ticket.in_background:
            self._exchange.fail({}, "Not checked: the stream stopped before its end.")


class _SyncBody(_Body):
    def __iter__(self) -> Iterator[bytes]:
        try:
            yield from checked_bytes(self._exchange, self._upstream.iter_bytes())
        finally:
            self._upstream.close()

    def close(self) -> None:
        self._upstream.close()
        self._stop()


class _AsyncBody(_Body):
    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            async for data in achecked_bytes(self._exchange, self._upstream.aiter_bytes()):
                yield data
        finally:
            await self._upstream.aclose()

    async def aclose(self) -> None:
        await self._upstream.aclose()
        self._stop()


def _attach(exchange: Exchange, response: Any, result: Any) -> Any:
    exchange.ticket.attach(response)
    exchange.ticket.attach(result)
    return result


class _Sync(_Common):
    def request(self, cast_to: Any, options: Any, **settings: Any) -> Any:
        if exchange := self._begin(options, partial(self._again, options)):
            _amend(options, exchange.ground())
        token = _exchange.set(exchange)
        try:
            return super().request(cast_to, options, **settings)  # type: ignore[misc]
        except _CarriedError as carried:
            raise carried.args[0] from None
        finally:
            _exchange.reset(token)

    def _process_response(self, *, response: Any, **settings: Any) -> Any:
        process = partial(super()._process_response, **settings)  # type: ignore[misc]
        if (exchange := _exchange.get()) is None or not response.is_success:
            return process(response=response)
        if _is_stream(response, settings["stream"]):
            body = _subclass(_SyncBody, _http_library(response).SyncByteStream)
            response = _replaced(response, stream=body(exchange, response))
        else:
            payload = json.loads(response.read())
            try:
                response = (
                    _replaced(response, json=payload) if exchange.complete(payload) else response
                )
            except Exception as error:
                raise _CarriedError(error) from None
        return _attach(exchange, response, process(response=response))


class _Async(_Common):
    async def request(self, cast_to: Any, options: Any, **settings: Any) -> Any:
        if exchange := self._begin(options, through_the_loop(partial(self._again, options))):
            _amend(options, await exchange.aground())
        token = _exchange.set(exchange)
        try:
            return await super().request(cast_to, options, **settings)  # type: ignore[misc]
        except _CarriedError as carried:
            raise carried.args[0] from None
        finally:
            _exchange.reset(token)

    async def _process_response(self, *, response: Any, **settings: Any) -> Any:
        process = partial(super()._process_response, **settings)  # type: ignore[misc]
        if (exchange := _exchange.get()) is None or not response.is_success:
            return await process(response=response)
        if _is_stream(response, settings["stream"]):
            body = _subclass(_AsyncBody, _http_library(response).AsyncByteStream)
            response = _replaced(response, stream=body(exchange, response))
        else:
            payload = json.loads(await response.aread())
            try:
                response = (
                    _replaced(response, json=payload)
                    if await exchange.acomplete(payload)
                    else response
                )
            except Exception as error:
                raise _CarriedError(error) from None
        return _attach(exchange, response, await process(response=response))
