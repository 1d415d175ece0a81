import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from sqlalchemy import select

from hermes_memory_os import MemoryOS, MemoryOSError, Scope
from hermes_memory_os.capture import notes, pipeline
from hermes_memory_os.capture.review import approvals
from hermes_memory_os.dispatch import gather
from hermes_memory_os.erase import forgetting, scrub
from hermes_memory_os.graph import edits
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Draft
from hermes_memory_os.kernel.runner import Runner
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.kernel.verdicts import ToolCall, Verdict
from hermes_memory_os.people.folders import make_folder
from hermes_memory_os.preflight import log
from hermes_memory_os.search import feed
from hermes_memory_os.skills import uses
from hermes_memory_os.skills.tables import skill_uses
from hermes_memory_os.storage import claims, jobs
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.upkeep import daily
from tests.rig.servers import EmbeddingServer, HindsightServer
from tests.rig.stored import rows_of
from tests.rig.waiting import be_patient, eventually

OWNER, LIN = Scope.owner(), Scope.direct("telegram", "1")
on_sqlite = pytest.mark.parametrize("database_url", [""])


def files_holding(home, text):
    forms = [text.encode(), json.dumps(text)[1:-1].encode()]
    files = (path for path in (home / "memory-os").rglob("*") if path.is_file())
    return [path.name for path in files if any(form in path.read_bytes() for form in forms)]


def rows_holding(core, text):
    rows = rows_of(core)
    return {name for name, found in rows.items() if text in json.dumps(found, default=str, ensure_ascii=False)}


def forget(core, what, scope=OWNER):
    return forgetting.erase(core, scope, forgetting.plan(core, scope, what))


@pytest.mark.parametrize("secret", ["甲状腺结节", "zolpidem"])
def test_a_text_leaves_every_table_file_and_index(core, talk, tool, facts, secret):
    chat = talk()
    chat.say(f"记住我的病历上写了{secret}", reply=f"好的，{secret}")
    chat.say(
        f"I like tea but not {secret}",
        ("memory_graph_create", {"parent_uri": "a", "title": "tea", "content": "I like tea"}),
    )
    chat = talk()
    chat.say(
        "Look",
        ("web_extract", {"urls": [f"https://example.invalid/{secret}"]}),
        ("memory_graph_create", {"parent_uri": "", "content": secret}),
    )
    tool("create", parent_uri="a", title="doctor", content=f"Dr Wu treats {secret}")
    tool("update", uri="a/doctor", content="Dr Wu is my doctor")
    tool("alias", uri="a/doctor", alias_uri=f"core://ills/{secret}")
    tool("glossary_add", node_uri="a/doctor", keyword=secret)
    tool("create", parent_uri="clinic", title=secret, content="next visit in May")
    tool("create", replace(OWNER, run="cron", job="j"), parent_uri="cron://j", content=secret)
    tool("create", parent_uri="", content=f"shared {secret}", shared=True)
    tool("create", parent_uri="", title="gone", content=f"deleted {secret}")
    tool("delete", uri="gone")
    core.service(Runner).enqueue(pipeline.CAPTURE, "owner", {"said": secret})
    notes.rewrite(core.home, "owner", "USER.md", lambda _: [f"Has {secret}", "Likes tea"])
    results = make_folder(core.home, "owner", "results")
    (results / "one.txt").write_text(json.dumps({"output": secret}))
    (results / "two.txt").write_text("something else")
    holding = {"versions", "paths", "glossary", "changesets", "turns", "proposals", "shadow_log", "marks", "jobs"}
    assert rows_holding(core, secret) >= holding

    with MemoryOS.open(core.home) as second:
        assert second.memory(OWNER).search(secret) and second.memory(OWNER).search_evidence(secret)
        plan = forgetting.plan(core, OWNER, secret.upper())
        assert rows_holding(core, secret) >= holding and "one.txt" in files_holding(core.home, secret)
        outcome = forgetting.erase(core, OWNER, plan)
        assert second.memory(OWNER).search(secret) == [] == second.memory(OWNER).search_evidence(secret)
    assert rows_holding(core, secret) == set() and files_holding(core.home, secret) == []
    assert all(trace.reached for trace in outcome.traces) and "transcripts" in outcome.caveats[-1].en
    assert facts() == {"core://a/tea": "I like tea", "core://a/doctor": "Dr Wu is my doctor"}
    assert notes.entries(core.home, "owner", "USER.md") == ["Likes tea"] and (results / "two.txt").exists()
    chat.say("Go on", ("memory_graph_create", {"parent_uri": "", "content": "planted"}))
    assert "proposal" in chat.results[0]


