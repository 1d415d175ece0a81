"""Why memory holds a fact."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo

from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Version, origins_of
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.kernel.writes import Origin

_WAYS = {
    "direct": Words("saved by a command or a program", "通过命令或程序保存"),
    "tool": Words("saved by the assistant", "由助手保存"),
    "capture": Words("taken from what was said", "取自所说的话"),
    "extraction": Words("taken from what was said, by a model", "由模型从所说的话中提取"),
    "learned": Words("learned from what was said", "从所说的话中学到"),
    "notes": Words("written in Hermes' own notes", "记在 Hermes 自己的笔记里"),
    "import": Words("imported", "导入"),
    "mcp": Words("saved by another agent, over MCP", "由其他智能体通过 MCP 保存"),
}
_RUNS = {
    "subagent": Words("a subagent", "子代理"),
    "review": Words("a background review", "后台回顾"),
    "background": Words("a background task", "后台任务"),
    "cron": Words("a cron job", "定时任务"),
    "kanban": Words("a kanban worker", "看板任务"),
}
KINDS = {
    "constraint": Words("constraint", "禁忌与限制"),
    "identity": Words("identity", "身份"),
    "preference": Words("preference", "偏好"),
    "plan": Words("plan", "计划"),
    "routine": Words("routine", "日常安排"),
    "project": Words("project", "项目"),
    "lesson": Words("lesson", "经验"),
}


@dataclass(frozen=True)
class Provenance:
    version: Version
    origin: Origin


def why(core: Core, scope: Scope, uri: str, *, shared: bool = False) -> list[Provenance]:
    """Each version that the caller may see, newest first. Also of a deleted fact."""
    graph, name = Graph(core, scope), Uri.parse(uri)
    entry = graph.find(name, shared=shared)
    if entry and entry.version and entry.namespace not in graph.writable:
        return of_versions(graph, [entry.version])
    return of_versions(graph, graph.history(name, shared=shared))


def of_versions(graph: Graph, versions: Sequence[Version]) -> list[Provenance]:
    """A shared fact's readers learn who shared it, but nothing of the conversation that it came from."""
    known = graph.read(lambda connection, _: origins_of(connection, [version.id for version in versions]))
    found = []
    for version in versions:
        origin = known.get(version.id, Origin())
        if version.namespace not in graph.writable:
            origin = Origin(via=origin.via, approver=origin.approver)
        found.append(Provenance(version, origin))
    return found


def describe(
    origin: Origin,
    author: str,
    moment: datetime,
    zone: tzinfo | None,
    language: Language,
    show: Callable[[str], str] = str,
) -> list[tuple[str, str]]:
    """Labels and values, for people. `show` makes stored text safe for where it is going."""
    way = _WAYS.get(origin.via, _WAYS["direct"]).in_language(language)
    if run := _RUNS.get(origin.run):
        way += language.pick(f", in {run.en}", f"（{run.zh}）") + (f" {show(origin.job)}" if origin.job else "")
    where = language.pick("at the machine", "本机")
    if origin.platform:
        where = show(f"{origin.platform}:{origin.room}" if origin.room else origin.platform)
    rows = {
        Words("Who", "谁"): author and show(author),
        Words("When", "时间"): moment.astimezone(zone).strftime("%Y-%m-%d %H:%M"),
        Words("Where", "地点"): where if origin.conversation or origin.platform else "",
        Words("Project", "项目"): origin.project and show(origin.project),
        Words("How", "方式"): way,
        Words("Client", "客户端"): origin.client and show(origin.client),
        Words("Conversation", "对话"): origin.conversation and show(origin.conversation),
        Words("Turn", "轮次"): origin.turn and show(origin.turn),
        Words("Said", "原话"): origin.quote and show(origin.quote),
        Words("Had read", "读过"): ", ".join(map(show, origin.outside)),
        Words("Approved by", "批准人"): origin.approver and show(origin.approver),
        Words("Proposal", "提议"): str(origin.proposal or ""),
    }
    return [(label.in_language(language), value) for label, value in rows.items() if value]


def describe_labels(version: Version, language: Language, show: Callable[[str], str] = str) -> list[tuple[str, str]]:
    """As `describe`, for what a fact is labelled with."""
    rows = {
        Words("Kind", "类别"): KINDS[version.kind].in_language(language) if version.kind in KINDS else "",
        Words("Belongs to", "所属项目"): version.project and show(version.project),
        Words("Day", "日期"): version.day and show(version.day),
        Words("Repeats", "重复"): version.repeats and show(version.repeats),
        Words("Comes to mind for", "想起它的场合"): ", ".join(map(show, version.occasions.splitlines())),
        Words("Also found by", "其他检索词"): ", ".join(map(show, version.keywords.splitlines())),
    }
    return [(label.in_language(language), value) for label, value in rows.items() if value]
