"""What a request to the server must get past, and what happens when its client goes away."""

import asyncio
import json
import secrets
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from typing import Any

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .threads import winding_down

_LOCAL_HOSTS = ("localhost", "127.0.0.1", "[::1]")
_BUSY = "Too many requests at once. Try again, or raise --max-requests."


@dataclass(frozen=True)
class Limits:
    token: str | None
    max_bytes: int
    max_requests: int
    patience: float = 30
    """Seconds that a client may send nothing of its request, or take nothing of the reply."""


def json_response(content: Any, status: int = 200) -> Response:
    """Escapes all but ASCII, so that half of a character from an upstream is no crash."""
    headers = {"Retry-After": "1"} if status == 429 else None
    return Response(json.dumps(content), status, headers, "application/json")


def error_response(status: int, message: str, kind: str = "factcheck_error") -> Response:
    return json_response({"error": {"message": message, "type": kind}}, status)


class _RefusedError(Exception):
    """Holds a status and a message."""


class Door:
    """Checks the token, and answers `/health`. A request takes a place once all of it is in.

    The app finds the body in `scope["body"]`, and in `scope["closing"]` a stack to close with it.
    """

    def __init__(self, app: ASGIApp, limits: Limits) -> None:
        self._app, self._limits = app, limits
        self._serving = self._uploaded = 0

    def _is_full(self) -> bool:
        return self._serving + winding_down() >= self._limits.max_requests

    def _admit(self, scope: Scope) -> None:
        headers, token = Headers(scope=scope), self._limits.token
        if token:
            given = headers.get("authorization", "").removeprefix("Bearer ")
            if scope["path"] != "/health" and not secrets.compare_digest(
                given.encode(), token.encode()
            ):
                raise _RefusedError(401, "Send the server's token as `Authorization: Bearer`.")
        # With no token, a web page must not reach us through the user's browser.
        elif (
            headers.get("host", "").removesuffix(f":{scope['server'][1]}")
            not in (*_LOCAL_HOSTS, scope["server"][0])
            or "origin" in headers
        ):
            raise _RefusedError(
                403, "Only local programs are served. Set FACTCHECK_TOKEN to allow others."
            )

    async def _upload(self, request: Request) -> bytes:
        """Uploads share a budget of bytes, so a stalled one holds only what it has sent."""
        limits, body, pieces = self._limits, bytearray(), request.stream()
        try:
            async with asyncio.timeout(10 * limits.patience):
                while piece := await asyncio.wait_for(anext(pieces), limits.patience):
                    body += piece
                    self._uploaded += len(piece)
                    if len(body) > limits.max_bytes:
                        raise _RefusedError(
                            413,
                            f"The request is over {limits.max_bytes:,} bytes. Raise --max-bytes.",
                        )
                    if self._uploaded > limits.max_bytes * (limits.max_requests + 1):
                        raise _RefusedError(429, _BUSY)
        except TimeoutError:
            raise _RefusedError(
                408, "The request took too long to arrive. Send it again."
            ) from None
        finally:
            self._uploaded -= len(body)
        return bytes(body)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Run the app until it is done, or its client hangs up or stops reading."""
        answered = False

        async def send_in_time(message: Message) -> None:
            nonlocal answered
            answered = message["type"] == "http.response.body" and not message.get("more_body")
            await asyncio.wait_for(send(message), self._limits.patience)

        async def watch() -> None:
            await receive()  # the body has been read, so this can only be the disconnection
            if not answered:
                wanted.reschedule(0)

        with suppress(TimeoutError):
            async with AsyncExitStack() as closing, asyncio.timeout(None) as wanted:
                watching = asyncio.create_task(watch())
                try:
                    await self._app({**scope, "closing": closing}, asyncio.Future, send_in_time)
                finally:
                    watching.cancel()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        app = self._app
        try:
            self._admit(scope)
            if scope["method"] == "POST":
                body = await self._upload(Request(scope, receive))
                if self._is_full():
                    raise _RefusedError(429, _BUSY)
                self._serving += 1
                try:
                    return await self._serve({**scope, "body": body}, receive, send)
                finally:
                    self._serving -= 1
            if scope["path"] == "/health":
                app = json_response({"status": "busy" if self._is_full() else "ok"})
        except _RefusedError as refusal:
            app = error_response(*refusal.args)
        except ClientDisconnect:
            return None
        return await app(scope, receive, send)
