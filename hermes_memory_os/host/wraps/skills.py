"""Hermes describes every skill in every request, and cuts a plugin's text at 10,000 characters."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.host import hermes
from hermes_memory_os.host.turn_start import JoinedContext
from hermes_memory_os.host.wrapping.wrap import Call, Wrap


def _profile_of_list(call: Call) -> Path:
    """Since Hermes 0.20, the call names the skills folder, as its thread may have no profile."""
    folder = call.given.get("skills_dir_override")
    return Path(folder).parent if folder else hermes.home()


def _shorten_list(call: Call) -> Any:
    with hermes.in_profile(_profile_of_list(call)):
        core = hermes.core()
        from hermes_memory_os.host.adapters.skills import surroundings
        from hermes_memory_os.skills import listing, prompt_text
        from hermes_memory_os.skills.library import Library
        from hermes_memory_os.skills.settings import SkillSettings, is_enabled

        if not is_enabled(core.config):
            return call.proceed()
        library = core.service(Library)
        tools = call["available_tools"]
        skills = library.shelf(surroundings(tools, call["available_toolsets"])).skills.values()
        # One malformed condition makes Hermes' own list raise, which would end every turn.
        theirs = attempt("Hermes' list of skills", call.proceed)
        if not isinstance(theirs, str):
            return listing.names_list(skills)
        known = {name for skill in library.skills() for name in prompt_text.spellings(skill)}
        return listing.shortened(
            theirs,
            skills,
            others=listing.entries_in(theirs) - known,
            by_name=len(skills) > core.config.section(SkillSettings).compact_above,
            editable=tools is None or "skill_manage" in tools,
        )


def _keep_ours_whole(call: Call) -> Any:
    """Hermes' limit holds for each feature's text by itself, as it does for each plugin's."""
    if not isinstance(joined := call["text"], JoinedContext):
        return call.proceed()
    pieces = (text if text.startswith("<memory-os-skill") else call.proceed(text=text) for text in joined.pieces)
    return "\n\n".join(pieces)


WRAPS = (
    Wrap(
        name="skills",
        purpose="Shortens the system prompt's text on skills, and lists only their names when there are many.",
        module="agent.prompt_builder",
        attribute="build_skills_system_prompt",
        parameters=("available_tools", "available_toolsets"),
        around=_shorten_list,
        profile=_profile_of_list,
    ),
    Wrap(
        name="long_skills",
        purpose="Keeps a mandatory skill whole, and applies Hermes' limit on a plugin's text to each other piece.",
        module="tools.hook_output_spill",
        attribute="spill_if_oversized",
        parameters=("text",),
        around=_keep_ours_whole,
        needed=lambda: find_spec("tools.hook_output_spill") is not None,  # since Hermes 0.18
    ),
)
