"""What a client is offered, in the protocol's own field names."""

from typing import Any

from pydantic import Field

from hermes_memory_os import dispatch
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.graph.tools.base import GraphTool, WritingTool
from hermes_memory_os.graph.tools.writing import Alias, Create, GlossaryAdd
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.known_secrets import KnownSecrets
from hermes_memory_os.kernel.tools import Result, Tool, ToolArguments
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.recall.context import context_for

INSTRUCTIONS = (
    "The user's long-term memory, which Hermes Agent uses too. Call memory_context with the user's first message and "
    "first_turn=true, and again when a later message may depend on something they told you before. Save what will "
    "matter in other conversations with memory_graph_create. Some changes, such as a rule, only become a proposal: "
    "tell the user, who approves it by sending /mem review to Hermes."
)
_ONLY_ADD = (Create, Alias, GlossaryAdd)


class MessageContext(ToolArguments):
    """Get what long-term memory holds for a message from the user: their standing rules, and the facts and earlier
    words that bear on it. Call it before you answer. The message is not saved."""

    name = "memory_context"

    message: str = Field(description="The user's message, word for word")
    first_turn: bool = Field(False, description="true at the start of a conversation: adds their profile and agenda")
    after: str = Field("", description="Their previous message, if this one is a short follow-up")
    project: str = Field("", max_length=200, description="The name of the repository that you work in")


def _recall(core: Core, scope: Scope, asked: MessageContext) -> Result:
    prompt = Prompt(
        asked.message, said=asked.message, previous=[asked.after], first_turn=asked.first_turn, project=asked.project
    )
    core.service(KnownSecrets).hear(core.access(scope).namespace, prompt)
    return {"context": context_for(core, scope, prompt)}


CONTEXT = Tool("", MessageContext, _recall)


def offered() -> dict[str, Tool]:
    of_the_graph = [tool for tool in dispatch.all_tools().values() if issubclass(tool.arguments, GraphTool)]
    return {tool.name: tool for tool in (CONTEXT, *of_the_graph)}


def listing() -> list[dict[str, Any]]:
    return [_described(tool) for tool in offered().values()]


def _described(tool: Tool) -> dict[str, Any]:
    schema, writes = tool.schema(), issubclass(tool.arguments, WritingTool)
    hints = {"readOnlyHint": not writes, "openWorldHint": False}
    if writes:
        only_adds = tool.arguments in _ONLY_ADD
        hints |= {"destructiveHint": not only_adds, "idempotentHint": only_adds}
    return {
        "name": tool.name,
        "description": schema["description"],
        "inputSchema": schema["parameters"],
        "annotations": hints,
    }
