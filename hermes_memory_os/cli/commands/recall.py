"""``explain`` and ``reindex``."""

from argparse import Namespace
from dataclasses import asdict
from functools import partial

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.cli.output import showing_progress
from hermes_memory_os.cli.shell import Report, Shell
from hermes_memory_os.recall.explaining import Item, explain
from hermes_memory_os.recall.reindexing import reindex
from hermes_memory_os.text.quoting import one_line

_LEFT_OUT_SHOWN = 8


def run_explain(shell: Shell, arguments: Namespace) -> Report:
    where = {"first_turn": arguments.first_turn, "project": arguments.project}
    found = explain(shell.core, Scope.owner(), arguments.message, shell.language, arguments.after, **where)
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
    details = [item.verdict]
    if item.score:
        details.append(f"{shell.say('score', '得分')} {item.score:.2f} = {item.arithmetic}")
        relevance = shell.say(f"relevance {item.relevance:.2f} (floor 1)", f"相关度 {item.relevance:.2f}（门槛 1）")
        matched = shell.say("; matched: ", "；匹配：") + " ".join(item.matched[:20]) if item.matched else ""
        details.append(relevance + matched)
    return "\n  ".join(map(one_line, [f"{item.name} ({item.date}): {item.text}", *details]))


def run_reindex(shell: Shell, arguments: Namespace) -> Report:
    label = shell.say("vectors", "向量")
    try:
        with showing_progress() as progress:
            done = reindex(shell.core, partial(progress, label), anew=arguments.all, hindsight=arguments.hindsight)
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
    return Report(asdict(done), lines)