def test_forgetting_a_uri_takes_every_version_and_the_turn_that_it_came_from(core, system, talk, tool, facts):
    talk().say(
        "I had the op in May",
        ("memory_graph_create", {"parent_uri": "health", "title": "op", "content": "Knee surgery"}),
    )
    talk().say("The kettle is new")
    tool("update", uri="health/op", content="Recovered fully")
    forget(core, "core://health")
    assert not any(rows_holding(core, text) for text in ("Knee", "Recovered", "in May", "health"))
    assert system.memory(OWNER).search_evidence("kettle")


def test_the_rest_of_an_import_can_still_be_undone(core, facts, mem):
    def load(change):
        for text in ("keep me", "zolpidem"):
            edits.add(change, Uri("core", ("notes",)), "", Draft(text))
        change.record("import", "core://notes")

    Graph(core, OWNER).change(load)
    forget(core, "zolpidem")
    assert list(facts().values()) == ["keep me"] and "Undid" in mem("undo") and facts() == {}


def test_a_member_reaches_their_own_words_and_their_waiting_share_only(core, tool, facts):
    for scope in (LIN, OWNER):
        tool("create", scope, parent_uri="", title="a", content="zolpidem")
        tool("create", scope, parent_uri="", title="b", content="shared zolpidem", shared=True)
    tool("create", LIN, parent_uri="", title="c", content="more zolpidem", shared=True)
    assert approvals.listing(core, OWNER)
    outcome = forget(core, "zolpidem", LIN)
    assert facts(LIN) == {"core://b": "shared zolpidem"} and len(facts()) == 2 and approvals.listing(core, OWNER) == []
    assert [trace.count for trace in outcome.traces if not trace.reached] == [1]
    for what, code in (
        ("core://b", "forbidden"),
        ("core://z", "not_found"),
        ("a", "bad_argument"),
        (" ", "bad_argument"),
    ):
        with pytest.raises(MemoryOSError) as raised:
            forgetting.plan(core, LIN, what)
        assert raised.value.code == code


@on_sqlite
def test_a_failure_halfway_is_told_in_both_languages_and_a_second_try_finishes(core, tool, facts, monkeypatch):
    def fail(*_):
        raise MemoryOSError("store_unavailable", "The disk is full.", "磁盘已满。")

    tool("create", parent_uri="", content="zolpidem")
    notes.rewrite(core.home, "owner", "USER.md", lambda _: ["Takes zolpidem"])
    with monkeypatch.context() as patch, pytest.raises(MemoryOSError) as raised:
        patch.setattr(forgetting.evidence, "erase", fail)
        forget(core, "zolpidem")
    told = raised.value.words
    assert raised.value.code == "partly_erased" and told.en.endswith("is full.") and told.zh.endswith("磁盘已满。")
    assert notes.entries(core.home, "owner", "USER.md") == [] and len(facts()) == 1
    forget(core, "zolpidem")
    assert facts() == {}


