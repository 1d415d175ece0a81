"""All that can be reached without signing in."""

from importlib.resources import files
from urllib.parse import urlsplit

from fastapi import APIRouter, Request, Response

from hermes_memory_os.base.language import Language
from hermes_memory_os.web import passes
from hermes_memory_os.web.feature import HEALTHY
from hermes_memory_os.web.visits import LANGUAGE_COOKIE, Visit, go_to

OPEN = True
router = APIRouter()


@router.get("/health")
def health() -> dict[str, str]:
    return HEALTHY


@router.get("/console.css")
def stylesheet() -> Response:
    return Response((files("hermes_memory_os.web") / "templates" / "console.css").read_bytes(), media_type="text/css")


@router.get("/language/{language}")
def choose_language(request: Request, language: Language) -> Response:
    came_from = urlsplit(request.headers.get("referer", ""))
    # One slash and then a letter, which no browser reads as another host.
    is_page = request.query_params.get("back") and came_from.path[1:2].isalpha()
    response = go_to(f"{came_from.path if is_page else '/'}?{came_from.query}".removesuffix("?"))
    response.set_cookie(LANGUAGE_COOKIE, language, max_age=365 * 24 * 3600, samesite="lax")
    return response


@router.get("/signin/{token}")
def offer(request: Request, token: str) -> Response:
    """Opening the link does not spend it, since chat apps open links to make previews."""
    visit = Visit(request)
    if passes.holder(visit.core.home, "link", token) is None:
        return visit.page("signin", 401, token="", spent=True)
    return visit.page("signin", token=token, spent=False)


@router.post("/signin/{token}")
def sign_in(request: Request, token: str) -> Response:
    visit = Visit(request)
    if (scope := passes.spend(visit.core.home, "link", token)) is None:
        return visit.page("signin", 401, token="", spent=True)
    passes.spend(visit.core.home, "session", visit.token)
    response = go_to("/")
    response.set_cookie(
        visit.cookie_name,
        passes.issue(visit.core.home, "session", scope),
        max_age=passes.SECONDS["session"],
        httponly=True,
        samesite="strict",
        secure=request.headers.get("origin", "").startswith("https:"),
    )
    return response
