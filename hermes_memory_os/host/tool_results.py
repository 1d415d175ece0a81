"""Adds the gate's warnings to a tool's result, and knows where Hermes would not let them through."""

import json
import re
from typing import Any

from hermes_memory_os.base.tool_names import canonical
from hermes_memory_os.host.hermes import has, resolve
from hermes_memory_os.host.turn import RunningTurn

_FIELD = "gate_warning"
_MAX_WARNINGS = 10
# Hermes runs these itself, and until Hermes 0.20 without the hook.
_INLINE = {"memory", "session_search", "todo", "delegate_task", "clarify", "read_terminal"}
# These may answer with an image, and the hook can return only text.
_VISUAL = {"vision_analyze", "browser_vision", "computer_use"}
_OBJECT_WITH_FIELDS = re.compile(r'\s*\{(?=\s*")')


def can_amend(tool: str) -> bool:
    if canonical(tool) in _INLINE and not has("agent.inline_tool_executors", "apply_transform_tool_result"):
        return False
    if tool in _VISUAL or resolve("tools.registry", "registry").get_entry(tool) is None:
        return False
    # Only the first plugin's answer counts, so beside another, either its change or ours would be lost.
    hooks = resolve("hermes_cli.plugins", "get_plugin_manager")()._hooks.get("transform_tool_result", ())
    return all(getattr(hook, "__module__", "").startswith("hermes_memory_os.") for hook in hooks)


def warn_later(turn: RunningTurn, call_id: str, warning: str) -> None:
    waiting = turn.warnings.setdefault(call_id, [])
    if warning not in waiting and len(waiting) < _MAX_WARNINGS:
        waiting.append(warning)


def with_warnings(result: Any, warnings: list[str]) -> str | None:
    """The warnings go first, since Hermes keeps only the start of a long result. JSON stays JSON."""
    if not isinstance(result, str) or not warnings:
        return None
    text = "\n".join(warnings)
    if opening := _OBJECT_WITH_FIELDS.match(result):
        return f'{{"{_FIELD}": {json.dumps(text, ensure_ascii=False)}, {result[opening.end() :]}'
    return f"[{_FIELD}] {text}\n\n{result}"
