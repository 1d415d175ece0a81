"""The Memory tab: hands a request that came to Hermes' dashboard to the console, as the owner's."""

from urllib.parse import parse_qsl, urlencode

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import choose_language
from hermes_memory_os.host import dashboard
from hermes_memory_os.web.app import owners_tab

_PASSED_ON = ("type", "asgi", "http_version", "method", "scheme", "server", "client", "headers")


class _HandedOver(Response):
    """Answered by another application, which sees the request as if it had come straight to it."""

    def __init__(self, app: FastAPI, path: str) -> None:
        super().__init__()
        self._app, self._path = app, path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        query = [pair for pair in parse_qsl(scope["query_string"].decode("latin-1")) if pair[0] != "profile"]
        passed_on = {name: scope[name] for name in _PASSED_ON if name in scope}
        await self._app(passed_on | {"path": self._path, "query_string": urlencode(query).encode()}, receive, send)


def answer(request: Request, path: str) -> Response:
    if not dashboard.is_signed_in(request):
        return JSONResponse({"detail": "Unauthorized"}, 401)
    try:
        core = dashboard.core_of(request.query_params.get("profile", ""))
    except MemoryOSError as error:
        language = choose_language("auto", "", request.headers.get("accept-language", ""))
        return JSONResponse({"code": error.code, "message": error.in_language(language)}, 404)
    return _HandedOver(core.service(owners_tab), path)
