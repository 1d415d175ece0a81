"""What a compaction's summary says about the rules and corrections from before it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from hermes_memory_os.recall import block

# Hermes knows a summary by the first tag, so ours are still recognised once this plugin is gone.
_HERMES_TAG = "[CONTEXT SUMMARY]:"
# Summaries from the days of the hermes-patches overlay start with this one.
OVERLAY_TAG = "[CONTEXT COMPACTION]"
_GUIDANCE = (
    f"{OVERLAY_TAG} Earlier turns were replaced by the summary below. Standing rules, the user's corrections, "
    "mandatory skills and memory (MEMORY.md, USER.md and what is recalled) still bind, whether or not the summary "
    "repeats them; where it disagrees with them, they win. Requests that it reports as finished are finished: do not "
    "redo them or answer them again. The latest user message says what to do now, and overrides any open task listed "
    "here. If you were in the middle of it, carry on with your tools from where the summary leaves off."
)
PREFIX = f"{_HERMES_TAG} {_GUIDANCE}"

_CORRECTED = "Corrected during this conversation; the summary may have the earlier text:"
_CARRIED = re.compile(rf"\s*<memory-os>\n[^\n]*\n{re.escape(_CORRECTED)}\n.*?</memory-os>", re.DOTALL)
_MAX_CARRIED = 20
_CORRECTING_TOOLS = ("memory_graph_update", "memory_graph_delete")


def with_prefix(body: str) -> str:
    return f"{PREFIX}\n{body}".rstrip()


def body_of(text: str) -> str:
    """A summary without our additions, once Hermes has taken off the prefixes that it knows."""
    return _CARRIED.sub("", text).removeprefix(_GUIDANCE).removeprefix(OVERLAY_TAG).strip()


def carried_corrections(history: Sequence[Mapping[str, Any]]) -> str:
    """A block that withdraws each fact that the conversation saw change, so that recall gives its current text again.

    It holds no fact's text, since a compaction between turns does not know who may read it.
    """
    told = block.already_shown(history)
    versions = Counter(item.uri for item in told)
    changed = {item.uri for item in block.already_shown(_correcting_calls(history))}
    corrected = {item.uri: item for item in told if item.withdrawn or versions[item.uri] > 1 or item.uri in changed}
    latest = list(corrected.values())[-_MAX_CARRIED:]
    return block.wrap({_CORRECTED: [block.withdrawal_line(item, "see memory for what holds now") for item in latest]})


def _correcting_calls(history: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """The history with only the tool calls that change a fact, and their results."""

    def correcting(message: Mapping[str, Any]) -> list[Any]:
        calls = message.get("tool_calls") or ()
        return [call for call in calls if call.get("function", {}).get("name") in _CORRECTING_TOOLS]

    return [
        message if message.get("role") == "tool" else {"role": "assistant", "tool_calls": correcting(message)}
        for message in history
    ]
