"""Erases a text, or a fact with all that it ever said, from everything that we keep for one person or room."""

import re
import time
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import JSON, Connection, Text, delete, func, select, update

from hermes_memory_os.capture import notes
from hermes_memory_os.capture.conversations import Conversations
from hermes_memory_os.capture.tables import marks, proposals, shadow_log
from hermes_memory_os.core import Core, gather
from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.evidence import forgetting as evidence
from hermes_memory_os.evidence.hindsight.sync import SYNC
from hermes_memory_os.graph import browsing, erasing, origins, searching, versions
from hermes_memory_os.graph.change import Change
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.refusals import not_found, owner_only
from hermes_memory_os.graph.uri import Uri, is_uri
from hermes_memory_os.installation import Command
from hermes_memory_os.language import Language
from hermes_memory_os.people.folders import folder_of
from hermes_memory_os.scope import SHARED, Access, Scope, holder_of
from hermes_memory_os.storage import counters, jobs, scrubbing
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.erasure import Erasure, Trace, squeeze
from hermes_memory_os.storage.runner import Runner
from hermes_memory_os.storage.schema import namespaces
from hermes_memory_os.text.normalise import unstorable

HINDSIGHT_SECONDS = 10
_MAX_CHARS = 20_000
_MAX_FACTS = 100_000
_QUOTES = "\"'`“”‘’「」"
_OUR_ADDITIONS = re.compile(r"^\[[^\]\n]{1,100}\] |(?: \(source: \S+\)|（来源：\S+）)$")

_BEYOND = (
    "Out of reach: Hermes' own transcripts and logs (`hermes sessions delete`), the chat app, your model provider, "
    "earlier backups and exports, and a store that `migrate` left behind. "
    "The open conversation still has the text: send /new.",
    "无法触及：Hermes 自己的对话记录和日志（`hermes sessions delete`）、聊天软件、模型服务商、以前的备份和导出，"
    "以及 `migrate` 留下的旧库。当前对话里仍有这段文字，请发送 /new。",
)


@dataclass(frozen=True)
class Plan:
    """What `erase` is going to do."""

    erasure: Erasure
    nodes: frozenset[str]
    facts: list[tuple[str, str]]  # the URI and text of each that goes whole
    traces: list[Trace]


@dataclass(frozen=True)
class Outcome:
    traces: list[Trace]
    caveats: list[tuple[str, str]]  # English, Chinese

    def caveats_in(self, language: Language) -> list[str]:
        return [language.pick(*caveat) for caveat in self.caveats]


def plan(core: Core, scope: Scope, what: str) -> Plan:
    """`what` is a text, or the URI of a fact or of a folder. Changes nothing."""
    graph, what = Graph(core, scope), what.strip().strip(_QUOTES).strip()
    if unstorable(what) or not _is_distinct(what) or len(what) > _MAX_CHARS:
        raise MemoryOSError(
            "bad_argument",
            "Give the words to forget (at least 3 letters or 2 Chinese characters), or a fact's URI. "
            "Nothing was erased.",
            "请给出要忘记的文字（至少 2 个汉字或 3 个字母），或一条事实的 URI。未清除任何内容。",
        )
    nodes, phrases = _facts_at(graph, Uri.parse(what)) if is_uri(what) else (frozenset(), (what,))
    erasure = Erasure(_reach(graph), phrases, preview=True)
    found = core.database.read(
        lambda connection: [erasing.find(connection, name, erasure, nodes) for name in erasure.namespaces],
        erasure.namespaces,
    )
    erasure = replace(erasure, turns=frozenset(turn for part in found for turn in part.turns))
    facts = [fact for part in found for fact in part.facts.values()]
    return Plan(erasure, nodes, facts, _present([*_graph_traces(found), *_elsewhere(graph, erasure, facts)]))


