# audit: ignore-file[home-path]
from contextlib import closing

import pytest

from hermes_memory_os import Scope, dispatch
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.verdicts import ToolCall


class Gate:
    """Judges calls as strings. Nothing here is ever run or fetched."""

    def __init__(self, core):
        self.core = core
        self.file = core.home / "memory_policy.yaml"

    def write(self, policy):
        # A new file, so that its stamp differs even within one tick of the clock.
        draft = self.file.with_suffix(".new")
        draft.write_bytes(policy if isinstance(policy, bytes) else policy.encode())
        draft.replace(self.file)

    def verdict(self, tool, scope=None, folder="/example/project", **arguments):
        return dispatch.check_tool_call(self.core, ToolCall(tool, arguments, folder=folder), scope or Scope.owner())

    def tool(self, tool, scope=None, **arguments):
        return self.verdict(tool, scope, **arguments).decision

    def __call__(self, command, scope=None, **more):
        return self.tool("terminal", scope, command=command, **more)


@pytest.fixture
def gate(plain_home, monkeypatch):
    monkeypatch.setenv("HOME", "/home/lin")
    (plain_home / "config.yaml").write_text("memory_os: {people: {default_role: member}}")  # so that only rules refuse
    with closing(Core(plain_home)) as core:
        yield Gate(core)
