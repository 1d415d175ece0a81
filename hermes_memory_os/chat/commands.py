"""``/mem``: seeing what is kept, and taking it back. The commands for proposals are in `review_commands`."""

import re
import time
from typing import NamedTuple

from hermes_memory_os import dispatch
from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Words
from hermes_memory_os.capture import notices, pauses
from hermes_memory_os.capture.extract.sentence_analysis import topic
from hermes_memory_os.capture.guard import note_secrets
from hermes_memory_os.capture.review import approvals, provenance, shares
from hermes_memory_os.capture.review.proposals import Proposal
from hermes_memory_os.chat import review_commands
from hermes_memory_os.chat.answer import Chat, Text, command, say_which
from hermes_memory_os.erase import forgetting
from hermes_memory_os.graph import browsing, shared_copies, undo, versions
from hermes_memory_os.graph.dates import day
from hermes_memory_os.graph.refusals import not_found
from hermes_memory_os.graph.versions import Version, clean_content
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.turns import Quotation
from hermes_memory_os.kernel.uri import Uri, is_uri
from hermes_memory_os.kernel.writes import Write
from hermes_memory_os.people import presence
from hermes_memory_os.recall import asked_quotations
from hermes_memory_os.search.ranking import MAX_QUERY_CHARS
from hermes_memory_os.text.quoting import for_chat, snippet
from hermes_memory_os.text.secrets import find_secrets
from hermes_memory_os.text.terms import words

_PAGE = 15
_MAX_LISTED = 100_000
_CONFIRM_SECONDS = 600
_PREVIEWED = 10
_QUOTED = 5
_YES = ("yes", "confirm", "确认", "確認")
_NO = ("no", "cancel", "取消")
_MORE = ("more", "更多")
_SHARED = Words("shared", "共享")


class Preview(NamedTuple):
    plan: forgetting.ErasurePlan
    page: int
    shown_at: float


def _previews(_core: Core) -> dict[tuple[str, str], Preview]:
    """The erasures that wait for a yes. In memory, since a stored one would be one more copy of the text."""
    return {}


