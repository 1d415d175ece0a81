"""The machine's resolver, proxies and sockets."""

import socket
from collections.abc import Sequence
from functools import cache
from urllib.request import getproxies, proxy_bypass

import httpx

_certificates = cache(httpx.create_ssl_context)


class MachineNetwork:
    def resolve(self, host: str) -> Sequence[str]:
        return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]

    def proxy_for(self, url: httpx.URL) -> str:
        proxies = getproxies()
        proxy = proxies.get(url.scheme) or proxies.get("all")
        if not proxy or proxy_bypass(url.netloc.decode()):
            return ""
        return proxy.replace("socks://", "socks5://") if "://" in proxy else f"http://{proxy}"

    def transport(self, proxy: str) -> httpx.AsyncBaseTransport:
        # Connections are pooled by address, so a kept one could serve a second name without proving that name.
        limits = httpx.Limits(max_keepalive_connections=0)
        return httpx.AsyncHTTPTransport(verify=_certificates(), proxy=proxy or None, limits=limits)
