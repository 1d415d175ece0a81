"""Registers our tools and runs them in the calling turn's scope."""

import json
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from hermes_memory_os.base import extras
from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.host import hermes, shim
from hermes_memory_os.host.turn import turn_of_task
from hermes_memory_os.host.wraps.new_toolsets import note_unlisted

# Generated from the tools' models by scripts/generate.py: building them takes far longer than loading may.
MANIFEST = Path(__file__).with_name("tools.json")


def describe_tools() -> list[dict[str, Any]]:
    from hermes_memory_os.dispatch import all_tools

    return [{"toolset": tool.toolset, "schema": tool.schema()} for tool in all_tools().values()]


def is_usable(name: str) -> bool:
    """Hermes offers the model only the tools for which this holds."""
    if name != "deep_research":
        return True
    # If Hermes cannot say, the tool is offered, and a call of it tells what is wrong.
    return extras.is_installed("research") and attempt("reading the web settings", _can_search) is not False


def _can_search() -> bool:
    if hermes.resolve("tools.web_tools", "check_web_api_key")():  # as for Hermes' own web_search
        return True
    hermes.resolve("tools.web_tools", "_ensure_web_plugins_loaded")()
    provider = hermes.resolve("agent.web_search_registry", "get_active_search_provider")()
    return bool(provider and provider.is_available())


def register(ctx: Any) -> None:
    tools = json.loads(MANIFEST.read_text(encoding="utf-8"))
    # Only another distribution's tools make it worth loading the whole product now.
    if entry_points(group="hermes_memory_os"):
        extended = attempt("loading extensions", describe_tools)
        tools = tools if isinstance(extended, MemoryOSError) else extended
    for tool in tools:
        name = tool["schema"]["name"]
        check = partial(is_usable, name)
        ctx.register_tool(name, tool["toolset"], tool["schema"], partial(_run, name), check_fn=check, emoji="🧠")
    attempt("noting new toolsets", lambda: note_unlisted(tool["toolset"] for tool in tools))
    attempt("toolset shim", lambda: shim.install({tool["schema"]["name"]: tool["toolset"] for tool in tools}))


def _run(name: str, arguments: Any, task_id: str | None = None, **_: Any) -> str:
    def call() -> dict[str, Any]:
        core, turn = hermes.core(), turn_of_task(task_id)
        from hermes_memory_os import dispatch
        from hermes_memory_os.kernel.turns import Prompt

        # A call whose prompt is unknown is still a model's, so it gets one in which nobody said anything.
        prompt = turn.prompt or Prompt("", conversation=task_id or "-")
        return dispatch.call_tool(core, name, arguments, turn.scope, prompt)

    result = attempt(name, call)
    return json.dumps(result.as_result() if isinstance(result, MemoryOSError) else result, ensure_ascii=False)
