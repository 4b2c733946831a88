"""Server-sent events, to and from JSON."""

import json
import re
from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable, Iterator
from contextlib import aclosing, closing

from ..inputs.dialects import Json
from .exchange import Exchange
from .streams import END, agated, gated

_BREAK = re.compile(rb"\r\n\r\n|\n\n|\r\r")


class _Decoder:
    def __init__(self) -> None:
        self._rest = bytearray()

    def feed(self, data: bytes) -> Iterator[Json]:
        self._rest += data
        if not _BREAK.search(self._rest, max(0, len(self._rest) - len(data) - 3)):
            return
        *blocks, rest = _BREAK.split(bytes(self._rest))
        self._rest = bytearray(rest)
        for block in blocks:
            fields = [line.partition(b":") for line in block.splitlines()]
            content = b"\n".join(
                value.removeprefix(b" ") for name, _, value in fields if name == b"data"
            )
            if content.startswith(b"[DONE]"):
                yield END
            elif isinstance(payload := decoded(content), dict):
                event = _Event(payload)
                event.name = next((value for name, _, value in fields if name == b"event"), None)
                yield event
            elif content:
                yield block


def decoded(body: bytes) -> Json:
    """Return a JSON object. Anything else stays as bytes, which no dialect can read."""
    try:
        return payload if isinstance(payload := json.loads(body), dict) else body
    except (ValueError, RecursionError):
        return body


class _Event(dict[str, Json]):
    name: bytes | None = None


def encode(event: Json) -> bytes:
    if event is END:
        return b"data: [DONE]\n\n"
    if isinstance(event, bytes):
        return event + b"\n\n"
    name = event.name if isinstance(event, _Event) else event.get("type", "").encode()
    return (
        (b"event:" + name + b"\n" if name else b"")
        + b"data: "
        + json.dumps(event).encode()
        + b"\n\n"
    )


def checked_bytes(exchange: Exchange, body: Iterable[bytes]) -> Generator[bytes, None, None]:
    def events() -> Iterator[Json]:
        decoder = _Decoder()
        for data in body:
            yield from decoder.feed(data)
        yield from decoder.feed(b"\n\n")

    with closing(gated(exchange, events())) as released:
        yield from map(encode, released)


async def achecked_bytes(
    exchange: Exchange, body: AsyncIterable[bytes]
) -> AsyncGenerator[bytes, None]:
    async def events() -> AsyncGenerator[Json, None]:
        decoder = _Decoder()
        async for data in body:
            for event in decoder.feed(data):
                yield event
        for event in decoder.feed(b"\n\n"):
            yield event

    async with aclosing(agated(exchange, events())) as released:
        async for event in released:
            yield encode(event)
