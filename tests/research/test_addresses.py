"""The address guard, against a fake resolver and transport. Nothing here opens a socket to any of these addresses."""

import asyncio
from collections import Counter

import httpx
import pytest

from hermes_memory_os.research.fetching import PER_HOST
from hermes_memory_os.research.network import MachineNetwork
from hermes_memory_os.research.web import Network, PageText
from tests.rig.research import ANSWER, failures

PUBLIC = "93.184.216.34"


class FakeNetwork:
    def __init__(self):
        self.names = {"public.test": [PUBLIC]}
        self.redirects, self.statuses, self.sent, self.down = {}, {}, [], ()
        self.proxy = ""

    def resolve(self, host):
        if host not in self.names:
            raise OSError("no such name")
        return self.names[host]() if callable(self.names[host]) else self.names[host]

    def proxy_for(self, url):
        return self.proxy

    def transport(self, proxy):
        return httpx.MockTransport(self.answer)

    async def answer(self, request):
        self.sent.append(request)
        if request.url.host in self.down:
            raise httpx.ConnectError("down")
        if target := self.redirects.get(request.url.path):
            return httpx.Response(302, headers={"location": target})
        return httpx.Response(self.statuses.get(request.url.path, 200), stream=httpx.ByteStream(ANSWER.encode()))


@pytest.fixture
def network(core, web):
    web.private_addresses = False
    core.provide(Network, fake := FakeNetwork())
    return fake


@pytest.fixture
def visit(research, site, network):
    def run(*urls):
        site.listed = urls
        return research()

    return run


def test_a_request_goes_to_the_address_that_was_checked_under_its_own_name(visit, network):
    network.names["public.test"] = iter([[PUBLIC], ["10.0.0.1"]]).__next__
    assert ANSWER in visit("https://public.test/a")["evidence_preview"]
    (request,) = network.sent
    assert (request.url.host, request.headers["host"], request.extensions["sni_hostname"]) == (
        PUBLIC,
        *["public.test"] * 2,
    )


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1", "169.254.1.1"),
        *("::1", "fd12::1", "fe80::1", "fec0::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"),
    ],
)
def test_a_private_address_is_refused_as_a_literal_behind_a_name_and_after_a_redirect(visit, network, web, address):
    web.extracted, web.rendered = {}, {}
    network.names["inner.test"] = [PUBLIC, address]
    network.redirects["/hop"] = "http://inner.test/"
    urls = [
        f"http://[{address}]/" if ":" in address else f"http://{address}/",
        "http://inner.test/",
        "http://public.test/hop",
    ]
    assert failures(visit(*urls)) == dict.fromkeys(urls, "private_address")
    assert ([str(request.url) for request in network.sent], web.handed_over) == ([f"http://{PUBLIC}/hop"], [])


def test_hermes_setting_allows_private_addresses_but_never_link_local_ones(visit, network, web):
    web.private_addresses = True
    network.names |= {"nas.test": ["192.168.1.9"], "link.test": ["169.254.1.1"]}
    result = visit("http://nas.test/", "http://link.test/")
    assert (result["source_count"], failures(result)) == (1, {"http://link.test/": "private_address"})
    assert [request.url.host for request in network.sent] == ["192.168.1.9"]


def test_only_plain_web_urls_are_followed(visit, network):
    network.redirects |= {"/ftp": "ftp://public.test/x", "/broken": "http://[oops/", "/idn": "http://xn--/"}
    bad = [
        "file:///notes.txt",
        "public.test/x",
        "http://",
        "http://me@public.test/",
        "http://public.test:x/",
        "http://public.test:99999/",
    ]
    hops = [f"http://public.test{path}" for path in network.redirects]
    listed = failures(visit(*bad, *hops, "http://unknown.test/"))
    assert [listed[url] for url in (*bad, hops[0])] == ["bad_url"] * 7
    assert (listed["http://unknown.test/"], len(listed), len(network.sent)) == ("unknown_host", 10, 3)


def test_the_next_address_is_tried_when_one_is_down(visit, network):
    network.names["public.test"], network.down = ["2606:2800:220:1::1", PUBLIC], ["2606:2800:220:1::1"]
    assert visit("http://public.test/")["source_count"] == 1


def test_a_proxy_gets_the_name_after_the_same_check(visit, network):
    network.proxy, network.names["inner.test"] = "http://proxy.test", ["10.0.0.1"]
    assert failures(visit("http://public.test/", "http://inner.test/")) == {"http://inner.test/": "private_address"}
    assert [request.url.host for request in network.sent] == ["public.test"]


def test_the_machines_proxy_settings_are_read(monkeypatch):
    for name, value in {
        "https_proxy": "proxy.test:1",
        "http_proxy": "socks://proxy.test:2",
        "no_proxy": "near.test",
    }.items():
        monkeypatch.setenv(name, value)
    urls = map(httpx.URL, ("https://far.test", "http://far.test", "https://near.test"))
    assert list(map(MachineNetwork().proxy_for, urls)) == ["http://proxy.test:1", "socks5://proxy.test:2", ""]


def test_what_the_browser_found_at_a_private_address_is_dropped(visit, network, web):
    network.statuses["/app"] = 403
    web.rendered = {"http://public.test/app": PageText("http://10.0.0.1/admin", "Router", ANSWER)}
    result = visit("http://public.test/app")
    assert (result["source_count"], result["failures"][-1]["error_type"]) == (0, "private_address")


def test_hosts_are_fetched_side_by_side_and_each_within_its_limit(visit, network):
    network.names["other.test"] = [PUBLIC]
    active, peak, full = Counter(), Counter(), asyncio.Event()

    async def answer(request):
        active[host := request.headers["host"]] += 1
        peak[host] = max(peak[host], active[host])
        if active.total() == 2 * PER_HOST:
            asyncio.get_running_loop().call_later(0.2, full.set)
        await full.wait()
        active[host] -= 1
        return httpx.Response(200, stream=httpx.ByteStream(b"kettle"))

    network.answer = answer
    assert failures(visit(*(f"http://{host}.test/{n}" for host in ("public", "other") for n in range(6)))) == {}
    assert peak == {"public.test": PER_HOST, "other.test": PER_HOST}
