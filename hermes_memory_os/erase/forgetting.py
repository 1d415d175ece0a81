"""Erases a text from everything that we keep for one person or room, or a fact with what it came from."""

import re
import time
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import JSON, Connection, Text, func, select

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Language, Words, untranslated
from hermes_memory_os.base.scope import SHARED, Access, Scope, holder_of
from hermes_memory_os.dispatch import gather
from hermes_memory_os.erase import copies, scrub
from hermes_memory_os.erase.sources import sources_of
from hermes_memory_os.erase.telling_words import telling_words
from hermes_memory_os.evidence import forgetting as evidence
from hermes_memory_os.evidence.hindsight.sync import SYNC
from hermes_memory_os.evidence.store import Row
from hermes_memory_os.graph import browsing, erasing, versions
from hermes_memory_os.graph.change import Change
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.refusals import not_found, owner_only
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.runner import Runner
from hermes_memory_os.kernel.uri import Uri, is_uri
from hermes_memory_os.storage import counters, jobs
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.erasure import Erasure, Trace
from hermes_memory_os.storage.schema import namespaces
from hermes_memory_os.text.normalise import unstorable
from hermes_memory_os.text.phrases import is_distinct

HINDSIGHT_SECONDS = 10
_MAX_CHARS = 20_000
_MAX_FACTS = 100_000
_RECENT_TURNS = 1000
_QUOTES = "\"'`“”‘’「」"
_OUR_ADDITIONS = re.compile(r"^\[[^\]\n]{1,100}\] |(?: \(source: \S+\)|（来源：\S+）)$")

_FACTS = Words("facts, with their history", "事实及其历史")
_MENTIONS = Words("earlier versions, names and quotations", "旧版本、名称和引文")
_TURNS = Words("recorded messages", "对话记录")
_FOLDERS = Words(
    "names of folders, which go with all that is in them if you forget their URI",
    "文件夹的名称（按 URI 忘记，可连同其中的内容一起清除）",
)
_OUT_OF_REACH = Words(
    "Out of reach: the files of Hermes' own transcripts and logs, though the model is no longer given the text "
    "(`hermes sessions delete` removes a transcript), the chat app, your model provider, "
    "earlier backups and exports, and a store that `migrate` left behind.",
    "无法触及：Hermes 自己的对话记录和日志文件（模型不会再收到这段文字，"
    "`hermes sessions delete` 可删除对话记录）、聊天软件、模型服务商、以前的备份和导出，"
    "以及 `migrate` 留下的旧库。",
)
_HINDSIGHT_WAITS = Words(
    "Hindsight has not yet confirmed that its copy is gone. The request is kept and tried again; "
    f"`{Command('jobs')}` shows it.",
    f"Hindsight 尚未确认删除其副本。请求已保留并会重试，可用 `{Command('jobs')}` 查看。",
)


@dataclass(frozen=True)
class Listing:
    """What an erasure covers."""

    facts: list[tuple[str, str]]  # the URI and text of each that goes whole
    turns: list[tuple[Row, str]]  # latest first, each with a phrase that it holds, if any
    traces: list[Trace]

    @property
    def texts(self) -> set[str]:
        """All that it shows in words."""
        others = (text for trace in self.traces if trace.reached for text in trace.texts)
        return {*(f"{uri} {text}" for uri, text in self.facts), *(row.text for row, _ in self.turns), *others}

    @property
    def longest(self) -> int:
        """The length of its longest list."""
        return max(len(self.facts), len(self.turns), *(len(trace.texts) for trace in self.traces))


@dataclass(frozen=True)
class ErasurePlan:
    """What `erase` is going to do."""

    what: str
    erasure: Erasure
    nodes: frozenset[str]
    going: Listing
    staying: Listing  # other mentions of a fact, or where the words may mean something else

    @property
    def erases_something(self) -> bool:
        return any(trace.reached for trace in self.going.traces)


@dataclass(frozen=True)
class ErasureReport:
    traces: list[Trace]
    caveats: list[Words]

    def caveats_in(self, language: Language) -> list[str]:
        return [caveat.in_language(language) for caveat in self.caveats]


