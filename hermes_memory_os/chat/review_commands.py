"""``/mem review``, ``ok``, ``no``, ``edit`` and ``rollback``."""

import re
from collections.abc import Callable

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.capture.date_repair import Repairs
from hermes_memory_os.capture.review import approvals, bulk
from hermes_memory_os.chat.answer import Chat, Text, command, say_which
from hermes_memory_os.text.quoting import for_chat

_SHOWN = 10
_BOTH = ("both", "都要", "都留")
_ALL = ("all", "全部")


def _review(chat: Chat, text: str) -> Text:
    if text:
        return _details(chat, chat.number(text, "review"))
    chat.core.service(Repairs).offer(chat.scope)
    waiting = approvals.listing(chat.core, chat.scope, limit=_SHOWN)
    parts: list[Text] = [chat.display.summary(proposal) for proposal in waiting]
    if not parts:
        return Words("Nothing waits for review.", "没有待审的提议。")
    if (more := approvals.count_pending(chat.core, chat.scope) - len(parts)) > 0:
        parts.append(Words(f"{more} older ones follow once these are decided.", f"处理完这些之后，还有 {more} 条。"))
    hint = Words(
        "`/mem review <number>` shows one, `/mem ok <number>` approves it and `/mem no <number>` rejects it.",
        "`/mem review <编号>` 查看详情，`/mem ok <编号>` 批准，`/mem no <编号>` 拒绝。",
    )
    return chat.join("\n\n", [*parts, hint])


def _details(chat: Chat, number: int) -> str:
    details = approvals.details(chat.core, chat.scope, number)
    proposal, waits = details.proposal, details.proposal.status == "pending"
    can_keep_both = waits and proposal.cause == "conflict" and proposal.write.action == "update"
    is_possible = {
        f"/mem rollback {number}": details.can_roll_back,
        f"/mem ok {number}": waits and not details.obstacle,
        f"/mem no {number}": waits,
        f"/mem edit {number} ...": details.can_edit,
        f"/mem ok {number} {chat.language.pick('both', '都要')}": can_keep_both,
    }
    steps = "  ".join(for_chat(step) for step in is_possible if is_possible[step])
    return chat.join("\n\n", [chat.display.details(details), steps])


def _ok(chat: Chat, text: str) -> Text:
    words = _words(text)

    def approve(number: int) -> str:
        proposal = approvals.approve(chat.core, chat.scope, number, keep_both=any(word in _BOTH for word in words))
        what = f"{chat.display.action(proposal.write.action)} {for_chat(proposal.uri)}"
        lines: list[Text] = [
            Words(f"Approved {number}: {what}", f"已批准第 {number} 条：{what}"),
            chat.display.short(proposal.write.text or proposal.before or proposal.uri),
            chat.display.readback(proposal),
        ]
        if approvals.details(chat.core, chat.scope, number).can_roll_back:
            lines.append(Words(f"`/mem rollback {number}` takes it back.", f"`/mem rollback {number}` 可回滚。"))
        return chat.join("\n", lines)

    return _each(chat, [word for word in words if word not in _BOTH], "ok", approve)


def _no(chat: Chat, text: str) -> Text:
    def reject(number: int) -> Words:
        approvals.reject(chat.core, chat.scope, number)
        return Words(f"Rejected {number}.", f"已拒绝第 {number} 条。")

    if text.lower() in _ALL:
        decisions = bulk.reject(chat.core, chat.scope, [one.id for one in approvals.listing(chat.core, chat.scope)])
        errors, count = [one.error.words for one in decisions if one.error], sum(not one.error for one in decisions)
        return chat.join("\n", [Words(f"Rejected: {count}.", f"已拒绝 {count} 条。"), *dict.fromkeys(errors)])
    return _each(chat, _words(text), "no", reject)


def _edit(chat: Chat, text: str) -> Text:
    which, new = (*text.split(maxsplit=1), "", "")[:2]
    if not new:
        raise say_which(Words("edit 3 The new text", "edit 3 新的内容"))
    return _details(chat, approvals.edit(chat.core, chat.scope, chat.number(which, "edit"), new).id)


def _rollback(chat: Chat, text: str) -> Text:
    def roll_back(number: int) -> Words:
        uri = for_chat(approvals.roll_back(chat.core, chat.scope, number).uri)
        return Words(f"Rolled back {number}: {uri} is as it was.", f"已回滚第 {number} 条：{uri} 已恢复原样。")

    return _each(chat, _words(text), "rollback", roll_back)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,，、]+", text.lower())


def _each(chat: Chat, words: list[str], name: str, decide: Callable[[int], Text]) -> str:
    """A number is always needed: the newest proposal may not be the one that the person last saw."""
    replies = []
    for number in [chat.number(word, name) for word in words or [""]]:
        try:
            replies.append(decide(number))
        except MemoryOSError as error:
            replies.append(error.words)
    return chat.join("\n\n", replies)


COMMANDS = [
    command("review", "[number]", Words("show the changes that wait for you", "查看待审的提议"), _review),
    command("ok", "<number>", Words("approve a proposal", "批准一条提议"), _ok),
    command("no", "<number>", Words("reject a proposal", "拒绝一条提议"), _no),
    command("edit", "<number> <text>", Words("reword a proposal", "修改一条提议"), _edit),
    command("rollback", "<number>", Words("take back an approved proposal", "回滚已批准的提议"), _rollback),
]
