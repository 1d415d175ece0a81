"""No hook is given the agent, or says when a turn ends by an exception."""

from typing import Any

from hermes_memory_os.host import agent_loop
from hermes_memory_os.host.wrapping import Wrap


def _note_agent(original: Any) -> Any:
    def run_conversation(agent: Any, *arguments: Any, **keywords: Any) -> Any:
        token = agent_loop.current.set(agent_loop.AgentLoop(agent))
        try:
            return original(agent, *arguments, **keywords)
        finally:
            agent_loop.current.reset(token)

    return run_conversation


WRAPS = (
    Wrap(
        name="agent_loop",
        purpose="Notes which agent runs a turn. The wraps for skills, tool output, compaction and goals depend on it.",
        module="agent.conversation_loop",
        attribute="run_conversation",
        parameters=("agent",),
        build=_note_agent,
    ),
)