def plan(core: Core, scope: Scope, what: str) -> ErasurePlan:
    """`what` is a text, or the URI of a fact or of a folder. Changes nothing."""
    graph, what = Graph(core, scope), what.strip().strip(_QUOTES).strip()
    if unstorable(what) or len(what) > _MAX_CHARS or not is_distinct(what):
        raise MemoryOSError(
            "bad_argument",
            "Give the words to forget (more than one letter or digit, and more than a word such as `is`), or a "
            "fact's URI. Nothing was erased.",
            "请给出要忘记的文字（不能只是一个字母、一个数字或“的”这样的虚词），或一条事实的 URI。未清除任何内容。",
        )
    reach = _reach(graph)
    nodes, texts = _facts_at(graph, Uri.parse(what)) if is_uri(what) else (frozenset(), (what,))
    erasure = Erasure(reach, () if nodes else texts, preview=True)
    snapshots = _snapshots(core, reach)
    found = [erasing.find(snapshot, erasure, nodes) for snapshot in snapshots.values()]
    # A shared fact came from a turn of the owner's own.
    sources = sources_of(core.database, reach[0], (origin for part in found for origin in part.came_from))
    erasure = replace(erasure, sources=sources, uris=frozenset(uri for part in found for uri, _ in part.facts.values()))
    going = _listing(graph, erasure, nodes, snapshots)
    if nodes:
        texts += tuple(telling_words(texts, evidence.latest_texts(core.database, reach[0], _RECENT_TURNS)))
    wider = _listing(graph, replace(erasure, phrases=texts, whole_words=bool(nodes)), nodes, snapshots)
    return ErasurePlan(what, erasure, nodes, going, _beyond(wider, going))


def _snapshots(core: Core, namespaces: tuple[str, ...]) -> dict[str, erasing.Snapshot]:
    return {name: core.database.read(partial(erasing.snapshot, namespace=name), name) for name in namespaces}


def _listing(graph: Graph, erasure: Erasure, nodes: frozenset[str], snapshots: dict[str, erasing.Snapshot]) -> Listing:
    found, database = [erasing.find(snapshot, erasure, nodes) for snapshot in snapshots.values()], graph.core.database
    copied = copies.erase(graph, erasure)  # before the turns, or one whose job ends meanwhile would be in neither
    rows = [row for name in erasure.namespaces for row in evidence.mentions(database, name, erasure).values()]
    rows.sort(key=lambda row: (row.said_at, row.role == "person"), reverse=True)
    traces = [*_graph_traces(found), Trace(_TURNS, len(rows)), *copied]
    facts = [fact for part in found for fact in part.facts.values()]
    turns = [(row, max(erasure.phrases_in(row.text), key=_how_telling, default="")) for row in rows]
    return Listing(facts, turns, _present(traces))


def _how_telling(phrase: str) -> tuple[bool, int]:
    return any(map(str.isdigit, phrase)), len(phrase)


def _beyond(wider: Listing, going: Listing) -> Listing:
    """What `wider` has and `going` lacks. The likeliest mentions come first."""
    facts, turns = set(going.facts), {row for row, _ in going.turns}
    texts = {text for trace in going.traces for text in trace.texts}
    other_turns = [(row, phrase) for row, phrase in wider.turns if phrase and row not in turns]
    other_turns.sort(key=lambda turn: _how_telling(turn[1]), reverse=True)
    counts = {trace.what: trace.count for trace in going.traces}
    traces = [
        Trace(
            trace.what,
            len(other_turns) if trace.what == _TURNS else max(trace.count - counts.get(trace.what, 0), 0),
            texts=tuple(text for text in trace.texts if text not in texts),
        )
        for trace in wider.traces
    ]
    return Listing([fact for fact in wider.facts if fact not in facts], other_turns, _present(traces))


def erase(core: Core, scope: Scope, planned: ErasurePlan) -> ErasureReport:
    """Show the person the plan first. Nothing else goes: if more has come since, that is the error `outdated`.

    If it fails halfway, the same plan or words finish the job.
    """
    graph = Graph(core, scope)
    if scope.run != "turn" or scope.job or planned.erasure.namespaces[0] != graph.access.namespace:
        raise MemoryOSError(
            "forbidden", "Only the person can confirm this. Nothing was erased.", "只有本人可以确认。未清除任何内容。"
        )
    erasure, shown = replace(planned.erasure, namespaces=_reach(graph)), planned.going.texts
    snapshots = _snapshots(core, erasure.namespaces)
    if not _listing(graph, erasure, planned.nodes, snapshots).texts <= shown:
        raise MemoryOSError(
            "outdated",
            "More would go now than the preview showed, so nothing was erased. Look at it again.",
            "现在要清除的内容比预览时多，因此未清除任何内容。请重新查看。",
        )
    erasure = replace(erasure, preview=False)
    try:
        # Waiting jobs go before the turns that they would record. The facts go last: while they are there, a second
        # try by URI still knows where they came from.
        traces = copies.erase(graph, erasure)
        # Not through the `forget` hook: the preview lists whole turns, and only those that it showed may go, whereas
        # the hook runs twice and takes whatever matches by then.
        turns = sum(evidence.erase(core.database, name, erasure, shown) for name in erasure.namespaces)
        found = [_erase_graph(core, name, erasure, planned.nodes, snapshot) for name, snapshot in snapshots.items()]
        caveats = scrub.scrub_or_queue(core, erasure.namespaces[0])
        # Once more, for a copy that was made while the facts were still there, such as the daily backup.
        copies.erase_in_features(graph, erasure)
    except (MemoryOSError, OSError) as error:
        cause = error.words if isinstance(error, MemoryOSError) else untranslated(error)
        raise MemoryOSError(
            "partly_erased",
            f"Erasing stopped halfway; repeat it. Part may be gone already. The step that failed says: {cause.en}",
            f"清除中途停止，请重试。部分内容可能已清除。失败的那一步报告：{cause.zh}",
        ) from error
    caveats += [*_await_hindsight(core, erasure), _OUT_OF_REACH]
    traces = [*_graph_traces(found), Trace(_TURNS, turns), *traces, *_left_over(core, erasure)]
    return ErasureReport(_present(traces), caveats)


