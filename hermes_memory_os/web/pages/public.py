"""All that can be reached without signing in."""

import secrets
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import APIRouter, Depends, Request, Response

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import FOLDER
from hermes_memory_os.base.language import Language
from hermes_memory_os.web import passes
from hermes_memory_os.web.feature import HEALTHY
from hermes_memory_os.web.forms import FormFields, read_form
from hermes_memory_os.web.visits import LANGUAGE_COOKIE, Visit

OPEN = True  # needs no sign-in
OWN_PORT_ONLY = True  # no part of the Memory tab
router = APIRouter()


@router.get("/health")
def health() -> dict[str, str]:
    return HEALTHY


@router.get("/console.css")
def stylesheet() -> Response:
    return Response((FOLDER / "dashboard" / "console.css").read_bytes(), media_type="text/css")


@router.get("/console.js")
def script() -> Response:
    return Response((FOLDER / "dashboard" / "console.js").read_bytes(), media_type="text/javascript")


@router.get("/language/{language}")
def choose_language(request: Request, language: Language) -> Response:
    came_from = urlsplit(request.headers.get("referer", ""))
    # One slash and then a letter, which no browser reads as another host.
    is_page = request.query_params.get("back") and came_from.path[1:2].isalpha()
    response = Visit(request).go_to(f"{came_from.path if is_page else '/'}?{came_from.query}".removesuffix("?"))
    response.set_cookie(LANGUAGE_COOKIE, language, max_age=365 * 24 * 3600, samesite="lax")
    return response


@router.get("/signin/{token}")
def offer(request: Request, token: str) -> Response:
    """Opening the link does not spend it, since chat apps open links to make previews."""
    visit = Visit(request)
    if passes.holder(visit.core.home, "link", token) is None:
        return visit.page("signin", 401, token="", spent=True, typed="")
    return visit.page("signin", token=token, attempt=secrets.token_hex(passes.ATTEMPT_BYTES), typed="")


@router.post("/signin/{token}")
def sign_in(request: Request, token: str, form: Annotated[FormFields, Depends(read_form)]) -> Response:
    visit = Visit(request)
    if (session := passes.sign_in(visit.core.home, token, form["attempt"])) is None:
        raise MemoryOSError(
            "spent_link",
            "That link has been used or has expired. Ask for a new one.",
            "该链接已使用或已过期，请重新获取。",
        )
    if visit.token != session:
        passes.spend(visit.core.home, "session", visit.token)
    response = visit.go_to("/")
    response.set_cookie(
        visit.cookie_name,
        session,
        max_age=passes.SECONDS["session"],
        httponly=True,
        samesite="strict",
        secure=request.headers.get("origin", "").startswith("https:"),
    )
    return response