def _list(chat: Chat, text: str) -> Text:
    place, _, page = text.rpartition(" ")
    place, page = (place.strip(), page) if re.fullmatch("[0-9]{1,6}", page) else (text, "1")
    start, top = (max(int(page), 1) - 1) * _PAGE, Uri.parse(place) if place else None
    if top:
        entries = chat.graph.read(browsing.descendants, top, _MAX_LISTED)
        facts = list(dict.fromkeys(entry.version for entry in entries if entry.version))
    else:
        facts = chat.graph.read(browsing.latest, start + _PAGE + 1)
    parts: list[Text] = [_fact(chat, fact) for fact in facts[start : start + _PAGE]]
    parts = parts or [Words("There are no facts here.", "这里没有事实。")]
    if len(facts) > start + _PAGE:
        more = for_chat(" ".join(filter(None, ["/mem list", place, str(start // _PAGE + 2)])))
        parts.append(Words(f"More: {more}", f"更多：{more}"))
    if waiting := approvals.count_pending(chat.core, chat.scope):
        parts.append(Words(f"Waiting for review: {waiting} (/mem review)", f"待审提议：{waiting} 条（/mem review）"))
    if pauses.is_paused(chat.core, chat.scope):
        parts.append(Words("Recording is paused (/mem resume).", "记录已暂停（/mem resume）。"))
    return chat.join("\n\n", parts)


def _search(chat: Chat, text: str) -> Text:
    if not text:
        return Words("Say what to look for: /mem search piano", "请说明要找什么：/mem search 练琴")
    attempt("confirming membership", lambda: presence.confirm(chat.core, chat.scope))
    found = [_fact(chat, hit.version, hit.match.terms) for hit in chat.graph.search(text, 8, with_rooms=True)]
    # Entries of Hermes' notes that hold a secret are masked for the model, so only this command can show them.
    for name, entry in note_secrets.holding_one(chat.core, chat.scope):
        if set(topic(text)) & set(topic(f"{name} {entry}")):
            found.append(f"{name}\n{for_chat(entry)}")
    said = asked_quotations.find(chat.graph, text, _QUOTED, with_outside=False)
    found += [_quotation(chat, one, frozenset(words(text[:MAX_QUERY_CHARS]))) for one in said]
    return chat.join("\n\n", found) or Words("No saved fact matches.", "没有找到相关的事实。")


def _quotation(chat: Chat, said: Quotation, terms: frozenset[str]) -> str:
    heading = Words("Said", "原话") if said.role == "person" else Words("Reply", "回复")
    speaker = said.speaker if said.role == "person" else ""
    notes = [day(said.time, chat.graph.zone) if said.time else "", *map(for_chat, filter(None, (speaker, said.room)))]
    if said.since_changed:
        notes.append(chat.say(Words("since changed", "后来已更改")))
    return f"{chat.say(heading)} ({chat.join(', ', notes)})\n{for_chat(snippet(said.text, terms, 200))}"


def _why(chat: Chat, text: str) -> Text:
    if not text and (latest := chat.graph.read(browsing.latest, 1)):
        return chat.display.why(provenance.of_versions(chat.graph, latest)[0])
    return chat.display.why(_versions(chat, text, "why")[0])


def _history(chat: Chat, text: str) -> Text:
    if text and text not in _SHARED:
        return chat.display.versions([item.version for item in _versions(chat, text, "history")[:_PAGE]])
    namespace = chat.graph.target(text in _SHARED)
    changes = chat.graph.read(lambda connection, _: undo.recent(connection, namespace, _PAGE))
    return chat.join("\n", map(chat.display.change, changes)) or Words("No changes yet.", "还没有任何更改。")


def _undo(chat: Chat, text: str) -> Text:
    first, _, rest = text.partition(" ")
    shared = first in _SHARED
    which = (rest if shared else text).strip()
    number = chat.number(which, "undo") if which.strip("#[]").isdecimal() else None
    uri = Uri.parse(which) if which and number is None else None
    try:
        undone = chat.graph.change(lambda change: undo.undo(change, number=number, uri=uri), shared=shared)
    except MemoryOSError as error:  # which may point to the terminal's command
        return error.in_language(chat.language).replace(f"`{Command('history')}`", "/mem history")
    what = f"{chat.display.action(undone.action)} {for_chat(undone.uri)}"
    lines = [Words(f"Undid change {undone.id}: {what}", f"已撤销更改 {undone.id}：{what}")]
    entry = chat.graph.find(Uri.stored(undone.uri), shared=shared)
    if entry and entry.version and entry.shared == shared:
        now = chat.display.short(entry.version.content)
        lines.append(Words(f"It now says {now}", f"现在的内容：{now}"))
    return chat.join("\n", lines)


def _add(chat: Chat, text: str) -> Text:
    """Saves the text word for word, without the pipeline, and so also saves a password."""
    if not text:
        return Words("Say what to keep: /mem add Leo is six", "请说明要保存什么：/mem add 豆豆周四练琴")
    arguments = {"parent_uri": "core://notes", "content": text}
    saved = dispatch.run_tool(chat.core, "memory_graph_create", arguments, chat.scope)
    uri = for_chat(saved["uri"])
    if not saved["created"]:
        return Words(f"Already saved at {uri}.", f"之前已保存在 {uri}。")
    lines = [Words(f"Saved at {uri}.", f"已保存在 {uri}。")]
    if find_secrets(text):
        erase = for_chat(f"/mem forget {saved['uri']}")
        warning = Words(
            f"The secret is kept as you typed it, unencrypted, and is recalled like any fact. {erase} erases it.",
            f"其中的密码或密钥按原样保存，没有加密，会像其他事实一样被回忆。{erase} 可将其清除。",
        )
        lines.append(warning)
        if chat.scope.audience == "room":
            lines.append(Words("Everyone in this chat can ask for it.", "这个群里的所有人都能问到它。"))
    if similar := ", ".join(map(for_chat, saved.get("similar", ()))):
        hint = Words(
            f"Similar: {similar}. If that is out of date, erase it with /mem forget.",
            f"相似：{similar}。如果那条已过时，请用 /mem forget 清除。",
        )
        lines.append(hint)
    return chat.join("\n", lines)


def _share(chat: Chat, text: str) -> Text:
    if not text:
        raise say_which(Words("share core://home/wifi", "share core://home/wifi"))
    if is_uri(text):
        entry = chat.graph.find(Uri.parse(text))
        if not entry or not (fact := entry.version):
            raise not_found(for_chat(text))
        outcome = shares.share(chat.graph, fact.node_id, name=entry.uri)
    else:
        outcome = shares.publish(chat.graph, Write("create", "core://notes", clean_content(text)))
    if isinstance(outcome, Proposal):
        return notices.proposed(outcome, chat.language)
    shown = _fact(chat, outcome)
    return Words(
        f"Everyone can now recall this (/mem undo shared takes it back):\n{shown}",
        f"现在所有人都能回忆这条（/mem undo shared 可撤销）：\n{shown}",
    )


def _unshare(chat: Chat, text: str) -> Text:
    if not is_uri(text):
        raise say_which(Words("unshare core://home/wifi", "unshare core://home/wifi"))
    outcome = shares.take_back(chat.graph, _node_to_unshare(chat, Uri.parse(text)))
    if isinstance(outcome, Version):
        shown = chat.display.short(outcome.content)
        return Words(
            f"No longer shared (/mem undo shared puts it back): {shown}",
            f"已不再共享（/mem undo shared 可撤销）：{shown}",
        )
    if outcome.status == "rejected":
        return Words(f"Withdrew proposal {outcome.id}.", f"已撤回第 {outcome.id} 条提议。")
    return Words(
        f"It is still shared: only the owner changes shared memory. Its removal waits as proposal {outcome.id}.",
        f"目前仍在共享：只有所有者可以更改共享记忆。收回的请求已作为第 {outcome.id} 条提议等待审核。",
    )


def _node_to_unshare(chat: Chat, uri: Uri) -> str:
    """The URI is that of the caller's own fact, which may have been deleted, or else of the copy."""
    graph, entry = chat.graph, chat.graph.find(uri)
    ever = graph.read(lambda connection, _: versions.ever_at(connection, graph.access.namespace, uri))
    own = [*([entry.version] if entry and entry.version and not entry.shared else []), *ever]
    offered = {*shared_copies.of(graph), *shares.waiting(graph)}
    if fact := next((version for version in own if version.node_id in offered), None):
        return fact.node_id
    copy = entry.version if (entry := graph.find(uri, shared=True)) else None
    # Beside a fact of the caller's, a shared one of the same name may well be somebody else's.
    if copy and (not own or shared_copies.was_shared_by_caller(graph, copy)):
        return copy.node_id
    raise shares.not_shared()


def _forget(chat: Chat, text: str) -> Text:
    access, answer = chat.graph.access, text.lower()
    waiting = chat.core.service(_previews).pop((access.namespace, access.author), None)
    if answer in _NO:
        return Words("Nothing was erased.", "未清除任何内容。")
    if answer not in (*_YES, *_MORE):
        return _preview(chat, forgetting.plan(chat.core, chat.scope, text))
    if waiting and time.monotonic() - waiting.shown_at <= _CONFIRM_SECONDS:
        if answer in _MORE:
            return _preview(chat, waiting.plan, waiting.page + 1 if _has_more(waiting.plan, waiting.page) else 0)
        if waiting.plan.erases_something:
            return _erase(chat, waiting.plan)
    return Words(
        "Nothing waits to be confirmed, so nothing was erased. Start with /mem forget <words>.",
        "没有待确认的内容，未清除任何内容。请先发送 /mem forget <文字>。",
    )


def _erase(chat: Chat, plan: forgetting.ErasurePlan) -> str:
    try:
        return chat.display.erased(plan, forgetting.erase(chat.core, chat.scope, plan), _PREVIEWED)
    except MemoryOSError as error:
        if error.code != "outdated":
            raise
        anew = forgetting.plan(chat.core, chat.scope, plan.what)
        return f"{error.in_language(chat.language)}\n\n{_preview(chat, anew)}"


def _preview(chat: Chat, plan: forgetting.ErasurePlan, page: int = 0) -> str:
    access = chat.graph.access
    parts: list[Text] = [chat.display.preview(plan, _PREVIEWED, page)]
    if _has_more(plan, page):
        parts.append(Words("To see the rest, send /mem forget more", "查看其余内容，请发送 /mem forget 更多"))
    if plan.erases_something:
        how_to_confirm = Words(
            "It cannot be undone. To go ahead, send /mem forget yes within 10 minutes.",
            "清除后无法撤销。如要继续，请在 10 分钟内发送 /mem forget 确认",
        )
        parts.append(how_to_confirm)
    if plan.erases_something or _has_more(plan, page):
        chat.core.service(_previews)[access.namespace, access.author] = Preview(plan, page, time.monotonic())
    return chat.join("\n\n", parts)


def _has_more(plan: forgetting.ErasurePlan, page: int) -> bool:
    return max(plan.going.longest, plan.staying.longest) > (page + 1) * _PREVIEWED


def _pause(chat: Chat, _text: str) -> Text:
    pauses.pause(chat.core, chat.scope)
    return Words(
        "Recording is paused for this memory, until /mem resume. What is saved is still recalled. "
        "Hermes keeps its own transcript as before.",
        "已暂停记录，直到发送 /mem resume。已保存的内容仍会被回忆。Hermes 自己的对话记录照常保留。",
    )


def _resume(chat: Chat, _text: str) -> Text:
    pauses.resume(chat.core, chat.scope)
    return Words("Recording is on.", "已恢复记录。")


def _fact(chat: Chat, fact: Version, terms: frozenset[str] = frozenset()) -> str:
    notes: list[Text] = [day(fact.stated_at, chat.graph.zone)]
    if fact.shared:
        notes.append(_SHARED)
    if room := chat.graph.room_name(fact.namespace):
        notes.append(for_chat(room))
    if fact.expired:
        notes.append(Words("expired", "已过期"))
    return f"{for_chat(fact.uri)} ({chat.join(', ', notes)})\n{for_chat(snippet(fact.content, terms, 200))}"


def _versions(chat: Chat, text: str, name: str) -> list[provenance.Provenance]:
    """Of the fact at a URI, or of the best match for some words."""
    if not text:
        raise say_which(Words(f"{name} piano", f"{name} 练琴"))
    if "://" in text or chat.graph.find(Uri.stored(f"core://{text}")):
        return provenance.why(chat.core, chat.scope, text)
    if not (hits := chat.graph.search(text, 1)):
        raise MemoryOSError("not_found", "No saved fact matches.", "没有找到相关的事实。")
    return provenance.why(chat.core, chat.scope, hits[0].version.uri, shared=hits[0].version.shared)


COMMANDS = [
    command(
        "list",
        "[uri] [page]",
        Words("show the latest facts, or those below a URI", "列出最近的事实，或某个 URI 之下的事实"),
        _list,
    ),
    command("add", "<text>", Words("save a fact word for word, even a password", "原样保存一条事实，密码也可以"), _add),
    command("search", "<words>", Words("find facts, and what was said", "查找事实和说过的话"), _search),
    command("why", "[uri or words]", Words("who said a fact, where and when", "一条事实是谁、在哪里、何时说的"), _why),
    command(
        "history",
        "[uri or words]",
        Words("the latest changes, or one fact's versions", "最近的更改，或一条事实的各个版本"),
        _history,
    ),
    command("undo", "[number or uri]", Words("take back the latest change", "撤销最近一次更改"), _undo),
    command("share", "<uri or text>", Words("let everyone recall a fact", "让所有人都能回忆一条事实"), _share),
    command("unshare", "<uri>", Words("take a fact back out of shared memory", "从共享记忆中收回一条事实"), _unshare),
    command("forget", "<uri or words>", Words("erase it everywhere, after asking", "确认后彻底清除"), _forget),
    command("pause", "", Words("stop recording", "暂停记录"), _pause),
    command("resume", "", Words("start recording again", "恢复记录"), _resume),
    *review_commands.COMMANDS,
]
