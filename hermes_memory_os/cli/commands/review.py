"""``review``, ``why``, ``shadow`` and ``forget``."""

from argparse import Namespace
from collections import Counter
from dataclasses import asdict
from typing import Any

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.capture import shadow
from hermes_memory_os.capture.date_repair import Repairs
from hermes_memory_os.capture.review import approvals, provenance
from hermes_memory_os.capture.review.proposals import Proposal
from hermes_memory_os.chat.display import Display
from hermes_memory_os.cli.caller import can_ask, confirm, require_a_person, started_by_hermes
from hermes_memory_os.cli.output import Columns
from hermes_memory_os.cli.shell import Report, Shell
from hermes_memory_os.erase import forgetting
from hermes_memory_os.erase.forgetting import Listing
from hermes_memory_os.storage.erasure import Trace
from hermes_memory_os.text.quoting import one_line

_OWNER = Scope.owner()


def _page(shell: Shell) -> Display:
    return Display(shell.language, shell.core.config.timezone, one_line)


def _data(proposal: Proposal) -> dict[str, Any]:
    fields = ("id", "status", "cause", "uri", "before", "author", "created_at")
    return {name: getattr(proposal, name) for name in fields} | {
        "action": proposal.write.action,
        "text": proposal.write.text,
        "shared": proposal.write.shared,
        "origin": asdict(proposal.origin),
        "readback": asdict(proposal.readback) if proposal.readback else None,
    }


def run_list(shell: Shell, arguments: Namespace) -> Report:
    shell.core.service(Repairs).offer(_OWNER)
    found = approvals.listing(shell.core, _OWNER, None if vars(arguments).get("all") else "pending", limit=10_000)
    text = "\n\n".join(map(_page(shell).summary, found)) or shell.say("Nothing waits for review.", "没有待审的提议。")
    return Report({"proposals": list(map(_data, found))}, text)


def run_show(shell: Shell, arguments: Namespace) -> Report:
    details = approvals.details(shell.core, _OWNER, arguments.number)
    state = {"diff": details.diff, "eligible": not details.obstacle, "can_roll_back": details.can_roll_back}
    return Report(_data(details.proposal) | state, _page(shell).details(details))


def run_decide(shell: Shell, arguments: Namespace) -> Report:
    if started_by_hermes():
        raise MemoryOSError(
            "forbidden",
            "Only a person decides a proposal, and this command was started by Hermes. Use /mem review in the chat.",
            "只有人可以处理提议，而这条命令是由 Hermes 启动的。请在对话中使用 /mem review。",
        )
    if arguments.step == "ok":
        approvals.approve(shell.core, _OWNER, arguments.number, keep_both=arguments.both)
    elif arguments.step == "edit":
        approvals.edit(shell.core, _OWNER, arguments.number, arguments.text)
    elif arguments.step == "no":
        approvals.reject(shell.core, _OWNER, arguments.number)
    else:
        approvals.roll_back(shell.core, _OWNER, arguments.number)
    return run_show(shell, arguments)


def run_why(shell: Shell, arguments: Namespace) -> Report:
    found = provenance.why(shell.core, _OWNER, arguments.uri, shared=arguments.shared)
    versions = [
        {"memory_id": item.version.id, "content": item.version.content, "author": item.version.author}
        | {"stated_at": item.version.stated_at, "origin": asdict(item.origin), "labels": item.version.labels}
        for item in found
    ]
    return Report({"uri": found[0].version.uri, "versions": versions}, "\n\n".join(map(_page(shell).why, found)))


def run_shadow(shell: Shell, arguments: Namespace) -> Report:
    found, latest = shadow.entries(shell.core, _OWNER), shadow.entries(shell.core, _OWNER, arguments.limit)
    by_decision = Counter((entry.mode, entry.decision, entry.reason) for entry in found).most_common()
    by_kind = Counter(entry.kind for entry in found).most_common()
    decisions = [
        {"mode": mode, "decision": step, "reason": reason, "count": count}
        for (mode, step, reason), count in by_decision
    ]
    entries = [{name: value for name, value in asdict(entry).items() if name != "notice"} for entry in latest]
    data = {"total": len(found), "kinds": dict(by_kind), "decisions": decisions, "latest": entries}
    if not found:
        return Report(data, shell.say("The pipeline has met no candidate yet.", "写入流程还没有遇到任何候选。"))
    kinds = ", ".join(f"{kind} {count}" for kind, count in by_kind)
    heading = shell.say(f"Candidates: {len(found)} ({kinds})", f"候选：{len(found)} 条（{kinds}）")
    totals = [[str(count), *decision] for decision, count in by_decision]
    zone = shell.core.config.timezone
    rows = [
        [f"{entry.created_at.astimezone(zone):%m-%d %H:%M}", entry.decision, entry.reason, one_line(entry.text)]
        for entry in latest
    ]
    return Report(data, [heading, "", Columns(totals), "", Columns(rows)])


def run_forget(shell: Shell, arguments: Namespace) -> Report:
    if not arguments.dry_run:
        require_a_person("forget")
    plan, page = forgetting.plan(shell.core, _OWNER, " ".join(arguments.words)), _page(shell)
    traces, caveats, erased = plan.going.traces, [], False
    text = page.preview(plan, most=None)
    if plan.erases_something and not arguments.dry_run:
        if not arguments.yes and not _confirmed(shell, text):
            return Report({"erased": False}, shell.say("Nothing was erased.", "未清除任何内容。"), ok=False)
        outcome = forgetting.erase(shell.core, _OWNER, plan)
        traces, caveats, erased = outcome.traces, outcome.caveats_in(shell.language), True
        text = page.erased(plan, outcome, most=None)
    data = {"erased": erased, **_listed(plan.going, traces), "caveats": caveats}
    return Report(data | {"staying": _listed(plan.staying, plan.staying.traces)}, text)


def _listed(listing: Listing, traces: list[Trace]) -> dict[str, Any]:
    fields = ("session", "turn_id", "role", "speaker", "said_at", "text")
    return {
        "facts": [uri for uri, _ in listing.facts],
        "turns": [{name: getattr(row, name) for name in fields} for row, _ in listing.turns],
        "places": [
            {"what": trace.what.en, "count": trace.count, "reached": trace.reached, "texts": trace.texts}
            for trace in traces
        ],
    }


def _confirmed(shell: Shell, preview: str) -> bool:
    if not can_ask():
        raise MemoryOSError(
            "needs_confirmation",
            "Erasing cannot be undone, so it needs --yes; --dry-run shows what would go. Nothing was erased.",
            "清除无法撤销，因此需要加上 --yes；--dry-run 可预览。未清除任何内容。",
        )
    return confirm(preview + shell.say("\nIt cannot be undone. Erase?", "\n清除后无法撤销。确定清除？"))
