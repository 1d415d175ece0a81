"""Which slash commands anyone but the owner may use. One that is not listed here is the owner's."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from hermes_memory_os.accounts.settings import PeopleSettings
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people import conversations, private_turns, roles
from hermes_memory_os.text.quoting import clip

# Who answers a command. `nobody` does for a mistyped one, and for the words that answer a question, such as /yes.
Source = Literal["hermes", "quick", "plugin", "skill", "nobody"]


@dataclass(frozen=True)
class SlashCommand:
    name: str  # as Hermes knows it, whichever alias was typed
    source: Source = "hermes"
    arguments: str = ""
    saves_by_default: bool = False  # whether /model writes config.yaml unless it is told not to


# Each of these shows or changes only the chat's own conversation, or shows what is the same for everyone.
_OPEN = frozenset(
    {
        *("start", "help", "commands", "bundles", "whoami", "profile", "version", "status", "context"),
        *("new", "topic", "title", "branch", "resume", "sessions", "retry", "undo", "compress", "save"),
        *("stop", "approve", "deny", "queue", "steer", "background", "bg", "btw", "refine"),
        *("goal", "subgoal", "plan", "moa", "voice", "model", "reasoning"),
    }
)
# These do what a tool does, so the role must have it.
_TOOL_OF_COMMAND = {
    **dict.fromkeys(("kanban", "rollback", "diff", "init", "yolo"), "terminal"),
    "blueprint": "cronjob",
    "review": "delegate_task",
}
_ANSWERS = frozenset({"yes", "ok", "confirm", "always", "remember", "no", "cancel", "nevermind"})
_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra", "reset")
_MODEL_FLAG_WITH_VALUE = re.compile(r"--(?:provider|reasoning)\s+\w\S*")
GIT_REFERENCE = re.compile(r"(?<![\w/])@(?:git:|(?:diff|staged)\b)")
_FOR_THIS_CONVERSATION = frozenset({"--session", "--once"})

# These show a conversation's turns, or hand them to a model, without a turn of their own that could be checked.
_READ_THE_PROMPT_TOO = frozenset({"btw", "refine", "review", "save"})
READ_THE_CONVERSATION = _READ_THE_PROMPT_TOO | {"undo", "retry", "compress"}


def check(core: Core, scope: Scope, command: SlashCommand) -> None:
    """Raises ``forbidden`` for a command that the speaker may not use."""
    if roles.has_owners_rights(core, scope) or _is_for_everyone(command):
        return
    if command.name.replace("_", "-") in core.config.section(PeopleSettings).open_commands:
        return
    if command.source != "hermes" or command.name not in (*_OPEN, *_TOOL_OF_COMMAND):
        raise _owners_only(command)
    if (tool := _tool_needed(command)) and (role := roles.role_without(core, scope.account, tool)):
        raise _lacks(core, scope, f"/{command.name}", tool, role)
    if form := _form_to_use_instead(command):
        why = Words(
            f"Only the owner can use /{command.name} in that form, which can change it for everyone. "
            f"For this conversation, send `{form}`.",
            f"这种形式的 /{command.name} 可能更改所有人的设置，只有所有者可以使用。只更改当前对话，请发送 `{form}`。",
        )
        raise roles.forbidden(core, scope, why)


def check_references(core: Core, scope: Scope, text: str) -> None:
    """Hermes runs git in the owner's working folder for these, as for /diff."""
    if (found := GIT_REFERENCE.search(text)) and not roles.has_a_shell(core, scope):
        raise _lacks(core, scope, found[0], "terminal", roles.role_without(core, scope.account, "terminal"))


def check_reading(core: Core, scope: Scope, command: SlashCommand, session: str, line: Collection[str]) -> None:
    """For those in `READ_THE_CONVERSATION`. `line` has the earlier conversations that `session` continues."""
    private_turns.check(core, scope, {session, *line})
    # A stored system prompt has the notes of whoever spoke last, or the owner's if it is older than the plugin.
    if command.name in _READ_THE_PROMPT_TOO and not conversations.is_wholly_own(core, scope, session):
        raise MemoryOSError(
            "forbidden",
            f"/{command.name} needs a conversation that has turns from this chat and from no other memory. "
            "Send a message first, or start again with /new.",
            f"/{command.name} 需要当前对话中已有本聊天的内容，且不含其他人的记忆。请先发一条消息，或用 /new 重新开始。",
        )


def _is_for_everyone(command: SlashCommand) -> bool:
    if command.source == "plugin":
        return command.name == "mem"  # which checks each of its own commands
    return command.source == "skill" or (command.source == "nobody" and command.name in _ANSWERS)


def _tool_needed(command: SlashCommand) -> str:
    if command.name == "goal" and command.arguments.lower().split()[:2] == ["gate", "add"]:
        return "terminal"  # a gate is a shell command
    return _TOOL_OF_COMMAND.get(command.name, "")


def _form_to_use_instead(command: SlashCommand) -> str:
    """Empty if the command, as it was typed, leaves the profile's config alone."""
    if command.name == "reasoning" and command.arguments.strip().lower() not in _EFFORTS:
        return f"/reasoning {'|'.join(_EFFORTS)}"  # its menu, too, has entries that are saved
    if command.name == "model" and not _switches_one_conversation(command):
        return "/model <name> --session" if command.saves_by_default else "/model <name>"
    return ""


def _switches_one_conversation(command: SlashCommand) -> bool:
    # Hermes takes any kind of dash before a flag, and until Hermes 0.18 finds this one even inside a word.
    if re.search(r"(?:--|[\u2012-\u2015])global", command.arguments):
        return False
    flags = {word for word in _MODEL_FLAG_WITH_VALUE.sub("", command.arguments).split() if not word[0].isalnum()}
    if flags - _FOR_THIS_CONVERSATION - {"--refresh"}:
        return False
    return bool(flags & _FOR_THIS_CONVERSATION) or not command.saves_by_default


def _lacks(core: Core, scope: Scope, typed: str, tool: str, role: str) -> MemoryOSError:
    why = Words(
        f"{typed} needs `{tool}`, which the role `{role}` does not have.",
        f"{typed} 需要 `{tool}`，而角色 `{role}` 没有这个工具。",
    )
    return roles.forbidden(core, scope, why, otherwise=Words("Ask the owner.", "请联系所有者。"))


def _owners_only(command: SlashCommand) -> MemoryOSError:
    name, link = clip(command.name, 64), Command("people link")
    if command.source == "nobody":
        return MemoryOSError(
            "forbidden",
            f"Unknown command /{name}. Send /help for the commands, or leave off the slash to send it as a message.",
            f"未知命令 /{name}。发送 /help 查看命令；如果是普通消息，请去掉开头的斜杠。",
        )
    return MemoryOSError(
        "forbidden",
        f"Only the owner can use /{name}, because it may concern everyone who uses this bot. They can open it to "
        f"others under `memory_os.people.open_commands`. If you are the owner, run `{link}` on the machine.",
        f"/{name} 可能涉及使用这个机器人的所有人，只有所有者可以使用。所有者可以在 `memory_os.people.open_commands` "
        f"中向其他人开放它。如果你是所有者，请在本机运行 `{link}`。",
    )
