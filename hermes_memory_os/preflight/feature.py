"""The parser and the automaton are imported at the first tool call, which many turns never make."""

from functools import partial

from hermes_memory_os.accounts.access import is_owners_turn
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel import notices
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Check
from hermes_memory_os.kernel.tools import ChatCommand
from hermes_memory_os.kernel.verdicts import Channel, Enforcement, ToolCall, Verdict
from hermes_memory_os.people.folders import folder_of
from hermes_memory_os.preflight import log
from hermes_memory_os.preflight.enforcement import Enforcer
from hermes_memory_os.storage.claims import Claim
from hermes_memory_os.storage.erasure import Erasure, Trace


@hookimpl
def check_tool_call(core: Core, scope: Scope, call: ToolCall) -> Verdict:
    from hermes_memory_os.preflight.policy import Policies
    from hermes_memory_os.preflight.verdicts import judge

    policy = core.service(Policies).current()
    if policy.problem and call.conversation and is_owners_turn(core, scope):
        notices.tell_once(call.conversation, str(policy.problem), Words(*map(policy.complaint, Language)))
    return judge(core, scope, call)


@hookimpl
def enforce_verdict(core: Core, scope: Scope, call: ToolCall, verdict: Verdict, channel: Channel) -> Enforcement:
    return core.service(Enforcer).enforce(scope, call, verdict, channel)


@hookimpl
def chat_commands() -> list[ChatCommand]:
    from hermes_memory_os.preflight.never_rules import allow, never

    blocks = Words("block a command, site, path or tool", "禁止某个命令、网站、路径或工具")
    takes_back = Words("take back one of your `never` rules", "撤销你的一条 `never` 规则")
    return [ChatCommand("never", "<command>", blocks, never), ChatCommand("allow", "<command>", takes_back, allow)]


@hookimpl
def health_checks(core: Core) -> list[Check]:
    from hermes_memory_os.preflight.examples import check_gate

    return [Check("gate", partial(check_gate, core))]


@hookimpl
def claims() -> list[Claim]:
    """The last good policy. Logs and `never` rules are in each namespace's own folder, and go with it."""
    return [Claim(files=[log.KIND])]


@hookimpl
def forget(core: Core, erasure: Erasure) -> list[Trace]:
    """Line by line, so that the rest of a day's log and the person's other rules stay."""
    from hermes_memory_os.preflight import never_rules

    folders = tuple({folder_of(core.home, namespace) / log.KIND for namespace in erasure.namespaces})
    logged = sum(log.forget(folder, erasure) for folder in folders)
    lines = [line for namespace in erasure.namespaces for line in never_rules.forget(core.home, namespace, erasure)]
    rules = tuple(line for line in lines if never_rules.is_about(line, erasure))
    reasons = tuple(line for line in lines if line not in rules)
    return [
        Trace(Words("lines of the gate's log", "拦截日志"), logged, folders=folders),
        Trace(Words("`never` rules", "`never` 规则"), len(rules), texts=rules),
        Trace(
            Words("reasons of `never` rules, which still hold", "`never` 规则的理由（规则仍有效）"),
            len(reasons),
            texts=reasons,
        ),
    ]
