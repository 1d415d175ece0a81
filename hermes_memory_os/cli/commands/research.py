"""``research``: ``deep_research`` from the terminal."""

import sys
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from hermes_memory_os.base.decoding import FOR_CODE, read_text
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.cli.shell import Report, Shell
from hermes_memory_os.research.arguments import DEGRADED, PARTIAL, VERIFIED, DeepResearch
from hermes_memory_os.research.markdown import verdict_in
from hermes_memory_os.research.tool import TOOL, research
from hermes_memory_os.text.quoting import one_line

_STATUSES = {
    VERIFIED: Words(VERIFIED, "已验证"),
    PARTIAL: Words(PARTIAL, "部分验证"),
    DEGRADED: Words(DEGRADED, "没有证据"),
}


def run_research(shell: Shell, arguments: Namespace) -> Report:
    options = {name: getattr(arguments, name) for name in ("mode", "budget", "review", "timeout")}
    given = dict(
        query=arguments.question,
        plan=_plan_in(arguments.plan) if arguments.plan else "",
        browser_urls=arguments.browser_url,
        claims=arguments.claim,
        **options,
    )
    asked = cast(DeepResearch, TOOL.parse(given))
    result = research(shell.core, Scope.owner(), asked, shell.language, _show_progress)
    return Report(result, _describe(shell, result), result["ok"])


def _plan_in(path: Path) -> str:
    if not (plan := read_text(path, among=FOR_CODE)).strip():
        raise MemoryOSError(
            "plan_invalid",
            f"{path} is empty; it must define `async def plan(sdk)`.",
            f"{path} 是空的，应定义 `async def plan(sdk)`。",
        )
    return plan


def _show_progress(line: str) -> None:
    print(one_line(line), file=sys.stderr, flush=True)


def _describe(shell: Shell, result: Mapping[str, Any]) -> str:
    status, count, reviewer = _STATUSES[result["overall_status"]], result["source_count"], result["reviewer"]
    lines = [shell.say(f"{status.en}. Sources: {count}", f"{status.zh}。来源：{count} 个")]
    lines += [f"  {note}" for note in (*result["status_reasons"], *result["warnings"])]
    if masked := sum(finding["count"] for finding in result["privacy_findings"]):
        lines.append(shell.say(f"Secrets masked: {masked}", f"已遮盖密钥：{masked} 处"))
    lines.append(shell.say("Review: ", "审阅：") + verdict_in(shell.language, reviewer["status"]))
    if "error" in reviewer:
        lines.append(f"  {reviewer['error']}")
    for claim in reviewer.get("claims", ()):
        lines.append(f"  {verdict_in(shell.language, claim['verdict'])}: {claim['claim']} {claim.get('reason', '')}")
    lines.append(shell.say("Saved in ", "已保存到 ") + result["run_dir"])
    return "\n\n".join(filter(None, (result["evidence_preview"], "\n".join(lines))))