def erase(core: Core, scope: Scope, planned: Plan) -> Outcome:
    """Ask the person first. If it fails halfway, the same plan or words finish the job."""
    graph = Graph(core, scope)
    if scope.run != "turn" or scope.job or planned.erasure.namespaces[0] != graph.access.namespace:
        raise MemoryOSError(
            "forbidden", "Only the person can confirm this. Nothing was erased.", "只有本人可以确认。未清除任何内容。"
        )
    erasure = replace(planned.erasure, namespaces=_reach(graph), preview=False)

    def erase_graph(connection: Connection, namespace: str) -> erasing.Found:
        found = erasing.erase(
            Change(connection, namespace, Access(namespace=namespace, author="")), erasure, planned.nodes
        )
        counters.new_epoch(connection, namespace)
        return found

    core.service(Conversations).forget(erasure)
    try:
        # The facts go last: while they are there, a second try by URI still knows the words.
        traces = _elsewhere(graph, erasure, planned.facts)
        found = [core.database.write(partial(erase_graph, namespace=name), name) for name in erasure.namespaces]
        caveats = scrubbing.scrub_or_queue(core, erasure.namespaces[0])
        # Once more, for a copy that was made while the facts were still there, such as the daily backup.
        gather("forget", core=core, erasure=erasure)
    except (MemoryOSError, OSError) as error:
        cause = str(error).replace(" Nothing was changed.", "")
        raise MemoryOSError(
            "partly_erased", f"Erasing stopped halfway; repeat it. {cause}", f"清除中途停止，请重试。{cause}"
        ) from error
    caveats += [*_await_hindsight(core, erasure), _BEYOND]
    return Outcome(_present([*_graph_traces(found), *traces, *_left_over(core, erasure)]), caveats)


def _is_distinct(phrase: str) -> bool:
    return len(squeeze(phrase)) >= (3 if phrase.isascii() else 2)


def _reach(graph: Graph) -> tuple[str, ...]:
    own = graph.access.namespace
    query = select(namespaces.c.namespace).where(namespaces.c.namespace.startswith("cron:"))
    of_jobs = graph.core.database.read(lambda connection: list(connection.scalars(query)), EVERYONE)
    return (own, *(name for name in of_jobs if holder_of(name) == own), *[SHARED] * graph.access.writes_shared)


def _facts_at(graph: Graph, uri: Uri) -> tuple[frozenset[str], tuple[str, ...]]:
    def look(connection: Connection, namespace: str) -> tuple[frozenset[str], tuple[str, ...]]:
        entries = browsing.descendants(connection, [namespace], uri, _MAX_FACTS)
        names = {str(uri), *(entry.version.uri for entry in entries if entry.version)}
        found = [old for name in names for old in versions.ever_at(connection, namespace, Uri.stored(name))]
        quotes = origins.of_versions(connection, [version.id for version in found]).values()
        texts = [*(_OUR_ADDITIONS.sub("", version.content) for version in found), *(origin.quote for origin in quotes)]
        return frozenset(version.node_id for version in found), tuple(filter(_is_distinct, dict.fromkeys(texts)))

    for namespace in _reach(graph):
        if (found := graph.core.database.read(partial(look, namespace=namespace), namespace))[0]:
            return found
    raise owner_only("erase a shared fact") if graph.find(uri, shared=True) else not_found(uri)


def _graph_traces(found: list[erasing.Found]) -> list[Trace]:
    return [
        Trace(("facts, with their history", "事实及其历史"), sum(len(part.facts) for part in found)),
        Trace(("earlier versions, names and quotations", "旧版本、名称和引文"), sum(part.mentions for part in found)),
    ]


def _elsewhere(graph: Graph, erasure: Erasure, facts: list[tuple[str, str]]) -> list[Trace]:
    """Everything but the graph."""
    core, own, database = graph.core, graph.access.namespace, graph.core.database
    run = database.read if erasure.preview else database.write
    uris, within = {uri for uri, _ in facts}, (*erasure.namespaces, SHARED)
    turns = sum(run(partial(_turns, namespace=name, erasure=erasure), name) for name in erasure.namespaces)
    traces = [
        Trace(("recorded messages", "对话记录"), turns),
        Trace(("waiting jobs", "待处理的任务"), run(partial(_jobs, erasure=erasure), within)),
        Trace(("proposals", "提议"), run(partial(_proposals, erasure=erasure, uris=uris), within)),
        Trace(("entries of the shadow log", "影子日志"), run(partial(_log, erasure=erasure, uris=uris), within)),
        Trace(("entries of MEMORY.md and USER.md", "MEMORY.md 和 USER.md 的条目"), _notes(core, own, erasure)),
        *gather("forget", core=core, erasure=erasure),
    ]
    files = [path for path in folder_of(core.home, own).rglob("*") if path.name not in notes.FILES.values()]
    traces.append(Trace(("files", "文件"), erasure.files(path for path in files if path.suffix != ".lock")))
    if SHARED not in erasure.namespaces and graph.access.reads_shared:
        hits = {hit.version for phrase in erasure.phrases[:10] for hit in searching.find(core, [SHARED], phrase, 50)}
        shared = sum(erasure.matches(version.content) for version in hits)
        traces.append(
            Trace(("shared facts, which only the owner can erase", "共享事实（只有所有者能清除）"), shared, False)
        )
    return traces


