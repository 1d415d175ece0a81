"""What is wrong with a profile's skills, each alone and all together."""

from collections import Counter
from collections.abc import Iterator, Sequence

from hermes_memory_os.base.language import Words
from hermes_memory_os.skills.settings import SkillSettings
from hermes_memory_os.skills.shelf import SkillShelf, comparable
from hermes_memory_os.skills.skill import Skill
from hermes_memory_os.skills.skill_file import Problem
from hermes_memory_os.skills.turn import load


def findings(skills: Sequence[Skill], settings: SkillSettings) -> list[tuple[Skill, Problem]]:
    shelf = SkillShelf(skills)
    folders = Counter(skill.path.parent.name for skill in skills)
    return [
        (skill, problem)
        for skill in skills
        for problem in (*skill.problems, *_of_names(skill, shelf, folders), *_of_routing(skill, shelf, settings))
    ]


def _of_names(skill: Skill, shelf: SkillShelf, folders: Counter[str]) -> Iterator[Problem]:
    if (first := shelf.skills[skill.name]) is not skill:
        en = f"{first.path} has the same name, and hides it"
        yield Problem("warning", Words(en, f"与 {first.path} 同名，因而被遮盖"))
    elif folders[skill.path.parent.name] > 1:
        en = f"another skill's folder has the same name, so skill_view needs `{skill.handle}`"
        yield Problem("warning", Words(en, f"另一个技能的文件夹同名，skill_view 需要用 `{skill.handle}`"))


def _of_routing(skill: Skill, shelf: SkillShelf, settings: SkillSettings) -> Iterator[Problem]:
    for name in skill.dependencies:
        if not (needed := shelf.find(name)):
            en = f"it depends on `{name}`, which is not installed"
            yield Problem("warning", Words(en, f"依赖的 `{name}` 没有安装"))
        elif needed in map(shelf.find, skill.conflicts):
            en = f"it depends on `{name}` and conflicts with it"
            yield Problem("error", Words(en, f"既依赖 `{name}` 又与它冲突"))
    for other in filter(None, map(shelf.find, skill.conflicts)):
        if skill.load_policy == other.load_policy == "always":
            en = f"it conflicts with `{other.name}`, but both are always loaded"
            yield Problem("error", Words(en, f"与 `{other.name}` 冲突，但两者都总是加载"))
    for trigger in skill.triggers:
        if skill in shelf.phrases_in(comparable(trigger), negative=True):
            en = f"the trigger `{trigger}` holds one of its negative triggers, so it never counts"
            yield Problem("warning", Words(en, f"触发词 `{trigger}` 含有否定触发词，永远不会生效"))
    if skill.load_policy != "optional" or skill.required_when:
        loaded = load(skill, settings)
        if isinstance(loaded, Problem) and loaded not in skill.problems:
            yield loaded
