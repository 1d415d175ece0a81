"""One skill, as its ``SKILL.md`` describes it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from hermes_memory_os.base.config import not_a_key
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.base.profile import lookup
from hermes_memory_os.search.index import encode
from hermes_memory_os.skills import conditions, skill_file
from hermes_memory_os.skills.skill_file import Problem
from hermes_memory_os.text.quoting import one_line

FILE = "SKILL.md"
POLICIES = ("optional", "always", "mandatory_if_triggered")
_LISTS = (
    *("triggers", "negative_triggers", "required_when", "dependencies", "conflicts", "task_types", "tags"),
    *("examples_positive", "examples_negative"),
)
_ROUTING_KEYS = (*_LISTS, "load_policy", "priority", "verification_hooks")
_NEEDS = ("requires_tools", "requires_toolsets", "fallback_for_tools", "fallback_for_toolsets")
_NOTHING = ("", "~", "null")
_CAMEL_CASE = lazy_regex(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


@dataclass(frozen=True, eq=False, kw_only=True)
class Skill:
    name: str
    description: str
    path: Path
    category: str
    handle: str  # its folder, from the top of its skills folder; `skill_view` takes this in every version
    modified: float
    load_policy: str
    priority: int
    triggers: tuple[str, ...]
    negative_triggers: tuple[str, ...]
    required_when: tuple[str, ...]
    dependencies: tuple[str, ...]
    conflicts: tuple[str, ...]
    task_types: tuple[str, ...]
    tags: tuple[str, ...]
    examples_positive: tuple[str, ...]
    examples_negative: tuple[str, ...]
    platforms: tuple[str, ...]
    environments: tuple[str, ...]
    needs: Mapping[str, tuple[str, ...]]  # Hermes' conditions on tools and toolsets
    problems: tuple[Problem, ...]

    @cached_property
    def text(self) -> str:
        """What requests are compared with."""
        name = re.sub("[-_]", " ", _CAMEL_CASE.sub(" ", self.name))
        return "\n".join([f"{name}: {self.description}", *self.tags, *self.triggers, *self.examples_positive])

    @cached_property
    def terms(self) -> bytes:
        return encode(" ".join([self.text, self.name, *self.task_types]))


def read_skill(path: Path, root: Path, modified: float) -> Skill:
    """Whatever is wrong with the file ends up in `problems`."""
    file = skill_file.read(path)
    keys = _SkillKeys(file.keys, file.problems)
    folders = path.parent.relative_to(root).parts
    lists = {name: keys.items(name) for name in _LISTS}
    lists["triggers"] += keys.items("triggered_by")
    skill: dict[str, Any] = {
        "name": one_line(keys.text("name")) or one_line(path.parent.name),
        "description": " ".join(keys.text("description").split()),
        "load_policy": keys.policy(),
        "priority": keys.priority(),
        "platforms": keys.items("platforms"),
        "environments": keys.items("environments"),
        "needs": {name: keys.needs(name) for name in _NEEDS},
        **lists,
    }
    problems = (*file.problems, *keys.unknown(), *_doubts(skill))
    category, handle = "/".join(folders[:-1]) or "general", "/".join(folders)
    return Skill(path=path, category=category, handle=handle, modified=modified, problems=problems, **skill)


class _SkillKeys:
    """Routing keys count at three depths. Lists are joined, and of single values the outermost wins."""

    def __init__(self, top: Mapping[str, Any], problems: list[Problem]) -> None:
        self._problems = problems
        self._levels = [top]
        for path in (("metadata", "hermes"), ("metadata", "hermes", "skill_routing"), ("skill_routing",)):
            level = lookup(top, *path)
            if isinstance(level, str | list) and level not in _NOTHING:
                self._wrong(".".join(path), Words("`key: value` lines", "`键: 值` 的形式"))
            self._levels.append(level if isinstance(level, Mapping) else {})

    def text(self, key: str) -> str:
        value = next(self._values(key), "")
        if isinstance(value, str):
            return value.strip()
        self._wrong(key, Words("text", "文本"))
        return ""

    def items(self, key: str) -> tuple[str, ...]:
        found = []
        # An example is a sentence, so its commas do not separate items.
        separator = "\n" if key.startswith("examples") else "[,，、\n]"
        for value in self._values(key):
            parts = re.split(separator, value) if isinstance(value, str) else value
            for item in parts if isinstance(parts, list) else [parts]:
                if isinstance(item, str):
                    found.append(item.strip())
                elif isinstance(item, Mapping) and all(isinstance(part, str) for part in item.values()):
                    # YAML takes `- re: invoice` and `- hermes_agent_task: true` for maps.
                    found += [f"{' == ' if key == 'required_when' else ': '}".join(pair) for pair in item.items()]
                else:
                    self._wrong(key, Words("a list of texts", "文本列表"))
        return tuple(dict.fromkeys(filter(None, found)))

    def needs(self, key: str) -> tuple[str, ...]:
        value = self._levels[1].get(key, [])
        if not isinstance(value, list):
            self._wrong(f"metadata.hermes.{key}", Words("a list, such as [terminal]", "列表，如 [terminal]"))
        return _SkillKeys({key: value}, self._problems).items(key)

    def policy(self) -> str:
        given = self.text("load_policy")
        policy = re.sub("[- ]", "_", given.lower()) or "optional"
        if policy in POLICIES:
            return policy
        expected = Words(f"one of {', '.join(POLICIES)}, not {given[:40]!r}", f"{'、'.join(POLICIES)} 之一")
        self._wrong("load_policy", expected)
        return "optional"

    def priority(self) -> int:
        if re.fullmatch(r"[-+]?\d{1,9}(?:\.0*)?", given := self.text("priority") or "0"):
            return int(float(given))
        self._problems.append(Problem("warning", Words("`priority` must be a whole number", "`priority` 必须是整数")))
        return 0

    def unknown(self) -> Iterator[Problem]:
        for key in (*self._levels[2], *self._levels[3]):
            if key not in _ROUTING_KEYS:
                yield Problem("warning", not_a_key(f"skill_routing.{key}", _ROUTING_KEYS))

    def _values(self, key: str) -> Iterator[Any]:
        return (level[key] for level in self._levels if level.get(key, "") not in _NOTHING)

    def _wrong(self, key: str, expected: Words) -> None:
        problem = Problem("error", Words(f"`{key}` must be {expected.en}", f"`{key}` 必须是{expected.zh}"))
        if problem not in self._problems:
            self._problems.append(problem)


def _doubts(skill: Mapping[str, Any]) -> Iterator[Problem]:
    if not skill["description"]:
        yield Problem("warning", Words("it has no `description` to be found by", "没有 `description`，难以被找到"))
    if skill["load_policy"] == "mandatory_if_triggered" and not (skill["triggers"] or skill["required_when"]):
        en = "it is mandatory_if_triggered, but has no `triggers`"
        yield Problem("error", Words(en, "缺少 `triggers`，永远不会被触发"))
    for condition in skill["required_when"]:
        if not conditions.is_known(condition):
            en = f"`{condition}` is no known condition, so never true"
            yield Problem("warning", Words(en, f"条件 `{condition}` 未知，永不成立"))
