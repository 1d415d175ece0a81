"""``learn``."""

import sys
from argparse import Namespace
from functools import partial

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.capture.settings import CaptureSettings
from hermes_memory_os.cli import holders
from hermes_memory_os.cli.caller import insist, require_a_person
from hermes_memory_os.cli.output import showing_progress
from hermes_memory_os.cli.shell import Report, Shell
from hermes_memory_os.learning import catching_up, costs
from hermes_memory_os.storage.schema import now

_COUNTED = ("read", "add", "replace", "end", "confirm", "proposed", "ignore", "labelled", "skipped")


def run_learn(shell: Shell, arguments: Namespace) -> Report:
    require_a_person("learn")
    todo = catching_up.unlearned(shell.core, holders.chosen(shell, arguments))
    estimate = {name: sum(getattr(part, name) for part in todo) for name in ("messages", "facts", "calls", "tokens")}
    if not todo:
        nothing = shell.say("Every message is read, and every fact labelled.", "所有消息都已读过，所有事实都已有标签。")
        return Report({"estimate": estimate}, nothing)
    cost = _cost(shell, **estimate)
    if arguments.dry_run:
        return Report({"estimate": estimate}, cost)
    if getattr(arguments, "yes", False):
        print(cost, file=sys.stderr)
    insist(f"{cost} {shell.say('Go on?', '是否继续？')}", yes=getattr(arguments, "yes", False))

    started = now()
    try:
        with showing_progress() as progress:
            tally = catching_up.catch_up(shell.core, todo, partial(progress, shell.say("learning", "学习")))
    except KeyboardInterrupt:
        raise MemoryOSError(
            "interrupted",
            f"Stopped. What was learned is kept; run `{Command('learn')}` to go on.",
            f"已停止。已学到的内容会保留；运行 `{Command('learn')}` 可继续。",
        ) from None
    except MemoryOSError as error:
        raise MemoryOSError(
            error.code,
            f"{error} What was learned before that is kept; run `{Command('learn')}` to go on.",
            f"{error.words.zh}此前学到的内容会保留；运行 `{Command('learn')}` 可继续。",
        ) from error
    done, tokens = {name: tally[name] for name in _COUNTED}, costs.spent(shell.core, started).tokens
    lines = [
        shell.say(
            f"Read {_some(tally['read'], 'message')}: {_some(tally['add'], 'fact')} added, "
            f"{tally['replace']} replaced, {tally['end']} ended, {tally['proposed']} proposed. "
            f"Labelled {_some(tally['labelled'], 'fact')}. It took {tokens:,} tokens.",
            f"已读 {tally['read']:,} 条消息：新增 {tally['add']} 条事实，替换 {tally['replace']} 条，"
            f"结束 {tally['end']} 条，提议 {tally['proposed']} 条。"
            f"给 {tally['labelled']} 条事实加了标签。共用 {tokens:,} 个 token。",
        )
    ]
    if tally["skipped"]:
        lines.append(
            shell.say(
                f"The model's answer for {tally['skipped']} of them could not be used. Run this again to retry those.",
                f"有 {tally['skipped']} 条的模型回答无法使用。再运行一次可重试。",
            )
        )
    return Report({"estimate": estimate, **done, "tokens": tokens}, lines, ok=not tally["skipped"])


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _cost(shell: Shell, messages: int, facts: int, calls: int, tokens: int) -> str:
    settings = shell.core.config.section(CaptureSettings)
    usual = shell.say("the conversation's own model, or else your main one", "对话原来所用的模型（不知道时用主模型）")
    model = "/".join(filter(None, [settings.provider, settings.model])) or usual
    return shell.say(
        f"This sends {_some(messages, 'message')} and {_some(facts, 'unlabelled fact')} to {model}: "
        f"about {_some(calls, 'call')} and {round(tokens, -2):,} tokens.",
        f"将把 {messages:,} 条消息和 {facts:,} 条没有标签的事实发给{model}，"
        f"约 {calls:,} 次调用、{round(tokens, -2):,} 个 token。",
    )
