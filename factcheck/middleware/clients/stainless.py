"""OpenAI's and Anthropic's clients, which share a design.

Every method, helper and raw response goes through `request` and `_process_response`. The HTTP
body is checked there, before the SDK parses it, so all of its types stay as they are. A client's
middleware may join several replies into one, so then the check waits for what the last one gives.
"""

import copy
import json
import posixpath
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from inspect import iscoroutinefunction
from types import ModuleType
from typing import Any

from ...errors import SettingsError
from ...inputs.dialects import Dialect, Json
from ..exchange import Exchange, Send
from ..guard import Guard, missing_hook, require_hooks
from ..sse import achecked_bytes, checked_bytes, decoded
from ..threads import through_the_loop
from .routes import dialect_of, gives_no_answer

_exchange: ContextVar[Exchange | None] = ContextVar("factcheck_exchange", default=None)


class _CarriedError(Exception):
    """Takes an error past the SDK's retry loop, which would pay for the first answer again."""


def wrap_client(client: Any, guard: Guard) -> Any:
    client = getattr(client, "factcheck_inner", client)  # wrapping again replaces the settings
    require_hooks(client, "request", "_process_response", "_prepare_url")
    if hasattr(client, "middleware"):
        require_hooks(client, "_finalize_middleware_result")
    if hasattr(type(client), "realtime"):
        require_hooks(client, "websocket_base_url")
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

    def _dialect(self, options: Any) -> Dialect | None:
        """Return the dialect of a route that is checked. Refuse one that is not known."""
        inner, method = self.factcheck_inner, options.method.lower()
        path = posixpath.normpath(inner._prepare_url(options.url).path)
        # Azure leaves a base URL's deployment out of some paths, so a relative URL says more.
        given = posixpath.normpath(f"/{options.url.partition('?')[0].lstrip('/')}")
        route = (
            path.removeprefix(inner.base_url.path.rstrip("/")) if "://" in options.url else given
        )
        if gives_no_answer(method, route):
            return None
        if (dialect := dialect_of(method, path)) is None:
            self.factcheck_guard.cannot_check(route)
        return dialect

    def _begin(self, dialect: Dialect, options: Any, send: Send) -> Exchange:
        guard, body = self.factcheck_guard, _body(options)
        if guard.withholds and body.get("background") and not body.get("stream"):
            guard.cannot_check("a background response")  # only `retrieve` would give its text
        return Exchange(guard, dialect, body, send if body else None)

    def _again(self, options: Any, body: Json) -> Any:
        headers = {
            name: value
            for name, value in (options.headers or {}).items()
            if "stainless" not in name.lower() and name.lower() != "idempotency-key"
        }
        changes = {"json_data": body, "extra_json": None, "headers": headers}
        changes |= {"idempotency_key": None, "post_parser": lambda reply: reply}
        return self.factcheck_inner.request(object, options.model_copy(update=changes))

    def _unchained(self) -> Exchange | None:
        return None if getattr(self, "middleware", None) else _exchange.get()

    def _as_response(self, result: Any, request: Any, kind: str) -> Any:
        """Return what middleware gave, such as a cached message, as a response yet to be parsed."""
        if hasattr(result, "http_response"):
            response = copy.copy(result)
            response._parsed_by_type = {}
            return response
        if not hasattr(result, "to_json"):
            return None
        sent = self.factcheck_inner._build_request(request.options)
        return getattr(sys.modules["anthropic"], kind)(
            raw=_http_library(sent).Response(200, content=result.to_json(), request=sent),
            cast_to=request.cast_to,
            client=self,
            stream=False,
            stream_cls=None,
            options=request.options,
        )


def _body(options: Any) -> Json:
    """Return the request as it will be sent: plain JSON, whatever models the caller passed."""
    given = options.json_data or {}
    merged = {
        **(given if isinstance(given, dict) else _plain(given) or {}),
        **(options.extra_json or {}),
    }
    kept = {k: v for k, v in merged.items() if type(v).__name__ not in ("Omit", "NotGiven")}
    return json.loads(json.dumps(kept, default=_plain))


def _plain(value: Any) -> Json:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", exclude_unset=True, by_alias=True)
    return None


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


class _SyncBody(_Body):
    def __iter__(self) -> Iterator[bytes]:
        try:
            yield from checked_bytes(self._exchange, self._upstream.iter_bytes())
        finally:
            self._upstream.close()

    def close(self) -> None:
        self._upstream.close()
        self._exchange.stop()


