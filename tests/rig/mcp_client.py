"""The official SDK's client, talking to `hermes-memory-os mcp` over stdio."""

import json
import sys
from contextlib import asynccontextmanager, contextmanager
from tempfile import TemporaryFile

import anyio
from anyio.from_thread import start_blocking_portal
from mcp import ClientSession, StdioServerParameters, types
from mcp.client.stdio import stdio_client

from tests.rig.installs import ROOT

COMMAND = (sys.executable, "-m", "hermes_memory_os")
_SECONDS = 120


def environment(home):
    return {"HERMES_HOME": str(home), "PYTHONPATH": str(ROOT)}


def parsed(answer):
    """A tool's result, or the text of `memory_context`."""
    [part] = answer["content"]
    result = json.loads(part["text"]) if part["text"].startswith("{") else part["text"]
    assert answer["isError"] == (isinstance(result, dict) and "error" in result)
    return result


class Client:
    def __init__(self, portal, session):
        self._portal, self._session = portal, session
        self.greeting = self._ask(session.initialize)

    def tools(self):
        return {tool["name"]: tool for tool in self._ask(self._session.list_tools)["tools"]}

    def call(self, tool, /, **arguments):
        return parsed(self._ask(self._session.call_tool, tool, arguments))

    def graph(self, tool, /, **arguments):
        return self.call(f"memory_graph_{tool}", **arguments)

    def recall(self, message, **arguments):
        return self.call("memory_context", message=message, **arguments)

    def _ask(self, method, *arguments):
        async def in_time():
            with anyio.fail_after(_SECONDS):
                return await method(*arguments)

        return self._portal.call(in_time).model_dump(by_alias=True, exclude_none=True)


@contextmanager
def connected(command, variables, folder, name="claude-code"):
    program, *arguments = map(str, command)
    server = StdioServerParameters(command=program, args=arguments, env=variables, cwd=str(folder))
    about = types.Implementation(name=name, version="1")

    @asynccontextmanager
    async def session(log):
        async with stdio_client(server, log) as streams, ClientSession(*streams, client_info=about) as opened:
            yield opened

    with TemporaryFile("w+") as log:
        try:
            with start_blocking_portal() as portal, portal.wrap_async_context_manager(session(log)) as opened:
                yield Client(portal, opened)
        finally:
            log.seek(0)
            print(log.read(), file=sys.stderr)
