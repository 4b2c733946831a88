"""The HTTP server: `/check`, and a proxy that applies the wrappers' policy to one upstream."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import httpx
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Histogram,
    generate_latest,
)
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from ..errors import BlockedError, FactcheckError, InputError
from ..inputs.conversation import using
from ..inputs.dialects import CHAT, Json
from ..inputs.row_shapes import to_row
from ..reports import Report
from ..system.files import decode, parse_json
from .exchange import Exchange, off_the_loop, through_the_loop
from .guard import Guard
from .sse import achecked_bytes, encode
from .streams import END

_LOCAL_HOSTS = ("localhost", "127.0.0.1", "[::1]")
_FORWARDED = ("openai-organization", "openai-project")


@dataclass(frozen=True)
class Limits:
    token: str | None
    max_bytes: int
    max_requests: int


def _error(status: int, message: str, kind: str = "factcheck_error") -> JSONResponse:
    headers = {"Retry-After": "1"} if status == 429 else None
    return JSONResponse({"error": {"message": message, "type": kind}}, status, headers)


class _Door:
    """Checks the token, and counts requests until their last byte has gone."""

    def __init__(self, app: ASGIApp, limits: Limits) -> None:
        self._app, self._limits, self._busy = app, limits, 0

    def _refusal(self, scope: Scope) -> Response | None:
        headers, token = Headers(scope=scope), self._limits.token
        if token:
            given = headers.get("authorization", "").removeprefix("Bearer ")
            if scope["path"] != "/health" and not secrets.compare_digest(
                given.encode(), token.encode()
            ):
                return _error(401, "Send the server's token as `Authorization: Bearer`.")
        # With no token, a web page must not reach us through the user's browser.
        elif (
            headers.get("host", "").removesuffix(f":{scope['server'][1]}")
            not in (*_LOCAL_HOSTS, scope["server"][0])
            or "origin" in headers
        ):
            return _error(
                403, "Only local programs are served. Set FACTCHECK_TOKEN to allow others."
            )
        if scope["method"] == "POST" and self._busy >= self._limits.max_requests:
            return _error(429, "Too many requests at once. Try again, or raise --max-requests.")
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (refusal := self._refusal(scope)):
            return await refusal(scope, receive, send)
        counted = scope.get("method") == "POST"
        self._busy += counted
        try:
            return await self._app(scope, receive, send)
        finally:
            self._busy -= counted


class _UpstreamError(Exception):
    """Carries the upstream's own refusal back to the client."""


