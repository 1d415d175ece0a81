"""Bare ``/mem``, and ``/mem recent``."""

from hermes_memory_os.base.language import Words
from hermes_memory_os.capture import pauses
from hermes_memory_os.capture.review import approvals
from hermes_memory_os.chat.answer import Chat, Text, command
from hermes_memory_os.graph import upkeep
from hermes_memory_os.graph.dates import day
from hermes_memory_os.learning import overview
from hermes_memory_os.learning.overview import LearnedFact
from hermes_memory_os.text.quoting import for_chat

_RUNS, _FACTS = 10, 15
_WHAT_MATTERS = {
    "/mem recent": Words("what was learned lately", "最近学到了什么"),
    "/mem search <words>": Words("find something", "查找"),
    "/mem undo": Words("take back the latest change", "撤销最近一次更改"),
    "/mem forget <words>": Words("erase something for good", "彻底清除"),
    "/mem pause": Words("go off the record", "暂停记录"),
}


def _status(chat: Chat, _text: str) -> Text:
    namespace = chat.graph.access.namespace
    facts = chat.graph.read(lambda connection, _: upkeep.counts(connection, [namespace]))["nodes"]
    lines: list[Text] = [Words(f"Facts in this memory: {facts:,}.", f"这份记忆里有 {facts:,} 条事实。")]
    if waiting := approvals.count_pending(chat.core, chat.scope):
        lines.append(Words(f"Waiting for review: {waiting} (/mem review)", f"待审提议：{waiting} 条（/mem review）"))
    if pauses.is_paused(chat.core, chat.scope):
        lines.append(Words("Recording is paused (/mem resume).", "记录已暂停（/mem resume）。"))
    lines += overview.status(chat.core, namespace, chat.language)
    commands = [f"`{usage}` {chat.say(purpose)}" for usage, purpose in _WHAT_MATTERS.items()]
    others = Words("/mem help lists the other commands.", "其他命令见 /mem help。")
    return chat.join("\n\n", [chat.join("\n", lines), chat.join("\n", [*commands, others])])


def _recent(chat: Chat, _text: str) -> Text:
    namespace = chat.graph.access.namespace
    parts: list[Text] = []
    shown = 0
    for run, learned in chat.graph.read(lambda connection, _: overview.recent_runs(connection, namespace, _RUNS)):
        if shown >= _FACTS:
            break
        when, undo = day(run.created_at, chat.graph.zone), for_chat(f"/mem undo {run.id}")
        lines: list[Text] = [Words(f"{when} (all of it: {undo})", f"{when}（全部撤销：{undo}）")]
        lines += [_learned(chat, one) for one in learned[:_FACTS]]
        if (more := len(learned) - _FACTS) > 0:
            lines.append(Words(f"and {more} more: /mem list", f"另有 {more} 条：/mem list"))
        parts.append(chat.join("\n", lines))
        shown += len(learned)
    nothing = Words(
        "Nothing has been learned lately. A conversation is read after it ends or goes quiet.",
        "最近没有学到新内容。对话结束或停顿一阵之后才会被读取。",
    )
    return chat.join("\n\n", parts) or nothing


def _learned(chat: Chat, one: LearnedFact) -> Words:
    new, undo = chat.display.short(one.new.content), for_chat(f"/mem undo {one.new.uri}")
    if one.old is None:
        return Words(f"- {new} {undo}", f"- {new} {undo}")
    if one.old.content == one.new.content:
        return Words(f"- No longer holds: {new} {undo}", f"- 不再成立：{new} {undo}")
    old = chat.display.short(one.old.content)
    return Words(f"- {new} (was {old}) {undo}", f"- {new}（原为 {old}）{undo}")


COMMANDS = [
    command(
        "status",
        "",
        Words("the state of this memory, as `/mem` alone shows it", "这份记忆的状态，与只发 `/mem` 相同"),
        _status,
    ),
    command(
        "recent", "", Words("what was learned lately, each with its undo", "最近学到的内容，每条都可撤销"), _recent
    ),
]
