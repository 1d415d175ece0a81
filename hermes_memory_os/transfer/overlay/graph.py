"""Turns the overlay's rows into facts and proposals, and gives every row a fate."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime

from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import OWNER, SHARED
from hermes_memory_os.graph.versions import MAX_PRIORITY, Draft
from hermes_memory_os.kernel.uri import DEFAULT_DOMAIN, Uri
from hermes_memory_os.transfer.batch import Batch, Earlier, SourceFact, Unsure, keywords_of, nearest_uri, storable
from hermes_memory_os.transfer.overlay.database import Row, Tables
from hermes_memory_os.transfer.overlay.owners import Owners

UNSORTED = Uri(DEFAULT_DOMAIN, ("imported",))
FATES: dict[str, Words] = {
    "imported": Words("imported", "已导入"),
    "review": Words("for review", "待审"),
    "folder": Words("folders", "目录"),
    "empty": Words("without text", "没有内容"),
    "root": Words("the root", "根节点"),
    "history_of_review": Words("earlier versions of what is for review, left behind", "待审内容的旧版本，未导入"),
    "no_fact": Words("left behind, since what they point to is no fact", "所指的不是已导入的事实，未导入"),
    "private_keyword": Words("one person's words for another's fact, left behind", "某人给他人事实加的关键词，未导入"),
    "derived": Words("derived, and built anew", "派生数据，会重新生成"),
    "counted": Words("counted as uses", "计入使用次数"),
    "not_used": Words("not used", "未使用"),
}

_ROOT = "00000000-0000-0000-0000-000000000000"
# The overlay refuses the first eight in its shared namespace, and the last holds excerpts of anybody's turns.
_PERSONAL = ("用户档案", "user_profile", "个人", "偏好", "成绩", "家庭", "学习状态", "考试", "对话记录")
_LONG_AGO = datetime.min.replace(tzinfo=UTC)

Ledger = defaultdict[str, Counter[str]]


class Conversion:
    def __init__(self, tables: Tables, owners: Owners, batch: Batch) -> None:
        self._tables, self._owners, self._batch = tables, owners, batch
        self._rows = defaultdict(list, tables.rows)
        self._edges = {edge["id"]: edge for edge in self._rows["mg_edges"]}
        self._edge_fates = dict.fromkeys(self._edges, "no_fact")
        self._edge_to = {edge["child_uuid"]: edge for edge in self._rows["mg_edges"]}
        self.ledger: Ledger = defaultdict(Counter)

    def run(self) -> Ledger:
        rows = self._rows
        memories, keywords = _by_node(rows["mg_memories"]), _by_node(rows["mg_glossary_keywords"])
        paths = _by_node(path | {"node_uuid": path["node_uuid"] or self._child(path)} for path in rows["mg_paths"])
        for node in sorted(rows["mg_nodes"], key=lambda node: (_time(node), node["uuid"])):
            name = node["uuid"]
            fate = self._node(node, memories.pop(name, []), paths.pop(name, []), keywords.pop(name, []))
            self.ledger["mg_nodes"][fate] += 1
        for stray in (memory for some in memories.values() for memory in some):
            self._node({"uuid": f"memory-{stray['id']}"}, [stray], [], [])
        self._note("mg_paths", "no_fact", sum(map(len, paths.values())))
        self._note("mg_glossary_keywords", "no_fact", sum(map(len, keywords.values())))
        self.ledger["mg_edges"].update(self._edge_fates.values())
        for table, total in self._tables.totals.items():
            if table not in rows:
                fate = {"mg_search_documents": "derived", "mg_access_logs": "counted"}.get(table, "not_used")
                self._note(table, fate, total or 0)
        return self.ledger

    def _node(self, node: Row, memories: list[Row], paths: list[Row], keywords: list[Row]) -> str:
        texts = [memory for memory in memories if storable(memory["content"] or "") and not _is_placeholder(memory)]
        fate = "folder" if any(map(_is_placeholder, memories)) else "root" if node["uuid"] == _ROOT else "empty"
        self._note("mg_memories", "folder", placeholders := sum(map(_is_placeholder, memories)))
        self._note("mg_memories", "empty", len(memories) - len(texts) - placeholders)
        homes: defaultdict[str | None, list[Row]] = defaultdict(list)
        if texts:
            current = next((memory for memory in reversed(texts) if not memory["deprecated"]), texts[-1])
            history = [memory for memory in texts if memory is not current]
            for path in sorted(paths, key=self._is_alias):
                homes[self._owner(path, current)].append(path)
            unclear = homes.pop(None, [])
            fate = "imported" if homes else "review"
            self._note("mg_memories", fate, 1)
            self._note("mg_memories", "imported" if homes else "history_of_review", len(history))
            if unclear or not homes:
                self._propose(node, current, unclear)
                self._note("mg_paths", "review", len(unclear))
            facts = [
                self._fact(node, current, history, namespace, some) for namespace, some in homes.items() if namespace
            ]
        else:
            facts = []
            self._note("mg_paths", "folder" if fate == "folder" else "no_fact", len(paths))
        self._note("mg_paths", "imported", sum(map(len, homes.values())))
        for path in paths:
            if path["edge_id"] in self._edges:
                self._edge_fates[path["edge_id"]] = fate if texts or fate == "folder" else "no_fact"
        for keyword in keywords:
            self._note("mg_glossary_keywords", self._keyword(keyword, facts), 1)
        return fate

    def _fact(self, node: Row, current: Row, history: list[Row], namespace: str, paths: list[Row]) -> SourceFact:
        fact = SourceFact(
            namespace,
            _uri(paths[0]),
            self._draft(current, self._edges.get(paths[0]["edge_id"])),
            key=f"overlay {node['uuid']} {min(path['namespace'] for path in paths)}",
            time=_known_time(current),
            history=[Earlier(storable(memory["content"]), _known_time(memory)) for memory in history],
            aliases=[_uri(path) for path in paths[1:]],
            retired=bool(current["deprecated"]),
            accessed_at=_known_time(node, "last_accessed_at"),
            access_count=self._tables.uses.get(node["uuid"], 0),
        )
        self._batch.facts.append(fact)
        return fact

    def _propose(self, node: Row, current: Row, paths: list[Row]) -> None:
        edge = self._edges.get(paths[0]["edge_id"]) if paths else self._edge_to.get(node["uuid"])
        uri = (
            _uri(paths[0]) if paths else nearest_uri(UNSORTED.domain, f"{UNSORTED.path}/{edge['name'] if edge else ''}")
        )
        doubt = Unsure(OWNER, uri, self._draft(current, edge), f"overlay:{node['uuid']}")
        self._batch.unsure.append(replace(doubt, unnamed=uri == UNSORTED and not paths))
        if edge:
            self._edge_fates[edge["id"]] = "review"

    def _keyword(self, keyword: Row, facts: list[SourceFact]) -> str:
        """A keyword that was private does not go to a fact that others read."""
        whose = self._owners.of_namespace(keyword["namespace"])
        fitting = [fact for fact in facts if not fact.retired and (not keyword["namespace"] or whose == fact.namespace)]
        if not (words := keywords_of([keyword["keyword"]])):
            return "empty"
        for fact in fitting:
            fact.keywords = keywords_of([*fact.keywords, *words])
        return "imported" if fitting else "private_keyword" if any(not fact.retired for fact in facts) else "no_fact"

    def _owner(self, path: Row, current: Row) -> str | None:
        namespace, level = self._owners.of_namespace(path["namespace"]), current.get("security_level") or "public"
        if namespace == SHARED and (level != "public" or path["path"].strip("/").partition("/")[0] in _PERSONAL):
            return None
        return None if level == "admin_only" and namespace != OWNER else namespace

    def _is_alias(self, path: Row) -> bool:
        """Among paths in the order of their making, the first that ends in its edge's name is the original."""
        edge = self._edges.get(path["edge_id"])
        return not (edge and f"/{path['path']}".endswith(f"/{edge['name']}"))

    def _child(self, path: Row) -> str | None:
        return self._edges[path["edge_id"]]["child_uuid"] if path["edge_id"] in self._edges else None

    def _draft(self, memory: Row, edge: Row | None) -> Draft:
        priority, disclosure = (edge["priority"] or 0, edge["disclosure"] or "") if edge else (0, "")
        return Draft(storable(memory["content"]), min(max(priority, 0), MAX_PRIORITY), storable(disclosure))

    def _note(self, table: str, fate: str, rows: int) -> None:
        if rows:
            self.ledger[table][fate] += rows


def _by_node(rows: Iterable[Row]) -> defaultdict[str | None, list[Row]]:
    """Oldest first."""
    grouped = defaultdict(list)
    for row in sorted(rows, key=lambda row: (_time(row), row.get("id", 0), row.get("path", ""))):
        grouped[row["node_uuid"]].append(row)
    return grouped


def _is_placeholder(memory: Row) -> bool:
    text: str = (memory["content"] or "").strip()
    return text.startswith("[auto-created: ") and text.endswith("]") and "\n" not in text


def _uri(path: Row) -> Uri:
    return nearest_uri(path["domain"] or DEFAULT_DOMAIN, path["path"])


def _known_time(row: Row, column: str = "created_at") -> datetime | None:
    moment: datetime | None = row.get(column)
    return moment.replace(tzinfo=UTC) if moment and not moment.tzinfo else moment


def _time(row: Row) -> datetime:
    return _known_time(row) or _LONG_AGO
