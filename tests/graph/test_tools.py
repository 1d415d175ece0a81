"""The 14 tools, on both databases."""

import json
from datetime import timedelta

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.evidence import store
from hermes_memory_os.evidence.store import Row
from hermes_memory_os.graph import upkeep
from hermes_memory_os.storage.schema import now

LIN = Scope.direct("telegram", "41001")
PIANO = "core://family/piano"


@pytest.fixture
def piano(tool):
    return tool("create", parent_uri="core://family", title="piano", content="豆豆周四练琴")


def found(tool, query, **arguments):
    return [hit["uri"] for hit in tool("search", query=query, **arguments)["results"]]


def test_results_have_the_keys_that_prompts_for_the_overlay_expect(tool, piano, monkeypatch):
    def has(result, keys):
        assert set(keys.split()) <= result.keys(), result

    has(piano, "node_uuid memory_id domain path uri name priority")
    has(
        tool("read", uri=PIANO),
        "node_uuid memory_id content domain path uri name priority disclosure aliases created_at",
    )
    has(tool("update", uri=PIANO, content="豆豆周六练琴"), "node_uuid memory_id domain path uri updated")
    has(listing := tool("list", uri="family"), "parent namespace children")
    has(listing["children"][0], "node_uuid name priority disclosure domain path uri content_snippet has_memory")
    has(search := tool("search", query="练琴"), "query namespace count results")
    has(search["results"][0], "domain path uri name snippet priority disclosure score")
    has(tool("alias", uri=PIANO, alias_uri="music"), "node_uuid original alias")
    has(tool("glossary_add", keyword="Doudou", node_uri=PIANO), "keyword node_uuid status")
    has(tool("glossary_scan", content="doudou")["matches"][0], "keyword node_uuid context position")
    has(tool("recall")["recalled"][0], "node_uuid name uri content_snippet priority stale_days weight")
    has(orphan := tool("orphans")["orphans"][0], "id content_snippet created_at deprecated migrated_to category")
    has(orphan["migration_target"], "id paths content_snippet")
    has(tool("random"), "node_uuid uri priority last_accessed_at")
    monkeypatch.setattr(upkeep, "now", lambda: now() + timedelta(days=99))
    stale = tool("diagnostics")["stale_nodes"][0]
    has(stale, "uuid uri created_at last_accessed_at stale_days threshold_days priority memory_id")
    has(tool("purge", memory_id=piano["memory_id"]), "deleted_memory_id chain_repaired_to node_gc")
    has(tool("delete", uri=PIANO), "deleted uri")
    assert tool("delete", uri=PIANO)["deleted"] is False


def test_missing_parents_are_made_and_can_later_hold_text(tool):
    tool("create", parent_uri="项目://a/b", title="c", content="leaf")
    assert [(child["uri"], child["has_memory"]) for child in tool("list", domain="项目")["children"]] == [
        ("项目://a", False)
    ]
    assert tool("read", uri="项目://a/b")["content"] == ""
    assert tool("create", parent_uri="项目://", title="a", content="top")["created"]
    assert tool("update", uri="项目://a/b", content="middle")["updated"]
    assert [tool("read", uri=f"项目://{path}")["content"] for path in ("a", "a/b", "a/b/c")] == [
        "top",
        "middle",
        "leaf",
    ]


def test_a_taken_uri_changes_nothing_and_names_the_update_call(tool, piano):
    refused = tool("create", parent_uri="family", title="piano", content="something else")
    assert refused["code"] == "uri_taken"
    assert "memory_graph_update" in refused["error"]
    assert tool("read", uri=PIANO)["content"] == "豆豆周四练琴"


def test_an_exact_repeat_is_a_no_op_but_the_same_words_elsewhere_are_a_new_fact(tool, piano):
    for title in ("piano", ""):
        again = tool("create", parent_uri="family", title=title, content=" 豆豆周四练琴\r\n")
        assert (again["memory_id"], again["created"]) == (piano["memory_id"], False)
    assert tool("update", uri=PIANO, content="豆豆周四练琴")["updated"] is False
    assert tool("create", parent_uri="school", content="豆豆周四练琴")["uri"] == "core://school/豆豆练琴"


