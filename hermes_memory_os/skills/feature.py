from functools import partial

from hermes_memory_os.base.config import Section
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel.core import Core, features
from hermes_memory_os.kernel.tools import Check, ToolCall, Verdict
from hermes_memory_os.kernel.turns import FinishedTurn
from hermes_memory_os.skills import gates, health, uses, vectors
from hermes_memory_os.skills.progress import Conversations
from hermes_memory_os.skills.settings import GateSettings, RerankerSettings, SkillSettings
from hermes_memory_os.skills.tables import skill_uses
from hermes_memory_os.storage.claims import Claim
from hermes_memory_os.storage.erasure import Erasure, Trace

# A turn that opens more than this was browsing the skills.
_MOST_OPENED = 3


@hookimpl
def settings() -> list[type[Section]]:
    return [SkillSettings, RerankerSettings, GateSettings]


@hookimpl
def check_tool_call(core: Core, scope: Scope, call: ToolCall) -> Verdict | None:
    return gates.check(core, scope, call)


@hookimpl
def after_turn(core: Core, scope: Scope, turn: FinishedTurn) -> None:
    prompt = turn.prompt
    if not (progress := core.service(Conversations).turn(prompt.conversation, prompt.turn_id)):
        return
    progress.looked_up.clear()
    telling = (
        progress.settings.learn and prompt.said and not progress.pressed and 0 < len(progress.opened) <= _MOST_OPENED
    )
    if telling and "skip" not in features().hook.limit_recording(core=core, scope=scope, turn=turn):
        uses.learn(core, core.access(scope).namespace, prompt.said, progress.opened)


@hookimpl
def forget(core: Core, erasure: Erasure) -> list[Trace]:
    return [Trace(("requests that the skill selector learned from", "技能选择学到的请求"), uses.forget(core, erasure))]


@hookimpl
def health_checks(core: Core) -> list[Check]:
    return [Check("skills", partial(health.check_skills, core)), Check("gates", partial(health.check_gates, core))]


@hookimpl
def claims() -> list[Claim]:
    return [Claim(tables=[skill_uses], files=[f"{vectors.FILE}*"])]
