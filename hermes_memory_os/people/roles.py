"""Which tools a speaker may call, and what they are told with a refusal."""

from hermes_memory_os.accounts import roster
from hermes_memory_os.accounts.access import has_owners_files, is_as_stock, is_solo, namespace_of, person_of
from hermes_memory_os.accounts.settings import PeopleSettings, Role
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.profile import lookup
from hermes_memory_os.base.scope import OWNER, Scope
from hermes_memory_os.base.tool_names import canonical, is_among
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.verdicts import ToolCall, Verdict

# The names under which a call is refused for who makes it.
RULES = frozenset({"role", "owner_only", "private_files"})
# Whoever has one of these runs code as Hermes, and no guard of ours stands between them and the files.
SHELLS = ("terminal", "execute_code", "browser_exec")
# These run code, start something that does, or read from and type into everyone's background commands.
_AS_TERMINAL = ("browser_exec", "process", "kanban_create", "message_agent")
# These reach the owner's saved logins, connected accounts or desktop.
_OWNERS_TOOLS = (
    *("browser_vault*", "browser_cdp", "computer_use"),
    *("manage_connections", "manage_catalog", "connectors__*", "spotify_*", "meet_*"),
    *("discord_admin", "yb_send_dm"),
)
# The cron tool's arguments that run a script or fetch an address, with no tool call to check.
JOB_SCRIPTS = ("script", "monitor", "monitor_script", "monitor_url")
# All that anyone but the owner may give it. `base_url`, for one, would send the owner's key to any address.
_JOB_ARGUMENTS = frozenset(
    {
        *("action", "job_id", "name", "prompt", "schedule", "repeat", "include_disabled"),
        *("reason", "paused", "paused_reason", "deliver", "failure_deliver", "attach_to_session"),
        *("skill", "skills", "context_from", "continuity", "enabled_toolsets", "workdir"),
        *("model", "provider", "pinned", "reasoning_effort", "no_agent", *JOB_SCRIPTS),
    }
)
_HERMES_YES = ("on", "true", "yes", "1", "approve", "enabled")


def has_owners_rights(core: Core, scope: Scope) -> bool:
    """Rights follow the speaker, also in a room. The curator is Hermes' own upkeep of skills."""
    if scope.audience == "nobody":
        return scope.platform == "curator" or is_as_stock(core, scope)
    return person_of(core, scope) == OWNER


def roles_of(core: Core, account: str) -> list[str]:
    """Those of all the person's accounts, so that linking another account sheds none."""
    settings, known = core.config.section(PeopleSettings), roster.current(core.home)
    accounts = {account, *known.accounts_of(known.person(account))}
    return sorted({settings.role_of[name] for name in accounts if name in settings.role_of}) or [settings.default_role]


def permits(role: Role, tool: str) -> bool:
    return is_among(tool, role.allow) and not is_among(tool, role.deny)


def check(core: Core, scope: Scope, call: ToolCall) -> Verdict | None:
    if call.name == "skill_manage":
        return _check_skill_change(core, scope)
    if call.name == "memory" and (refusal := _check_note(core, scope)):
        return refusal
    if has_owners_rights(core, scope):
        return None
    if _reaches_owners_accounts(core, call.name) and not _is_given_by_name(core, scope.account, call.name):
        instead = "It reaches the owner's logins or accounts, so only the owner uses it. Go on without it."
        return Verdict.of_rule("block", "owner_only", call.name, instead)
    for tool, matched in _tools_needed(call).items():
        if role := role_without(core, scope.account, tool):
            instead = f"The role `{role}` does not have `{tool}`. Go on without it, or ask the owner."
            return Verdict.of_rule("block", "role", matched, instead)
    if closed := _closed_arguments(call):
        instead = f"Only the owner can give a job `{closed[0]}`. Repeat the call without it."
        return Verdict.of_rule("block", "owner_only", closed[0], instead)
    return None


