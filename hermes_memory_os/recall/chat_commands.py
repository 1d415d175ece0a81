"""``/mem profile``, ``pin``, ``unpin`` and ``agenda``: what a conversation begins with, shown to the person."""

import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from functools import partial
from typing import Literal

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.capture.extract.sentence_analysis import topic
from hermes_memory_os.graph import browsing, edits
from hermes_memory_os.graph.dates import day
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.tools import references
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.tools import ChatCommand
from hermes_memory_os.kernel.uri import Uri, is_uri
from hermes_memory_os.people import presence
from hermes_memory_os.recall import agenda, later, superseded
from hermes_memory_os.recall.agenda import Days
from hermes_memory_os.recall.candidates import FactCandidate, QuotationCandidate, Told
from hermes_memory_os.recall.context import profile_of
from hermes_memory_os.recall.sections import FACT_CHARS
from hermes_memory_os.recall.settings import RecallSettings
from hermes_memory_os.recall.wording import PROFILE_PARTS, days_in_words
from hermes_memory_os.text.normalise import fold
from hermes_memory_os.text.quoting import clip, for_chat
from hermes_memory_os.text.secrets import mask_secrets

_LINE_CHARS = 160
_MOST_LISTED = 8
_MOST_SEARCHED = 50
_MOST_ENTRIES = 40
_MOST_DAYS = 92
_IN_FULL = {"week": "this week", "weekend": "this weekend", "month": "this month", "周末": "这周末"}
_SO_MANY_DAYS = lazy_regex(r"(?:(?:the )?next |未来|接下来)?([0-9]{1,2}) ?(?:days?|天)?")


def _profile(core: Core, scope: Scope, _text: str, language: Language) -> str:
    graph, settings = _with_rooms(core, scope), core.config.section(RecallSettings)
    if not (settings.enabled and settings.profile_chars):
        setting = "memory_os.recall." + ("profile_chars" if settings.enabled else "enabled")
        return language.pick(f"The profile is turned off by `{setting}`.", f"个人概况已由 `{setting}` 关闭。")
    facts = profile_of(graph).facts
    if not facts:
        return language.pick(
            "The profile is empty. Say something about yourself, such as “Remember that I am allergic to peanuts”, "
            "or put a saved fact into it with /mem pin <words>.",
            "个人概况还是空的。可以说说你自己，如“记住我对花生过敏”，或用 /mem pin <文字> 把已保存的事实放进去。",
        )
    parts = [language.pick("Every new conversation here begins with this:", "这里的每个新对话都会先得到这些：")]
    for part, heading in PROFILE_PARTS.items():
        shown = [one.version for one in facts if (one.trigger, one.outcome) == (part, "offered")]
        if lines := [_fact(graph, fact, language, FACT_CHARS) for fact in shown]:
            parts.append("\n".join([heading.in_language(language), *lines]))
    if left_out := [one for one in facts if one.outcome == "no_room"]:
        parts.append(_without_room(graph, left_out, language))
    parts.append(
        language.pick(
            "To change it: /mem pin or /mem unpin, with words or a #number.",
            "如要调整：/mem pin 或 /mem unpin，后接文字或 #编号。",
        )
    )
    return "\n\n".join(parts)


def _without_room(graph: Graph, left_out: Sequence[FactCandidate], language: Language) -> str:
    heading = language.pick(
        f"Did not fit, and come only when a message bears on them: {len(left_out)}",
        f"放不下、只在消息相关时才会想起的：{len(left_out)} 条",
    )
    if constraints := sum(one.trigger == "constraint" for one in left_out):
        heading += language.pick(f" (constraints among them: {constraints})", f"（其中禁忌与限制 {constraints} 条）")
    return "\n".join([heading, *_listed(graph, [one.version for one in left_out], language)])


