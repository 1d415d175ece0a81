"""``explain`` and ``reindex``."""

from __future__ import annotations

import sys
from argparse import Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.cli.shell import Commands, Report, Shell
from hermes_memory_os.text.quoting import one_line

if TYPE_CHECKING:
    from hermes_memory_os.recall.explaining import Item

_LEFT_OUT_SHOWN = 8


def register(commands: Commands) -> None:
    explain = commands.add("explain", "show what a turn with this message would get, and why", _explain)
    explain.add_argument("message")
    explain.add_argument("--after", default="", metavar="MESSAGE", help="the message before it, for a follow-up")

    reindex = commands.add("reindex", "bring search terms and vectors up to date; run it again to resume", _reindex)
    reindex.add_argument("--all", action="store_true", help="first discard the terms and vectors that exist")
    reindex.add_argument("--hindsight", action="store_true", help="also send every recorded turn to Hindsight")


def _explain(shell: Shell, arguments: Namespace) -> Report:
    from hermes_memory_os.recall.explaining import explain

    found = explain(shell.core, Scope.owner(), arguments.message, shell.language, arguments.after)
    offered = [item for item in found.items if item.outcome == "offered"]
    left_out = [item for item in found.items if item.outcome != "offered"]
    sections = [
        found.context or shell.say("The turn would get nothing.", "这一轮不会得到任何内容。"),
        "\n".join(map(one_line, found.notes)),
        *(_described(shell, item) for item in offered + left_out[:_LEFT_OUT_SHOWN]),
    ]
    if (more := len(left_out) - _LEFT_OUT_SHOWN) > 0:
        sections.append(shell.say(f"{more} more were left out; --json has them.", f"另有 {more} 条未提供，见 --json。"))
    return Report(asdict(found), "\n\n".join(sections))


def _described(shell: Shell, item: Item) -> str:
    lines = [f"{item.name} ({item.date}): {item.text}", f"  {item.verdict}"]
    if item.score:
        lines.append(f"  {shell.say('score', '得分')} {item.score:.2f} = {item.arithmetic}")
        relevance = shell.say(f"relevance {item.relevance:.2f} (floor 1)", f"相关度 {item.relevance:.2f}（门槛 1）")
        matched = shell.say("; matched: ", "；匹配：") + " ".join(item.matched[:20]) if item.matched else ""
        lines.append(f"  {relevance}{matched}")
    return "\n".join(line[:2] + one_line(line) if line[0] == " " else one_line(line) for line in lines)


def _reindex(shell: Shell, arguments: Namespace) -> Report:
    from hermes_memory_os.recall.reindexing import reindex

    shown = -1

    def show(done: int, total: int) -> None:
        nonlocal shown
        # A terminal has one line that changes, and a log one line for each tenth.
        step, end = (done, "\r" if done < total else "\n") if sys.stderr.isatty() else (10 * done // total, "\n")
        if step != shown:
            shown = step
            print(shell.say(f"vectors: {done} of {total}", f"向量：{done} / {total}"), end=end, file=sys.stderr)

    try:
        done = reindex(shell.core, show, anew=arguments.all, hindsight=arguments.hindsight)
    except KeyboardInterrupt:
        raise MemoryOSError(
            "interrupted",
            f"Stopped. What was done is kept; run `{Command('reindex')}` to go on.",
            f"已停止。已完成的部分会保留；运行 `{Command('reindex')}` 可继续。",
        ) from None
    lines = [shell.say(f"Records indexed by their words: {done.records}", f"{done.records} 条记录已按词语索引。")]
    if done.model:
        lines.append(
            shell.say(f"New vectors of {done.model}: {done.vectors}", f"新增 {done.vectors} 个向量（{done.model}）。")
        )
    if arguments.hindsight:
        lines.append(shell.say(f"Turns handed to Hindsight: {done.sent}", f"{done.sent} 条原话已交给 Hindsight。"))
    return Report(asdict(done), "\n".join(lines))
