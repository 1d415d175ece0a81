"""Signing out."""

from fastapi import APIRouter, Response

from hermes_memory_os.web import passes
from hermes_memory_os.web.visits import SignedIn

OWN_PORT_ONLY = True
router = APIRouter()


@router.post("/signout")
def sign_out(visit: SignedIn) -> Response:
    passes.spend(visit.core.home, "session", visit.token)
    response = visit.go_to("/")
    response.delete_cookie(visit.cookie_name)
    return response
