"""Hermes describes every skill in every request, and cuts a plugin's text at 10,000 characters."""

from importlib.util import find_spec
from typing import Any

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.host import hermes
from hermes_memory_os.host.boundary import attempt
from hermes_memory_os.host.bridges.skills import surroundings
from hermes_memory_os.host.wrapping import Wrap


def _list_names(original: Any) -> Any:
    def build_skills_system_prompt(
        available_tools: Any = None, available_toolsets: Any = None, *more: Any, **keywords: Any
    ) -> Any:
        def stock() -> Any:
            return original(available_tools, available_toolsets, *more, **keywords)

        ours = attempt("listing skills", lambda: _names(available_tools, available_toolsets))
        if isinstance(ours, MemoryOSError) or ours is None:
            return stock()
        names, is_few = ours
        # One malformed condition makes Hermes' own list raise, which would end every turn.
        return listed if is_few and isinstance(listed := attempt("Hermes' list of skills", stock), str) else names

    return build_skills_system_prompt


def _names(tools: Any, toolsets: Any) -> tuple[str, bool] | None:
    """Our list, and whether it is so short that Hermes' own is to be preferred."""
    core = hermes.core()
    from hermes_memory_os.skills import wording
    from hermes_memory_os.skills.library import Library
    from hermes_memory_os.skills.settings import SkillSettings, is_enabled

    if not is_enabled(core.config):
        return None
    skills = core.service(Library).shelf(surroundings(tools, toolsets)).skills
    return wording.names_list(skills.values()), len(skills) <= core.config.section(SkillSettings).compact_above


def _keep_ours_whole(original: Any) -> Any:
    def spill_if_oversized(text: Any, *arguments: Any, **keywords: Any) -> Any:
        ours = isinstance(text, str) and text.startswith("<memory-os-skill")
        return text if ours else original(text, *arguments, **keywords)

    return spill_if_oversized


WRAPS = (
    Wrap(
        name="skills",
        purpose="Lists only the names of the skills in the system prompt, when there are many.",
        module="agent.prompt_builder",
        attribute="build_skills_system_prompt",
        parameters=("available_tools", "available_toolsets"),
        build=_list_names,
        also_in=("run_agent",),
    ),
    Wrap(
        name="long_skills",
        purpose="Keeps a mandatory skill whole, where Hermes from 0.18 would cut it to a preview.",
        module="tools.hook_output_spill",
        attribute="spill_if_oversized",
        parameters=("text",),
        build=_keep_ours_whole,
        needed=lambda: find_spec("tools.hook_output_spill") is not None,
    ),
)
