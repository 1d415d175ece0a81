"""Hermes' dashboard mounts this router at /api/plugins/memory-os. Every request goes on to the console's own pages."""

from importlib import import_module

from fastapi import APIRouter, Request, Response

router = APIRouter()


@router.api_route("/{path:path}", methods=["GET", "POST"], include_in_schema=False)
def console(request: Request, path: str) -> Response:
    # By name and only now: the dashboard may import this file before Hermes has loaded the plugin.
    response: Response = import_module("hermes_memory_os.web.tab").answer(request, f"/{path}")
    return response
