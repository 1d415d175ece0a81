import math
from functools import partial

from hermes_memory_os import dispatch
from hermes_memory_os.accounts.access import is_owners_turn
from hermes_memory_os.base.boundary import attempt, attempt_within
from hermes_memory_os.base.config import Section
from hermes_memory_os.base.deadlines import at_most
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel import notices
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Check
from hermes_memory_os.kernel.turns import FinishedTurn, Prompt
from hermes_memory_os.kernel.verdicts import ToolCall, Verdict
from hermes_memory_os.recall.settings import RecallSettings
from hermes_memory_os.skills import gates, health, uses, vectors
from hermes_memory_os.skills.progress import ProgressTracker, observe
from hermes_memory_os.skills.settings import GateSettings, RerankerSettings, SkillSettings
from hermes_memory_os.skills.tables import skill_uses
from hermes_memory_os.skills.turn import Agents, SkillTurn
from hermes_memory_os.storage.claims import Claim
from hermes_memory_os.storage.erasure import Erasure, Trace

# A turn that opens more than this was browsing the skills.
_MOST_OPENED = 3


@hookimpl
def settings() -> list[type[Section]]:
    return [SkillSettings, RerankerSettings, GateSettings]


@hookimpl
def turn_context(core: Core, scope: Scope, prompt: Prompt) -> str | None:
    if scope.run == "review" or prompt.platform == "curator":  # they work on the skills, not with them
        return None
    progress = core.service(ProgressTracker).turn(prompt.conversation, prompt.turn_id)
    if progress and progress.context_for:
        return progress.context_for(prompt.history)
    text = attempt("choosing skills", lambda: _choose(core, scope, prompt))
    if isinstance(text, str):
        return text
    if text.code != "bad_config":  # which recall has reported
        notices.tell_once(prompt.conversation, "skills", text.words)
    return None


@hookimpl
def check_tool_call(core: Core, scope: Scope, call: ToolCall) -> Verdict | None:
    return gates.check(core, scope, call)


@hookimpl
def after_tool_call(core: Core, call: ToolCall, result: str, ran: bool) -> None:
    if ran:
        observe(core, call.conversation, call.turn, call.name, call.arguments, result)


@hookimpl
def after_turn(core: Core, scope: Scope, turn: FinishedTurn) -> None:
    prompt = turn.prompt
    if not (progress := core.service(ProgressTracker).turn(prompt.conversation, prompt.turn_id)):
        return
    progress.looked_up.clear()
    progress.context_for = None
    chose_freely = not progress.was_forced and 0 < len(progress.opened) <= _MOST_OPENED
    worth_learning = progress.settings.learn and prompt.said and chose_freely
    if worth_learning and "skip" not in dispatch.ask("limit_recording", core=core, scope=scope, turn=turn):
        uses.learn(core, core.access(scope).namespace, prompt.said, progress.opened)


@hookimpl
def forget(core: Core, erasure: Erasure) -> list[Trace]:
    what = Words("requests that the skill selector learned from", "技能选择学到的请求")
    return [Trace(what, uses.forget(core, erasure))]


@hookimpl
def health_checks(core: Core) -> list[Check]:
    return [Check("skills", partial(health.check_skills, core)), Check("gates", partial(health.check_gates, core))]


@hookimpl
def claims() -> list[Claim]:
    return [Claim(tables=[skill_uses], files=[f"*{vectors.FILE}*"])]


def _choose(core: Core, scope: Scope, prompt: Prompt) -> str:
    """Only the ranking has a deadline, so that a slow store or model cannot cost a turn a mandatory skill."""
    turn = SkillTurn(core, scope, prompt, core.port(Agents).current_run())
    if turn.selection.shelf.skills:
        attempt("ranking skills", lambda: _rank(core, turn))
        attempt("reporting on skills", lambda: _tell_of_mistakes(core, scope, prompt, turn))
    turn.progress.context_for = turn.context
    return turn.context(prompt.history)


def _rank(core: Core, turn: SkillTurn) -> None:
    seconds = core.config.section(RecallSettings).timeout_seconds
    attempt_within(at_most(seconds), "skills", lambda: turn.selection.search(on_a_turn=True))
    turn.selection.rerank(within=at_most(math.inf))


def _tell_of_mistakes(core: Core, scope: Scope, prompt: Prompt, turn: SkillTurn) -> None:
    if is_owners_turn(core, scope):
        for topic, text in turn.mistakes().items():
            notices.tell_once(prompt.conversation, topic, text)
