"""The steps that begin a turn. Help fails open: whatever goes wrong here, the turn goes on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.deadlines import Pending
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.host import guards, hermes, identity
from hermes_memory_os.host.project import current_project
from hermes_memory_os.host.turn import RunningTurn
from hermes_memory_os.kernel import notices
from hermes_memory_os.transcripts import forgotten_lines
from hermes_memory_os.transcripts.messages import before_prompt, earlier_prompts, is_prompted_by_hermes, text_of

if TYPE_CHECKING:
    from hermes_memory_os.kernel.turns import Prompt

Messages = Sequence[Mapping[str, Any]]

_CRON_NOTE = "[IMPORTANT: You are running as a scheduled cron job."


class JoinedContext(str):
    """Hermes takes one text from a callback, and cuts it if it is long. The wrap `long_skills` needs its pieces."""

    pieces: tuple[str, ...]

    @classmethod
    def of(cls, pieces: Sequence[str]) -> JoinedContext | None:
        joined = cls("\n\n".join(pieces))
        joined.pieces = tuple(pieces)
        return joined or None


def read_prompt(turn: RunningTurn, platform: str, message: str, messages: Messages, is_first: bool) -> Prompt:
    from hermes_memory_os.kernel.turns import Prompt
    from hermes_memory_os.transcripts.said import Said, said_in  # its patterns are too slow to compile in `register()`

    scope = turn.scope
    turn.history_chars = sum(len(text_of(old.get("content"))) for old in messages)
    messages = _without_forgotten(turn, messages, message)
    if scope.run == "cron" and _CRON_NOTE in message:
        # Skills, Hermes' note on delivery and the output of scripts come before the job's own prompt.
        message = message.rpartition(_CRON_NOTE)[2].partition("]\n\n")[2].rpartition("\n```\n\n")[2]
    has_names = scope.audience == "room" or scope.in_workspace
    by_a_person = scope.run == "turn" and not is_prompted_by_hermes(messages)
    said = said_in(message, in_room=has_names) if by_a_person else Said("")
    previous = [said_in(old, in_room=has_names).text for old in earlier_prompts(messages)] if said.text else []
    account_name = identity.name_of_speaker(scope)
    project = attempt("finding the project", current_project)
    return Prompt(
        message,
        first_turn=bool(is_first),
        history=before_prompt(messages),
        said=said.text,
        previous=list(filter(None, previous)),
        speaker=said.speaker or account_name,
        account_name=account_name,
        platform=platform,
        conversation=turn.conversation,
        turn_id=turn.turn_id,
        project="" if isinstance(project, MemoryOSError) else project,
        system=turn.system_prompt,
    )


def tell_of_the_installation(turn: RunningTurn, message: str) -> None:
    """The owner hears what the first run did. Anyone else hears why they go without notes."""
    core = hermes.core()
    from hermes_memory_os.accounts.access import is_owners_turn
    from hermes_memory_os.host.install import first_run

    if is_owners_turn(core, turn.scope):
        if first_run.has_news(core.home) and (news := first_run.take_news(core, hermes.language(message))):
            notices.tell(turn.conversation, [news])
    elif turn.scope.run == "turn" and turn.scope.audience != "nobody":
        for wrap, refusal in guards.withheld_notes().items():
            notices.tell_once(turn.conversation, wrap, refusal.words)


def collect_context(turn: RunningTurn, prompt: Prompt) -> None:
    for answer in hermes.ask_features("turn_context", scope=turn.scope, prompt=prompt):
        if isinstance(answer, MemoryOSError):
            report(turn, prompt.message, answer)
        elif answer.strip():
            turn.context.append(answer)


def context_again(turn: RunningTurn, history: Messages) -> str:
    """This turn's context once more, for a conversation that was compacted in the middle of it."""
    if turn.prompt is None:
        return ""
    prompt = replace(turn.prompt, history=history, first_turn=False)
    answers = hermes.ask_features("turn_context", scope=turn.scope, prompt=prompt)
    return "\n\n".join(answer for answer in answers if isinstance(answer, str))


def resume_jobs(turn: RunningTurn) -> None:
    """Those that other processes left. The turn does not wait even for the list of them."""
    from hermes_memory_os import dispatch
    from hermes_memory_os.kernel.runner import Runner

    if turn.scope.audience != "nobody":
        runner = hermes.core().service(Runner)
        Pending("jobs", attempt, "jobs", lambda: runner.catch_up(dispatch.gather("job_kinds")))


def _without_forgotten(turn: RunningTurn, messages: Messages, message: str) -> Messages:
    """Recall must not count on, or name, what the model is no longer sent."""
    marks = attempt("reading what was forgotten", lambda: forgotten_lines.marks_for(hermes.home(), turn.conversation))
    if isinstance(marks, MemoryOSError):
        notices.tell_once(turn.conversation, marks.code, marks.words)
        return messages
    return forgotten_lines.without_forgotten(messages, marks, message)


def report(turn: RunningTurn, message: str, error: MemoryOSError) -> None:
    language = hermes.language(message)
    if error.code == "bad_extension":
        topic, loss = (
            str(error),
            language.pick("This turn went without memory from one extension. ", "这一轮缺少一个扩展的内容。"),
        )
    else:
        topic, loss = error.code, language.pick("This turn went without memory. ", "这一轮没有用到记忆。")
    text = loss + error.in_language(language)
    if notices.tell_once(turn.conversation, topic, text):
        # The model is told too, because a terminal that streams shows the reply before a plugin can add to it.
        turn.context.append(f"[memory-os] Let the user know: {text}")
