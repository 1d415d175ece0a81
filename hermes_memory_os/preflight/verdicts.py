"""From a call to the gate's verdict."""

from collections.abc import Iterator
from functools import partial
from typing import cast

from hermes_memory_os.accounts.access import person_of
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import OWNER, Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.verdicts import Decision, ToolCall, Verdict, strictest
from hermes_memory_os.preflight import never_rules
from hermes_memory_os.preflight.calls import ParsedCall
from hermes_memory_os.preflight.log import masked
from hermes_memory_os.preflight.lookups import Lookups
from hermes_memory_os.preflight.matching import IN_A_VARIABLE, Part
from hermes_memory_os.preflight.policy import Policies
from hermes_memory_os.preflight.ruleset import Compiled, Ruleset
from hermes_memory_os.preflight.shell.words import UNKNOWN, UNKNOWN_FLAGS
from hermes_memory_os.text.quoting import for_prompt

_MAX_NAMED = 5
_NOT_AGAIN = "Do not look for another spelling; tell the user if it is needed."


def _rulesets_for(core: Core, scope: Scope) -> list[Ruleset]:
    """The policy, the owner's `/mem never`, and the speaker's own. None can loosen another: the strictest wins."""
    policy = core.service(Policies).current()
    if not policy.enabled:
        return []
    speaker, rulesets = person_of(core, scope), [policy.rules]
    for person in dict.fromkeys([OWNER, speaker or OWNER]):
        rulesets.append(never_rules.ruleset(core.home, person, discreet=person != speaker or scope.audience == "room"))
    return rulesets


def judge(core: Core, scope: Scope, tool_call: ToolCall) -> Verdict:
    call = ParsedCall(tool_call, core.service(Policies).variables)
    verdicts = []
    for rules in _rulesets_for(core, scope):
        for each in rules.candidates(call):
            if part := find(core, scope, each, call):
                verdicts.append(_verdict(core, scope, each, part))
        verdicts += _for_an_unknown_command(rules, call)
    return strictest(verdicts)


def find(core: Core, scope: Scope, each: Compiled, call: ParsedCall) -> Part | None:
    try:
        return each.matcher.first(call, partial(core.service(Lookups).finds, scope))
    except MemoryOSError as error:
        return Part(call.tool, doubt=f"memory could not be searched ({error.code})")


def _verdict(core: Core, scope: Scope, each: Compiled, part: Part) -> Verdict:
    rule = each.rule
    decision, instead = rule.undecided if part.doubt else rule.decision, rule.instead.strip() or _NOT_AGAIN
    if decision == "ask" and rule.approver == "owner" and (scope.audience == "room" or person_of(core, scope) != OWNER):
        decision, instead = "block", f"{instead} Only the owner can approve this, in a direct chat."
    if rule.lesson and (lesson := core.service(Lookups).lesson(scope, rule.lesson)):
        instead = f"{instead}\nLesson ({rule.lesson}): {for_prompt(masked(lesson, 600))}"
    if part.doubt:
        return _undecided(decision, [each.name], part.shown, part.doubt, f"If it does: {instead}")
    return Verdict.of_rule(decision, each.name, _shown(part.shown), instead, before=rule.before and decision == "warn")


def _for_an_unknown_command(rules: Ruleset, call: ParsedCall) -> Iterator[Verdict]:
    if call.opaque:
        for fallback, names in rules.about_commands(call.tool).items():
            named = list(dict.fromkeys(names[:_MAX_NAMED]))
            advice = "Spell the command out where you can."
            yield _undecided(cast(Decision, fallback), named, call.opaque.source, IN_A_VARIABLE, advice)


def _undecided(decision: Decision, names: list[str], shown: str, why: str, advice: str) -> Verdict:
    rules = " or ".join(f"`{name}`" for name in names)
    return Verdict(decision, f"Cannot decide whether rule {rules} covers `{_shown(shown)}`: {why}. {advice}", (*names,))


def _shown(text: str) -> str:
    return for_prompt(masked(text, 160)).replace(UNKNOWN, "$...").replace(UNKNOWN_FLAGS, "$...")
