"""The list of skills in the system prompt. What it saves beside Hermes' own is the conversation's allowance for hints.

The allowance is written into the prompt, so any process that resumes the conversation keeps to it.
"""

import re
from collections.abc import Collection, Iterable
from itertools import groupby

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.skills.prompt_text import list_entry
from hermes_memory_os.skills.skill import Skill
from hermes_memory_os.text.quoting import for_prompt

# Hermes' own tags, by which its tools measure the list.
_START, _END = "<available_skills>\n", "</available_skills>"
_LIST = lazy_regex(f"{_START}(.*?){_END}", re.DOTALL)
_ENTRY = lazy_regex(r"^    - (.+?)(?:: .*)?$|^(?:  )?\S.* \[names only\]: (.*)$", re.MULTILINE)
_OUR_NAMES = lazy_regex(rf"{_START}\S.* \[names only\]: ")  # Hermes indents its lines

_HEADING = "## Skills\n"
_OPEN = "Skills say how tasks are done here. First open each that may apply with skill_view(name), and follow it."
_UPKEEP = (
    "Do so even if you could manage without. If a skill proves wrong or incomplete, correct it with skill_manage; "
    "after a hard task, offer to save a new one."
)
_ABOUT_HERMES = "For anything about Hermes Agent itself, open `hermes-agent` first."
_SEARCH = "If no hint or name tells you which, search: skills_list(category=keywords)."
_HINTS = "Hints follow messages, up to {} characters in all."
_ALLOWANCE = lazy_regex(_HINTS.format(r"(\d+)") + f"\n{_START}")


def shortened(theirs: str, skills: Collection[Skill], others: Iterable[str], *, by_name: bool, editable: bool) -> str:
    """Hermes' section on skills with shorter guidance and, if `by_name`, without descriptions. It is never longer.

    `others` are the names of skills that only Hermes knows. `editable` says whether the agent has ``skill_manage``.
    """
    if not (listed := _LIST.search(theirs)):
        return theirs
    guidance = _guidance(skills, editable)
    # Each form is its guidance, its list, and the remarks of Hermes that follow.
    forms = [(guidance, listed[0], theirs[listed.end() :])]
    if by_name:
        forms.insert(0, (f"{guidance} {_SEARCH}", _names(skills, others), ""))
    for words, entries, remarks in forms:
        # The allowance has no more digits than the length of Hermes' text.
        saved = listed.end() - len(f"{words} {_HINTS.format(listed.end())}\n{entries}")
        if saved >= 0:
            return f"{words} {_HINTS.format(saved)}\n{entries}{remarks}"
    return theirs


def names_list(skills: Collection[Skill]) -> str:
    """For when Hermes cannot write its own list, so that there is none to stay under."""
    return f"{_guidance(skills, editable=False)} {_SEARCH}\n{_names(skills, ())}"


def allowance_in(system_prompt: str) -> int | None:
    """None if the list is not one that `shortened` wrote."""
    found = _ALLOWANCE.search(system_prompt)
    return int(found[1]) if found else None


def is_names_list(system_prompt: str) -> bool:
    return _OUR_NAMES.search(system_prompt) is not None


def entries_in(system_prompt: str) -> set[str]:
    """The skills that a system prompt lists, in our form or in Hermes'."""
    listed = _LIST.search(system_prompt)
    entries = _ENTRY.findall(listed[1]) if listed else []
    return {name for one, many in entries for name in (many.split(", ") if many else [one])}


def _guidance(skills: Collection[Skill], editable: bool) -> str:
    sentences = [_OPEN]
    if editable:
        sentences.append(_UPKEEP)
    if any(skill.name == "hermes-agent" for skill in skills):
        sentences.append(_ABOUT_HERMES)
    return _HEADING + " ".join(sentences)


def _names(skills: Iterable[Skill], others: Iterable[str]) -> str:
    """The lines have the form that Hermes can read back."""
    ordered = sorted(skills, key=lambda skill: (skill.category, skill.name))
    groups = [(category, [*map(list_entry, alike)]) for category, alike in groupby(ordered, lambda one: one.category)]
    groups.append(("projects and plugins", sorted(map(for_prompt, others))))
    lines = (f"{for_prompt(category)} [names only]: {', '.join(names)}\n" for category, names in groups if names)
    return f"{_START}{''.join(lines)}{_END}"
