"""Waiting for a server that asks us to slow down. Nothing waits outside `waiting_them_out`, which no turn enters."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from httpx import Response

log = logging.getLogger(__name__)

FIRST_PAUSE_SECONDS = 1.0
# For one request. It outlasts a limit by the minute; a quota for the day is reported instead.
MOST_SECONDS = 180.0

_stop: ContextVar[threading.Event | None] = ContextVar("memory_os_stop_waiting", default=None)


@contextmanager
def waiting_them_out(stop: threading.Event) -> Iterator[None]:
    """In this block a request that meets a rate limit waits and is sent again, until `stop` is set."""
    token = _stop.set(stop)
    try:
        yield
    finally:
        _stop.reset(token)


def send(request: Callable[[], "Response"]) -> "Response":
    """The first answer that is no rate limit, or the last one that there was time for."""
    stop, left, least = _stop.get(), MOST_SECONDS, FIRST_PAUSE_SECONDS
    while True:
        response = request()
        retry_after = response.headers.get("retry-after", "")
        is_limited = response.status_code == 429 or (response.status_code == 503 and retry_after)
        if stop is None or not is_limited or (pause := max(_seconds_in(retry_after), least)) > left:
            return response
        log.info("%s limits the rate of requests; waiting %.0f s", response.url.host, pause)
        if stop.wait(pause):
            return response
        left, least = left - pause, 2 * least


def _seconds_in(retry_after: str) -> float:
    """The header holds seconds or a date. 0 if it holds neither."""
    if retry_after.replace(".", "", 1).isdecimal():
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0
