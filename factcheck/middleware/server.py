"""The HTTP server: `/check`, and a proxy that applies the wrappers' policy to one upstream."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import httpx
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import StreamingResponse
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Histogram,
    generate_latest,
)
from starlette.types import ASGIApp

from ..errors import BlockedError, EndpointError, FactcheckError, InputError
from ..inputs.conversation import Sources, using
from ..inputs.dialects import CHAT, Json
from ..inputs.row_shapes import to_row
from ..references.loading import listed
from ..reports import Report
from ..system.files import decode, parse_json
from ..system.limits import MAX_TEXT
from .door import Door, Limits, error_response, json_response
from .exchange import MISSHAPEN, Exchange, Send
from .guard import Guard
from .sse import achecked_bytes, decoded, encode
from .streams import END
from .threads import PIECE, AbandonedError, check_while_wanted, off_the_loop, through_the_loop

_FORWARDED = (b"openai-organization", b"openai-project")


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

    async def metrics(self) -> Response:
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_LATEST)

    def _report_on(self, request: Request) -> Report:
        checker, row = self._guard.checker, to_row(_body(request))
        if not row.error and isinstance(row.response, str) and len(row.response) > PIECE:
            try:
                sources = Sources(list(listed(row.context)), list(listed(row.kg)), row.question)
                report = check_while_wanted(checker, row.response, sources)
                if row.calls:
                    calls = checker.check(
                        "",
                        context=row.context,
                        kg=row.kg,
                        question=row.question,
                        tool_calls=row.calls,
                    )
                    report = report.with_calls(calls.tool_calls)
                return report.model_copy(update={"id": row.id})
            except AbandonedError:
                raise
            except FactcheckError:
                pass  # the call below makes the error report
        return checker.check_many([row])[0]

    async def check(self, request: Request) -> Response:
        with self._seconds.time():
            report = await off_the_loop(lambda: self._report_on(request))
        self._count([report])
        return Response(
            report.to_json(), 422 if report.error else 200, media_type="application/json"
        )

    async def _open(self, request: Request, body: Json) -> httpx.Response:
        # With a token of our own, the client's key is that token.
        names = _FORWARDED if self._key or self._limits.token else (*_FORWARDED, b"authorization")
        headers = httpx.Headers([header for header in request.headers.raw if header[0] in names])
        headers["Content-Type"] = "application/json"
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        url = f"{str(self._upstream).rstrip('/')}/chat/completions"
        sent = self.client.build_request("POST", url, content=json.dumps(body), headers=headers)
        response = await self.client.send(sent, stream=True)
        request.scope["closing"].push_async_callback(response.aclose)
        if response.is_error:
            retry = response.headers.get("retry-after", "")
            kept = {"Retry-After": retry} if retry and retry.isascii() else None
            raise _UpstreamError(
                Response(await _read(response), response.status_code, kept, "application/json")
            )
        if response.status_code != 200:
            raise EndpointError(f"The upstream answered {response.status_code}. Check --upstream.")
        return response

    async def proxy(self, request: Request) -> Response:
        if not self._upstream:
            raise HTTPException(404, "There is no upstream. Start the server with --upstream URL.")

        async def send(body: Json) -> Json:
            return _completion(await _read(await self._open(request, body)))

        again = through_the_loop(send)
        body, exchange = await off_the_loop(lambda: self._begin(_body(request), again))
        exchange.ticket.reports.add_done_callback(lambda done: self._count(done.result()))
        if not body.get("stream"):
            payload = await exchange.acomplete(await send(body))
            return json_response(payload | self._reports(exchange))
        upstream = await self._open(request, body)
        if "json" in upstream.headers.get("content-type", ""):
            raise EndpointError("The upstream did not stream. Leave `stream` out.")
        return StreamingResponse(self._stream(exchange, upstream), media_type="text/event-stream")

    def _begin(self, body: Json, send: Send) -> tuple[Json, Exchange]:
        given = body.pop("factcheck", None) or {}
        row = to_row({**given, "response": ""} if isinstance(given, dict) else given, "factcheck")
        if row.error:
            raise InputError(f"factcheck: {row.error}")
        try:
            with using(context=row.context, kg=row.kg):
                exchange = Exchange(self._guard, CHAT, body, send)
            return body | exchange.ground(), exchange
        except MISSHAPEN:
            raise InputError('"messages" is not a list of chat messages. Send one.') from None

    async def _stream(self, exchange: Exchange, upstream: httpx.Response) -> AsyncIterator[bytes]:
        try:
            async for data in achecked_bytes(exchange, upstream.aiter_bytes()):
                if data != encode(END):
                    yield data
            yield encode(
                {"object": "chat.completion.chunk", "choices": []} | self._reports(exchange)
            )
            yield encode(END)
        except (FactcheckError, httpx.HTTPError, _UpstreamError) as error:
            failure = decoded(bytes(_failure(error).body))
            if not (isinstance(failure, dict) and failure.get("error")):
                failure = {"error": {"message": "The upstream refused a further request."}}
            yield encode(failure)

    def _reports(self, exchange: Exchange) -> dict[str, Any]:
        """A report holds the model's own words, so one on withheld text is cut to its verdict."""
        brief = {"version", "passed", "score", "error", "checker", "action"}
        reports = exchange.ticket.reports.result()
        return {
            "factcheck": [
                each.model_dump(include=brief if each.action else None) for each in reports
            ]
        }


def _body(request: Request) -> Json:
    body = parse_json(decode(request.scope["body"], "request"), "request")
    if not isinstance(body, dict):
        raise InputError("The request is not a JSON object. Send one.")
    return body


async def _read(response: httpx.Response) -> bytes:
    body = bytearray()
    async for piece in response.aiter_bytes():
        body += piece
        if len(body) > MAX_TEXT:
            raise EndpointError(f"The upstream sent over {MAX_TEXT:,} bytes. Check --upstream.")
    return bytes(body)


def _completion(body: bytes) -> Json:
    payload = decoded(body)
    with suppress(*MISSHAPEN):
        texts = [slot.text for slot in CHAT.slots(payload)]
        if texts or payload["choices"][0]["message"].keys():
            return payload
    raise EndpointError("The upstream's reply is not a chat completion. Check --upstream.")


def _failure(error: Exception) -> Response:
    if isinstance(error, _UpstreamError):
        response: Response = error.args[0]
        return response
    if isinstance(error, BlockedError):
        return error_response(
            422, str(error).removesuffix(" See this error's `report`."), "factcheck_blocked"
        )
    if isinstance(error, HTTPException):
        return error_response(error.status_code, error.detail)
    if isinstance(error, FactcheckError):
        return error_response(502 if isinstance(error, EndpointError) else 400, str(error))
    return error_response(502, f"The upstream gave no answer ({type(error).__name__}).")


def make_app(guard: Guard, limits: Limits, upstream: str | None, key: str | None) -> ASGIApp:
    service = _Service(guard, limits, upstream, key)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with service.client:
            yield

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.get("/metrics")(service.metrics)
    app.post("/check")(service.check)
    app.post("/v1/chat/completions")(service.proxy)
    for kind in (FactcheckError, HTTPException, httpx.HTTPError, _UpstreamError):
        app.add_exception_handler(kind, lambda _, error: _failure(error))
    return Door(app, limits)
