"""Requests to an endpoint that the user named, with time-outs and polite retries."""

import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from ..errors import EndpointError

_TRIES = 4
_FIRST_WAIT = 0.25
_LONGEST_WAIT = 120.0
_PASSING = frozenset({408, 429, 500, 502, 503, 504, 529})


class RejectedError(EndpointError):
    """The endpoint found fault with the request itself."""


def public_name(url: str) -> str:
    """Return a URL without its password or query, which may hold a key."""
    return str(httpx.URL(url).copy_with(userinfo=b"", query=None))


def post(client: httpx.Client, url: str, **content: Any) -> httpx.Response:
    """Return a 200 response or raise. A redirect is not followed: it is not what the user named."""
    for attempt in range(1, _TRIES + 1):
        wait = _FIRST_WAIT * 2 ** (attempt - 1)
        try:
            response = client.post(url, **content)
        except httpx.HTTPError as error:
            cause, advice = type(error).__name__, "Check the address and that the server is up."
        else:
            if response.status_code == 200:
                return response
            cause, advice = f"HTTP {response.status_code}", _advice(response)
            wait = _retry_after(response) or wait
            if response.status_code not in _PASSING or wait > _LONGEST_WAIT:
                break
        if attempt < _TRIES:
            time.sleep(wait)
    kind = RejectedError if cause == "HTTP 400" else EndpointError
    raise kind(f"{public_name(url)} gave no answer ({cause}). {advice}")


def _advice(response: httpx.Response) -> str:
    if response.status_code in (401, 403):
        return "Check the credentials."
    if response.is_redirect:
        return "It redirects: name the address that it leads to."
    return "Try again later." if response.status_code in _PASSING else "Check the address."


def _retry_after(response: httpx.Response) -> float | None:
    header = response.headers.get("Retry-After", "")
    try:
        if header.isdigit():
            return float(header)
        return max(0.0, (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds())
    except (TypeError, ValueError):
        return None
