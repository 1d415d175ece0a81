"""What the model reads about skills, and reading it back from the conversation."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from hermes_memory_os.skills.skill import Skill
from hermes_memory_os.text.quoting import clip, for_prompt

# Hermes' own tags, by which its tools measure the list.
_LIST = re.compile(r"<available_skills>\n(.*?)</available_skills>", re.DOTALL)
_STOCK_ENTRY = re.compile(r"^    - (.+?)(?:: .*)?$|^  \S.* \[names only\]: (.*)$", re.MULTILINE)
_HEADING = "## Skills\n"
_GUIDANCE = (
    "A skill is a set of instructions for one kind of task, and says how that task is done here. All are named below; "
    "those that best fit a message are described after it. Before you start a task, open each skill that may apply "
    "with skill_view(name) and follow it, even if you could manage without. skills_list describes them all. If a skill "
    "proves wrong or incomplete, correct it with skill_manage; after a hard task, offer to save a new one."
)
_ABOUT_HERMES = " For anything about Hermes Agent itself, open `hermes-agent` first."
_DESCRIPTION_CHARS = 160
_OUR_TAG = re.compile(r"<(?=\s*/?\s*memory-os)", re.IGNORECASE)
_ADDED = re.compile(r"<(memory-os[\w-]*)\b.*?</\1>", re.DOTALL)


def names_list(skills: Iterable[Skill], others: Iterable[str] = ()) -> str:
    """For the system prompt. It depends on names and folders alone, so editing a skill leaves it as it is.

    `others` are the names of skills that only Hermes knows. The lines have the form that Hermes can read back.
    """
    ordered = sorted(skills, key=lambda skill: (skill.category, skill.name))
    groups = [(category, [*map(_entry, alike)]) for category, alike in groupby(ordered, lambda skill: skill.category)]
    groups.append(("projects and plugins", sorted(map(for_prompt, others))))
    lines = [f"{for_prompt(category)} [names only]: {', '.join(names)}" for category, names in groups if names]
    guidance = _GUIDANCE
    if any(skill.name == "hermes-agent" for skill in ordered):
        guidance += _ABOUT_HERMES
    return "\n".join([f"{_HEADING}{guidance}\n<available_skills>", *lines, "</available_skills>"])


def listed_as(skill: Skill) -> str:
    """Until Hermes 0.18, ``skill_view`` knows a skill only by its folder."""
    name = skill.path.parent.name if skill.handle else skill.name
    return for_prompt(name)


def spellings(skill: Skill) -> set[str]:
    """What a list in a system prompt may call the skill."""
    return {skill.name, skill.path.parent.name, _entry(skill)}


def _entry(skill: Skill) -> str:
    folder = listed_as(skill)
    return (folder if folder == skill.name else f"{folder} ({for_prompt(skill.name)})").replace(", ", ",")


def is_names_list(system_prompt: str) -> bool:
    return f"{_HEADING}{_GUIDANCE}" in system_prompt


def entries_in(system_prompt: str) -> set[str]:
    """The skills that a system prompt lists, in our form or in Hermes'."""
    if not (found := _LIST.findall(system_prompt)):
        return set()
    if is_names_list(system_prompt):
        return {name for line in found[0].splitlines() for name in line.partition(": ")[2].split(", ")}
    return {name for one, many in _STOCK_ENTRY.findall(found[0]) for name in (many.split(", ") if many else [one])}


def described(skill: Skill) -> str:
    return f"- {listed_as(skill)}: {for_prompt(clip(skill.description, _DESCRIPTION_CHARS))}".removesuffix(": ")


def block(sections: Mapping[str, Sequence[str]]) -> str:
    lines = [line for heading, body in sections.items() if body for line in (heading, *body)]
    return "\n".join(["<memory-os-skills>", *lines, "</memory-os-skills>"]) if lines else ""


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
