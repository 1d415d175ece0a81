"""What a person notices of recall over several conversations."""

import pytest

from hermes_memory_os import Scope, Turn
from tests.rig.script import create, graph
from tests.rig.servers import EmbeddingServer, HindsightServer
from tests.rig.waiting import eventually


def test_other_words_something_said_once_a_move_and_a_follow_up(hermes):
    with hermes.open() as system:
        for text in ("Edit config.yaml only after a copy is made", "爸爸周六加班"):
            system.memory(Scope.owner()).create("core://notes", text)
    first = hermes.once("我住在苏州", model_calls=[create("用户住在苏州", "core://user", title="city")])
    assert "config.yaml" not in first.block
    move = graph("update", uri="core://user/city", content="用户住在宁波")
    assert "Edit config.yaml only" in hermes.once("改一下配置", model_calls=[move]).block
    assert "鞋柜" not in hermes.once("备用钥匙放在鞋柜第二层了").block

    later = hermes.chat("我住在哪里？备用钥匙放在哪？").block
    assert "用户住在宁波" in later and "苏州" not in later
    assert 'the user said: "备用钥匙放在鞋柜第二层了"' in later

    with hermes.open() as system:
        system.memory(Scope.owner()).create("core://notes", "豆豆的备用钥匙在书包里")
    assert "书包" in hermes.chat("那她的呢", resume=True).block


@pytest.mark.newest_hermes
def test_a_turn_recalls_through_each_server_and_goes_on_when_both_are_silent(hermes):
    with hermes.open() as system, EmbeddingServer() as embedder, HindsightServer() as hindsight:
        hermes.configure(memory_os={"embeddings": embedder.settings(), "hindsight": {"url": hindsight.url}})
        memory = system.memory(Scope.owner())
        memory.create("core://home", "The regatta is on Sunday")
        memory.record([Turn("1", "s", "", "The regatta needs a new sail"), Turn("2", "t", "", "My molar aches")])
        system.reindex()
        eventually(lambda: len(hindsight.texts) == 2)
        # On a loaded machine even a loopback answer can miss the usual deadline.
        hermes.configure(memory_os={"recall": {"extra_wait_seconds": 60, "timeout_seconds": 120}})
        hindsight.status = 503
        assert "is on Sunday" in hermes.once("帆船").block
        embedder.status, hindsight.status = 503, 200
        assert "My molar aches" in hermes.once("牙").block

        hermes.configure(memory_os={"recall": {"extra_wait_seconds": 0, "timeout_seconds": 20}})
        embedder.silent = hindsight.silent = True
        exchange = hermes.once("What did I say about the regatta?")
        assert "is on Sunday" in exchange.block and "needs a new sail" in exchange.block
        assert "without memory" not in exchange.reply + exchange.request_text
