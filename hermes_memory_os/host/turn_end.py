"""The steps that end a turn: our lines at the end of the reply, and handing the finished turn to the features."""

import sys
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from hermes_memory_os.base.boundary import attempt, attempt_within
from hermes_memory_os.base.deadlines import Pending, at_most
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.host import hermes, identity
from hermes_memory_os.host.turn import RunningTurn, latest_turn_of
from hermes_memory_os.kernel import notices
from hermes_memory_os.text.quoting import with_paths_as_code
from hermes_memory_os.transcripts.messages import after_prompt

_BEFORE_A_NOTICE = "\n\n[memory-os] "
_NOTICE_SECONDS = 15
_FINISH_SECONDS = 10


def collect_notices(turn: RunningTurn, session_id: str, reply: str) -> None:
    from hermes_memory_os.kernel.turns import FinishedTurn

    is_silent = reply.strip().upper().startswith("[SILENT]")  # a cron job's, which a line of ours would have delivered
    if turn.prompt is None or turn.scope.audience == "nobody" or is_silent:
        return
    finished = FinishedTurn(turn.prompt, reply)

    def work() -> None:
        for answer in hermes.ask_features("before_reply", scope=turn.scope, turn=finished):
            if isinstance(answer, MemoryOSError):
                notices.tell_once(session_id, answer.code, answer.words)
            else:
                notices.tell(session_id, answer)  # also after the deadline, for the next reply

    attempt_within(at_most(_NOTICE_SECONDS), "before-reply", work)


def with_notices(turn: RunningTurn | None, session_id: str, reply: str) -> str | None:
    """None if there are none."""
    prompt = turn.prompt if turn else None
    language = hermes.language(prompt.said or prompt.message if prompt else "")
    if not (addition := "".join(_BEFORE_A_NOTICE + line for line in notices.take(session_id, language))):
        return None
    if identity.in_gateway.is_set():
        addition = with_paths_as_code(addition)
    attempt("showing a notice", lambda: _add_to_stream(session_id, addition))
    return reply + addition


def finish(turn: RunningTurn, session_id: str, reply: str, messages: Sequence[Mapping[str, Any]]) -> None:
    """Does nothing the second time."""
    from hermes_memory_os.host.model_route import route_of
    from hermes_memory_os.kernel.turns import FinishedTurn

    prompt, turn.prompt = turn.prompt, None
    if prompt is None or turn.scope.audience == "nobody":
        return
    route = attempt("finding the turn's model", lambda: route_of(turn))
    known_route = None if isinstance(route, MemoryOSError) else route
    finished = FinishedTurn(prompt, reply.partition(_BEFORE_A_NOTICE)[0], after_prompt(messages), known_route)

    def work() -> list[object]:
        return [*hermes.tell_features("after_turn", scope=turn.scope, turn=finished), attempt("jobs", _run_jobs)]

    outcomes = attempt_within(at_most(_FINISH_SECONDS), "after-turn", work)
    for outcome in outcomes if isinstance(outcomes, list) else [outcomes]:
        if isinstance(outcome, MemoryOSError) and outcome.code != "bad_extension":
            en, zh = outcome.words
            notice = Words(f"The previous turn may not have been recorded. {en}", f"上一轮可能没有被记录。{zh}")
            notices.tell_once(session_id, outcome.code, notice)


def close_conversation(session_id: str) -> None:
    """On a thread of its own, since a gateway calls this on its event loop."""
    turn = latest_turn_of(session_id)
    if turn and turn.scope.run == "turn" and turn.scope.audience != "nobody":
        tell = partial(hermes.tell_features, "conversation_ended", scope=turn.scope)
        Pending("ended", attempt, "ending a conversation", tell)


def _run_jobs() -> None:
    """The quick ones now, and the others in the background."""
    from hermes_memory_os import dispatch
    from hermes_memory_os.kernel.runner import Runner

    runner, kinds = hermes.core().service(Runner), dispatch.gather("job_kinds")
    runner.drain(kind for kind in kinds if not kind.slow)
    runner.catch_up(kinds)


def _add_to_stream(session_id: str, text: str) -> None:
    """A terminal that has streamed the reply does not print it again, nor, until Hermes 0.20, the addition."""
    prints_additions = hasattr(sys.modules.get("hermes_cli.cli_render"), "_post_stream_transform_output")
    if "hermes_cli.plugins" in sys.modules and not prints_additions:
        terminal = getattr(hermes.resolve("hermes_cli.plugins", "get_plugin_manager")(), "_cli_ref", None)
        streamed = getattr(terminal, "_stream_box_opened", False)
        if terminal and streamed and getattr(terminal.agent, "session_id", "") == session_id:
            terminal._stream_delta(text)