def _pin(choice: Literal["in", "out"], core: Core, scope: Scope, text: str, language: Language) -> str:
    graph, name = _with_rooms(core, scope), "pin" if choice == "in" else "unpin"
    if not text:
        raise MemoryOSError(
            "bad_argument",
            f"Say which fact, as in `/mem {name} peanuts` or `/mem {name} #12`.",
            f"请指明是哪条事实，如 `/mem {name} 花生` 或 `/mem {name} #12`。",
        )
    found, is_certain = _facts_named(graph, text)
    if not found:
        raise MemoryOSError(
            "not_found", "No current fact matches; nothing was changed.", "没有找到相关的事实，未做任何更改。"
        )
    if not is_certain:
        example = f"`/mem {name} #{found[0].id}`"
        question = language.pick(
            f"Nothing was changed. Say which one you mean, as in {example}:",
            f"未做任何更改。请指明是哪一条，如 {example}：",
        )
        return "\n".join([question, *_listed(graph, found, language)])
    (fact,) = found
    _check_may_pin(graph, fact)
    saved = graph.change(lambda change: edits.pin(change, fact.node_id, choice), shared=fact.shared)
    return _after_pinning(graph, saved, language)


def _facts_named(graph: Graph, text: str) -> tuple[list[Version], bool]:
    """The current facts that may be meant, and whether it is certainly the only one of them."""
    entry = references.resolve(graph, text)
    if entry is None and is_uri(text):
        entry = graph.find(Uri.parse(text)) or graph.find_in_rooms(Uri.parse(text))
    if entry or is_uri(text) or re.fullmatch(r"#\d+", text):
        return [entry.version] if entry and entry.version and not entry.version.expired else [], True
    hits = [hit.version for hit in graph.search(text, _MOST_SEARCHED, with_rooms=True) if not hit.version.expired]
    wanted = set(topic(text))
    word_for_word = [fact for fact in hits if fold(fact.content) == fold(text)]
    with_every_word = [fact for fact in hits if wanted and wanted <= set(topic(f"{fact.uri} {fact.content}"))]
    closest = word_for_word or with_every_word
    return closest or hits, len(closest) == 1


def _check_may_pin(graph: Graph, fact: Version) -> None:
    if room := graph.room_name(fact.namespace):
        raise MemoryOSError(
            "forbidden",
            f"That fact belongs to the group {for_chat(room)}, and can be changed only there. Nothing was changed.",
            f"这条事实属于群 {for_chat(room)}，只能在那个群里更改。未做任何更改。",
        )
    if fact.namespace not in graph.writable:
        raise MemoryOSError(
            "forbidden",
            "That fact is shared, and only the owner can change it. Nothing was changed.",
            "这是共享的事实，只有所有者可以更改。未做任何更改。",
        )
    if fact in graph.read(browsing.rules):
        raise MemoryOSError(
            "bad_argument",
            "That is a standing rule, which every conversation gets apart from the profile. Nothing was changed.",
            "这是一条长期规则，每个对话都会得到，不属于个人概况。未做任何更改。",
        )


def _after_pinning(graph: Graph, saved: edits.Saved, language: Language) -> str:
    fact = saved.version
    if not saved.changed:
        opening = (
            Words("Already pinned:", "之前已置顶：") if fact.pin == "in" else Words("Already kept out:", "之前已移出：")
        )
    elif fact.pin == "in":
        opening = Words(
            "Pinned to the profile, from the next conversation on:", "已置顶到个人概况，从下一个对话起生效："
        )
    else:
        opening = Words(
            "Kept out of the profile from the next conversation on. It still comes when a message bears on it:",
            "已移出个人概况，从下一个对话起生效。消息相关时仍会想起它：",
        )
    lines = [opening.in_language(language), _fact(graph, fact, language)]
    if any(one.version.id == fact.id and one.outcome == "no_room" for one in profile_of(graph).facts):
        lines.append(
            language.pick(
                "But there is no room for it. See /mem profile, and unpin something else.",
                "但个人概况已经放不下它了。请查看 /mem profile，并移出别的内容。",
            )
        )
    if saved.changed:
        if fact.shared:
            lines.append(
                language.pick("It is shared, so this holds for everyone.", "这是共享的事实，因此对所有人生效。")
            )
        undo = "/mem undo shared" if fact.shared else "/mem undo"
        lines.append(language.pick(f"{undo} takes it back.", f"{undo} 可撤销。"))
    return "\n".join(lines)


