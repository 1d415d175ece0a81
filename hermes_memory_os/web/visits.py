"""Who a request comes from, and the pages that they get."""

import hashlib
import hmac
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from hermes_memory_os.base.config import General
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Language, choose_language
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.capture.review import approvals, provenance, shares
from hermes_memory_os.capture.review.proposals import Proposal
from hermes_memory_os.chat.wording import for_person
from hermes_memory_os.graph import shared_copies
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.shared_copies import SharedCopy
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.recall.profile import PersonalProfile
from hermes_memory_os.text.normalise import unstorable
from hermes_memory_os.web import passes, phrasing
from hermes_memory_os.web.forms import FormFields, read_form
from hermes_memory_os.web.kept_profiles import KeptProfiles
from hermes_memory_os.web.phrasing import Phrasing

LANGUAGE_COOKIE = "memory_os_language"
_OWN_ADDRESS = re.compile(r"/(?:[a-z?][!-~]*)?")  # which no browser reads as another host


def address(path: str, /, **query: object) -> str:
    given = {name: int(value) if value is True else value for name, value in query.items() if value}
    return f"{path}?{urlencode(given)}" if given else path


_templates = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_templates.globals.update(
    address=address,
    command=Command,
    diff_of=approvals.diff,
    for_person=for_person,
    in_phrases=phrasing.in_phrases,
    kinds=provenance.KINDS,
    marked=phrasing.marked,
    stored_uri=Uri.stored,
    trail_to=phrasing.trail_to,
)


@dataclass(frozen=True)
class Feedback:
    """What the next page says of a change."""

    text: str
    remarks: Sequence[str] = ()
    undo: Sequence[tuple[int, bool]] = ()  # the changesets that take it back, each with whether it is shared
    has_failed: bool = False


@dataclass(frozen=True)
class Visit:
    request: Request

    @property
    def core(self) -> Core:
        core: Core = self.request.app.state.core
        return core

    @property
    def is_in_tab(self) -> bool:
        return bool(self.request.app.state.tab_token)

    @property
    def is_by_script(self) -> bool:
        return "console-script" in self.request.headers

    @property
    def cookie_name(self) -> str:
        """Browsers share cookies between ports, so each profile's has a name of its own."""
        return f"memory_os_{hashlib.sha256(bytes(self.core.home)).hexdigest()[:8]}"

    @property
    def token(self) -> str:
        return str(self.request.app.state.tab_token or self.request.cookies.get(self.cookie_name, ""))

    @cached_property
    def form_key(self) -> str:
        """In every form. Another site can make a browser send the cookie, but cannot learn this."""
        return hmac.new(self.token.encode(), b"form", "sha256").hexdigest()

    @cached_property
    def visitor(self) -> Scope | None:
        return Scope.owner() if self.is_in_tab else passes.holder(self.core.home, "session", self.token)

    @property
    def scope(self) -> Scope:
        if self.visitor is None:
            raise MemoryOSError(
                "signed_out",
                "Your sign-in has ended, so nothing was changed. Open a new sign-in link, come back, and try again. "
                "What you typed stays here.",
                "登录已失效，未做任何更改。请打开新的登录链接，再回到这里重试。你输入的内容会保留。",
            )
        return self.visitor

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.core, self.scope)

    @cached_property
    def profile(self) -> PersonalProfile:
        return self.core.service(KeptProfiles).of(self.graph)

    @cached_property
    def copies(self) -> dict[str, SharedCopy]:
        return shared_copies.of(self.graph)

    @cached_property
    def waiting_shares(self) -> dict[str, Proposal]:
        return shares.waiting(self.graph)

    @cached_property
    def waiting(self) -> int:
        """For the navigation, which is also shown while the store is down."""
        try:
            return approvals.count_pending(self.core, self.scope, to_decide=True)
        except MemoryOSError:
            return 0

    @cached_property
    def language(self) -> Language:
        chosen = "" if self.is_in_tab else self.request.cookies.get(LANGUAGE_COOKIE)
        try:
            setting = chosen or self.core.config.section(General).language
        except MemoryOSError:
            setting = "auto"  # the page that reports the broken config needs a language too
        return choose_language(setting, "", self.request.headers.get("accept-language", ""))

    @cached_property
    def say(self) -> Phrasing:
        return Phrasing(self.language, self.core.config.timezone)

    @cached_property
    def here(self) -> str:
        """The page to come back to after a change."""
        if self.request.method == "GET":
            return self.changed()
        back = self.request.state.fields["back"] if hasattr(self.request.state, "fields") else ""
        return back if _OWN_ADDRESS.fullmatch(back) else "/"

    def changed(self, /, **query: object) -> str:
        """This page's address with other parameters. An empty one is left out."""
        return address(self.request.scope["path"], **{**self.request.query_params, **query})

    def page(self, template: str, status: int = 200, **values: Any) -> HTMLResponse:
        feedback = self.request.app.state.feedback.pop(self.token, None) if self.visitor else None
        tools = {"visit": self, "t": self.language.pick, "feedback": feedback}
        return HTMLResponse(_templates.get_template(f"{template}.html").render(**tools, **values), status)

    def go_to(self, place: str) -> Response:
        """The script is told where to go, since in the tab the pages are not at their own addresses."""
        if self.is_by_script:
            return Response(status_code=204, headers={"Console-Location": place})
        return RedirectResponse(place, 303)

    def done(self, feedback: Feedback, then: str = "") -> Response:
        self.request.app.state.feedback[self.token] = feedback
        return self.go_to(then or self.here)


async def _admit(request: Request) -> Visit:
    """The one way into a private route. A change must also carry the form key."""
    visit = Visit(request)
    if request.method != "GET":
        request.state.fields = await read_form(request)  # first, so that an ended sign-in can give the text back
    _ = visit.scope  # raises unless someone is signed in
    if request.method != "GET" and not hmac.compare_digest(
        request.state.fields["key"].encode(), visit.form_key.encode()
    ):
        raise MemoryOSError(
            "foreign_request",
            "This form is out of date or came from another site. Nothing was changed; reload the page.",
            "表单已过期或来自其他网站。未做任何更改，请刷新页面。",
        )
    if flaw := unstorable("".join(request.query_params.values())):
        raise MemoryOSError("bad_argument", f"The address holds {flaw}.", "地址中含有无效字符。")
    return visit


ADMITTED = Depends(_admit)
SignedIn = Annotated[Visit, ADMITTED]


def _fields(visit: SignedIn) -> FormFields:
    fields: FormFields = visit.request.state.fields
    return fields


Form = Annotated[FormFields, Depends(_fields)]
