"""The web application: what every request must pass, and how a failure is shown."""

from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from starlette.exceptions import HTTPException

from hermes_memory_os.base.discovery import modules_of
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.web.settings import ConsoleSettings
from hermes_memory_os.web.visits import ADMITTED, Visit

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; "
    "frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_STATUSES = {
    "signed_out": 401,
    "foreign_request": 403,
    "forbidden": 403,
    "not_found": 404,
    "stale": 409,
    "store_unavailable": 503,
    "outcome_unknown": 503,
}
_UNKNOWN_HOST = Words(
    "Unknown host. Behind a proxy, set memory_os.console.url.",
    "未知的主机名。如果使用了反向代理，请设置 memory_os.console.url。",
)
_OTHER_SITE = Words("This request came from another site. Nothing was changed.", "这个请求来自其他网站。未做任何更改。")


def console(core: Core) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.core = core
    proxy = urlsplit(core.config.section(ConsoleSettings).url.lower())
    hosts = {"127.0.0.1", "localhost", proxy.hostname} - {None}

    @app.middleware("http")
    async def guard(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
        host = request.headers.get("host", "").lower()
        # A foreign name that resolves to this machine would make another site's pages our own origin.
        if host.partition(":")[0] not in hosts:
            return PlainTextResponse(_UNKNOWN_HOST.in_language(Visit(request).language), 421)
        own = (None, f"http://{host}", f"{proxy.scheme}://{proxy.netloc}")
        if request.method != "GET" and request.headers.get("origin") not in own:
            return PlainTextResponse(_OTHER_SITE.in_language(Visit(request).language), 403)
        response = await proceed(request)
        response.headers.update(_HEADERS)
        return response

    for module in modules_of("hermes_memory_os.web.pages"):
        app.include_router(module.router, dependencies=[] if getattr(module, "OPEN", False) else [ADMITTED])
    for failure in (MemoryOSError, RequestValidationError, HTTPException):
        app.add_exception_handler(failure, _show_failure)
    return app


def _show_failure(request: Request, error: Exception) -> Response:
    visit = Visit(request)
    if not isinstance(error, MemoryOSError):
        error = MemoryOSError("not_found", "There is no such page.", "没有这个页面。")
    if error.code == "signed_out":
        return visit.page("signin", 401, token="", spent=False)
    # What the person typed is shown again, so that a refused edit is not lost.
    typed = getattr(request.state, "fields", {}).get("text", "") if error.code != "foreign_request" else ""
    return visit.page("failure", _STATUSES.get(error.code, 400), message=error.in_language(visit.language), typed=typed)
