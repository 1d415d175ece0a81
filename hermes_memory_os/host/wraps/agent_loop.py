"""No hook is given the agent, or says when a turn ends by an exception."""

from typing import Any

from hermes_memory_os.host import agent_loop, approval
from hermes_memory_os.host.identity import holding
from hermes_memory_os.host.wrapping import Wrap


def _note_agent(original: Any) -> Any:
    def run_conversation(agent: Any, *arguments: Any, **keywords: Any) -> Any:
        with holding(agent_loop.current, agent_loop.AgentLoop(agent, terminal_prompt=approval.terminal_prompt())):
            return original(agent, *arguments, **keywords)

    return run_conversation


WRAPS = (
    Wrap(
        name="agent_loop",
        purpose="Notes which agent runs a turn, for the wraps of context, skills, tool output, compaction and goals.",
        module="agent.conversation_loop",
        attribute="run_conversation",
        parameters=("agent",),
        build=_note_agent,
    ),
)