def test_a_near_duplicate_is_saved_and_names_the_similar_fact(tool, piano):
    near = tool("create", parent_uri="family", content="豆豆每周四练琴")
    assert (near["created"], near["similar"]) == (True, [PIANO])
    assert "similar" not in tool("create", parent_uri="family", content="豆豆对花生过敏")


def test_an_alias_leads_to_the_fact_and_its_children_and_can_go_alone(tool, piano):
    assert tool("alias", uri=PIANO, alias_uri="hobbies/music")["alias"] == "core://hobbies/music"
    assert tool("read", uri="hobbies/music")["aliases"] == [PIANO, "core://hobbies/music"]
    assert tool("create", parent_uri="hobbies/music", title="fee", content="200")["uri"] == f"{PIANO}/fee"
    assert tool("list", uri="hobbies/music")["children"][0]["uri"] == f"{PIANO}/fee"
    assert found(tool, "hobbies") == [PIANO]
    assert tool("alias", uri=f"{PIANO}/fee", alias_uri="hobbies/music")["code"] == "uri_taken"

    assert tool("delete", uri="hobbies/music")["facts_removed"] == 0
    assert tool("read", uri=PIANO)["aliases"] == [PIANO]
    assert found(tool, "hobbies") == []


def test_a_deleted_subtree_leaves_search_at_once_and_comes_back_whole(tool, piano):
    tool("create", parent_uri="core://familyx", content="邻居也练琴")
    tool("alias", uri=PIANO, alias_uri="music")
    tool("glossary_add", keyword="小豆", node_uri=PIANO)
    assert tool("delete", uri="family")["facts_removed"] == 1
    assert found(tool, "练琴") == ["core://familyx/邻居练琴"]
    assert tool("read", uri="music")["code"] == "not_found"
    assert tool("glossary_scan", content="小豆")["count"] == 0
    assert tool("diagnostics")["orphaned_nodes"] == [{"uuid": piano["node_uuid"], "uri": PIANO}]

    assert tool("delete", uri="family", restore=True)["restored"]
    assert tool("read", uri="music")["node_uuid"] == piano["node_uuid"]
    assert found(tool, "小豆") == [PIANO]
    assert tool("delete", uri="family", restore=True)["code"] == "nothing_to_undo"


def test_a_restore_never_overwrites_a_newer_fact(tool, piano):
    tool("delete", uri=PIANO)
    tool("create", parent_uri="family", title="piano", content="newer")
    assert tool("delete", uri=PIANO, restore=True)["code"] == "undo_conflict"
    assert tool("read", uri=PIANO)["content"] == "newer"


def test_versions_are_linked_and_purge_repairs_the_chain(tool, piano):
    first, second, third = piano, *(tool("update", uri=PIANO, content=text) for text in ("周五", "周六"))
    history = tool("read", uri=PIANO, history=True)["history"]
    assert [(old["content"], old.get("migrated_to")) for old in history] == [
        ("周六", None),
        ("周五", third["memory_id"]),
        ("豆豆周四练琴", second["memory_id"]),
    ]
    assert tool("purge", memory_id=third["memory_id"])["code"] == "still_current"
    assert tool("purge", memory_id=second["memory_id"])["chain_repaired_to"] == third["memory_id"]
    (orphan,) = tool("orphans")["orphans"]
    assert (orphan["category"], orphan["migration_target"]["id"]) == ("deprecated", third["memory_id"])

    tool("delete", uri=PIANO)
    assert tool("read", uri=PIANO, history=True)["deleted"]
    assert [tool("purge", memory_id=old["memory_id"])["node_gc"] for old in (first, third)] == [False, True]
    assert tool("read", uri=PIANO, history=True)["code"] == "not_found"
    assert "purged" in tool("delete", uri=PIANO, restore=True)["error"]


def test_as_of_gives_the_text_of_that_time(tool, piano):
    before_update = now().isoformat()
    tool("update", uri=PIANO, content="豆豆周六练琴")
    before_delete = now().isoformat()
    tool("delete", uri=PIANO)
    assert tool("read", uri=PIANO, as_of=before_update)["content"] == "豆豆周四练琴"
    assert tool("read", uri=PIANO, as_of=before_delete)["content"] == "豆豆周六练琴"
    assert {tool("read", uri=PIANO, as_of=when)["code"] for when in ("2001-01-01", now().isoformat())} == {"not_found"}


