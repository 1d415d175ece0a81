"""Stores with a random past: several people, every kind of edit, and a row in every table."""

import random
import zipfile
from datetime import UTC, datetime, timedelta

from sqlalchemy import JSON, Boolean, DateTime, Float, Integer, LargeBinary, insert, select

from hermes_memory_os import MemoryOSError, Scope, Turn
from hermes_memory_os.capture.review import approvals, proposals
from hermes_memory_os.evidence.tables import turns
from hermes_memory_os.graph import browsing, glossary, undo
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.writes import Write
from hermes_memory_os.people import links
from hermes_memory_os.people.folders import make_folder
from hermes_memory_os.storage import rows
from hermes_memory_os.storage.database import EVERYONE

LIN, ROOM = Scope.direct("telegram", "41001"), Scope.room("telegram", "-100", speaker="41001")
SCOPES = (Scope.owner(), LIN, ROOM, Scope.direct("weixin", "o9-Ä@im.wechat"))
LINS = "user:telegram:41001"

_WORDS = [
    "练琴",
    "豆豆",
    "kettle",
    "Zürich",
    "🎹",
    "a\\b",
    "'\"",
    "%_",
    "\u2028x",
    "<b>",
    "two\nlines",
    "ｆｕｌｌ",
    "B",
    "a",
]
_NAMES = ["a", "B", "b", "家庭", "a b", "é"]


def fill(system, seed, steps=60):
    chance, core = random.Random(seed), system._core

    def text():
        return " ".join(chance.choices(_WORDS, k=chance.randint(1, 6))) + f" {chance.randrange(10**6)}"

    def path():
        return "/".join(chance.choices(_NAMES, k=chance.randint(1, 2)))

    made = {scope: ["a"] for scope in SCOPES}
    for step in range(steps):
        scope = SCOPES[step % len(SCOPES)]
        old = chance.choice(made[scope])

        def call(tool, scope=scope, **arguments):
            return system.call_tool(f"memory_graph_{tool}", arguments, scope)

        options = chance.choice([{}, {"priority": 2, "disclosure": text()}, {"valid_until": "2999-01-31"}])
        made[scope].append(call("create", parent_uri=path(), content=text(), **options)["uri"])
        match chance.randrange(8):
            case 0 | 1:
                call("update", uri=old, content=text())
            case 2:
                call("alias", uri=old, alias_uri=f"other://{path()}")
            case 3:
                call("glossary_add", node_uri=old, keyword=chance.choice(_WORDS))
            case 4:
                call("delete", uri=old)
                for orphan in call("orphans")["orphans"][:1]:
                    call("purge", memory_id=orphan["id"])
            case 5:
                _unless_refused(Graph(core, scope).change, undo.undo)
            case 6:
                filed = proposals.propose(core, scope, Write("create", "core://a", f"proposed {text()}"), "candidate")
                _unless_refused(
                    chance.choice([approvals.approve, approvals.reject, approvals.get]), core, scope, filed.id
                )
        said = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=chance.random() * 10**7)
        system.memory(scope).record([Turn(f"t{step}", f"s{seed}", "林", text(), said)])
    house = system.memory(Scope.owner()).create("house", text(), shared=True)
    system.call_tool("memory_graph_glossary_add", {"node_uri": house.uri, "keyword": "家", "shared": True}, SCOPES[0])
    links.link(core, f"weixin:lin{seed}", LIN.account)
    links.set_trust(core, "telegram:-100", trusted=True)
    (make_folder(core.home, LINS, "memories") / "MEMORY.md").write_text(f"note {seed}", encoding="utf-8")
    (make_folder(core.home, "owner", "research") / f"报告 {seed}.bin").write_bytes(chance.randbytes(300))


def fill_other_tables(system, seed):
    """Whatever tables there are, and will be: a made-up row for each that is still empty. No feature can use it."""
    chance = random.Random(seed)

    def value(column):
        makers = {
            JSON: lambda: {"z": [1.5, None, "é\ud800"], "a": {}},
            Boolean: lambda: True,
            DateTime: lambda: datetime(2026, 3, 1, 4, 5, 6, chance.randrange(10**6), UTC),
            Float: chance.random,
            Integer: lambda: chance.randrange(2**31),
            LargeBinary: lambda: chance.randbytes(40),
        }
        return next((make() for kind, make in makers.items() if isinstance(column.type, kind)), chance.choice(_WORDS))

    def write(connection):
        for table in rows.reflect(connection):
            if not rows.count(connection, table):
                made_up = [column for column in table.c if column is not rows.serial_of(table)]
                connection.execute(insert(table), {c.name: value(c) for c in made_up} | {"namespace": "user:made:up"})

    system._core.database.write(write, EVERYONE)


def view(system, scope):
    """All that the scope's person would notice, with no id in it."""

    def call(tool, **arguments):
        return system.call_tool(f"memory_graph_{tool}", arguments, scope)

    query = " ".join(_WORDS) + " a b 家庭 é proposed"
    facts = {fact.uri: fact.text for fact in system.memory(scope).search(query, limit=500)}
    return {
        "facts": facts,
        "history": {
            uri: [old["content"] for old in call("read", uri=uri, history=True).get("history", ())] for uri in facts
        },
        "turns": sorted((turn.id, turn.text, turn.time) for turn in system.memory(scope).search_evidence("林", 500)),
        "proposals": [(each.write.text, each.status) for each in approvals.listing(system._core, scope, None)],
    }


def lasting_view(system):
    """What no later release may change about a store that `fill` made. Unlike `view`, it does not depend on ranking."""
    views = {}
    for scope in SCOPES:
        graph = Graph(system._core, scope)
        entries = graph.read(lambda connection, namespaces: browsing.descendants(connection, namespaces, None, 999))
        said = select(turns.c.text).where(turns.c.namespace == graph.access.namespace).order_by(turns.c.id)
        views[graph.access.namespace] = {
            "facts": {
                str(entry.uri): [[old.content, old.priority, old.disclosure] for old in graph.history(entry.uri)]
                for entry in entries
                if entry.version and entry.namespace in graph.writable
            },
            "keywords": sorted([each.keyword, each.uri] for each in graph.read(glossary.keywords)),
            "turns": graph.read(lambda connection, _, said=said: list(connection.scalars(said))),
            "proposals": [[each.write.text, each.status] for each in approvals.listing(system._core, scope, None)],
        }
    return views


def members(archive):
    with zipfile.ZipFile(archive) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


def _unless_refused(action, *arguments):
    try:
        action(*arguments)
    except MemoryOSError as error:
        assert error.code != "store_unavailable"