def how_to_link(core: Core, scope: Scope) -> Words | None:
    """To go with a refusal. None if the owner has an account on this platform."""
    owners = roster.current(core.home).accounts_of(OWNER)
    if not scope.account or any(account.startswith(f"{scope.platform}:") for account in owners):
        return None
    return Words(
        f"This account is not linked to the owner. If you are the owner, run `{Command('people link')}` "
        "in a terminal on the machine.",
        f"这个账号没有关联到所有者。如果你是所有者，请在本机的终端中运行 `{Command('people link')}`。",
    )


def forbidden(core: Core, scope: Scope, why: Words, otherwise: Words | None = None) -> MemoryOSError:
    """A refusal that ends with how to link the account, or where that is of no use, with `otherwise`."""
    if advice := how_to_link(core, scope) or otherwise:
        why = Words(f"{why.en} {advice.en}", why.zh + advice.zh)
    return MemoryOSError("forbidden", *why)


def _check_skill_change(core: Core, scope: Scope) -> Verdict | None:
    if not has_owners_rights(core, scope):
        why = "only the owner changes them"
    elif scope.run == "review" and not is_solo(core) and not core.config.section(PeopleSettings).reviews_write_skills:
        why = "a review of a private conversation does not change them"
    else:
        return None
    instead = f"Everyone sees skills, so {why}. Save the lesson to memory instead."
    return Verdict.of_rule("block", "owner_only", "skill_manage", instead)


def _check_note(core: Core, scope: Scope) -> Verdict | None:
    if has_owners_files(core, scope) or scope.platform == "curator":
        return None
    if not namespace_of(core, scope):
        return Verdict.of_rule("block", "no_identity", "memory", "This run belongs to nobody. Go on without notes.")
    if str(lookup(core.config.hermes, "memory", "write_approval")).strip().lower() in _HERMES_YES:
        instead = "Hermes would show this note to the owner, and save it as theirs. Use memory_graph_create instead."
        return Verdict.of_rule("block", "owner_only", "memory", instead)
    return None


def role_without(core: Core, account: str, tool: str) -> str:
    """One of the person's roles that lacks the tool; "" if none does."""
    settings = core.config.section(PeopleSettings)
    return next((name for name in roles_of(core, account) if not permits(settings.role(name), tool)), "")


def shells_of(core: Core, account: str) -> list[str]:
    """Those that a member can call."""
    needs = {shell: _tools_needed(ToolCall(shell, {})) for shell in SHELLS}
    return [shell for shell in SHELLS if not any(role_without(core, account, tool) for tool in needs[shell])]


def has_a_shell(core: Core, scope: Scope) -> bool:
    return has_owners_rights(core, scope) or bool(shells_of(core, scope.account))


def _reaches_owners_accounts(core: Core, tool: str) -> bool:
    signed_in = tool.startswith("browser_") and lookup(core.config.hermes, "browser", "use_real_profile")
    return bool(signed_in) or is_among(tool, _OWNERS_TOOLS)


def _is_given_by_name(core: Core, account: str, tool: str) -> bool:
    """Whether each of the person's roles spells the tool out. A pattern may be older than the tool."""
    settings = core.config.section(PeopleSettings)
    return all(tool in settings.role(name).allow for name in roles_of(core, account))


def _tools_needed(call: ToolCall) -> dict[str, str]:
    """Each tool that a role must have for the call, with the part of the call that needs it."""
    tool, tasks = canonical(call.name), call.arguments.get("tasks")
    needed = {tool: call.name}
    if tool in _AS_TERMINAL:
        needed["terminal"] = call.name
    elif tool == "cronjob" and (scripts := [name for name in JOB_SCRIPTS if call.arguments.get(name)]):
        needed["terminal"] = scripts[0]
    elif tool == "delegate_task" and (call.arguments.get("acp_command") or "acp_command" in str(tasks)):
        needed["terminal"] = "acp_command"
    return needed


def _closed_arguments(call: ToolCall) -> list[str]:
    if canonical(call.name) != "cronjob":
        return []
    # Some models fill in every argument, with an empty value for those that they do not mean.
    return [name for name, value in call.arguments.items() if name not in _JOB_ARGUMENTS and value not in (None, "")]
