"""Answers a client's call of a tool, as the owner and past the gate."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from hermes_memory_os import dispatch
from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import Scope, client_author
from hermes_memory_os.graph.searching import FACTS
from hermes_memory_os.graph.tools.base import WritingTool
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.tools import Result
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.kernel.verdicts import Channel, Enforcement, ToolCall
from hermes_memory_os.mcp_server import catalog
from hermes_memory_os.semantic.searching import embed_later
from hermes_memory_os.text.quoting import clip
from hermes_memory_os.text.secrets import mask_secrets

_NAME_CHARS = 40
_NOTHING = "Memory holds nothing for this message."


@dataclass(frozen=True)
class ClientCalls:
    core: Core
    project: str  # that facts are saved in, and recalled for unless a call names another

    def answer(self, client: str, tool: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The protocol's result. It never raises."""
        scope = replace(Scope.owner(), client=plain_name(client))
        outcome = attempt("a call over MCP", partial(self._run, scope, tool, arguments))
        result: Result = outcome.as_result() if isinstance(outcome, MemoryOSError) else outcome
        is_only_a_context = result.keys() == {"context"}
        text = (result["context"] or _NOTHING) if is_only_a_context else json.dumps(result, ensure_ascii=False)
        return {"content": [{"type": "text", "text": text}], "isError": "error" in result}

    def _run(self, scope: Scope, name: str, arguments: Mapping[str, Any]) -> Result:
        if (tool := catalog.offered().get(name)) is None:
            shown, names = repr(clip(name, 80)), ", ".join(catalog.offered())
            raise MemoryOSError(
                "unknown_tool", f"There is no tool {shown}. There are: {names}.", f"没有工具 {shown}。现有：{names}。"
            )
        gate = self._at_the_gate(scope, ToolCall(name, arguments))
        if gate.refusal:
            raise MemoryOSError("forbidden", gate.refusal, gate.refusal)  # a rule has one wording, for the model
        if tool is catalog.CONTEXT:
            asked = tool.parse({**arguments, "project": arguments.get("project") or self.project})
            result = tool.run(self.core, scope, asked)
        else:
            result = dispatch.call_tool(self.core, name, arguments, scope, Prompt("", project=self.project))
        if issubclass(tool.arguments, WritingTool):
            embed_later(self.core, FACTS, self.core.access(scope).readable)
        return result | {"warning": gate.warning} if gate.warning else result

    def _at_the_gate(self, scope: Scope, call: ToolCall) -> Enforcement:
        verdict = dispatch.check_tool_call(self.core, call, scope)
        if verdict.decision == "allow":
            return Enforcement()
        logged = replace(call, conversation=client_author(scope.client))
        channel = Channel(request="", carries_warning=True, ask=None)
        decided: Enforcement = dispatch.first(
            "enforce_verdict", core=self.core, scope=scope, call=logged, verdict=verdict, channel=channel
        )
        return decided


def plain_name(client: str) -> str:
    """A client chooses its own name, which people and models then read. It is never empty."""
    words = re.findall(r"[\w.-]+", mask_secrets(client[:1000]))
    return " ".join(words)[:_NAME_CHARS].strip() or "unnamed"
