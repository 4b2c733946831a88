"""Google's GenAI client. Models and chats, sync and async, all go through its API client."""

import copy
import json
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing
from typing import Any

from google.genai import types
from google.genai._api_module import BaseModule
from google.genai.client import AsyncClient
from wrapt import ObjectProxy

from ...inputs.dialects import GEMINI, Json
from ..exchange import Exchange
from ..guard import Guard, missing_hook, require_hooks
from ..sse import decoded
from ..streams import agated, gated
from ..threads import through_the_loop
from ..tickets import HEADER

_HOOKS = ("request", "async_request", "request_streamed", "async_request_streamed")
_CHECKED = ("generateContent", "streamGenerateContent")
# What is known to give no answer, or to go through the hooks. The rest is refused.
_ACTIONS = """countTokens computeTokens embedContent batchEmbedContents predict predictLongRunning
    fetchPredictOperation cancel register importFile uploadToFileSearchStore""".split()
_API_METHODS = re.compile(
    r"_.*|a?close|(async_)?(upload_file|get_token_from_credentials)|get_read_only_http_options"
)
_RESOURCES = """models chats aio auth_tokens caches close aclose credentials files
    file_search_stores is_default_api_version operations tunings vertexai voices webhooks""".split()


class _Api(ObjectProxy):  # type: ignore[type-arg]
    def __init__(self, api: Any, guard: Guard) -> None:
        super().__init__(api)
        self._self_guard = guard

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.__wrapped__, name)
        if callable(found) and not _API_METHODS.fullmatch(name):
            self._self_guard.cannot_check(name)  # a download may be the results of a batch
        return found

    def _begin(self, path: str, body: Json, options: Any, asynchronous: bool) -> Exchange | None:
        # A path with no action only makes, lists, changes or deletes a resource.
        resource, colon, action = path.partition("?")[0].rpartition(":")
        if action not in _CHECKED:
            if colon and action not in _ACTIONS:
                self._self_guard.cannot_check(action)
            return None
        api, single = self.__wrapped__, f"{resource}:generateContent"

        def send(request: Json) -> Json:
            return _payload(api.request("post", single, request, options))

        async def asend(request: Json) -> Json:
            return _payload(await api.async_request("post", single, request, options))

        return Exchange(
            self._self_guard, GEMINI, dict(body), through_the_loop(asend) if asynchronous else send
        )

    def request(self, method: str, path: str, body: Json, http_options: Any = None) -> Any:
        exchange = self._begin(path, body, http_options, asynchronous=False)
        body = body | exchange.ground() if exchange else body
        response = self.__wrapped__.request(method, path, body, http_options)
        if exchange is None:
            return response
        return _response(exchange, response.headers, exchange.complete(_payload(response)))

    async def async_request(
        self, method: str, path: str, body: Json, http_options: Any = None
    ) -> Any:
        exchange = self._begin(path, body, http_options, asynchronous=True)
        body = body | await exchange.aground() if exchange else body
        response = await self.__wrapped__.async_request(method, path, body, http_options)
        if exchange is None:
            return response
        return _response(exchange, response.headers, await exchange.acomplete(_payload(response)))

    def request_streamed(
        self, method: str, path: str, body: Json, http_options: Any = None
    ) -> Iterator[Any]:
        exchange = self._begin(path, body, http_options, asynchronous=False)
        body = body | exchange.ground() if exchange else body
        chunks: Iterator[Any] = self.__wrapped__.request_streamed(method, path, body, http_options)
        if exchange is None:
            return chunks
        headers: dict[str, str] = {}
        events = (headers.update(chunk.headers) or _payload(chunk) for chunk in chunks)
        return (_response(exchange, headers, event) for event in gated(exchange, events))

    async def async_request_streamed(
        self, method: str, path: str, body: Json, http_options: Any = None
    ) -> Any:
        exchange = self._begin(path, body, http_options, asynchronous=True)
        body = body | await exchange.aground() if exchange else body
        chunks = await self.__wrapped__.async_request_streamed(method, path, body, http_options)
        headers: dict[str, str] = {}

        async def events() -> AsyncIterator[Json]:
            async with aclosing(chunks):
                async for chunk in chunks:
                    headers.update(chunk.headers)
                    yield _payload(chunk)

        if exchange is None:
            return chunks
        return (_response(exchange, headers, event) async for event in agated(exchange, events()))


def _payload(response: Any) -> Json:
    return decoded((response.body or "{}").encode())


def _response(exchange: Exchange, headers: Any, payload: Json) -> Any:
    """The SDK copies these headers onto what it returns, so they can carry the report's key."""
    body = payload.decode() if isinstance(payload, bytes) else json.dumps(payload)
    return types.HttpResponse(headers={**headers, HEADER: exchange.ticket.key()}, body=body)


class _Client(ObjectProxy):  # type: ignore[type-arg]
    def __init__(self, client: Any, guard: Guard, original: Any) -> None:
        super().__init__(client)
        # The original closes the connections that both share when it is collected.
        self._self_guard, self._self_original = guard, original

    def __getattr__(self, name: str) -> Any:
        if not (name.startswith("_") or name in _RESOURCES) and name in dir(self.__wrapped__):
            self._self_guard.cannot_check(f"client.{name}")
        found = getattr(self.__wrapped__, name)
        return _Client(found, self._self_guard, self._self_original) if name == "aio" else found

    def __enter__(self) -> "_Client":
        return self

    async def __aenter__(self) -> "_Client":
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.__wrapped__.aclose()


def wrap_client(client: Any, guard: Guard) -> Any:
    require_hooks(client, "_api_client")
    require_hooks(client._api_client, *_HOOKS)
    api: Any = _Api(client._api_client, guard)
    if isinstance(client, AsyncClient):
        return _Client(AsyncClient(api), guard, client)
    wrapped = copy.copy(client)
    wrapped.__class__ = type("Client", (type(client),), {"__del__": lambda self: None})
    wrapped._api_client, wrapped._aio = api, AsyncClient(api)
    for name, resource in vars(client).items():
        if isinstance(resource, BaseModule):
            setattr(wrapped, name, type(resource)(api))
    if any(getattr(each.models, "_api_client", None) is not api for each in (wrapped, wrapped.aio)):
        raise missing_hook(client, "_api_client")
    return _Client(wrapped, guard, client)
