"""Google's GenAI client. Models and chats, sync and async, all go through its API client."""

import copy
import json
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing
from typing import Any

from google.genai import types
from google.genai.client import AsyncClient
from wrapt import ObjectProxy

from ...inputs.dialects import GEMINI, Json
from ..exchange import Exchange, through_the_loop
from ..guard import Guard
from ..streams import agated, gated
from ..tickets import HEADER

_UNCHECKED = ("live", "interactions", "agents", "batches", "decisions")


class _Api(ObjectProxy):  # type: ignore[type-arg]
    def __init__(self, api: Any, guard: Guard) -> None:
        super().__init__(api)
        self._self_guard = guard

    def _begin(self, path: str, body: Json, options: Any, asynchronous: bool) -> Exchange | None:
        if "generatecontent" not in path.lower() or "batch" in path.rpartition(":")[2].lower():
            return None
        api, single = self.__wrapped__, f"{path.rpartition(':')[0]}:generateContent"

        def send(request: Json) -> Json:
            return json.loads(api.request("post", single, request, options).body)

        async def asend(request: Json) -> Json:
            return json.loads((await api.async_request("post", single, request, options)).body)

        return Exchange(
            self._self_guard, GEMINI, dict(body), through_the_loop(asend) if asynchronous else send
        )

    def request(self, method: str, path: str, body: Json, http_options: Any = None) -> Any:
        exchange = self._begin(path, body, http_options, asynchronous=False)
        body = body | exchange.ground() if exchange else body
        response = self.__wrapped__.request(method, path, body, http_options)
        if exchange is None:
            return response
        exchange.complete(payload := json.loads(response.body or "{}"))
        return _response(exchange, response.headers, payload)

    async def async_request(
        self, method: str, path: str, body: Json, http_options: Any = None
    ) -> Any:
        exchange = self._begin(path, body, http_options, asynchronous=True)
        body = body | await exchange.aground() if exchange else body
        response = await self.__wrapped__.async_request(method, path, body, http_options)
        if exchange is None:
            return response
        await exchange.acomplete(payload := json.loads(response.body or "{}"))
        return _response(exchange, response.headers, payload)

    def request_streamed(
        self, method: str, path: str, body: Json, http_options: Any = None
    ) -> Iterator[Any]:
        exchange = self._begin(path, body, http_options, asynchronous=False)
        body = body | exchange.ground() if exchange else body
        chunks: Iterator[Any] = self.__wrapped__.request_streamed(method, path, body, http_options)
        if exchange is None:
            return chunks
        headers: dict[str, str] = {}
        events = (headers.update(chunk.headers) or json.loads(chunk.body) for chunk in chunks)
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
                    yield json.loads(chunk.body)

        if exchange is None:
            return chunks
        return (_response(exchange, headers, event) async for event in agated(exchange, events()))


def _response(exchange: Exchange, headers: Any, payload: Json) -> Any:
    """The SDK copies these headers onto what it returns, so they can carry the report's key."""
    return types.HttpResponse(
        headers={**headers, HEADER: exchange.ticket.key()}, body=json.dumps(payload)
    )


class _Client(ObjectProxy):  # type: ignore[type-arg]
    def __init__(self, client: Any, guard: Guard, original: Any) -> None:
        super().__init__(client)
        # The original closes the connections that both share when it is collected.
        self._self_guard, self._self_original = guard, original

    def __getattr__(self, name: str) -> Any:
        if name in _UNCHECKED:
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
    api: Any = _Api(client._api_client, guard)
    if isinstance(client, AsyncClient):
        return _Client(AsyncClient(api), guard, client)
    wrapped = copy.copy(client)
    wrapped.__class__ = type("Client", (type(client),), {"__del__": lambda self: None})
    wrapped._api_client, wrapped._models, wrapped._aio = (
        api,
        type(client.models)(api),
        AsyncClient(api),
    )
    return _Client(wrapped, guard, client)
