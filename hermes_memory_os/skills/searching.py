"""Lets the model search the skills, which it can do however long a conversation is."""

from collections.abc import Mapping
from typing import Any

from hermes_memory_os.base.scope import Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.skills import prompt_text
from hermes_memory_os.skills.library import Library
from hermes_memory_os.skills.selector import SkillSelection
from hermes_memory_os.skills.settings import is_enabled
from hermes_memory_os.skills.turn import Agents
from hermes_memory_os.text.quoting import clip

_MOST_FOUND = 10


def search(core: Core, scope: Scope, keywords: str) -> Mapping[str, Any] | None:
    """A result for ``skills_list``, whose `category` was none that Hermes knows. None leaves Hermes' own."""
    if not is_enabled(core.config):
        return None
    shelf = core.service(Library).shelf(core.port(Agents).current_run().surroundings)
    # The system prompt also shows folders within a category, such as mlops/training, which Hermes does not take.
    found = [skill for skill in shelf.skills.values() if skill.category == keywords]
    if not found:
        selection = SkillSelection(core, scope, shelf, keywords)
        selection.search(on_a_turn=True)
        # A skill that every message gets is no match for these words.
        choices = (shelf.skills[choice.name] for choice in selection.choices(_MOST_FOUND))
        found = [skill for skill in choices if skill.load_policy != "always"]
    skills = [
        {"name": prompt_text.listed_as(skill), "description": clip(skill.description, prompt_text.DESCRIPTION_CHARS)}
        for skill in found
    ]
    hint = "Open one with skill_view(name). If none fits, try other words, or leave out `category` to see all."
    return {"success": True, "skills": skills, "count": len(skills), "hint": hint}
