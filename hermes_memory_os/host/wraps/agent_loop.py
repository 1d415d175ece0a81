"""No hook is given the agent, or says when a turn ends by an exception."""

from typing import Any

from hermes_memory_os.host import agent_loop
from hermes_memory_os.host.identity import holding
from hermes_memory_os.host.wrapping.wrap import Call, Wrap
from hermes_memory_os.transcripts.messages import text_of


def _note_agent(call: Call) -> Any:
    prompt = text_of(call.given.get("user_message"))
    with holding(agent_loop.current, agent_loop.AgentLoop(call["agent"], prompt)):
        return call.proceed()


WRAPS = (
    Wrap(
        name="agent_loop",
        purpose="Notes which agent runs a turn, for the wraps that are told nothing about theirs.",
        module="agent.conversation_loop",
        attribute="run_conversation",
        parameters=("agent",),
        around=_note_agent,
    ),
)