class _AsyncBody(_Body):
    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            async for data in achecked_bytes(self._exchange, self._upstream.aiter_bytes()):
                yield data
        finally:
            await self._upstream.aclose()

    async def aclose(self) -> None:
        await self._upstream.aclose()
        self._exchange.stop()


def _rewritten(response: Any, payload: Json) -> Any:
    if payload == decoded(response.content):
        return response
    return _replaced(response, content=json.dumps(payload))


@contextmanager
def _carried() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise _CarriedError(error) from None


@contextmanager
def _during(exchange: Exchange | None) -> Iterator[None]:
    token = _exchange.set(exchange)
    try:
        yield
    except _CarriedError as carried:
        raise carried.args[0] from None
    finally:
        _exchange.reset(token)


def _vouched(client: Any, exchange: Exchange | None, result: Any) -> Any:
    """Return the result only if its body came past us, whatever the SDK has become."""
    if exchange:
        if not exchange.ticket.is_attached:
            raise missing_hook(client, "_process_response")
        exchange.ticket.attach(result)
    return result


def _attached(exchange: Exchange, response: Any) -> Any:
    exchange.ticket.attach(response)
    return response


def _unread(exchange: Exchange, result: Any) -> Any:
    exchange.cannot_read(f"the {type(result).__name__} that the client's middleware gave")
    exchange.annotate({})
    return _attached(exchange, result)


class _Sync(_Common):
    def request(self, cast_to: Any, options: Any, **settings: Any) -> Any:
        exchange = None
        if dialect := self._dialect(options):
            if prepare := getattr(self, "_copy_and_prepare", None):  # it reads iterators, once
                options = prepare(options)
            exchange = self._begin(dialect, options, partial(self._again, options))
            _amend(options, exchange.ground())
        with _during(exchange):
            result = super().request(cast_to, options, **settings)  # type: ignore[misc]
        return _vouched(self, exchange, result)

    def _checked(self, exchange: Exchange, response: Any, stream: bool) -> Any:
        if _is_stream(response, stream):
            body = _subclass(_SyncBody, _http_library(response).SyncByteStream)
            return _attached(exchange, _replaced(response, stream=body(exchange, response)))
        payload = decoded(response.read())
        with _carried():
            return _attached(exchange, _rewritten(response, exchange.complete(payload)))

    def _process_response(self, *, response: Any, **settings: Any) -> Any:
        if exchange := self._unchained():
            response = self._checked(exchange, response, settings["stream"])
        return super()._process_response(response=response, **settings)  # type: ignore[misc]

    def _finalize_middleware_result(self, result: Any, request: Any) -> Any:
        if exchange := _exchange.get():
            if (response := self._as_response(result, request, "APIResponse")) is None:
                return _unread(exchange, result)
            response.http_response = self._checked(exchange, response.http_response, request.stream)
            result = response
        return super()._finalize_middleware_result(result, request)  # type: ignore[misc]


class _Async(_Common):
    async def request(self, cast_to: Any, options: Any, **settings: Any) -> Any:
        exchange = None
        if dialect := self._dialect(options):
            if prepare := getattr(self, "_copy_and_prepare", None):
                options = await prepare(options)
            send = through_the_loop(partial(self._again, options))
            exchange = self._begin(dialect, options, send)
            _amend(options, await exchange.aground())
        with _during(exchange):
            result = await super().request(cast_to, options, **settings)  # type: ignore[misc]
        return _vouched(self, exchange, result)

    async def _checked(self, exchange: Exchange, response: Any, stream: bool) -> Any:
        if _is_stream(response, stream):
            body = _subclass(_AsyncBody, _http_library(response).AsyncByteStream)
            return _attached(exchange, _replaced(response, stream=body(exchange, response)))
        payload = decoded(await response.aread())
        with _carried():
            return _attached(exchange, _rewritten(response, await exchange.acomplete(payload)))

    async def _process_response(self, *, response: Any, **settings: Any) -> Any:
        if exchange := self._unchained():
            response = await self._checked(exchange, response, settings["stream"])
        return await super()._process_response(response=response, **settings)  # type: ignore[misc]

    async def _finalize_middleware_result(self, result: Any, request: Any) -> Any:
        if exchange := _exchange.get():
            if (response := self._as_response(result, request, "AsyncAPIResponse")) is None:
                return _unread(exchange, result)
            raw = response.http_response
            response.http_response, result = (
                await self._checked(exchange, raw, request.stream),
                response,
            )
        return await super()._finalize_middleware_result(result, request)  # type: ignore[misc]
