"""``gate``: try a call, test the rules, list them, and read the log."""

import json
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from typing import Any

from hermes_memory_os import dispatch
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import OWNER, Scope
from hermes_memory_os.cli.output import Columns
from hermes_memory_os.cli.shell import Report, Shell
from hermes_memory_os.graph.dates import stamp
from hermes_memory_os.kernel.verdicts import ToolCall
from hermes_memory_os.preflight import never_rules
from hermes_memory_os.preflight.examples import try_examples
from hermes_memory_os.preflight.log import recent
from hermes_memory_os.preflight.policy import Policies
from hermes_memory_os.preflight.rules import json_schema
from hermes_memory_os.text.quoting import clip, one_line

_DECISIONS_AND_OUTCOMES = {
    "allow": Words("allow", "允许"),
    "warn": Words("warn", "警告"),
    "ask": Words("ask", "询问"),
    "block": Words("block", "拦截"),
    "off": Words("off", "关闭"),
    "ran": Words("ran", "已运行"),
    "held": Words("held", "已暂缓"),
    "approved": Words("approved", "已批准"),
    "refused": Words("refused", "已拒绝"),
}


def run_check(shell: Shell, arguments: Namespace) -> Report:
    if arguments.given is None:
        call = ToolCall("terminal", {"command": arguments.call})
    else:
        call = ToolCall(arguments.call, _object(arguments.given))
    verdict = dispatch.check_tool_call(shell.core, call, Scope.owner())
    lines = [_word(shell, verdict.decision), verdict.message]
    return _report(shell, asdict(verdict), lines, ok=verdict.decision in ("allow", "warn"))


def run_test(shell: Shell, _: Namespace) -> Report:
    trials = try_examples(shell.core)
    failed = [trial for trial in trials if not trial.passed]
    held = len(trials) - len(failed)
    total = shell.say(f"{held} of {len(trials)} examples hold.", f"{len(trials)} 个示例中有 {held} 个通过。")
    data = {"examples": len(trials), "failed": [asdict(trial) for trial in failed]}
    return _report(shell, data, [*(trial.describe(shell.language) for trial in failed), total], ok=not failed)


def run_rules(shell: Shell, _: Namespace) -> Report:
    policy = shell.core.service(Policies).current()
    rules, rows = [], []
    for each in (*policy.rules.rules, *never_rules.ruleset(shell.home, OWNER).rules):
        state = {"name": each.name, "source": each.source, "enabled": each.rule.enabled, "decision": each.rule.decision}
        rules.append(state | each.rule.model_dump(exclude_defaults=True))
        decision = _word(shell, each.rule.decision if each.rule.enabled else "off")
        rows.append([decision, each.name, each.source, clip(one_line(each.rule.instead), 80)])
    notice = "" if policy.enabled else shell.say("The gate is turned off.", "拦截已关闭。")
    return _report(shell, {"enabled": policy.enabled, "rules": rules}, [notice, Columns(rows)])


def run_log(shell: Shell, arguments: Namespace) -> Report:
    entries = recent(shell.core, Scope.owner(), arguments.limit)
    rows = [
        [
            str(stamp(datetime.fromisoformat(entry.time), shell.core.config.timezone)),
            _word(shell, entry.decision),
            _word(shell, entry.outcome),
            f"{', '.join(entry.rules)}\n{entry.tool}: {one_line(entry.call)}",
        ]
        for entry in entries
    ]
    text = [Columns(rows)] if rows else shell.say("The gate has stopped nothing lately.", "最近没有拦截记录。")
    return Report({"entries": [asdict(entry) for entry in entries]}, text)


def run_schema(_shell: Shell, _: Namespace) -> Report:
    schema = json_schema()
    return Report(schema, json.dumps(schema, indent=2))


def _report(shell: Shell, data: dict[str, Any], lines: Sequence[str | Columns], *, ok: bool = True) -> Report:
    """With what is wrong with the policy file, since the answer may then not be the one that its author expects."""
    policy = shell.core.service(Policies).current()
    problems = [policy.complaint(shell.language)] if policy.problem else []
    problems += [remark.in_language(shell.language) for remark in policy.remarks]
    return Report(data | {"problems": problems}, [*problems, *filter(None, lines)], ok and not policy.problem)


def _word(shell: Shell, word: str) -> str:
    return _DECISIONS_AND_OUTCOMES.get(word, Words(word, word)).in_language(shell.language)


def _object(text: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        given = json.loads(text)
        if isinstance(given, dict):
            return given
    example = """`gate check 'git push -f'`, `gate check read_file '{"path": "a.txt"}'`"""
    raise MemoryOSError(
        "bad_argument",
        f"Give one shell command in quotes, or a tool and a JSON object: {example}.",
        f"请给出一条加引号的命令，或工具名和 JSON 对象：{example}。",
    )
