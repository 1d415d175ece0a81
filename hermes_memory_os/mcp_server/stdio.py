"""The official SDK's server on standard input and output. Hermes pins version 1 or 2 of it, so both are served."""

import os
import sys
from collections.abc import Awaitable, Callable
from typing import Any, TextIO

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from hermes_memory_os.base.release import VERSION
from hermes_memory_os.mcp_server import catalog
from hermes_memory_os.mcp_server.calls import ClientCalls

_NAME = "hermes-memory-os"

# Each takes the SDK's context of the request, and its parameters.
Handler = Callable[[Any, Any], Awaitable[Any]]


def serve(calls: ClientCalls) -> None:
    """Until the client closes the pipe. A call that has begun is finished first."""
    try:
        anyio.run(_serve, calls, _take_stdout())
    except* (BrokenPipeError, anyio.BrokenResourceError, anyio.ClosedResourceError):
        pass  # the client left without waiting for an answer


def _take_stdout() -> TextIO:
    """From here on, whatever a library, an extension or a child process prints goes to standard error."""
    wire = os.dup(1)
    os.dup2(2, 1)
    return os.fdopen(wire, "w", encoding="utf-8", newline="\n")


async def _serve(calls: ClientCalls, wire: TextIO) -> None:
    one_at_a_time = anyio.CapacityLimiter(1)

    async def list_tools(_context: Any, _parameters: Any) -> types.ListToolsResult:
        return types.ListToolsResult.model_validate({"tools": catalog.listing()})

    async def call_tool(context: Any, parameters: Any) -> types.CallToolResult:
        call = _client_name(context), parameters.name, parameters.arguments or {}
        with anyio.CancelScope(shield=True):
            answer = await anyio.to_thread.run_sync(calls.answer, *call, limiter=one_at_a_time)
        return types.CallToolResult.model_validate(answer)

    server = _server(list_tools, call_tool)
    lines = os.fdopen(sys.stdin.fileno(), encoding="utf-8", errors="replace", closefd=False)
    async with stdio_server(anyio.wrap_file(lines), anyio.wrap_file(wire)) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _server(list_tools: Handler, call_tool: Handler) -> Server[Any]:
    about: dict[str, Any] = {"version": VERSION, "instructions": catalog.INSTRUCTIONS}
    if not hasattr(Server, "call_tool"):
        return Server(_NAME, **about, on_list_tools=list_tools, on_call_tool=call_tool)
    # Version 1 of the SDK, which is pinned until Hermes 0.19.
    server: Any = Server(_NAME, **about)

    def adapted(handler: Handler) -> Callable[[Any], Awaitable[Any]]:
        return lambda request: handler(server.request_context, request.params)

    server.request_handlers[types.ListToolsRequest] = adapted(list_tools)
    server.request_handlers[types.CallToolRequest] = adapted(call_tool)
    return server  # type: ignore[no-any-return]


def _client_name(context: Any) -> str:
    """Later versions of the protocol let a client leave it out."""
    greeting = context.session.client_params
    return str(greeting.model_dump(by_alias=True)["clientInfo"]["name"]) if greeting else ""
