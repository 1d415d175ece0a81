import sqlite3
from contextlib import closing

import pytest

from hermes_memory_os import Scope
from tests.rig.script import call, create, graph, hand_in_hand, results_in
from tests.rig.sentences import fill, sentences
from tests.rig.telegram import PIXEL

FACT = "周宁把NAS备份改到了周六"


@pytest.mark.parametrize("stored", [1, 3, 1000])
def test_a_related_question_in_a_new_process_gets_the_fact_and_arithmetic_gets_none(hermes, stored):
    # These facts name days of the week, so any first turn would get some of them as its agenda.
    hermes.configure(memory_os={"recall": {"agenda_chars": 0}})
    with hermes.open() as system:
        fill(system, Scope.owner(), sentences(stored - 1))
    hermes.once("记一下备份的安排", model_calls=[create(FACT, "core://home", title="nas")])

    first = hermes.once("备份是哪天来着？")
    assert FACT in first.block
    assert "core://home/nas [#" in first.block

    unrelated = hermes.chat("17×23 是多少")
    assert "core://home (1)" in unrelated.block, "the first turn has the index"
    assert "[#" not in unrelated.request_text

    later = hermes.chat("NAS 什么时候备份？", resume=True)
    assert len(later.requests[0].texts("user")) == 2
    assert FACT in later.block
    assert "core://home (1)" not in later.block


def test_a_created_fact_is_the_top_hit_until_it_is_deleted(hermes):
    with hermes.open() as system:
        fill(system, Scope.owner(), sentences(50))
    steps = [
        create(FACT, "core://home", title="nas"),
        graph("search", query="周六备份"),
        graph("delete", uri="core://home/nas"),
        graph("search", query="周六备份"),
        graph("read", uri="core://home/nas"),
    ]
    created, found, deleted, found_again, read = hermes.once("tidy up", model_calls=steps).tool_results
    assert created["uri"] == found["results"][0]["uri"] == "core://home/nas"
    assert deleted["deleted"] is True
    assert "core://home/nas" not in [hit["uri"] for hit in found_again["results"]]
    assert read["code"] == "not_found"


def test_a_message_with_an_image_gets_its_recall_and_needs_the_wrap_only_on_older_versions(hermes):
    hermes.configure(model={"supports_vision": True}, agent={"image_input_mode": "native"})
    hermes.command("add", "core://home/nas", FACT)
    (hermes.folder / "screen.png").write_bytes(PIXEL)

    def ask():
        exchange = hermes.chat("这是备份的截图吗？", "--image", "screen.png", model_calls=[graph("list")])
        assert "image_url" in exchange.request_text
        return [request.texts("user")[-1].count(FACT) for request in exchange.requests]

    assert ask() == [1, 1]
    hermes.configure(memory_os={"wraps": {"image_turns": False}})
    assert ask() == ([1, 1] if hermes.install.at_least("0.21.0") else [0, 0])


def test_recall_goes_on_after_a_message_that_got_no_reply(hermes):
    """Hermes joins that message to the next one, and then loses its place in the conversation."""
    hermes.command("add", "core://home/nas", FACT)
    hermes.chat("备份是哪天？")
    with closing(sqlite3.connect(hermes.home / "state.db")) as state, state:
        state.execute("DELETE FROM messages WHERE role = 'assistant'")
    exchange = hermes.chat("NAS 什么时候备份？", resume=True, model_calls=[graph("list")])
    assert "备份是哪天？" in exchange.user_text
    assert ["".join(request.texts("user")).count(FACT) for request in exchange.requests] == [1, 1]


def test_a_subagent_recalls_and_writes_as_its_parent(hermes):
    hermes.command("add", "core://home/nas", FACT)
    report, wait = hand_in_hand()
    hermes.script.on("查一下备份时间", [create("备份盘放在书房", title="child"), report])
    exchange = hermes.once("备份盘放在书房", model_calls=[call("delegate_task", goal="查一下备份时间"), wait])
    child = [request for request in exchange.requests if "查一下备份时间" in request.texts("user")[0]]
    assert FACT in child[0].texts("user")[0]
    assert results_in(child[-1])[0]["uri"] == "core://notes/child"
    assert hermes.command("show", "core://notes/child")["content"] == "备份盘放在书房"


def test_with_a_corrupt_store_the_turn_goes_on_and_the_person_is_told(hermes):
    store = hermes.home / "memory-os" / "memory.db"
    store.write_bytes(b"not a database" * 1000)
    exchange = hermes.once("备份是哪天来着？", model_calls=[graph("search", query="备份")], then="不清楚")
    assert exchange.tool_results[0]["code"] == "store_unavailable"
    assert "不清楚" in exchange.reply
    assert exchange.reply.count("hermes-memory-os doctor") == 1
    assert store.read_bytes() == b"not a database" * 1000


@pytest.mark.newest_hermes
def test_a_process_that_a_chat_started_is_not_the_owner(hermes):
    hermes.command("add", "core://home/nas", FACT)
    assert FACT in hermes.once("备份是哪天来着？").block
    hermes.environment["HERMES_SESSION_PLATFORM"] = "telegram"
    exchange = hermes.once("备份是哪天来着？", model_calls=[graph("search", query="备份")])
    assert exchange.tool_results[0]["code"] == "no_identity"
    assert "memory_graph" not in str(exchange.requests[0].tool_names)
    assert FACT not in exchange.request_text


@pytest.mark.newest_hermes
def test_with_a_broken_dependency_the_owners_turn_goes_on(hermes):
    (plugin := hermes.home / "plugins" / "breaker").mkdir()
    (plugin / "plugin.yaml").write_text("name: breaker")
    (plugin / "__init__.py").write_text("import sys\ndef register(ctx): sys.modules['sqlalchemy'] = None")
    hermes.configure(plugins={"enabled": ["memory-os", "breaker"]})
    reply = hermes.once("hello", then="Still here").reply
    assert "Still here" in reply and "without memory" in reply
