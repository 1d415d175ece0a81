"""No hook is given the agent, or says when a turn ends by an exception."""

from typing import Any

from hermes_memory_os.host.turn import running_loop
from hermes_memory_os.host.wrapping.wrap import Call, Wrap
from hermes_memory_os.transcripts.messages import text_of


def _note_agent(call: Call) -> Any:
    with running_loop(call["agent"], text_of(call.given.get("user_message"))):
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
