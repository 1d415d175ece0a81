"""The rules that this feature adds to the gate. Only the first is on by default, and none stops a tool that looks."""

import os
from pathlib import Path

from hermes_memory_os.base.scope import Scope
from hermes_memory_os.base.tool_names import is_among
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.verdicts import ToolCall, Verdict, strictest
from hermes_memory_os.preflight.targets import patched_files
from hermes_memory_os.skills import prompt_text, verification
from hermes_memory_os.skills.progress import ConversationProgress, ProgressTracker, TurnProgress, is_acting
from hermes_memory_os.skills.skill_file import Problem
from hermes_memory_os.skills.turn import load


def check(core: Core, scope: Scope, call: ToolCall) -> Verdict | None:
    conversations = core.service(ProgressTracker)
    if not (turn := conversations.turn(call.conversation, call.turn)):
        return None
    verdicts = []
    if is_acting(call.name):
        if _is_repair(core, turn, call):
            return None
        verdicts += [_settings_are_usable(turn, call), _mandatory_skill(turn, call), _skill_evaluation(turn, call)]
    if turn.gates.fact_verification and is_among(call.name, turn.gates.fact_tools):
        verdicts.append(verification.check(core, scope, turn, call))
    verdict = strictest(filter(None, verdicts))
    if verdict.decision != "block" and is_acting(call.name):
        return _reminder(conversations.get(call.conversation), turn, call) or verdict
    return verdict


def _is_repair(core: Core, turn: TurnProgress, call: ToolCall) -> bool:
    places = [skill.path.parent for skill in turn.unloadable]
    if turn.bad_settings:
        places.append(core.home / "config.yaml")
    if call.name == "skill_manage":
        name = str(call.arguments.get("name"))
        return any(name in (skill.name, skill.handle, skill.path.parent.name) for skill in turn.unloadable)
    if call.name not in ("write_file", "patch") or not places:
        return False
    named = [str(call.arguments.get("path") or "").strip(), *patched_files(str(call.arguments.get("patch") or ""))]
    parts = [name for name in named if name and "\x00" not in name]
    paths = [Path(call.folder, os.path.expanduser(part)).resolve() for part in parts]  # noqa: PTH111
    return bool(paths) and all(any(path.is_relative_to(place.resolve()) for place in places) for path in paths)


def _settings_are_usable(turn: TurnProgress, call: ToolCall) -> Verdict | None:
    """Blocks while the gates' settings cannot be read, since they may turn one on."""
    return Verdict.of_rule("block", "gates", call.name, str(turn.bad_settings)) if turn.bad_settings else None


def _mandatory_skill(turn: TurnProgress, call: ToolCall) -> Verdict | None:
    for skill in turn.unloadable:
        name = prompt_text.listed_as(skill)
        if isinstance(loaded := load(skill, turn.settings), Problem):
            advice = (
                f"The skill `{name}` is mandatory for this request, but {skill.path} cannot be loaded: "
                f"{loaded.words.en}. Tell the user, or read it with read_file, repair it with skill_manage, patch or "
                "write_file, and open it."
            )
        elif skill.name not in turn.in_context:
            advice = f"The mandatory skill `{name}` can be loaded now. Open it with skill_view, then try again."
        else:
            continue
        return Verdict.of_rule("block", "mandatory_skill", call.name, advice)
    return None


def _skill_evaluation(turn: TurnProgress, call: ToolCall) -> Verdict | None:
    if not turn.gates.skill_evaluation:
        return None
    if turn.unloadable or any(skill.name in turn.in_context for skill in turn.selected):
        return None
    # A skill that Hermes cannot open must not lock the turn.
    if not (waiting := [skill for skill in turn.selected if prompt_text.listed_as(skill) not in turn.failed_to_open]):
        return None
    turn.was_forced = True
    names = ", ".join(map(prompt_text.listed_as, waiting))
    advice = f"First open the most fitting of these skills with skill_view, then try again: {names}."
    return Verdict.of_rule("block", "skill_evaluation", call.name, advice)


def _reminder(conversation: ConversationProgress, turn: TurnProgress, call: ToolCall) -> Verdict | None:
    every = turn.gates.reminder_every
    if not every or conversation.acting_calls + 1 < every:
        return None
    conversation.acting_calls = -1  # the retry is still the Nth call
    skills = f" (for this request: {', '.join(map(prompt_text.listed_as, turn.selected))})" if turn.selected else ""
    advice = (
        f"This is acting call {every} since you last consulted a skill or memory. Check that you are still following "
        f"the standing rules and the skills{skills}; if you are, repeat the call and it will run."
    )
    return Verdict.of_rule("block", "skill_reminder", call.name, advice)