def _turns(connection: Connection, namespace: str, erasure: Erasure) -> int:
    if erasure.preview:
        return len(evidence.mentions(connection, namespace, erasure.phrases, erasure.turns))
    return evidence.erase(connection, namespace, erasure.phrases, erasure.turns)


def _jobs(connection: Connection, erasure: Erasure) -> int:
    table = jobs.jobs
    # Hindsight's jobs hold no text, and one that is dropped would leave its copy there.
    waiting = select(table).where(table.c.namespace.in_(erasure.namespaces), table.c.kind != SYNC.name)
    found = [row.id for row in connection.execute(waiting) if erasure.matches([row.payload, row.error])]
    for job_id in () if erasure.preview else found:
        connection.execute(delete(table).where(table.c.id == job_id))
    return len(found)


def _proposals(connection: Connection, erasure: Erasure, uris: set[str]) -> int:
    shares = (proposals.c.namespace == SHARED) & (proposals.c.proposer == erasure.namespaces[0])
    count = 0
    for row in connection.execute(
        select(proposals).where(proposals.c.namespace.in_(erasure.namespaces) | shares)
    ).all():
        this, origin = proposals.c.id == row.id, erasing.without(erasure, row.origin)
        said = [row.write["text"], row.write["title"], row.write["disclosure"], row.before, row.readback]
        goes = row.uri in uris or erasure.matches([*said, _named(row.uri)])
        count += goes or origin != row.origin
        if goes and not erasure.preview:
            connection.execute(delete(proposals).where(this))
        elif origin != row.origin and not erasure.preview:
            connection.execute(update(proposals).where(this).values(origin=origin))
    return count


def _log(connection: Connection, erasure: Erasure, uris: set[str]) -> int:
    rows = connection.execute(select(shadow_log).where(shadow_log.c.namespace.in_(erasure.namespaces))).all()
    found = [
        row.id
        for row in rows
        if row.uri in uris or row.turn_id in erasure.turns or erasure.matches([row.text, row.notice, _named(row.uri)])
    ]
    if not erasure.preview:
        for entry_id in found:
            connection.execute(delete(shadow_log).where(shadow_log.c.id == entry_id))
        # The conversation stays marked; only what it read is no longer named.
        for mark in connection.execute(select(marks).where(marks.c.namespace.in_(erasure.namespaces))).all():
            if erasure.matches(mark.source):
                connection.execute(update(marks).where(marks.c.id == mark.id).values(source="?"))
    return len(found)


def _named(uri: str) -> list[str]:
    return [] if uri in notes.FILES.values() else erasing.named(uri)


def _notes(core: Core, namespace: str, erasure: Erasure) -> int:
    count = 0
    for name in notes.FILES.values():
        found = sum(map(erasure.matches, notes.entries(core.home, namespace, name)))
        if found and not erasure.preview:
            notes.rewrite(
                core.home, namespace, name, lambda entries: [one for one in entries if not erasure.matches(one)]
            )
        count += found
    return count


def _await_hindsight(core: Core, erasure: Erasure) -> list[tuple[str, str]]:
    table = jobs.jobs
    query = select(func.count(), func.max(table.c.error))
    query = query.where(table.c.kind == SYNC.name, table.c.namespace.in_(erasure.namespaces))
    deadline = time.monotonic() + HINDSIGHT_SECONDS
    while (left := core.database.read(lambda connection: connection.execute(query).one(), erasure.namespaces))[0]:
        core.service(Runner).wake([SYNC])
        if left[1] or time.monotonic() > deadline:
            return [
                (
                    "Hindsight has not yet confirmed that its copy is gone. The request is kept and tried again; "
                    f"`{Command('jobs')}` shows it.",
                    f"Hindsight 尚未确认删除其副本。请求已保留并会重试，可用 `{Command('jobs')}` 查看。",
                )
            ]
        time.sleep(0.1)
    return []


def _left_over(core: Core, erasure: Erasure) -> list[Trace]:
    """Looks once more through every table, so that a feature which ignores the hook is named, not trusted."""
    looking, traces = replace(erasure, preview=True), []
    for table in (table for claim in gather("claims") for table in claim.tables):
        texts = [column.name for column in table.c if type(column.type) in (Text, JSON) and not column.primary_key]
        if texts := [name for name in texts if name not in ("namespace", "author", "uri", "kind")]:
            count = looking.rows(core.database, table, *texts)
            traces.append(Trace((f"rows of the table `{table.name}`", f"数据表 `{table.name}` 的行"), count, False))
    return traces


def _present(traces: list[Trace]) -> list[Trace]:
    return [trace for trace in traces if trace.count]
