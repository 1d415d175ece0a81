"""Which tools a speaker may call."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.extension import ToolCall, Verdict
from hermes_memory_os.installation import Command
from hermes_memory_os.people import roster
from hermes_memory_os.people.access import is_as_stock, namespace_of, person_of
from hermes_memory_os.people.settings import PeopleSettings, Role
from hermes_memory_os.scope import OWNER, Scope
from hermes_memory_os.tool_names import canonical, is_among

if TYPE_CHECKING:
    from hermes_memory_os.core import Core

# Whoever has one of these runs code as Hermes, and no guard of ours stands between them and the files.
SHELLS = ("terminal", "execute_code")
# Hermes' commands that show everyone's activity, logs or pending notes, or redirect the owner's messages.
_OWNERS_COMMANDS = frozenset({"agents", "debug", "memory", "sethome", "skills", "suggestions"})
_TOOL_OF_COMMAND = {"kanban": "terminal", "rollback": "terminal", "blueprint": "cronjob"}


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
    if has_owners_rights(core, scope):
        return None
    if call.name == "skill_manage":
        instead = "Everyone sees skills, so only the owner changes them. Save the lesson to memory instead."
        return Verdict.of_rule("block", "owner_only", call.name, instead)
    if call.name == "memory" and not namespace_of(core, scope):
        return Verdict.of_rule("block", "no_identity", call.name, "This run belongs to nobody. Go on without notes.")
    for tool, matched in _tools_needed(call).items():
        if role := _role_without(core, scope, tool):
            instead = f"The role `{role}` does not have `{tool}`. Go on without it, or ask the owner."
            return Verdict.of_rule("block", "role", matched, instead)
    return None


def _role_without(core: Core, scope: Scope, tool: str) -> str:
    """One of the speaker's roles that lacks the tool; "" if none does."""
    settings = core.config.section(PeopleSettings)
    return next((name for name in roles_of(core, scope.account) if not permits(settings.role(name), tool)), "")


def _tools_needed(call: ToolCall) -> dict[str, str]:
    """Each tool that a role must have for the call, with the part of the call that needs it."""
    tool, tasks = canonical(call.name), call.arguments.get("tasks")
    needed = {tool: call.name}
    # The first reads from and types into everyone's background commands, and the second starts a worker with a shell.
    if tool in ("process", "kanban_create"):
        needed["terminal"] = call.name
    elif tool == "cronjob" and call.arguments.get("script"):
        needed["terminal"] = "script"
    elif tool == "delegate_task" and (call.arguments.get("acp_command") or "acp_command" in str(tasks)):
        needed["terminal"] = "acp_command"
    return needed


def check_command(core: Core, scope: Scope, command: str) -> None:
    """Raises ``forbidden`` for one of Hermes' slash commands that the speaker may not use."""
    if has_owners_rights(core, scope):
        return
    if (tool := _TOOL_OF_COMMAND.get(command)) and (role := _role_without(core, scope, tool)):
        raise MemoryOSError(
            "forbidden",
            f"/{command} needs `{tool}`, which the role `{role}` does not have. Ask the owner.",
            f"/{command} 需要 `{tool}`，而角色 `{role}` 没有这个工具。请联系所有者。",
        )
    if command in _OWNERS_COMMANDS:
        raise MemoryOSError(
            "forbidden",
            f"Only the owner can use /{command}, because it concerns everyone who uses this bot. If that is you, run "
            f"`{Command('people link')}` on the machine.",
            f"/{command} 涉及使用这个机器人的所有人，只有所有者可以使用。"
            f"如果你是所有者，请在本机运行 `{Command('people link')}`。",
        )
