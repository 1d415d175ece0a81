"""What the running agent can use and was told, for the skill selector."""

from collections.abc import Iterable
from functools import partial

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.host import hermes
from hermes_memory_os.host.turn import turn_in_context
from hermes_memory_os.skills import listing
from hermes_memory_os.skills.shelf import ENVIRONMENTS, Surroundings
from hermes_memory_os.skills.turn import Agents, Run

_SKILL_UTILS = "agent.skill_utils"


class HermesAgents:
    def current_run(self) -> Run:
        if (turn := turn_in_context()) is None:
            return Run(surroundings(None, None))
        tools, sessions = turn.agent.valid_tool_names, getattr(turn.agent, "_session_db", None)
        toolsets = set(filter(None, map(hermes.resolve("model_tools", "get_toolset_for_tool"), tools)))
        session = sessions.get_session(turn.agent.session_id) if sessions else None
        started_at = float((session or {}).get("started_at") or 0)
        return Run(surroundings(tools, toolsets), turn.system_prompt, started_at, partial(_listed_now, tools, toolsets))


def _listed_now(tools: set[str], toolsets: set[str]) -> set[str]:
    if not hermes.has(_SKILL_UTILS, "get_project_skills_dirs"):  # until Hermes 0.19, we know all its skills
        return set()
    write_list = partial(hermes.resolve("agent.prompt_builder", "build_skills_system_prompt"), tools, toolsets)
    listed = attempt("Hermes' list of skills", write_list)
    return listing.entries_in(listed) if isinstance(listed, str) else set()


def surroundings(tools: Iterable[str] | None, toolsets: Iterable[str] | None) -> Surroundings:
    matches = hermes.resolve(_SKILL_UTILS, "skill_matches_environment")
    return Surroundings(
        disabled=frozenset(hermes.resolve(_SKILL_UTILS, "get_disabled_skill_names")()),
        tools=None if tools is None else frozenset(tools),
        toolsets=frozenset(toolsets or ()),
        environments=frozenset(name for name in ENVIRONMENTS if matches({"environments": [name]})),
    )


ADAPTERS = {Agents: lambda _core: HermesAgents()}
