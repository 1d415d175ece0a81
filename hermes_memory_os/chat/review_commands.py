"""``/mem review``, ``ok``, ``no``, ``edit`` and ``rollback``."""

import re
from collections.abc import Callable

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.capture.date_repair import Repairs
from hermes_memory_os.capture.review import approvals
from hermes_memory_os.chat.request import Chat, command
from hermes_memory_os.text.quoting import for_chat

_SHOWN = 10
_BOTH = ("both", "都要", "都留")
_ALL = ("all", "全部")


def _review(chat: Chat, text: str) -> str:
    if text:
        details = approvals.details(chat.core, chat.scope, chat.number(text, "review"))
        number, steps = details.proposal.id, [f"/mem rollback {details.proposal.id}"] * details.can_roll_back
        if details.proposal.status == "pending":
            steps = [f"/mem ok {number}"] * (not details.obstacle) + [f"/mem no {number}"]
            steps += [f"/mem edit {number} ..."] * details.can_edit
            if details.proposal.cause == "conflict" and details.proposal.write.action == "update":
                steps.append(f"/mem ok {number} {chat.say('both', '都要')}")
        return "\n\n".join(filter(None, [chat.display.details(details), "  ".join(map(for_chat, steps))]))
    chat.core.service(Repairs).offer(chat.scope)
    parts = [chat.display.summary(proposal) for proposal in approvals.listing(chat.core, chat.scope, limit=_SHOWN)]
    if not parts:
        return chat.say("Nothing waits for review.", "没有待审的提议。")
    if (more := approvals.count_pending(chat.core, chat.scope) - len(parts)) > 0:
        parts.append(chat.say(f"{more} older ones follow once these are decided.", f"处理完这些之后，还有 {more} 条。"))
    hint = chat.say(
        "`/mem review <number>` shows one, `/mem ok <number>` approves it and `/mem no <number>` rejects it.",
        "`/mem review <编号>` 查看详情，`/mem ok <编号>` 批准，`/mem no <编号>` 拒绝。",
    )
    return "\n\n".join([*parts, hint])


def _ok(chat: Chat, text: str) -> str:
    words = _words(text)

    def approve(number: int) -> str:
        proposal = approvals.approve(chat.core, chat.scope, number, keep_both=any(word in _BOTH for word in words))
        what = f"{chat.display.action(proposal.write.action)} {for_chat(proposal.uri)}"
        lines = [
            chat.say(f"Approved {number}: {what}", f"已批准第 {number} 条：{what}"),
            chat.display.short(proposal.write.text or proposal.before or proposal.uri),
            chat.display.readback(proposal),
        ]
        if approvals.details(chat.core, chat.scope, number).can_roll_back:
            lines.append(chat.say(f"`/mem rollback {number}` takes it back.", f"`/mem rollback {number}` 可回滚。"))
        return "\n".join(filter(None, lines))

    return _each(chat, [word for word in words if word not in _BOTH], "ok", approve)


def _no(chat: Chat, text: str) -> str:
    def reject(number: int) -> str:
        approvals.reject(chat.core, chat.scope, number)
        return chat.say(f"Rejected {number}.", f"已拒绝第 {number} 条。")

    if text.lower() in _ALL:
        waiting = [reject(proposal.id) for proposal in approvals.listing(chat.core, chat.scope, limit=10_000)]
        return chat.say(f"Rejected: {len(waiting)}.", f"已拒绝 {len(waiting)} 条。")
    return _each(chat, _words(text), "no", reject)


def _edit(chat: Chat, text: str) -> str:
    which, new = (*text.split(maxsplit=1), "", "")[:2]
    if not new:
        return chat.usage("edit 3 The new text", "edit 3 新的内容")
    return _review(chat, str(approvals.edit(chat.core, chat.scope, chat.number(which, "edit"), new).id))


def _rollback(chat: Chat, text: str) -> str:
    def roll_back(number: int) -> str:
        uri = for_chat(approvals.roll_back(chat.core, chat.scope, number).uri)
        return chat.say(f"Rolled back {number}: {uri} is as it was.", f"已回滚第 {number} 条：{uri} 已恢复原样。")

    return _each(chat, _words(text), "rollback", roll_back)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,，、]+", text.lower())


def _each(chat: Chat, words: list[str], name: str, decide: Callable[[int], str]) -> str:
    """A number is always needed: the newest proposal may not be the one that the person last saw."""
    replies = []
    for number in [chat.number(word, name) for word in words or [""]]:
        try:
            replies.append(decide(number))
        except MemoryOSError as error:
            replies.append(error.in_language(chat.language))
    return "\n\n".join(replies)


COMMANDS = [
    command("review", "[number]", "show the changes that wait for you", "查看待审的提议", _review),
    command("ok", "<number>", "approve a proposal", "批准一条提议", _ok),
    command("no", "<number>", "reject a proposal", "拒绝一条提议", _no),
    command("edit", "<number> <text>", "reword a proposal", "修改一条提议", _edit),
    command("rollback", "<number>", "take back an approved proposal", "回滚已批准的提议", _rollback),
]
