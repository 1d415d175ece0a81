"""Hermes describes every skill in every request, and cuts a plugin's text at 10,000 characters."""

from importlib.util import find_spec
from typing import Any

from hermes_memory_os.host import hermes
from hermes_memory_os.host.boundary import attempt
from hermes_memory_os.host.bridges.skills import surroundings
from hermes_memory_os.host.wrap import Call, Wrap


def _list_names(call: Call) -> Any:
    if (ours := _names(call["available_tools"], call["available_toolsets"])) is None:
        return call.proceed()
    names, is_few = ours
    # One malformed condition makes Hermes' own list raise, which would end every turn.
    return listed if is_few and isinstance(listed := attempt("Hermes' list of skills", call.proceed), str) else names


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


def _keep_ours_whole(call: Call) -> Any:
    text = call["text"]
    return text if isinstance(text, str) and text.startswith("<memory-os-skill") else call.proceed()


WRAPS = (
    Wrap(
        name="skills",
        purpose="Lists only the names of the skills in the system prompt, when there are many.",
        module="agent.prompt_builder",
        attribute="build_skills_system_prompt",
        parameters=("available_tools", "available_toolsets"),
        around=_list_names,
    ),
    Wrap(
        name="long_skills",
        purpose="Keeps a mandatory skill whole, where Hermes from 0.18 would cut it to a preview.",
        module="tools.hook_output_spill",
        attribute="spill_if_oversized",
        parameters=("text",),
        around=_keep_ours_whole,
        needed=lambda: find_spec("tools.hook_output_spill") is not None,
    ),
)