def _agenda(core: Core, scope: Scope, text: str, language: Language) -> str:
    graph = _with_rooms(core, scope)
    days = _days_named(text, datetime.now(graph.zone).date())
    entries = sorted(_still_true(graph, agenda.entries(graph, days)), key=lambda one: one.days[0])
    period = f"{days.first}" if days.first == days.last else f"{days.first} {language.pick('to', '至')} {days.last}"
    if not entries:
        return language.pick(f"Memory holds no plans for {period}.", f"记忆中没有 {period} 的安排。")
    shown = entries[:_MOST_ENTRIES]
    lines = [language.pick(f"Agenda, {period}:", f"日程（{period}）：")]
    lines += [f"{days_in_words(one.days, language)} · {_told(graph, one, language)}" for one in shown]
    if more := len(entries) - len(shown):
        lines.append(language.pick(f"and {more} more; name a shorter period.", f"另有 {more} 条，请缩短时间范围。"))
    if said_later := _still_true(graph, later.later_than(graph, shown, may_quote=True)):
        lines += ["", language.pick("Said later, and may overrule these:", "后来又说过，可能以这些为准：")]
        lines += [_told(graph, one, language) for one in said_later]
    return "\n".join(lines)


def _days_named(text: str, today: date) -> Days:
    if not (folded := fold(text)):
        return agenda.coming(today)
    if (counted := _SO_MANY_DAYS.fullmatch(folded)) and 0 < int(counted[1]) <= _MOST_DAYS:
        return Days(today, today + timedelta(int(counted[1]) - 1), asked=True)
    # A whole month counts only in a message that asks for plans.
    if days := agenda.asked_about(f"plans for {_IN_FULL.get(folded, folded)}", today):
        return days
    raise MemoryOSError(
        "bad_argument",
        f"Name up to {_MOST_DAYS} days that are still to come, as in `/mem agenda tomorrow`, `next week` or `30 days`.",
        f"请给出今天或以后的日期，最长 {_MOST_DAYS} 天，如 `/mem agenda 明天`、`下周` 或 `30天`。",
    )


def _still_true(graph: Graph, told: Sequence[Told]) -> list[Told]:
    superseded.mark_changed(graph, [one for one in told if isinstance(one, QuotationCandidate)])
    return [one for one in told if isinstance(one, FactCandidate) or not one.outdated]


def _with_rooms(core: Core, scope: Scope) -> Graph:
    """As on a turn, the platform is first asked which rooms the person is still in."""
    attempt("confirming membership", lambda: presence.confirm(core, scope))
    return Graph(core, scope)


def _listed(graph: Graph, facts: Sequence[Version], language: Language) -> list[str]:
    lines = [_fact(graph, fact, language) for fact in facts[:_MOST_LISTED]]
    more = len(facts) - len(lines)
    return [*lines, language.pick(f"and {more} more", f"另有 {more} 条")] if more else lines


def _told(graph: Graph, one: Told, language: Language) -> str:
    if isinstance(one, FactCandidate):
        return _fact(graph, one.version, language)
    said_on = day(one.row.said_at, graph.zone)
    notes = [language.pick(f"said on {said_on}", f"{said_on} 的原话")]
    notes += [for_chat(name) for name in (one.row.speaker, one.room) if name]
    return f"{for_chat(clip(mask_secrets(one.row.text), _LINE_CHARS))} ({', '.join(notes)})"


def _fact(graph: Graph, fact: Version, language: Language, chars: int = _LINE_CHARS) -> str:
    """With its secrets masked where the agent gets them masked."""
    notes = [f"`#{fact.id}`"]
    if fact.pin == "in":
        notes.append(language.pick("pinned", "已置顶"))
    if fact.shared:
        notes.append(language.pick("shared", "共享"))
    if room := graph.room_name(fact.namespace):
        notes.append(for_chat(room))
    return f"{for_chat(clip(graph.for_model(fact).content, chars))} ({', '.join(notes)})"


COMMANDS = [
    ChatCommand("profile", "", Words("what every new conversation is told", "每个新对话都会得到的个人概况"), _profile),
    ChatCommand(
        "pin",
        "<words, #id or uri>",
        Words("put a fact into the profile", "把一条事实置顶到个人概况"),
        partial(_pin, "in"),
    ),
    ChatCommand(
        "unpin",
        "<words, #id or uri>",
        Words("keep a fact out of the profile", "把一条事实移出个人概况"),
        partial(_pin, "out"),
    ),
    ChatCommand(
        "agenda", "[period]", Words("plans, routines and birthdays to come", "接下来的计划、日常安排和生日"), _agenda
    ),
]
