"""Adds the gate's warnings to a tool's result, and knows where Hermes would not let them through."""

import json
import re
from typing import Any

from hermes_memory_os.base.recent import Recent
from hermes_memory_os.base.tool_names import canonical
from hermes_memory_os.host.hermes import has, resolve

HOOK = "transform_tool_result"
_FIELD = "gate_warning"
_MAX_WARNINGS = 10
# Hermes runs these itself, and older versions do so without the hook.
_INLINE = {"memory", "session_search", "todo", "delegate_task", "clarify", "read_terminal"}
# These may answer with an image, and the hook can return only text.
_VISUAL = {"vision_analyze", "browser_vision", "computer_use"}
_OBJECT_WITH_FIELDS = re.compile(r'\s*\{(?=\s*")')

_waiting: Recent[list[str]] = Recent()


def can_amend(tool: str) -> bool:
    if canonical(tool) in _INLINE and not has("agent.inline_tool_executors", "apply_transform_tool_result"):
        return False
    if tool in _VISUAL or resolve("tools.registry", "registry").get_entry(tool) is None:
        return False
    # Only the first plugin's answer counts, so beside another, either its change or ours would be lost.
    hooks = resolve("hermes_cli.plugins", "get_plugin_manager")()._hooks.get(HOOK, ())
    return all(getattr(hook, "__module__", "").startswith("hermes_memory_os.") for hook in hooks)


def add_later(task_id: str, tool_call_id: str, warning: str) -> None:
    key = f"{task_id} {tool_call_id}"
    _waiting.put(key, list(dict.fromkeys([*(_waiting.get(key) or ()), warning]))[:_MAX_WARNINGS])


def amend(result: Any = None, task_id: str = "", tool_call_id: str = "", **_: Any) -> str | None:
    """The warning goes first, since Hermes keeps only the start of a long result. JSON stays JSON."""
    if not isinstance(result, str) or not (warnings := _waiting.pop(f"{task_id} {tool_call_id}")):
        return None
    text = "\n".join(warnings)
    if opening := _OBJECT_WITH_FIELDS.match(result):
        return f'{{"{_FIELD}": {json.dumps(text, ensure_ascii=False)}, {result[opening.end() :]}'
    return f"[{_FIELD}] {text}\n\n{result}"