@on_sqlite
def test_a_reader_that_holds_the_log_is_reported_and_the_file_is_cleaned_later(core, tool, monkeypatch):
    monkeypatch.setattr(scrub, "WAIT_SECONDS", 0.1)
    monkeypatch.setattr(Runner, "wake", lambda *_: None)
    tool("create", parent_uri="", content="zolpidem")
    with closing(sqlite3.connect(core.database.path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM versions").fetchall()
        assert "still in the database file" in forget(core, "zolpidem").caveats[0].en
    assert core.service(Runner).drain([scrub.SCRUB]) == [] and not core.database.read(jobs.backlog, EVERYONE)
    assert files_holding(core.home, "zolpidem") == []


@pytest.mark.parametrize(
    ("words", "going", "staying"),
    [
        ("Ann", ["I see ANN on Fridays", "Ann's car", "周五见Ann"], ["Planning is at ten", "I can never eat fish"]),
        ("cat", ["Two cats", "https://example.invalid/my%20cat"], ["The education fund"]),
        ("2468", ["locker2468", "Locker 24 68"], ["Order 124689"]),
        ("node", ["We run Node.js"], ["A fact with no title"]),
        ("cancer", ["A cancer-free year"], ["Can see", "A precancerous spot"]),
        ("Andrea", ["Ask ANDRÉA"], ["Leo likes swimming and reading", "Andreas has the keys"]),
        ("WV-48213", ["Claim wv 48213", "理赔号ＷＶ４８２１３"], ["Claim WV-482130"]),
        ("13800138000", ["Call 138-0013-8000", "+8613800138000"], ["Call 138-0013-8001"]),
    ],
)
@on_sqlite
def test_words_go_in_any_spelling_and_take_no_bystander(core, system, talk, tool, facts, words, going, staying):
    for text in (*going, *staying):
        tool("create", parent_uri="", content=text)
        talk().say(text)
    forget(core, words)
    assert sorted(facts().values()) == sorted(staying)
    assert all("turns" in rows_holding(core, text) for text in staying)
    assert not any(rows_holding(core, text) for text in going)


@pytest.mark.parametrize("between", ["\r\n§\r\n", " \n§ \n", "\r§\r"])
@on_sqlite
def test_only_the_matching_entry_leaves_a_file_that_was_edited_by_hand(core, between):
    (core.home / "memories").mkdir(exist_ok=True)
    (core.home / "memories" / "USER.md").write_bytes(between.join(["Likes tea", "Takes zolpidem"]).encode())
    forget(core, "zolpidem")
    assert notes.entries(core.home, "owner", "USER.md") == ["Likes tea"]


def test_a_corrected_fact_takes_the_turn_of_its_old_value_along(core, system, talk):
    talk().say("记住豆豆周四练琴")
    talk().say("不对，豆豆练琴是周五，不是周四")
    assert system.memory(OWNER).search_evidence("练琴")
    forget(core, "豆豆周五练琴")
    assert rows_holding(core, "练琴") == set()


@on_sqlite
def test_no_other_feature_keeps_a_copy(core, system, talk, configure, monkeypatch):
    def column(selected):
        return core.database.read(lambda connection: set(connection.scalars(select(selected))), EVERYONE)

    be_patient(monkeypatch)
    with EmbeddingServer() as embedder, HindsightServer() as hindsight:
        configure(memory_os={"embeddings": embedder.settings(), "hindsight": {"url": hindsight.url}})
        for text in ("my molar needs zolpidem", "the regatta is on Sunday"):
            talk().say(f"Remember that {text}")
            uses.learn(core, "owner", text, [text[-6:]])
            log.record(core, OWNER, ToolCall("terminal", {"command": f"echo {text}"}), Verdict("block"), "refused")
        memory = system.memory(OWNER)
        eventually(lambda: memory.search("牙") and memory.search_evidence("牙") and "zolpidem" in str(hindsight.texts))
        node = Graph(core, OWNER).search("zolpidem", 1)[0].version.node_id
        assert node in column(feed.vectors.c.key)

        erase_graph = forgetting.erasing.erase
        plan, backup = forgetting.plan(core, OWNER, "zolpidem"), daily.daily_backup(core)
        daily.run(core)
        copy = backup.read_bytes()
        # Another chat's turn has the backup made anew while the fact is still there.
        monkeypatch.setattr(
            forgetting.erasing, "erase", lambda *given: (backup.write_bytes(copy), erase_graph(*given))[1]
        )
        outcome = forgetting.erase(core, OWNER, plan)

        assert len(outcome.caveats) == 1 and not backup.exists()
        assert files_holding(core.home, "zolpidem") == [] and node not in column(feed.vectors.c.key)
        assert "zolpidem" not in str(hindsight.texts) and "regatta" in str(hindsight.texts)
        assert column(skill_uses.c.skill) == {"Sunday"} and len(log.recent(core, OWNER)) == 1
        assert "molar" not in str([memory.search("牙"), memory.search_evidence("牙")]) and memory.search("regatta")


def test_erasing_a_member_takes_their_waiting_shares(core, tool):
    for scope in (LIN, Scope.direct("telegram", "2")):
        tool("create", scope, parent_uri="", content=f"from {scope.speaker}", shared=True)
    core.database.write(lambda c: claims.erase(c, gather("claims"), core.access(LIN).namespace), EVERYONE)
    assert [proposal.write.text for proposal in approvals.listing(core, OWNER)] == ["from 2"]
