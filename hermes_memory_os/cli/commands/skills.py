"""``skills explain`` and ``skills lint``."""

from argparse import Namespace
from dataclasses import asdict

from hermes_memory_os.base.scope import Scope
from hermes_memory_os.cli.shell import Report, Shell
from hermes_memory_os.skills import lint
from hermes_memory_os.skills.library import Library
from hermes_memory_os.skills.routing import route
from hermes_memory_os.skills.selector import selection_for
from hermes_memory_os.skills.settings import SkillSettings, is_enabled
from hermes_memory_os.skills.shelf import SkillShelf, Surroundings


def run_explain(shell: Shell, arguments: Namespace) -> Report:
    core, message = shell.core, " ".join(arguments.message)
    selection = selection_for(core, Scope.owner(), message)
    selection.search()
    selection.rerank()
    choices = selection.choices(arguments.limit or core.config.section(SkillSettings).suggestions)
    surroundings = Surroundings.from_config(core.config.hermes, "")
    withheld = SkillShelf(skill for skill in core.service(Library).skills() if not surroundings.offer(skill))
    left_out = selection.left_out | {s.name: surroundings.objection(s) for s in route(withheld, message).points}

    lines = []
    for choice in choices:
        likely = shell.say("suggested", "建议") if choice.likely else shell.say("too weak", "太弱")
        kind = shell.say("mandatory", "必须") if choice.mandatory else likely
        lines.append(f"{choice.name}  [{kind}, {choice.score:.1f}]  {'; '.join(choice.reasons)}")
    lines = lines or [shell.say("No skill fits this message.", "没有适合这条消息的技能。")]
    lines += [f"{name}  [{shell.say('left out', '已排除')}]  {why}" for name, why in left_out.items()]
    notes = [error.in_language(shell.language) for error in selection.failures]
    if not is_enabled(core.config):
        notes.append(shell.say("The selector is turned off in config.yaml.", "技能选择已在 config.yaml 中关闭。"))
    data = {"skills": [*map(asdict, choices)], "left_out": left_out, "notes": notes}
    return Report(data, lines + notes)


def run_lint(shell: Shell, _: Namespace) -> Report:
    skills = shell.core.service(Library).skills()
    problems = [
        {
            "skill": skill.name,
            "file": str(skill.path),
            "level": "warning" if problem.level == "warning" else "error",
            "message": problem.words.in_language(shell.language),
        }
        for skill, problem in lint.findings(skills, shell.core.config.section(SkillSettings))
    ]
    errors = sum(problem["level"] == "error" for problem in problems)
    levels = {"error": shell.say("error", "错误"), "warning": shell.say("warning", "警告")}
    lines = [f"{problem['file']}: {levels[problem['level']]}: {problem['message']}" for problem in problems]
    lines.append(
        shell.say(
            f"Skills: {len(skills)}. Errors: {errors}. Warnings: {len(problems) - errors}.",
            f"技能：{len(skills)} 个。错误：{errors} 处。警告：{len(problems) - errors} 处。",
        )
    )
    return Report({"skills": len(skills), "problems": problems}, lines, ok=not errors)
