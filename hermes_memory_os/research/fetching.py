"""Downloads pages side by side, within limits on hosts, time and bytes."""

import asyncio
import zlib
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import httpx

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.research import refresh
from hermes_memory_os.research.addresses import GuardedTransport, parse
from hermes_memory_os.research.unpacking import Unpacker, cut_short

PER_HOST = 3
MAX_REDIRECTS = 8
MAX_PAGE_BYTES = 5 << 20
MAX_PDF_BYTES = 25 << 20
MAX_RUN_BYTES = 150 << 20
_MAX_RETRY_WAIT = 2
_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; hermes-memory-os)",
    "Accept": "text/html,application/xhtml+xml,application/pdf,text/plain;q=0.9,*/*;q=0.5",
    # Only what can be unpacked with a limit on the result.
    "Accept-Encoding": "gzip",
}


@dataclass(frozen=True)
class Download:
    url: str  # after redirects
    content_type: str
    body: bytes


class Fetcher:
    """`permit` is asked about the URL and about each redirect, and raises to refuse it."""

    def __init__(self, transport: GuardedTransport, permit: Callable[[str], Awaitable[None]], seconds: float) -> None:
        self._client = httpx.AsyncClient(transport=transport, headers=_HEADERS, timeout=None, trust_env=False)
        self._permit = permit
        self._seconds = seconds
        self._hosts: defaultdict[bytes, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(PER_HOST))
        self._received = 0

    async def fetch(self, url: str) -> Download:
        # A page that sets a cookie may redirect to itself once, so a repeat alone is no loop.
        for _ in range(MAX_REDIRECTS + 1):
            target = parse(url)
            await self._permit(url)
            async with self._hosts[target.netloc]:
                outcome = await self._request(target)
            if isinstance(outcome, Download):
                return outcome
            url = outcome
        raise MemoryOSError(
            "redirect_loop", f"Still redirecting after {MAX_REDIRECTS} steps.", f"重定向 {MAX_REDIRECTS} 次后仍未结束。"
        )

    async def close(self) -> None:
        await self._client.aclose()

    async def _request(self, url: httpx.URL) -> Download | str:
        """The page, or where it has moved to."""
        try:
            async with asyncio.timeout(self._seconds):
                return await self._get(url, may_retry=True)
        except (TimeoutError, httpx.TimeoutException):
            raise timed_out(self._seconds) from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, zlib.error) as error:
            cause = str(error)[:200] or type(error).__name__
            raise MemoryOSError("connection_failed", f"The request failed: {cause}", f"请求失败：{cause}") from None

    async def _get(self, url: httpx.URL, *, may_retry: bool) -> Download | str:
        async with self._client.stream("GET", url) as response:
            if response.next_request:
                return str(response.next_request.url)
            if response.is_success:
                page = Download(str(url), response.headers.get("content-type", ""), await self._body(response))
                markup = page.body if "html" in (page.content_type.lower() or "html") else b""
                return refresh.target_of(page.url, response.headers.get("refresh", ""), markup) or page
        status, wait = response.status_code, response.headers.get("retry-after", "")
        if may_retry and status in (429, 503) and wait in map(str, range(_MAX_RETRY_WAIT + 1)):
            await asyncio.sleep(int(wait))
            return await self._get(url, may_retry=False)
        raise MemoryOSError(f"http_{status}", f"The server answered HTTP {status}.", f"服务器返回 HTTP {status}。")

    async def _body(self, response: httpx.Response) -> bytes:
        kind = response.headers.get("content-type", "").lower()
        if kind.startswith(("image/", "audio/", "video/", "font/")):
            raise MemoryOSError("not_text", f"Not a text ({kind[:40]}).", f"不是文本（{kind[:40]}）。")
        if response.status_code == httpx.codes.PARTIAL_CONTENT:
            raise cut_short()
        unpacker = Unpacker(response.headers.get("content-encoding", ""))
        body, size = bytearray(), 0
        async for chunk in response.aiter_raw():
            piece = unpacker.feed(chunk, MAX_PDF_BYTES + 1)
            body += piece
            counted = max(len(piece), len(chunk))
            size += counted
            self._received += counted
            limit = MAX_PDF_BYTES if is_pdf(body) else MAX_PAGE_BYTES
            if size > limit:
                raise MemoryOSError("too_large", f"Larger than {limit >> 20} MB.", f"超过 {limit >> 20} MB。")
            if self._received > MAX_RUN_BYTES:
                most = MAX_RUN_BYTES >> 20
                raise MemoryOSError("too_large", f"The run has used up its {most} MB.", f"本次研究已用完 {most} MB。")
        unpacker.check_whole()
        return bytes(body)


def is_pdf(body: bytes | bytearray) -> bool:
    """Servers often send a PDF under another type."""
    return body[:1024].lstrip().startswith(b"%PDF-")


def timed_out(seconds: float) -> MemoryOSError:
    return MemoryOSError("timeout", f"No full answer within {seconds:.3g} s.", f"{seconds:.3g} 秒内没有收到完整响应。")
