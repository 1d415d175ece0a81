"""What the model has opened, looked up and done so far, which the gates judge by. It is kept in memory only."""

import json
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cachetools import LRUCache

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.json_text import leading_object
from hermes_memory_os.base.tool_names import canonical
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.skills.settings import GateSettings, SkillSettings
from hermes_memory_os.skills.skill import Skill

# These only look, ask, or keep the model's own notes. Any other tool acts, also one that is new to us.
_LOOKING = frozenset(
    {"read_file", "search_files", "skills_list", "skill_view", "session_search", "clarify", "todo"}
    | {"memory", "web_search", "web_extract", "x_search", "vision_analyze", "video_analyze", "tool_search"}
    | {"tool_describe", "browser_snapshot", "browser_get_images", "browser_vision", "hindsight_recall"}
    | {"hindsight_reflect", "ha_list_entities", "ha_get_state", "ha_list_services", "kanban_show", "kanban_list"}
)
_CONSULTING = ("skill_view", "session_search", "memory", "hindsight_re")
_KEPT = 512
_LOOKED_UP_CHARS = 1_000_000


def is_acting(tool: str) -> bool:
    return canonical(tool) not in _LOOKING and not tool.startswith("memory_graph_")


@dataclass
class ConversationProgress:
    acting_calls: int = 0  # since a skill or memory was last consulted, or the model was last reminded
    last_turn_at: float = 0
    turn: "TurnProgress | None" = None  # the latest


@dataclass
class TurnProgress:
    id: str
    message: str
    settings: SkillSettings
    gates: GateSettings
    bad_settings: MemoryOSError | None = None  # why `gates` holds only the defaults
    selected: list[Skill] = field(default_factory=list)
    unloadable: dict[Skill, str] = field(default_factory=dict)  # mandatory, with the reason
    in_context: set[str] = field(default_factory=set)  # the names of the skills whose text the model has
    opened: set[str] = field(default_factory=set)  # of those, the ones that it or the person chose in this turn
    was_forced: bool = False  # a gate made the model open a skill, so the selector learns nothing from it
    failed_to_open: set[str] = field(default_factory=set)
    looked_up: list[str] = field(default_factory=list)
    # The turn's text on skills for a history. It is kept until the turn ends, in case of a compaction.
    context_for: Callable[[Sequence[Mapping[str, Any]]], str] | None = None

    def note_lookup(self, arguments: Mapping[str, Any], result: Any) -> None:
        """A search that repeats its query in the result has not found it."""
        if isinstance(result, Mapping):
            result = {key: value for key, value in result.items() if key == "uri" or value not in arguments.values()}
        text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=str)
        self.looked_up.append(text[:_LOOKED_UP_CHARS].replace("\\n", "\n").replace("\\t", "\t"))


class ProgressTracker:
    def __init__(self, _core: Core) -> None:
        self._conversations: LRUCache[str, ConversationProgress] = LRUCache(_KEPT)
        self._lock = threading.Lock()

    def get(self, name: str) -> ConversationProgress:
        with self._lock:
            return self._conversations.setdefault(name, ConversationProgress())

    def turn(self, name: str, turn_id: str) -> TurnProgress | None:
        """None for a run that the selector has no part in, such as a background review of the same conversation."""
        with self._lock:
            turn = self._conversations[name].turn if name in self._conversations else None
        return turn if turn and turn.id == turn_id else None


def skill_opened(result: Mapping[str, Any]) -> str:
    """The skill whose instructions a result of ``skill_view`` holds; "" if it holds none."""
    return str(result.get("name")) if result.get("success") and "file" not in result else ""


def observe(core: Core, name: str, turn_id: str, tool: str, arguments: Mapping[str, Any], result: Any) -> None:
    """Note a tool call that has run."""
    conversations = core.service(ProgressTracker)
    if not (turn := conversations.turn(name, turn_id)):
        return
    if is_acting(tool):
        conversations.get(name).acting_calls += 1
    elif tool.startswith(_CONSULTING):
        conversations.get(name).acting_calls = 0
    if tool != "skill_view" and not turn.gates.fact_verification:
        return
    parsed = leading_object(result)
    if tool == "skill_view" and (opened := skill_opened(parsed)):
        turn.opened.add(opened)
        turn.in_context.add(opened)
    elif tool == "skill_view" and not arguments.get("file_path"):
        turn.failed_to_open.add(str(arguments.get("name")))
    is_lookup = canonical(tool) not in ("todo", "write_file", "patch")
    if turn.gates.fact_verification and is_lookup and not parsed.get("error"):
        turn.note_lookup(arguments, parsed or result)
