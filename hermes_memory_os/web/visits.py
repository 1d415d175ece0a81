"""Who a request comes from, and the pages that they get."""

import hashlib
import hmac
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Annotated, Any
from urllib.parse import parse_qsl, urlencode

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from hermes_memory_os.base.config import General
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Language, choose_language
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.text.normalise import unstorable
from hermes_memory_os.web import passes

LANGUAGE_COOKIE = "memory_os_language"
_MAX_FORM_BYTES = 1_000_000

_templates = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)


def address(path: str, **query: object) -> str:
    given = {name: int(value) if value is True else value for name, value in query.items() if value}
    return f"{path}?{urlencode(given)}" if given else path


def go_to(path: str, **query: object) -> RedirectResponse:
    return RedirectResponse(address(path, **query), 303)


@dataclass(frozen=True)
class Visit:
    request: Request

    @property
    def core(self) -> Core:
        core: Core = self.request.app.state.core
        return core

    @property
    def cookie_name(self) -> str:
        """Browsers share cookies between ports, so each profile's has a name of its own."""
        return f"memory_os_{hashlib.sha256(bytes(self.core.home)).hexdigest()[:8]}"

    @property
    def token(self) -> str:
        return self.request.cookies.get(self.cookie_name, "")

    @property
    def form_key(self) -> str:
        """In every form. Another site can make a browser send the cookie, but cannot learn this."""
        return hmac.new(self.token.encode(), b"form", "sha256").hexdigest()

    @cached_property
    def visitor(self) -> Scope | None:
        return passes.holder(self.core.home, "session", self.token)

    @property
    def scope(self) -> Scope:
        if self.visitor is None:
            raise MemoryOSError("signed_out", "You are not signed in.", "你还没有登录。")
        return self.visitor

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.core, self.scope)

    @cached_property
    def language(self) -> Language:
        try:
            setting = self.request.cookies.get(LANGUAGE_COOKIE) or self.core.config.section(General).language
        except MemoryOSError:
            setting = "auto"  # the page that reports the broken config needs a language too
        return choose_language(setting, "", self.request.headers.get("accept-language", ""))

    def page(self, template: str, status: int = 200, **values: Any) -> HTMLResponse:
        tools = {"visit": self, "t": self.language.pick, "address": address, "when": self._when, "command": Command}
        return HTMLResponse(_templates.get_template(f"{template}.html").render(**tools, **values), status)

    def _when(self, moment: datetime | None) -> str:
        return moment.astimezone(self.core.config.timezone).strftime("%Y-%m-%d %H:%M") if moment else ""


async def _admit(request: Request) -> Visit:
    """The one way into a private route. A change must also carry the form key."""
    visit = Visit(request)
    _ = visit.scope
    if request.method != "GET":
        fields = request.state.fields = await _read_form(request)
        if not hmac.compare_digest(fields["key"].encode(), visit.form_key.encode()):
            raise MemoryOSError(
                "foreign_request",
                "This form is out of date or came from another site. Nothing was changed; reload the page.",
                "表单已过期或来自其他网站。未做任何更改，请刷新页面。",
            )
    if flaw := unstorable("".join(request.query_params.values())):
        raise MemoryOSError("bad_argument", f"The address holds {flaw}.", "地址中含有无效字符。")
    return visit


async def _read_form(request: Request) -> dict[str, str]:
    """A field that was left out is empty."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MAX_FORM_BYTES:
            raise MemoryOSError(
                "bad_argument", "The form is too large. Nothing was changed.", "表单过大，未做任何更改。"
            )
    pairs = parse_qsl(body.decode(errors="replace"))
    return defaultdict(str, {name: value.replace("\r\n", "\n") for name, value in pairs})


ADMITTED = Depends(_admit)
SignedIn = Annotated[Visit, ADMITTED]


def _fields(visit: SignedIn) -> dict[str, str]:
    fields: dict[str, str] = visit.request.state.fields
    return fields


Form = Annotated[dict[str, str], Depends(_fields)]
