"""The web application: what every request must pass, and how a failure is shown."""

import secrets
from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.exceptions import HTTPException

from hermes_memory_os.base.discovery import modules_of
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.chat.wording import for_person
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.web.settings import ConsoleSettings
from hermes_memory_os.web.visits import ADMITTED, Visit

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'; "
    "img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_STATUSES = {
    "signed_out": 401,
    "spent_link": 401,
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
    """On its own port, where people sign in by a link."""
    app = _pages(core, tab_token="")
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
        return await proceed(request)

    return app


def owners_tab(core: Core) -> FastAPI:
    """Takes every request for the owner's, so it is only ever called from behind the dashboard's sign-in."""
    return _pages(core, tab_token=secrets.token_hex(24))


def _pages(core: Core, tab_token: str) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.core, app.state.tab_token, app.state.feedback = core, tab_token, {}

    @app.middleware("http")
    async def add_headers(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
        response = await proceed(request)
        response.headers.update(_HEADERS)
        return response

    for module in modules_of("hermes_memory_os.web.pages"):
        if not (tab_token and getattr(module, "OWN_PORT_ONLY", False)):
            app.include_router(module.router, dependencies=[] if getattr(module, "OPEN", False) else [ADMITTED])
    for failure in (MemoryOSError, RequestValidationError, HTTPException):
        app.add_exception_handler(failure, _show_failure)
    return app


def _show_failure(request: Request, error: Exception) -> Response:
    visit = Visit(request)
    if not isinstance(error, MemoryOSError):
        error = MemoryOSError("not_found", "There is no such page.", "没有这个页面。")
    status, message = _STATUSES.get(error.code, 400), for_person(error, visit.language)
    if visit.is_by_script and request.method == "POST":  # the form stays as it is, with the message above it
        return JSONResponse({"code": error.code, "message": message}, status)
    # What the person typed is shown again, so that a refused edit is not lost.
    typed = request.state.fields["text"] if hasattr(request.state, "fields") else ""
    if status == 401:
        return visit.page("signin", status, token="", spent=error.code == "spent_link", typed=typed)
    return visit.page("failure", status, message=message, typed=typed)