def _erase_graph(
    core: Core, namespace: str, erasure: Erasure, nodes: frozenset[str], before: erasing.Snapshot
) -> erasing.Erasable:
    found_before = erasing.find(before, erasure, nodes)

    def erase(connection: Connection) -> erasing.Erasable:
        change, found = Change(connection, namespace, Access(namespace=namespace, author="")), found_before
        if change.counter != (before.position.counter if before.position else 0) + 1:
            # Somebody wrote in between. The person has not seen that, so it stays.
            known = {version.id for version in before.versions}
            found = erasing.find(erasing.snapshot(connection, namespace), erasure, nodes, known)
        erasing.erase(change, found)
        counters.new_epoch(connection, namespace)
        return found

    return core.database.write(erase, namespace)


def _reach(graph: Graph) -> tuple[str, ...]:
    """The namespaces in which the caller may erase."""
    own = graph.access.namespace
    query = select(namespaces.c.namespace).where(namespaces.c.namespace.startswith("cron:"))
    of_jobs = graph.core.database.read(lambda connection: list(connection.scalars(query)), EVERYONE)
    reach = (own, *(name for name in of_jobs if holder_of(name) == own))
    return (*reach, SHARED) if graph.access.writes_shared else reach


def _facts_at(graph: Graph, uri: Uri) -> tuple[frozenset[str], tuple[str, ...]]:
    """The nodes at and below the URI, and every text that they had."""

    def look(connection: Connection, namespace: str) -> tuple[frozenset[str], tuple[str, ...]]:
        entries = browsing.descendants(connection, [namespace], uri, _MAX_FACTS)
        names = {str(uri), *(entry.version.uri for entry in entries if entry.version)}
        found = [old for name in names for old in versions.ever_at(connection, namespace, Uri.stored(name))]
        texts = dict.fromkeys(_OUR_ADDITIONS.sub("", version.content) for version in found)
        return frozenset(version.node_id for version in found), tuple(filter(is_distinct, texts))

    for namespace in _reach(graph):
        if (found := graph.core.database.read(partial(look, namespace=namespace), namespace))[0]:
            return found
    raise owner_only("erase a shared fact") if graph.find(uri, shared=True) else not_found(uri)


def _graph_traces(found: list[erasing.Erasable]) -> list[Trace]:
    wording = tuple(text for part in found for text in part.wording)
    folders = tuple(uri for part in found for uri in part.folders)
    return [
        Trace(_FACTS, sum(len(part.facts) for part in found)),
        Trace(_MENTIONS, sum(part.mentions for part in found), texts=wording),
        Trace(_FOLDERS, len(folders), reached=False, texts=folders),
    ]


def _await_hindsight(core: Core, erasure: Erasure) -> list[Words]:
    table = jobs.jobs
    query = select(func.count(), func.max(table.c.error))
    query = query.where(table.c.kind == SYNC.name, table.c.namespace.in_(erasure.namespaces))
    deadline = time.monotonic() + HINDSIGHT_SECONDS
    while (left := core.database.read(lambda connection: connection.execute(query).one(), erasure.namespaces))[0]:
        core.service(Runner).wake([SYNC])
        if left[1] or time.monotonic() > deadline:
            return [_HINDSIGHT_WAITS]
        time.sleep(0.1)
    return []


def _left_over(core: Core, erasure: Erasure) -> list[Trace]:
    """Looks once more through every table, so that a feature which ignores the hook is named, not trusted."""
    if not erasure.phrases:
        return []
    looking, traces = replace(erasure, preview=True), []
    for table in (table for claim in gather("claims") for table in claim.tables):
        texts = [column.name for column in table.c if type(column.type) in (Text, JSON) and not column.primary_key]
        if texts := [name for name in texts if name not in ("namespace", "author", "uri", "kind")]:
            what = Words(f"rows of the table `{table.name}`", f"数据表 `{table.name}` 的行")
            traces.append(Trace(what, looking.rows(core.database, table, *texts), reached=False))
    return traces


def _present(traces: list[Trace]) -> list[Trace]:
    return [trace for trace in traces if trace.count]
