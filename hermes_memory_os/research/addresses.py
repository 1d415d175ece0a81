"""Keeps requests away from private addresses."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from hermes_memory_os.base.deadlines import in_thread
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.research.web import Network

# Where clouds hand out a machine's credentials. Hermes refuses these whatever its setting says, and so do we.
_METADATA = tuple(map(ip_network, ("169.254.0.0/16", "100.100.100.200/32", "fd00:ec2::254/128")))
_METADATA_NAMES = ("metadata.google.internal", "metadata.goog")
_NAT64 = ip_network("64:ff9b::/96")
_MAX_URL_CHARS = 4000
_CONNECT_SECONDS = 4.0


def parse(url: str) -> httpx.URL:
    try:
        parsed = httpx.URL(url)
        usable = parsed.scheme in ("http", "https") and parsed.host and not parsed.userinfo
    except (httpx.InvalidURL, UnicodeError):
        usable = False
    if not usable or len(url) > _MAX_URL_CHARS or (parsed.port or 0) > 65535:
        raise MemoryOSError(
            "bad_url",
            "Not an http or https URL without a user name.",
            "不是有效的 http 或 https 网址（不能含用户名）。",
        )
    return parsed


class GuardedTransport(httpx.AsyncBaseTransport):
    """Connects to the very address that it checked, so a name cannot resolve one way for the check and another way
    for the request. A proxy resolves the name itself, and there the check is all that can be done."""

    def __init__(self, network: Network, *, allow_private: bool) -> None:
        self._network = network
        self._allow_private = allow_private
        self._transports: dict[str, httpx.AsyncBaseTransport] = {}

    async def addresses(self, url: httpx.URL) -> list[str]:
        """Where the URL leads. Raises if any of the addresses is forbidden."""
        host = url.raw_host.decode("ascii")
        if host.rstrip(".") in _METADATA_NAMES:
            raise _metadata(host)
        found = [host] if _is_address(host) else await in_thread(self._resolve, host)
        for address in map(_unwrapped, found):
            if any(address in network for network in _METADATA):
                raise _metadata(host)
            if not self._allow_private and not _is_public(address):
                raise MemoryOSError(
                    "private_address",
                    f"{host} is a private address. Hermes' `security.allow_private_urls` would allow it.",
                    f"{host} 是内网地址。如需访问，请开启 Hermes 的 `security.allow_private_urls`。",
                )
        return found

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        *others, last = await self.addresses(request.url)
        if proxy := self._network.proxy_for(request.url):
            return await self._transport(proxy).handle_async_request(request)
        for address in others:
            try:
                return await self._send_to(address, request, _CONNECT_SECONDS)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
        return await self._send_to(last, request, None)

    async def aclose(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()

    def _resolve(self, host: str) -> list[str]:
        try:
            found = list(dict.fromkeys(address.partition("%")[0] for address in self._network.resolve(host)))
        except (OSError, UnicodeError):
            found = []
        if not found:
            raise MemoryOSError("unknown_host", f"The name {host} does not resolve.", f"无法解析域名 {host}。")
        return found

    async def _send_to(self, address: str, request: httpx.Request, seconds: float | None) -> httpx.Response:
        extensions = {"sni_hostname": request.url.raw_host.decode("ascii"), "timeout": {"connect": seconds}}
        url = request.url.copy_with(host=address)
        pinned = httpx.Request("GET", url, headers=request.headers, extensions=extensions)
        return await self._transport("").handle_async_request(pinned)

    def _transport(self, proxy: str) -> httpx.AsyncBaseTransport:
        if proxy not in self._transports:
            try:
                self._transports[proxy] = self._network.transport(proxy)
            except (ValueError, ImportError, httpx.InvalidURL):
                raise MemoryOSError(
                    "bad_proxy",
                    "The proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY cannot be used. SOCKS needs `httpx[socks]`.",
                    "无法使用 HTTPS_PROXY、HTTP_PROXY 或 ALL_PROXY 中的代理。SOCKS 代理需要安装 `httpx[socks]`。",
                ) from None
        return self._transports[proxy]


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def _unwrapped(text: str) -> IPv4Address | IPv6Address:
    """An IPv6 address that only carries an IPv4 one is judged as that one."""
    address = ip_address(text.partition("%")[0])
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    site_local = isinstance(address, IPv6Address) and address.is_site_local
    return address.is_global and not (address.is_multicast or address.is_reserved or site_local)


def _metadata(host: str) -> MemoryOSError:
    return MemoryOSError(
        "private_address",
        f"{host} is a cloud metadata address, which is never fetched.",
        f"{host} 是云主机的元数据地址，一律不访问。",
    )
