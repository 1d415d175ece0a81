"""Gives each turn its skills, and tells the gates what the model then does.

Apart from the other features' context, so that a recall that is slow or broken cannot cost a turn a mandatory skill.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from hermes_memory_os.base.boundary import attempt, attempt_within
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import OWNER
from hermes_memory_os.host import agent_loop, hermes, notices, running
from hermes_memory_os.host.time_limit import at_most, in_time
from hermes_memory_os.host.wraps.dropped_context import hand_over

if TYPE_CHECKING:
    from hermes_memory_os.kernel.core import Core
    from hermes_memory_os.skills.shelf import Surroundings
    from hermes_memory_os.skills.turn import Run, SkillTurn

_SKILL_UTILS = "agent.skill_utils"


def register(ctx: Any) -> None:
    # After the context bridge's, which begins the turn: bridges register in the order of their names.
    ctx.register_hook("pre_llm_call", in_time(_add_skills))
    ctx.register_hook("post_tool_call", in_time(_observe))


def surroundings(tools: Iterable[str] | None, toolsets: Iterable[str] | None) -> Surroundings:
    from hermes_memory_os.skills.shelf import ENVIRONMENTS, Surroundings

    matches = hermes.resolve(_SKILL_UTILS, "skill_matches_environment")
    return Surroundings(
        disabled=frozenset(hermes.resolve(_SKILL_UTILS, "get_disabled_skill_names")()),
        tools=None if tools is None else frozenset(tools),
        toolsets=frozenset(toolsets or ()),
        environments=frozenset(name for name in ENVIRONMENTS if matches({"environments": [name]})),
    )


def _add_skills(task_id: str = "", platform: str = "", **_: Any) -> str | None:
    begun = running.turn_of_task(task_id)
    # A review and the curator work on the skills, not with them.
    if not begun or begun.scope.run == "review" or platform == "curator":
        return None
    text = attempt("choosing skills", lambda: _choose(begun))
    if isinstance(text, MemoryOSError):
        if text.code != "bad_config":  # which recall has reported
            notices.tell_once(begun.prompt.conversation, "skills", text.in_language(hermes.language(begun.prompt.said)))
        return None
    return hand_over(text)


def _choose(begun: running.Running) -> str:
    core = hermes.core()
    from hermes_memory_os.skills.turn import SkillTurn

    loop = agent_loop.current.get()
    turn = SkillTurn(core, begun.scope, begun.prompt, _run(loop))
    if turn.selection.shelf.skills:
        attempt("ranking skills", lambda: _refine(core, turn))
        attempt("reporting on skills", lambda: _report(core, begun, turn))
    if loop:
        loop.retellers.append(turn.context)
    return turn.context(begun.prompt.history)


def _run(loop: agent_loop.AgentLoop | None) -> Run:
    from hermes_memory_os.skills.turn import Run

    if not loop:
        return Run(surroundings(None, None))
    tools, sessions = loop.agent.valid_tool_names, getattr(loop.agent, "_session_db", None)
    toolsets = set(filter(None, map(hermes.resolve("model_tools", "get_toolset_for_tool"), tools)))
    session = sessions.get_session(loop.agent.session_id) if sessions else None
    started_at = float((session or {}).get("started_at") or 0)
    return Run(surroundings(tools, toolsets), loop.system_prompt, started_at, partial(_listed_now, tools, toolsets))


def _listed_now(tools: set[str], toolsets: set[str]) -> set[str]:
    from hermes_memory_os.skills import prompt_text

    if not hermes.has(_SKILL_UTILS, "get_project_skills_dirs"):  # older versions know only the skills that we know
        return set()
    write_list = partial(hermes.resolve("agent.prompt_builder", "build_skills_system_prompt"), tools, toolsets)
    listed = attempt("Hermes' list of skills", write_list)
    return prompt_text.entries_in(listed) if isinstance(listed, str) else set()


def _refine(core: Core, turn: SkillTurn) -> None:
    from hermes_memory_os.search.settings import RecallSettings

    seconds = core.config.section(RecallSettings).timeout_seconds
    attempt_within(at_most(seconds), "skills", lambda: turn.selection.search(on_a_turn=True))
    turn.selection.rerank(within=at_most(math.inf))


def _report(core: Core, begun: running.Running, turn: SkillTurn) -> None:
    """Only the owner can repair these, so only the owner hears of them."""
    if begun.scope.audience == "nobody" or begun.scope.run != "turn" or core.access(begun.scope).namespace != OWNER:
        return
    for topic, text in turn.mistakes(core.config.language(begun.prompt.said)).items():
        notices.tell_once(begun.prompt.conversation, topic, text)


def _observe(
    tool_name: str = "", args: Any = None, result: Any = "", task_id: str = "", status: str = "", **_: Any
) -> None:
    if status == "blocked" or not (begun := running.turn_of_task(task_id)):
        return

    def observe() -> None:
        core, prompt = hermes.core(), begun.prompt
        from hermes_memory_os.skills import progress

        progress.observe(
            core, prompt.conversation, prompt.turn_id, tool_name, args if isinstance(args, dict) else {}, result
        )

    attempt("following a tool call", observe)
