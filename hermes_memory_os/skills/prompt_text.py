"""How the model is shown one skill: by its name, its description or its whole text."""

import hashlib
import re

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.skills.skill import Skill
from hermes_memory_os.text.quoting import clip, for_prompt

DESCRIPTION_CHARS = 160
_OUR_TAG = lazy_regex(r"<(?=\s*/?\s*memory-os)", re.IGNORECASE)
_ADDED = lazy_regex(r"<(memory-os[\w-]*)\b.*?</\1>", re.DOTALL)


def listed_as(skill: Skill) -> str:
    """Until Hermes 0.18, ``skill_view`` knows a skill only by its folder."""
    name = skill.path.parent.name if skill.handle else skill.name
    return for_prompt(name)


def spellings(skill: Skill) -> set[str]:
    """What a list in a system prompt may call the skill."""
    return {skill.name, skill.path.parent.name, list_entry(skill)}


def list_entry(skill: Skill) -> str:
    folder = listed_as(skill)
    return (folder if folder == skill.name else f"{folder} ({for_prompt(skill.name)})").replace(", ", ",")


def described(skill: Skill) -> str:
    return f"- {listed_as(skill)}: {for_prompt(clip(skill.description, DESCRIPTION_CHARS))}".removesuffix(": ")


def opening_tag(skill: Skill, body: str) -> str:
    """It changes with the text, so a conversation that holds it need not be given the text again."""
    version = hashlib.sha256(body.encode(errors="replace")).hexdigest()[:8]
    return f'<memory-os-skill name="{listed_as(skill)}" version="{version}">'


def full_text(skill: Skill, body: str) -> str:
    folder = str(skill.path.parent)
    return "\n".join(
        [
            opening_tag(skill, body),
            f"This skill is mandatory: follow it. Its other files are in {for_prompt(folder)}. If it needs keys or "
            "setting up, open it with skill_view as well.\n",
            _OUR_TAG.sub("&lt;", body.replace("${HERMES_SKILL_DIR}", folder)),
            "</memory-os-skill>",
        ]
    )


def without_additions(text: str) -> str:
    return _ADDED.sub("", text)