def test_an_end_date_is_the_end_of_that_day_in_the_profiles_time_zone(tool, home):
    with (home / "config.yaml").open("a") as config:
        config.write("timezone: Asia/Shanghai\n")
    saved = tool("create", parent_uri="", title="pass", content="gym pass", valid_until="2099-03-31")
    assert saved["valid_until"] == "2099-03-31T23:59:59+08:00"
    assert "valid_until" in tool("update", uri="pass", content="pool pass")
    assert "valid_until" not in tool("update", uri="pass", content="pool pass", valid_until="")


def test_an_expired_fact_is_marked_and_ranks_last_until_it_gets_new_text(tool):
    tool("create", parent_uri="", title="old", content="gym pass", valid_until="2001-01-01")
    tool("create", parent_uri="", title="new", content="the gym is closed on Mondays and holidays")
    assert found(tool, "gym pass") == ["core://new", "core://old"]
    assert tool("read", uri="old")["expired"]
    assert [item["name"] for item in tool("recall")["recalled"]] == ["new"]
    assert "expired" not in tool("update", uri="old", content="gym pass, renewed")


def test_a_higher_priority_is_more_important_everywhere(tool, monkeypatch):
    for title, priority in (("k", 0), ("m", 9), ("n", 1)):
        tool("create", parent_uri="", title=title, content="same words", priority=priority)
    order = ["core://m", "core://n", "core://k"]
    assert found(tool, "words") == order
    assert [child["uri"] for child in tool("list")["children"]] == order
    assert [item["uri"] for item in tool("recall")["recalled"]] == order
    assert [tool("random")["uri"] for _ in range(20)].count("core://m") > 10
    monkeypatch.setattr(upkeep, "now", lambda: now() + timedelta(days=8))
    assert [node["uri"] for node in tool("diagnostics")["stale_nodes"]] == order[:2]


def test_recall_moves_on_to_facts_that_it_has_not_brought_up(tool):
    for text in "ab":
        tool("create", parent_uri="", title=text, content=text)
    assert [tool("recall", limit=1)["recalled"][0]["name"] for _ in range(3)] == ["a", "b", "a"]


def test_diagnostics_and_list_cope_with_a_crowded_parent(tool):
    for number in range(11):
        tool("create", parent_uri="many", content=f"item {number}")
    assert [(node["uri"], node["child_count"]) for node in tool("diagnostics")["crowded_nodes"]] == [
        ("core://many", 11)
    ]
    page = tool("list", uri="many", offset=9)
    assert (len(page["children"]), page["total"]) == (2, 11)


def test_a_domain_filters_search_and_is_no_namespace(tool):
    for domain in ("core", "owner", "shared"):
        tool("create", LIN, parent_uri="", title="x", content="kettle", domain=domain)
    assert found(tool, "kettle", scope=LIN, domain="shared") == ["shared://x"]
    assert tool("list", LIN)["domains"] == ["core", "owner", "shared"]
    assert found(tool, "kettle") == []


def test_disclosure_is_searched(tool):
    tool("create", parent_uri="", title="nuts", content="豆豆对花生过敏", disclosure="when ordering takeaway")
    assert found(tool, "takeaway") == ["core://nuts"]


def test_the_glossary_finds_whole_keywords_in_any_width_case_or_script(tool, piano):
    for keyword in (" AI ", "练琴"):
        assert tool("glossary_add", keyword=keyword, node_uri=PIANO)["status"] == "added"
    assert tool("glossary_add", keyword="ai", node_uri=PIANO)["status"] == "already_exists"
    text = "ﬁ she said 用ＡＩ陪練琴, ai"
    matches = tool("glossary_scan", content=text)["matches"]
    assert [(match["keyword"], match["position"]) for match in matches] == [("ai", 12), ("练琴", 15)]


