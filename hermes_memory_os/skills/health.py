"""Exercises the selector and the opt-in gates for ``doctor``."""

import secrets

from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.scope import NOBODY, Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Health, outcome, turned_off
from hermes_memory_os.kernel.verdicts import ToolCall
from hermes_memory_os.skills import gates, lint
from hermes_memory_os.skills.library import Library
from hermes_memory_os.skills.progress import ProgressTracker, TurnProgress
from hermes_memory_os.skills.selector import SkillSelection
from hermes_memory_os.skills.settings import GateSettings, SkillSettings, is_enabled
from hermes_memory_os.skills.shelf import SkillShelf, Surroundings
from hermes_memory_os.skills.turn import LINT


def check_skills(core: Core, language: Language) -> Health:
    settings = core.config.section(SkillSettings)
    if not is_enabled(core.config):
        return turned_off(language, "memory_os.skills.enabled: true")
    surroundings = Surroundings.from_config(core.config.hermes, "")
    skills = list(filter(surroundings.offer, core.service(Library).skills()))
    findings = lint.findings(skills, settings)
    if errors := [(skill, problem) for skill, problem in findings if problem.level != "warning"]:
        skill, problem = errors[0]
        more = language.pick(f" (errors in all: {len(errors)})", f"（共 {len(errors)} 处错误）")
        return Health("degraded", f"{skill.path}: {problem.words.in_language(language)}{more}", str(LINT))
    if not (sample := next((skill for skill in skills if skill.description and skill.priority >= 0), None)):
        return Health("off", language.pick("no skill is installed", "没有安装技能"), "hermes skills browse")
    selection = SkillSelection(core, Scope.owner(), SkillShelf(skills), f"{sample.name} {sample.description}")
    selection.search()
    selection.rerank()
    if failures := [error for error in selection.failures if error.code != "model_unsure"]:
        raise failures[0]
    found = [choice.name for choice in selection.choices(len(skills))]
    claim = Words(
        f"read {len(skills)} skills, and found one by its description",
        f"读取了 {len(skills)} 个技能，并按描述找到了其中一个",
    )
    return outcome(sample.name in found or sample.name in selection.left_out, language, claim)


def check_gates(core: Core, language: Language) -> Health:
    chosen = core.config.section(GateSettings)
    if not (chosen.skill_evaluation or chosen.reminder_every or chosen.fact_verification):
        return Health("off", language.pick("no opt-in gate is turned on", "没有启用可选的关卡"), "memory_os.gates")
    name = f"doctor-{secrets.token_hex(4)}"
    conversation = core.service(ProgressTracker).get(name)
    tool = next(iter(chosen.fact_tools), "send").replace("*", "")
    skills = core.service(Library).skills()[:1]
    cases = {
        "skill_evaluation": GateSettings(skill_evaluation=chosen.skill_evaluation and bool(skills)),
        "skill_reminder": GateSettings(reminder_every=min(chosen.reminder_every, 1)),
        "fact_verification": GateSettings(fact_verification=chosen.fact_verification, fact_tools=[tool]),
    }
    fired = {}
    for rule, alone in cases.items():
        if alone.skill_evaluation or alone.reminder_every or alone.fact_verification:
            conversation.turn = TurnProgress(rule, "", SkillSettings(), alone, selected=skills)
            call = ToolCall(tool if alone.fact_verification else "terminal", {"message": "at 16:30"}, name, rule)
            fired[rule] = bool((verdict := gates.check(core, NOBODY, call)) and rule in verdict.rules)
    if not fired:
        return Health("off", language.pick("no skill is installed", "没有安装技能"), "hermes skills browse")
    rules = ", ".join(fired)
    claim = Words(f"a trial call was held by: {rules}", f"试探调用被这些规则拦下：{rules}")
    return outcome(all(fired.values()), language, claim)