class _Service:
    def __init__(self, guard: Guard, limits: Limits, upstream: str | None, key: str | None) -> None:
        self._guard, self._limits, self._upstream, self._key = guard, limits, upstream, key
        self.client = httpx.AsyncClient(timeout=httpx.Timeout(600, connect=10))
        self._registry = CollectorRegistry()
        self._responses = Counter(
            "factcheck_responses", "Responses, by outcome", ["outcome"], registry=self._registry
        )
        self._seconds = Histogram(
            "factcheck_check_seconds", "Time of a /check", registry=self._registry
        )

    def _count(self, reports: list[Report]) -> None:
        for report in reports:
            self._responses.labels(
                "error" if report.error else "passed" if report.passed else "flagged"
            ).inc()

    async def _body(self, request: Request) -> Json:
        data = bytearray()
        async for piece in request.stream():
            data += piece
            if len(data) > self._limits.max_bytes:
                raise HTTPException(
                    413, f"The request is over {self._limits.max_bytes:,} bytes. Raise --max-bytes."
                )
        if not isinstance(body := parse_json(decode(bytes(data), "request"), "request"), dict):
            raise InputError("The request is not a JSON object. Send one.")
        return body

    async def health(self) -> Response:
        return JSONResponse({"status": "ok"})

    async def metrics(self) -> Response:
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_LATEST)

    async def check(self, request: Request) -> Response:
        body = await self._body(request)
        with self._seconds.time():
            (report,) = await off_the_loop(lambda: self._guard.checker.check_many([body]))
        self._count([report])
        return Response(
            report.to_json(), 422 if report.error else 200, media_type="application/json"
        )

    async def _open(self, request: Request, body: Json) -> httpx.Response:
        headers = {name: request.headers[name] for name in _FORWARDED if name in request.headers}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        elif not self._limits.token and "authorization" in request.headers:  # else it is our token
            headers["Authorization"] = request.headers["authorization"]
        url = f"{str(self._upstream).rstrip('/')}/chat/completions"
        response = await self.client.send(
            self.client.build_request("POST", url, json=body, headers=headers), stream=True
        )
        if response.status_code != 200:
            retry = {
                name: value for name, value in response.headers.items() if name == "retry-after"
            }
            raise _UpstreamError(
                Response(await response.aread(), response.status_code, retry, "application/json")
            )
        return response

    async def proxy(self, request: Request) -> Response:
        if not self._upstream:
            raise HTTPException(404, "There is no upstream. Start the server with --upstream URL.")
        body = await self._body(request)
        given = body.pop("factcheck", None) or {}
        row = to_row({**given, "response": ""} if isinstance(given, dict) else given, "factcheck")
        if row.error:
            raise InputError(f"factcheck: {row.error}")

        async def send(again: Json) -> Json:
            return parse_json(
                (await (await self._open(request, again)).aread()).decode(), "upstream"
            )

        try:
            with using(context=row.context, kg=row.kg):
                exchange = Exchange(self._guard, CHAT, body, through_the_loop(send))
        except (AttributeError, TypeError):
            raise InputError('"messages" is not a list of chat messages. Send one.') from None
        body |= await exchange.aground()
        exchange.ticket.reports.add_done_callback(lambda done: self._count(done.result()))
        if body.get("stream"):
            return StreamingResponse(
                self._stream(exchange, await self._open(request, body)),
                media_type="text/event-stream",
            )
        await exchange.acomplete(payload := await send(body))
        return JSONResponse(payload | self._reports(exchange))

    async def _stream(self, exchange: Exchange, upstream: httpx.Response) -> AsyncIterator[bytes]:
        try:
            async for data in achecked_bytes(exchange, upstream.aiter_bytes()):
                if data != encode(END):
                    yield data
            yield encode(
                {"object": "chat.completion.chunk", "choices": []} | self._reports(exchange)
            )
            yield encode(END)
        except (FactcheckError, httpx.HTTPError, _UpstreamError, ValueError) as error:
            yield b"data: " + bytes(_failure(error).body).replace(b"\n", b"") + b"\n\n"
        finally:
            await upstream.aclose()

    def _reports(self, exchange: Exchange) -> dict[str, Any]:
        """A report holds the model's own words, so one on withheld text is cut to its verdict."""
        brief = {"version", "passed", "score", "error", "checker", "action"}
        reports = exchange.ticket.reports.result()
        return {
            "factcheck": [
                each.model_dump(mode="json", include=brief if each.action else None)
                for each in reports
            ]
        }


def _failure(error: Exception) -> Response:
    if isinstance(error, _UpstreamError):
        response: Response = error.args[0]
        return response
    if isinstance(error, BlockedError):
        return _error(
            422, str(error).removesuffix(" See this error's `report`."), "factcheck_blocked"
        )
    if isinstance(error, HTTPException):
        return _error(error.status_code, error.detail)
    if isinstance(error, FactcheckError):
        return _error(400, str(error))
    return _error(502, f"The upstream gave no answer ({type(error).__name__}).")


def make_app(guard: Guard, limits: Limits, upstream: str | None, key: str | None) -> ASGIApp:
    service = _Service(guard, limits, upstream, key)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with service.client:
            yield

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.get("/health")(service.health)
    app.get("/metrics")(service.metrics)
    app.post("/check")(service.check)
    app.post("/v1/chat/completions")(service.proxy)
    for kind in (FactcheckError, HTTPException, httpx.HTTPError, _UpstreamError):
        app.add_exception_handler(kind, lambda _, error: _failure(error))
    return _Door(app, limits)
