"""Sends one hop of a request, with its provider's headers, through httpx, requests or urllib.

Each function works on a copy. The library builds a redirect from the original, and Hermes logs the original, so
neither ever holds the headers.
"""

import copy
import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.error import URLError

import httpx

from hermes_memory_os.base.boundary import attempt, log
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.host.providers import MARK, callers
from hermes_memory_os.host.wrapping.wrap import Refusal, as_text
from hermes_memory_os.providers.addresses import Address
from hermes_memory_os.providers.catalog import Provider
from hermes_memory_os.providers.limits import Limit

_REFUSALS = (400, 422)


@dataclass(frozen=True)
class _Route:
    provider: Provider
    call: Address
    headers: Mapping[str, str]


def _route(url: str, headers: Mapping[str, str]) -> _Route | MemoryOSError | None:
    """An error means that the provider's headers are wrong. The call is refused, as they may route or protect it."""
    if (call := Address.of(url)) is None or not call.is_call:
        return None
    present = {name.lower(): value for name, value in headers.items() if isinstance(value, str)}
    key = present.get("x-api-key") or present.get("authorization", "").removeprefix("Bearer")
    provider = attempt("providers", lambda: callers.provider_of_request(call, key, present.get(MARK, "")))
    if not isinstance(provider, Provider):
        return None
    if isinstance(provider.headers, MemoryOSError):
        log.warning("%s", provider.headers)
        return provider.headers
    return _Route(provider, call, provider.headers.added_to(present))


class _Exchange:
    """The part of an httpx request that is the same with and without ``await``."""

    def __init__(self, request: httpx.Request) -> None:
        self._request = request
        route = _route(str(request.url), request.headers)
        self.refusal = _refusal(route) if isinstance(route, MemoryOSError) else None
        self._route = route if isinstance(route, _Route) else None
        self._limit = None
        if self._route and request.method == "POST" and isinstance(request.stream, httpx.ByteStream):
            self._limit = Limit.for_request(self._route.provider, self._route.call, b"".join(request.stream))

    def outgoing(self) -> httpx.Request:
        if self._route is None and MARK not in self._request.headers:
            return self._request
        request = copy.copy(self._request)
        request.extensions, request.stream = self._request.extensions, self._request.stream  # copy() leaves them out
        request.headers = self._request.headers.copy()
        request.headers.pop(MARK, None)
        request.headers.update(self._route.headers if self._route else {})
        if self._limit and (content := self._limit.content()):
            request.stream = httpx.ByteStream(content)
            request.headers["Content-Length"] = str(len(content))
        return request

    def is_final(self, response: httpx.Response) -> bool:
        if self._limit and response.is_success:
            self._limit.accepted()
        return not self._limit or response.status_code not in _REFUSALS

    def unless_retried(self, response: httpx.Response, raw: bytes) -> httpx.Response | None:
        """None if another limit is worth a try. Otherwise a copy of the refusal, whose body can be read again."""
        status, headers = response.status_code, response.headers
        text = httpx.Response(status, headers=headers, content=raw).text
        if self._limit and self._limit.adjust(text):
            return None
        return httpx.Response(status, headers=headers, stream=httpx.ByteStream(raw), extensions=response.extensions)


def _refusal(error: MemoryOSError) -> httpx.Response:
    """In the shape of a provider's own error, which Hermes shows and does not retry."""
    body = {"error": {"type": "invalid_request_error", "message": as_text(error)}}
    stream = httpx.ByteStream(json.dumps(body, ensure_ascii=False).encode())
    return httpx.Response(400, headers={"Content-Type": "application/json"}, stream=stream)


def through_httpx(send: Callable[[httpx.Request], httpx.Response], request: httpx.Request) -> httpx.Response:
    exchange = _Exchange(request)
    answer = exchange.refusal
    while answer is None:
        response = send(exchange.outgoing())
        if exchange.is_final(response):
            return response
        answer = exchange.unless_retried(response, b"".join(response.iter_raw()))
    return answer


async def through_async_httpx(
    send: Callable[[httpx.Request], Awaitable[httpx.Response]], request: httpx.Request
) -> httpx.Response:
    exchange = _Exchange(request)
    answer = exchange.refusal
    while answer is None:
        response = await send(exchange.outgoing())
        if exchange.is_final(response):
            return response
        answer = exchange.unless_retried(response, b"".join([part async for part in response.aiter_raw()]))
    return answer


def through_requests(send: Callable[[Any], Any], request: Any) -> Any:
    route = _route(request.url, request.headers)
    if route is None and MARK not in request.headers:
        return send(request)
    if isinstance(route, MemoryOSError):
        raise Refusal(OSError(as_text(route)))
    outgoing = request.copy()
    outgoing.headers.pop(MARK, None)
    outgoing.headers.update(route.headers if route else {})
    response = send(outgoing)
    response.request = request
    return response


def through_urllib(send: Callable[[Any], Any], request: Any) -> Any:
    route = _route(request.full_url, dict(request.header_items()))
    if route is None and not request.has_header(MARK.capitalize()):
        return send(request)
    if isinstance(route, MemoryOSError):
        raise Refusal(URLError(as_text(route)))
    outgoing = copy.copy(request)
    outgoing.headers, outgoing.unredirected_hdrs = dict(request.headers), dict(request.unredirected_hdrs)
    outgoing.remove_header(MARK.capitalize())
    if route:
        for name, value in route.headers.items():
            outgoing.add_unredirected_header(name, value)
    return send(outgoing)
