"""``gate``: try a call, test the rules, list them, and read the log."""

import json
from argparse import Namespace
from dataclasses import asdict
from datetime import datetime
from typing import Any

from hermes_memory_os import dispatch
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import OWNER, Scope
from hermes_memory_os.cli.shell import Commands, Report, Shell, positive
from hermes_memory_os.text.quoting import clip, one_line

_WORDS_ZH = {
    **{"allow": "允许", "warn": "警告", "ask": "询问", "block": "拦截", "off": "关闭"},
    **{"ran": "已运行", "held": "已暂缓", "approved": "已批准", "refused": "已拒绝"},
}


def register(commands: Commands) -> None:
    gate = commands.group("gate", "the rules that are checked before each tool call")
    check = gate.add("check", "judge a call without running it; fails if it would be blocked or asked about", _check)
    check.add_argument("call", metavar="COMMAND|TOOL", help="a shell command in quotes, or a tool's name")
    check.add_argument("given", nargs="?", metavar="ARGUMENTS", help="the tool's arguments, as a JSON object")
    gate.add("test", "check the policy file, and try each rule on its examples", _test)
    gate.add("rules", "list the rules; with --json, in full", _rules)
    gate.add("log", "list the latest decisions other than allow", _log).add_argument(
        "--limit", type=positive, default=20
    )
    gate.add("schema", "print the JSON Schema of the policy file", _schema)


def _check(shell: Shell, arguments: Namespace) -> Report:
    from hermes_memory_os.kernel.verdicts import ToolCall

    if arguments.given is None:
        call = ToolCall("terminal", {"command": arguments.call})
    else:
        call = ToolCall(arguments.call, _object(arguments.given))
    verdict = dispatch.check_tool_call(shell.core, call, Scope.owner())
    lines = [_word(shell, verdict.decision), verdict.message]
    return _report(shell, asdict(verdict), lines, ok=verdict.decision in ("allow", "warn"))


def _test(shell: Shell, _arguments: Namespace) -> Report:
    from hermes_memory_os.preflight.examples import try_examples

    trials = try_examples(shell.core)
    failed = [trial for trial in trials if not trial.passed]
    held = len(trials) - len(failed)
    total = shell.say(f"{held} of {len(trials)} examples hold.", f"{len(trials)} 个示例中有 {held} 个通过。")
    data = {"examples": len(trials), "failed": [asdict(trial) for trial in failed]}
    return _report(shell, data, [*(trial.describe(shell.language) for trial in failed), total], ok=not failed)


def _rules(shell: Shell, _arguments: Namespace) -> Report:
    from hermes_memory_os.preflight import never_rules
    from hermes_memory_os.preflight.policy import Policies

    policy = shell.core.service(Policies).current()
    rules, lines = [], [] if policy.enabled else [shell.say("The gate is turned off.", "拦截已关闭。")]
    for each in (*policy.rules.rules, *never_rules.ruleset(shell.home, OWNER).rules):
        state = {"name": each.name, "source": each.source, "enabled": each.rule.enabled, "decision": each.rule.decision}
        rules.append(state | each.rule.model_dump(exclude_defaults=True))
        decision = _word(shell, each.rule.decision if each.rule.enabled else "off")
        lines.append(f"{decision:5}  {each.name:18}  {each.source:7}  {clip(one_line(each.rule.instead), 80)}")
    return _report(shell, {"enabled": policy.enabled, "rules": rules}, lines)


def _log(shell: Shell, arguments: Namespace) -> Report:
    from hermes_memory_os.graph.dates import stamp
    from hermes_memory_os.preflight.log import recent

    entries = recent(shell.core, Scope.owner(), arguments.limit)
    lines = [
        f"{stamp(datetime.fromisoformat(entry.time), shell.core.config.timezone)}  {_word(shell, entry.decision):5}  "
        f"{_word(shell, entry.outcome):8}  {', '.join(entry.rules)}\n  {entry.tool}: {one_line(entry.call)}"
        for entry in entries
    ]
    text = "\n".join(lines) or shell.say("The gate has stopped nothing lately.", "最近没有拦截记录。")
    return Report({"entries": [asdict(entry) for entry in entries]}, text)


def _schema(_shell: Shell, _arguments: Namespace) -> Report:
    from hermes_memory_os.preflight.rules import json_schema

    return Report(schema := json_schema(), json.dumps(schema, indent=2))


def _report(shell: Shell, data: dict[str, Any], lines: list[str], *, ok: bool = True) -> Report:
    """With what is wrong with the policy file, since the answer may then not be the one that its author expects."""
    from hermes_memory_os.preflight.policy import Policies

    policy = shell.core.service(Policies).current()
    problems = [policy.complaint(shell.language)] if policy.problem else []
    problems += [remark.in_language(shell.language) for remark in policy.remarks]
    return Report(
        data | {"problems": problems}, "\n".join(filter(None, [*problems, *lines])), ok and not policy.problem
    )


def _word(shell: Shell, word: str) -> str:
    return shell.say(word, _WORDS_ZH.get(word, ""))


def _object(text: str) -> dict[str, Any]:
    try:
        given = json.loads(text)
    except (ValueError, RecursionError):
        given = None
    if isinstance(given, dict):
        return given
    example = """`gate check 'git push -f'`, `gate check read_file '{"path": "a.txt"}'`"""
    raise MemoryOSError(
        "bad_argument",
        f"Give one shell command in quotes, or a tool and a JSON object: {example}.",
        f"请给出一条加引号的命令，或工具名和 JSON 对象：{example}。",
    )
