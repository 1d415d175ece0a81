"""Plays turns through the product's own hooks, as Hermes would, with the clock moved to when they were said."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path

import time_machine

from hermes_memory_os import Scope, dispatch
from hermes_memory_os.capture import notes
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.runner import Runner
from hermes_memory_os.kernel.turns import FinishedTurn, Prompt
from hermes_memory_os.kernel.verdicts import ToolCall

IDLE = timedelta(minutes=11)


def lines_of(path: Path) -> list[dict]:
    if not path.is_file():
        raise SystemExit(f"{path} is missing")
    return [json.loads(line) for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]


class Clock:
    def __init__(self) -> None:
        self._travel = None

    def move_to(self, moment: datetime) -> None:
        self.stop()
        self._moment, self._travel = moment, time_machine.travel(moment.timestamp())
        self._travel.start()

    def stop(self) -> None:
        if self._travel:
            self._travel.stop()
        self._travel = None

    @contextmanager
    def in_real_time(self) -> Iterator[None]:
        self.stop()
        try:
            yield
        finally:
            self.move_to(self._moment)


def play_turn(core: Core, scope: Scope, prompt: Prompt, reply: str, calls: list) -> None:
    """`calls` are the main model's own: each the name of a tool, and its arguments."""
    given, turn = {"core": core, "scope": scope}, FinishedTurn(prompt, reply)
    dispatch.ask("turn_started", prompt=prompt, **given)
    for name, arguments in calls:
        call = ToolCall(name, arguments, prompt.conversation, prompt.turn_id)
        if dispatch.check_tool_call(core, call, scope).decision == "block":
            continue
        result = (
            _add_note(core, scope, arguments)
            if name == "memory"
            else dispatch.call_tool(core, name, arguments, scope, prompt)
        )
        dispatch.ask("after_tool_call", call=call, result=json.dumps(result), ran=True, **given)
    dispatch.ask("before_reply", turn=turn, **given)
    dispatch.ask("after_turn", turn=turn, **given)
    run_jobs(core)


def run_jobs(core: Core) -> None:
    kinds = [kind for kind in dispatch.gather("job_kinds") if kind.name in ("capture", "record", "learn")]
    for failure in core.service(Runner).drain(kinds):
        if failure.code != "unusable_answer":
            raise SystemExit(str(failure))
        print(failure, file=sys.stderr)


def _add_note(core: Core, scope: Scope, arguments: dict) -> dict:
    """In place of Hermes' own `memory` tool."""
    name = notes.FILES[arguments["target"]]
    notes.rewrite(core.home, core.access(scope).namespace, name, lambda entries: [*entries, arguments["content"]])
    return {"success": True}
