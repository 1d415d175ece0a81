"""A web on loopback: pages, a SearXNG-style search, and stand-ins for Hermes' web services in one process."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import httpx

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.kernel.ports import Completion
from hermes_memory_os.research.web import Abilities, Hit


def html(title, *paragraphs):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    menu = '<nav><a href="/">Home</a> <a href="/in">Sign in</a></nav>'
    return (
        f"<!doctype html><html><head><title>{title}</title></head><body>{menu}<article>{body}</article></body></html>"
    )


class Site(ThreadingHTTPServer):
    """Use it in a ``with`` block. `results` maps a query to the URLs found; by default, every listed page."""

    request_queue_size = 64

    def __init__(self, address="127.0.0.1"):
        super().__init__((address, 0), _Handler)
        self.url = f"http://{address}:{self.server_port}"
        self.routes, self.listed, self.requests, self.queries = {}, [], [], []
        self.results = lambda query: self.listed
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def serve(self, path, answer, listed=True):
        """`answer` is a function of the request's handler."""
        self.routes[path] = answer
        self.listed += [self.url + path] if listed else []
        return self.url + path

    def page(self, path, body, content_type="text/html; charset=utf-8", status=200, listed=True, **headers):
        return self.serve(path, lambda request: request.answer(body, content_type, status, **headers), listed)

    def redirect(self, path, target, listed=True):
        return self.page(path, "", status=302, listed=listed, Location=target)

    def troubles(self):
        """One page of each kind that goes wrong, and the failure that it should be listed as."""
        return {
            self.page("/gone", "", status=404): "http_404",
            self.page("/busy", "", status=429): "http_429",
            self.serve("/hang", lambda _: self.closing.wait(120)): "timeout",
            self.serve("/endless", _endless): "too_large",
            self.redirect("/loop", "/loop"): "redirect_loop",
        }


def _endless(request):
    request.send_response(200)
    request.send_header("Content-Type", "text/html")
    request.end_headers()
    while not request.server.closing.is_set():
        request.wfile.write(b"<p>more</p>" * 20_000)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.server.requests.append(unquote(self.path) + self.body)
        target = urlsplit(self.path)
        with suppress(ConnectionError):
            if target.path == "/search":
                self.server.queries.append(query := parse_qs(target.query)["q"][0])
                hits = [{"url": url, "title": "A hit", "content": "A summary"} for url in self.server.results(query)]
                self.answer({"results": hits})
            else:
                self.server.routes.get(target.path, lambda request: request.answer("", status=404))(self)

    do_HEAD = do_POST = do_DELETE = do_GET

    def answer(self, body, content_type="application/json", status=200, **headers):
        data = body if isinstance(body, bytes) else (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content-Type": content_type, "Content-Length": len(data), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        """Requests are recorded, not printed."""


class SiteWeb:
    """The `Web` port over a `Site`. `extracted` and `rendered` map URLs to documents; None means not set up."""

    def __init__(self, site):
        self.site = site
        self.private_addresses = True
        self.extracted = self.rendered = None
        self.blocked, self.handed_over = [], []
        self.stop = threading.Event()

    def abilities(self):
        return Abilities(search=True, extractor=self.extracted is not None, private_addresses=self.private_addresses)

    def search(self, query, limit):
        self.site.queries.append(query)
        return [Hit(url, "A hit", "A summary") for url in self.site.results(query)][:limit]

    def extract(self, url):
        return self._document("extractor", self.extracted, url)

    def has_browser(self):
        return self.rendered is not None

    def browse(self, url):
        return self._document("browser", self.rendered or {}, url)

    def blocking_rule(self, url):
        return next((rule for rule in self.blocked if rule in url), "")

    def interrupted(self):
        return self.stop.is_set()

    def _document(self, service, documents, url):
        self.handed_over.append((service, url))
        if url not in documents:
            raise MemoryOSError(f"{service}_failed", f"The {service} failed.")
        return documents[url]


class OwnServers:
    """The `Network` port, which resolves no name and connects to these sites alone."""

    def __init__(self, *sites):
        self._origins = {site.server_address for site in sites}

    def resolve(self, host):
        raise OSError(f"{host} is not ours")

    def proxy_for(self, url):
        assert (url.host, url.port) in self._origins, f"{url} is not ours"
        return ""

    def transport(self, proxy):
        return httpx.AsyncHTTPTransport(verify=False)


class Replies:
    """The `Models` port. Each reply is a text or an error, and is given once."""

    def __init__(self):
        self.waiting, self.requests = [], []

    def complete(self, request):
        self.requests.append(request)
        reply = self.waiting.pop(0) if self.waiting else MemoryOSError("model_failed", "The model failed.")
        if isinstance(reply, MemoryOSError):
            raise reply
        return Completion(reply, request.model or "main")