def test_everyone_reads_shared_facts_and_only_the_owner_changes_them(tool):
    first = tool("create", parent_uri="home", title="wifi", content="old network", shared=True)
    assert tool("update", uri="home/wifi", content="x")["code"] == "is_shared"
    tool("update", uri="home/wifi", content="network bamboo", shared=True)

    assert found(tool, "bamboo", scope=LIN) == ["core://home/wifi"]
    assert tool("read", LIN, uri="home/wifi")["shared"]
    for shared in (False, True):
        assert tool("update", LIN, uri="home/wifi", content="x", shared=shared)["code"] == "forbidden"
        assert tool("delete", LIN, uri="home/wifi", shared=shared)["code"] == "forbidden"
    assert tool("read", LIN, uri="home/wifi", history=True)["code"] == "forbidden"
    assert (tool("orphans", LIN)["count"], tool("orphans")["count"]) == (0, 1)
    assert tool("purge", LIN, memory_id=first["memory_id"])["code"] == "not_found"
    assert tool("read", Scope.room("telegram", "-1", speaker="41001"), uri="home/wifi")["code"] == "not_found"

    tool("create", LIN, parent_uri="home", title="wifi", content="my own")
    assert [tool("read", LIN, uri="home/wifi", shared=s)["content"] for s in (False, True)] == [
        "my own",
        "network bamboo",
    ]


def test_the_system_views_show_the_callers_own_graph(tool, piano):
    tool("create", parent_uri="rules://", content="Answer briefly")
    tool("glossary_add", keyword="小豆", node_uri=PIANO)

    def view(path):
        return tool("read", uri=f"system://{path}")["content"]

    assert view("boot").index("Answer briefly") < view("boot").index("豆豆周四练琴")
    assert "Answer briefly" in view("recent/1")
    assert PIANO not in view("recent/1")
    assert PIANO in view("index/core")
    assert "rules://" not in view("index/core")
    assert view("glossary") == f"- 小豆 -> {PIANO}"
    assert json.loads(view("stats"))["memories_active"] == 2
    assert json.loads(view("tree"))[0] == {"name": "family", "uri": "core://family", "snippet": "", "children_count": 1}
    assert json.loads(view("random/core"))["uri"] == PIANO
    assert json.loads(view("diagnostic/core"))["stale_nodes"] == []
    assert view("version").startswith("hermes-memory-os 0.")
    assert "system://boot" in view("nonsense")


def test_a_shown_id_or_node_uuid_is_read_only_by_whoever_may_read_the_fact(tool):
    first = tool("create", parent_uri="home", title="kettle", content="The kettle is blue")
    tool("update", uri="home/kettle", content="The kettle is red")
    stranger = Scope.direct("telegram", "2")
    for name in (f"#{first['memory_id']}", f"[#{first['memory_id']}, 2026-03-01]", first["node_uuid"].upper()):
        read = tool("read", uri=name, history=True)
        assert (read["uri"], read["content"], len(read["history"])) == ("core://home/kettle", "The kettle is red", 2)
        refused = tool("read", stranger, uri=name)
        assert refused["code"] == "not_found" and "kettle" not in refused["error"]
    (folder,) = tool("list")["children"]
    assert tool("read", uri=folder["node_uuid"])["uri"] == "core://home"
    assert tool("read", stranger, uri=folder["node_uuid"])["code"] == "not_found"
    tool("delete", uri="home/kettle")
    assert {tool("read", uri=name)["code"] for name in (first["node_uuid"], "#0", "#" + "9" * 30)} == {"not_found"}


def test_a_shared_fact_is_read_by_its_id_even_where_ones_own_has_its_uri(tool):
    lin = Scope.direct("telegram", "1")
    old = tool("create", parent_uri="home", title="wifi", content="The wifi is Attic", shared=True)
    tool("update", uri="home/wifi", content="The wifi is Cellar", shared=True)
    tool("create", lin, parent_uri="home", title="wifi", content="My hotspot is Pocket")
    assert tool("read", lin, uri=f"#{old['memory_id']}")["content"] == "The wifi is Cellar"
    assert tool("read", lin, uri=f"#{old['memory_id']}", history=True)["code"] == "forbidden"


def test_a_search_quotes_what_was_said_and_replies_about_outside_content_only_on_request(system, tool):
    said = Row("s", "0", "person", "Lin", "owner", "someone ought to descale the old kettle this week", now())
    replies = [Row("t", f"{n}", "assistant", "", "owner", "kettle", now(), outside=True) for n in range(1, 30)]
    system._core.database.write(lambda connection: store.put(connection, "owner", [said, *replies]), "owner")
    assert [one["quotation"] for one in tool("search", query="kettle")["quotations"]] == [said.text]
    assert any(one.get("outside") for one in tool("search", query="kettle", evidence=True)["quotations"])
    assert "quotations" not in tool("search", query="kettle", evidence=False)
