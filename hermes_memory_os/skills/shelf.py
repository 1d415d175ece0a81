"""The skills that Hermes offers in one kind of run, arranged for choosing among them."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import ahocorasick

from hermes_memory_os.base.profile import lookup
from hermes_memory_os.search.index import Index
from hermes_memory_os.skills import prompt_text
from hermes_memory_os.skills.skill import Skill
from hermes_memory_os.text.normalise import fold

ENVIRONMENTS = ("kanban", "docker", "s6")
_SYSTEMS = {"macos": "darwin", "windows": "win32"}
_SHORT_WORD = 3  # such a trigger is inside too many other words: `pr` in `improve`


@dataclass(frozen=True)
class Surroundings:
    """What Hermes' conditions on a skill depend on. Where the tools are not known, those conditions count as met."""

    disabled: frozenset[str] = frozenset()
    tools: frozenset[str] | None = None
    toolsets: frozenset[str] = frozenset()
    environments: frozenset[str] = frozenset()

    @classmethod
    def from_config(cls, config: Mapping[str, Any], platform: str) -> "Surroundings":
        """For a caller outside a running Hermes."""
        lists = (lookup(config, "skills", "disabled"), lookup(config, "skills", "platform_disabled", platform or "cli"))
        names = (name for given in lists if given for name in (given if isinstance(given, list) else [given]))
        return cls(frozenset(str(name).strip() for name in names))

    def offer(self, skill: Skill) -> bool:
        return not self.objection(skill)

    def objection(self, skill: Skill) -> str:
        """The key that keeps the skill from being offered; "" if none does."""
        if skill.name in self.disabled or skill.path.parent.name in self.disabled:
            return "skills.disabled"
        systems = tuple(_SYSTEMS.get(name, name) for name in map(str.lower, skill.platforms))
        if systems and not (sys.platform.startswith(systems) or (sys.platform == "android" and "linux" in systems)):
            return "platforms"
        wanted = set(map(str.lower, skill.environments))
        if wanted and wanted <= set(ENVIRONMENTS) and not wanted & self.environments:
            return "environments"
        if self.tools is not None:
            for kind, present in (("tools", self.tools), ("toolsets", self.toolsets)):
                if not present.issuperset(skill.needs[f"requires_{kind}"]):
                    return f"requires_{kind}"
                if present.intersection(skill.needs[f"fallback_for_{kind}"]):
                    return f"fallback_for_{kind}"
        return ""


class SkillShelf:
    """The skills on offer, with their indexes. It never changes: when a skill does, the library makes a new one."""

    def __init__(self, skills: Iterable[Skill], enabled: Iterable[Skill] = ()) -> None:
        """`enabled` also has those whose conditions are not met, which Hermes' own list may keep."""
        self.skills: dict[str, Skill] = {}
        for skill in skills:
            self.skills.setdefault(skill.name, skill)
        self._enabled = list(enabled)
        everything = self.skills.values()
        self.conditional = [s for s in everything if s.load_policy == "always" or s.required_when or s.task_types]
        self.malformed = [s for s in everything if any(problem.level != "warning" for problem in s.problems)]
        self._aliases = {alias: skill for skill in everything for alias in (skill.path.parent.name, skill.handle)}

    def find(self, name: str) -> Skill | None:
        """By any of the names that ``skill_view`` takes."""
        return self.skills.get(name) or self._aliases.get(name.replace(":", "/").strip("/"))

    def differences(self, listed: set[str]) -> tuple[list[Skill], list[str]]:
        """The skills that a list in a system prompt lacks, and its entries that are gone."""
        on_offer, known = self._spellings
        new = [skill for skill, spellings in on_offer.items() if listed.isdisjoint(spellings)]
        return new, sorted(listed - known)

    @cached_property
    def _spellings(self) -> tuple[dict[Skill, set[str]], set[str]]:
        on_offer = {skill: prompt_text.spellings(skill) for skill in self.skills.values() if skill.description}
        return on_offer, set().union(*map(prompt_text.spellings, {*self.skills.values(), *self._enabled}))

    @cached_property
    def index(self) -> Index:
        index = Index()
        index.put([(name, skill.terms) for name, skill in self.skills.items()])
        return index

    def phrases_in(self, message: str, *, negative: bool = False) -> dict[Skill, list[str]]:
        """The triggers, or the negative triggers, that the folded message holds."""
        found: dict[Skill, list[str]] = {}
        for end, (phrase, owners) in self._phrases.iter(message) if len(self._phrases) else ():
            around = message[max(end - len(phrase), 0) : end - len(phrase) + 1] + message[end + 1 : end + 2]
            if len(phrase) <= _SHORT_WORD and _is_latin(phrase) and any(map(_is_latin, around)):
                continue
            for skill, is_negative, written in owners:
                if is_negative == negative and written not in found.setdefault(skill, []):
                    found[skill].append(written)
        return found

    @cached_property
    def _phrases(self) -> Any:
        owners: dict[str, list[tuple[Skill, bool, str]]] = {}
        for skill in self.skills.values():
            for negative, phrases in ((False, skill.triggers), (True, skill.negative_triggers)):
                for written in phrases:
                    owners.setdefault(comparable(written), []).append((skill, negative, written))
        automaton = ahocorasick.Automaton()
        for phrase, listed in owners.items():
            automaton.add_word(phrase, (phrase, listed))
        automaton.make_automaton()
        return automaton


def comparable(text: str) -> str:
    return " ".join(fold(text).replace("’", "'").split())


def _is_latin(text: str) -> bool:
    return text.isascii() and text.isalnum()
