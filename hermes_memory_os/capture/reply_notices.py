"""The end of a turn: its words go through the pipeline, and the reply is given what it must say about memory."""

import time
from functools import partial

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.json_text import leading_object
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.capture import command_hints, date_repair, notes, notices, pauses, pipeline, shadow
from hermes_memory_os.capture.extract import extractor
from hermes_memory_os.capture.extract.extractor import Candidate
from hermes_memory_os.capture.guard import note_secrets, secret_guard
from hermes_memory_os.capture.guard.conversations import Conversation, Conversations, SaveAttempt
from hermes_memory_os.capture.settings import CaptureSettings
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.runner import Runner
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.kernel.verdicts import ToolCall
from hermes_memory_os.storage import jobs
from hermes_memory_os.text.quoting import clip, for_chat

_SAVING_TOOLS = ("memory_graph_create", "memory_graph_update", "memory")
_MAX_NOTICES = 6
_WAIT_SECONDS = 5
_BUSY = MemoryOSError("store_busy", "The store is busy.", "记忆库正忙。")


def note_attempt(core: Core, scope: Scope, call: ToolCall, result: str) -> None:
    if call.name not in _SAVING_TOOLS or scope.run == "review":
        return
    conversation, texts = core.service(Conversations).get(call.conversation), notes.new_texts(call.arguments)
    # Whatever the guard does in place of Hermes' tool, the call is blocked, and its result is an error.
    handled = conversation.handled.get(texts, set()) if call.name == "memory" else set()
    answer, failure = leading_object(result), None
    if "proposal" in answer or "proposed" in handled:
        return
    if answer.get("code") == "secret" or "secret" in handled:
        failure = secret_guard.FOR_THE_PERSON
    elif answer.get("error") and "saved" not in handled:
        cause = for_chat(clip(str(answer["error"]), 200))  # a tool's result has no Chinese
        failure = MemoryOSError(str(answer.get("code") or "refused"), cause, cause)
    conversation.attempts += [SaveAttempt(text, failure) for text in texts if text]


def lines_for_reply(core: Core, scope: Scope, prompt: Prompt) -> list[str]:
    if scope.run in ("subagent", "review"):  # no person reads these replies; the next turn's tells of them
        return []
    language = core.config.language(prompt.said)
    lines = _about_saving(core, scope, prompt, language)
    return lines + command_hints.lines(core, scope, pipeline.words_of(prompt), language)


def _about_saving(core: Core, scope: Scope, prompt: Prompt, language: Language) -> list[str]:
    conversation = core.service(Conversations).begin(scope, prompt)
    candidates = _candidates(core, scope, prompt, conversation)
    failures = [attempt.failure for attempt in conversation.attempts[-1:] if attempt.failure]
    asked = any(candidate.asked for candidate in candidates)
    try:
        if submit(core, scope, prompt):
            _run_now(core, scope, prompt)
        lines = shadow.take_notices(core, scope, conversation.id) + _failed_jobs(core, scope, language)
        writes = core.config.section(CaptureSettings).mode == "limited_auto"
    except MemoryOSError as error:
        expected = asked or any(candidate.kind == "correction" and candidate.lasting for candidate in candidates)
        saved = any(not attempt.failure for attempt in conversation.attempts)
        return [notices.not_saved(error, language)] if (expected and not saved) or failures else []
    # If the pipeline has answered a request, it no longer matters that the model's own attempt failed.
    if not (asked and lines):
        lines += [line for failure in failures if (line := notices.not_saved(failure, language)) not in lines]
    # A model that saved or proposed something has understood what the patterns could not.
    answered = conversation.attempts or (lines and not asked)
    reasons = dict.fromkeys(one.why_noise for one in candidates if one.declined and writes and not answered)
    if (more := len(lines) - _MAX_NOTICES) > 0:
        lines[_MAX_NOTICES:] = [
            language.pick(f"And {more} more: /mem history, /mem review", f"另有 {more} 条：/mem history、/mem review")
        ]
    lines += [notices.declined(why, language) for why in reasons]
    if writes and scope.run == "turn" and (count := core.service(date_repair.Repairs).offer(scope)):
        lines.append(notices.repairs_offered(count, language))
    if scope.run == "turn" and prompt.first_turn:
        lines += note_secrets.notice(core, scope, language)
    return lines


def submit(core: Core, scope: Scope, prompt: Prompt) -> bool:
    """Put the turn's candidates into the job table, once. False if it had none."""
    conversation = core.service(Conversations).begin(scope, prompt)
    candidates = _candidates(core, scope, prompt, conversation)
    if scope.run != "turn" or conversation.settled:
        return False
    conversation.settled = True
    if core.config.section(CaptureSettings).mode == "off" or not candidates:
        return False
    if pauses.is_paused(core, scope):
        if any(candidate.asked for candidate in candidates):
            raise pauses.refusal()
        return False
    pipeline.enqueue(core, scope, prompt, conversation, candidates)
    return True


def _candidates(core: Core, scope: Scope, prompt: Prompt, conversation: Conversation) -> list[Candidate]:
    if scope.run != "turn" or conversation.settled:
        return []
    return extractor.extract(pipeline.words_of(prompt), pipeline.day_of(core, prompt))


def _run_now(core: Core, scope: Scope, prompt: Prompt) -> None:
    """Raises unless this turn's job is done. Jobs run in order, so an earlier one that failed gets its retry first."""
    namespace, database = core.access(scope).namespace, core.database
    waiting = partial(jobs.waiting, namespace=namespace, kinds=[pipeline.CAPTURE])
    if any(error for _, error in database.read(waiting, namespace)):
        database.write(partial(jobs.hasten, kind=pipeline.CAPTURE, namespace=namespace), namespace)
    deadline = time.monotonic() + _WAIT_SECONDS
    while True:
        failures = core.service(Runner).drain([pipeline.CAPTURE])
        left = database.read(waiting, namespace)
        ours = [job for job, _ in left if job.payload["origin"].get("turn") == prompt.turn_id]
        if not ours:
            return
        stuck = any(error for _, error in left)
        if stuck or time.monotonic() > deadline:
            break
        time.sleep(0.05)  # another thread or process is running it
    database.write(partial(jobs.note_told, told=ours), namespace)
    cause = failures[-1] if stuck and failures else _BUSY
    raise MemoryOSError(cause.code, f"{cause} It will be tried again.", f"{cause.words.zh}稍后会重试。")


def _failed_jobs(core: Core, scope: Scope, language: Language) -> list[str]:
    """Told once for each job, which is still tried again."""
    namespace, kinds = core.access(scope).namespace, [pipeline.CAPTURE]
    left = core.database.read(partial(jobs.waiting, namespace=namespace, kinds=kinds), namespace)
    failed = [(job, error) for job, error in left if error and not job.payload.get("told")]
    if not failed or scope.run != "turn":
        return []
    core.database.write(partial(jobs.note_told, told=[job for job, _ in failed]), namespace)
    return list(dict.fromkeys(notices.earlier_not_saved(error, language) for _, error in failed))
