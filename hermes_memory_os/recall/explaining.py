"""What a turn would get, and why each fact and quotation scored as it did. Explaining leaves no trace."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.graph.dates import day
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.recall.candidates import FactCandidate, Outcome, Route, Told
from hermes_memory_os.recall.context import compose
from hermes_memory_os.recall.intent import Intent
from hermes_memory_os.recall.pipeline import Selection
from hermes_memory_os.recall.policy import recall_policy
from hermes_memory_os.recall.wording import PROFILE_PARTS, days_in_words
from hermes_memory_os.search.documents import ALONE
from hermes_memory_os.text.quoting import snippet

Kind = Literal["fact", "former", "quotation"]

_OUTCOMES: dict[Outcome, Words] = {
    "offered": Words("offered", "已提供"),
    "below_floor": Words("left out: too little of the message matches", "未提供：与消息的匹配太少"),
    "far_below_best": Words("left out: it scores far below the best", "未提供：得分远低于最佳结果"),
    "expired": Words("left out: it has expired", "未提供：已过期"),
    "superseded": Words("left out: a fact that said this has since changed", "未提供：相应的事实后来已更改"),
    "in_context": Words("left out: the model sees it already", "未提供：模型已经能看到"),
    "adds_nothing": Words("left out: it tells nothing new", "未提供：没有新信息"),
    "fact_answers": Words("left out: a fact answers the message", "未提供：已有事实可以回答"),
    "no_room": Words("left out: the budget is spent", "未提供：超出了数量或字数预算"),
    "other_project": Words("left out: it holds only in another project", "未提供：只适用于另一个项目"),
    "not_their_words": Words(
        "left out: it is from a story, or a text that was handed over", "未提供：出自故事或交来处理的文字"
    ),
}
_ROUTES: dict[Route, Words] = {
    "words": Words("", ""),
    "glossary": Words("brought up by the glossary keyword", "由词汇表关键词触发"),
    "disclosure": Words("brought up by its disclosure", "由它的回忆时机触发"),
    "rule": Words("brought up by the disclosure rule", "由披露规则触发"),
    "strategy": Words("brought up by the strategy", "由策略规则触发"),
    "expansion": Words("brought up by the expansion", "由查询扩展触发"),
    "hindsight": Words("found by Hindsight", "由 Hindsight 找到"),
    "profile": Words("part of the profile", "属于个人概况"),
    "agenda": Words("on the agenda", "在日程上"),
    "topic": Words("on the subject that is asked about", "属于所问的主题"),
    "later": Words("said later on the subject of another record", "是就另一条记录的主题后来说的"),
}
_INTENTS: dict[Intent, Words] = {
    "fact": Words(
        "Facts come first, and quotations where no fact answers.", "优先提供事实，没有事实可回答时提供原话。"
    ),
    "history": Words(
        "It asks about the past: quotations and earlier facts come too.", "问的是过去：也提供原话和旧事实。"
    ),
    "rule": Words("It asks how things are done: rules and lessons rank higher.", "问的是做法：规则和经验排在前面。"),
    "inventory": Words("It asks what is saved: the list of paths comes too.", "问的是存了什么：也提供路径列表。"),
}
_IN_CHINESE = {
    **{"words": "词语", "date": "日期", "session": "同一对话", "meaning": "语义", "named speaker": "提到的说话人"},
    **{"first person": "第一人称", "has a date": "含日期", "has a name": "含名称", "opens a session": "对话开头"},
    **{"a question": "问句", "a reply": "助手的回复", "priority": "优先级", "use": "使用次数", "rule": "规则"},
    **{"profile": "个人资料", "lesson": "经验", "log": "日志", "embeddings": "向量模型", "facts": "事实索引"},
    **{"evidence": "原话索引", "hindsight": "Hindsight", "project": "所在项目", "past": "已过去"},
    **{"its subject": "提到了它的主语", "constraint": "禁忌与限制"},
}
_SMALL_TALK = Words("Small talk: nothing is looked up by its words.", "这是寒暄，不按其中的词语查找。")


@dataclass(frozen=True)
class Item:
    kind: Kind
    name: str  # a URI, or who spoke
    date: str
    text: str
    outcome: Outcome
    route: Route
    score: float  # the sum of `parts` times each of `factors`; 0 if it was not found by words or meaning
    parts: dict[str, float]
    factors: dict[str, float]
    relevance: float  # some record must reach 1 for the turn to get any
    matched: list[str]
    verdict: str  # the outcome and route, in words
    arithmetic: str  # the parts and factors, in words


@dataclass(frozen=True)
class Explanation:
    context: str  # the text that the turn would get
    intent: Intent | None  # None if recall is off
    notes: list[str]
    items: list[Item]


def explain(
    core: Core,
    scope: Scope,
    message: str,
    language: Language = Language.EN,
    after: str = "",
    *,
    first_turn: bool = False,
    project: str = "",
) -> Explanation:
    """`after`, `first_turn` and `project` are those of `Memory.context_for`."""
    prompt = Prompt(message, said=message, previous=[after], first_turn=first_turn, project=project)
    context = compose(core, scope, prompt)
    if (selection := context.selection) is None:
        return Explanation("", None, [language.pick("Recall is off here.", "这里的回忆功能已关闭。")], [])
    items = [_item(kind, one, core.config.timezone, language) for kind, one in _considered(selection)]
    mistakes = [mistake.in_language(language) for mistake in recall_policy(core.home).mistakes]
    return Explanation(context.text, selection.message.intent, _notes(selection, language) + mistakes, items)


def _considered(selection: Selection) -> list[tuple[Kind, Told]]:
    """Each record once. One that several parts found is listed under the part that offered it."""
    profile = selection.profile.facts if selection.profile else []
    listed: list[Told] = [*selection.quotations, *selection.agenda, *selection.topic, *profile, *selection.later]
    found: list[tuple[Kind, Told]] = [("fact", one) for one in selection.facts]
    found += [("former", one) for one in selection.former]
    found += [("fact" if isinstance(one, FactCandidate) else "quotation", one) for one in listed]
    once: dict[tuple[Kind, int | str], Told] = {}
    for kind, one in found:
        record = kind, one.version.id if isinstance(one, FactCandidate) else one.key
        if record not in once or (one.outcome == "offered" and once[record].outcome != "offered"):
            once[record] = one
    return [(kind, one) for (kind, _), one in once.items()]


def _notes(selection: Selection, language: Language) -> list[str]:
    message = selection.message
    notes = [(_SMALL_TALK if message.small_talk else _INTENTS[message.intent]).in_language(language)]
    notes += [note.in_language(language) for note in _about_the_parts(selection)]
    if message.borrowed:
        opening = language.pick("A follow-up, read together with: ", "这是追问，连同这句一起理解：")
        notes.append(opening + message.borrowed)
    if strategy := selection.strategy:
        name = strategy.task_type or strategy.trigger_patterns[0]
        notes.append(language.pick(f"The strategy {name} applies.", f"适用策略 {name}。"))
    for part in selection.late:
        note = language.pick(
            f"Without {part}, which failed or was late; `{Command('doctor')}` says why.",
            f"未使用{_IN_CHINESE[part]}（出错或超时）；原因见 `{Command('doctor')}`。",
        )
        notes.append(note)
    return notes


def _about_the_parts(selection: Selection) -> Iterator[Words]:
    if project := selection.message.project:
        yield Words(f"It is sent in the project {project}.", f"消息发自项目 {project}。")
    if (profile := selection.profile) and profile.facts:
        yield Words("The profile comes too.", "也提供个人概况。")
        if missing := profile.constraints_left_out:
            yield Words(f"Constraints that did not fit into it: {missing}.", f"有 {missing} 条禁忌与限制放不下。")
    if days := selection.days:
        yield Words(
            f"The agenda is read for {days.first} to {days.last}.", f"查看了 {days.first} 至 {days.last} 的日程。"
        )
    if selection.topic:
        yield Words("It asks for everything on a subject.", "问的是一个主题的全部内容。")


def _route(one: Told, language: Language) -> str:
    detail = one.trigger
    if one.route == "profile":
        detail = f"({PROFILE_PARTS[one.trigger].in_language(language).lower()})"
    elif one.route == "topic" and detail:
        detail = f"({detail})"
    elif one.route == "agenda":
        detail = f"({days_in_words(one.days, language)})"
    return f"{_ROUTES[one.route].in_language(language)} {detail}".strip()


def _item(kind: Kind, one: Told, zone: tzinfo | None, language: Language) -> Item:
    if isinstance(one, FactCandidate):
        name, said_at, text = one.version.uri, one.version.stated_at, one.version.content
    else:
        role = language.pick("assistant", "助手") if one.row.role == "assistant" else language.pick("user", "用户")
        name, said_at, text = one.row.speaker or role, one.row.said_at, one.row.text
    match = one.match if one.score else None
    parts = match.parts if match else {}
    if one.score and not match:
        parts["hindsight"] = one.score
    factors = {**(match.factors if match else {}), **one.factors}

    def listed(values: dict[str, float], sign: str) -> str:
        return sign.join(f"{language.pick(label, _IN_CHINESE[label])} {value:.2f}" for label, value in values.items())

    return Item(
        kind,
        name,
        day(said_at, zone),
        snippet(text, one.terms, 200),
        one.outcome,
        one.route,
        round(one.score, 3),
        {label: round(value, 3) for label, value in parts.items()},
        {label: round(value, 3) for label, value in factors.items()},
        round(one.relevance, 2),
        list(dict.fromkeys(term.removeprefix(ALONE) for term in match.held)) if match else [],
        "; ".join(filter(None, [_OUTCOMES[one.outcome].in_language(language), _route(one, language)])),
        f"({listed(parts, ' + ')}) × {listed(factors, ' × ')}" if parts and factors else listed(parts, " + "),
    )
