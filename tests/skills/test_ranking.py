# audit: ignore-file[secret]
"""Learning, the embedder and the model that reranks."""

import json
import zlib

import numpy as np
import pytest

from hermes_memory_os import Scope
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.dispatch import features, gather
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.ports import Completion, Models
from hermes_memory_os.skills import selector, uses
from hermes_memory_os.storage import claims
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.erasure import Erasure
from tests.rig.stored import rows_of

LIN, LINS = Scope.direct("telegram", "1"), "user:telegram:1"


def test_what_is_learned_belongs_to_one_namespace_and_moves_and_goes_with_it(home, core, skill, choose):
    def apply(action, *names):
        return core.database.write(lambda connection: action(connection, gather("claims"), *names), EVERYONE)

    skill("hives")
    uses.learn(core, LINS, "the bees are swarming", ["hives", "uninstalled"])
    assert (choose("swarming", LIN), choose("swarming")) == (["hives"], [])
    assert "swarm" not in str(rows_of(core, LINS))
    apply(claims.merge, LINS, "owner")
    assert (choose("swarming", LIN), choose("swarming")) == ([], ["hives"])
    apply(claims.erase, "owner")
    assert choose("swarming") == []


def test_only_the_newest_requests_are_kept_and_a_forgotten_one_goes(home, core, skill, choose):
    skill("hives")
    for request in ("honey", *(f"frame number{place}" for place in range(uses.KEPT_PER_SKILL - 1)), "queen Beatrix"):
        uses.learn(core, "owner", request, ["hives"])
    assert (choose("honey"), choose("queen")) == ([], ["hives"])
    assert uses.forget(core, Erasure(("owner",), ("beatrix",), preview=True)) == 1
    assert choose("queen") == ["hives"]
    uses.forget(core, Erasure(("owner",), ("beatrix",)))
    assert (choose("queen"), choose("frame")) == ([], ["hives"])


def test_with_the_database_down_the_skills_own_words_still_count(skill, choose, configure):
    skill("tea", "Make tea")
    configure(memory_os={"database_url": "mysql://not-supported"})
    assert choose("tea") == ["tea"]


class Synonyms:
    """An embedder that knows a few words for the same thing."""

    name, SAME = "synonyms", (("tea", "oolong", "乌龙"), ("car", "sedan"), ("hive", "bee", "wasp"))

    def __init__(self):
        self.texts, self.broken = [], False

    @hookimpl
    def embedder(self, provider):
        return self if provider == "synonyms" else None

    def load(self):
        pass

    def embed(self, texts):
        self.texts += texts
        if self.broken:
            raise MemoryOSError("embedder_failed", "down")
        vectors = np.zeros((len(texts), 512), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            vector[:3] = [any(word in text for word in same) for same in self.SAME]
            vector[3 + zlib.crc32(text.encode()) % 509] = 0.3
        return vectors


@pytest.fixture
def embedder(configure):
    configure(memory_os={"embeddings": {"provider": "synonyms"}})
    features().register(plugin := Synonyms())
    yield plugin
    features().unregister(plugin)


def test_the_embedder_finds_a_skill_by_meaning_and_its_failure_leaves_the_words(embedder, core, skill, choose):
    skill("brew", "Make tea")
    skill("garage", "Service a car")
    assert choose("泡一壶乌龙") == ["brew"]
    uses.learn(core, "owner", "a bee got in", ["garage"])
    assert (choose("wasp"), choose("wasp", LIN)) == (["garage"], [])
    embedder.broken = True
    assert (choose("泡一壶乌龙"), choose("tea")) == ([], ["brew"])


def test_learning_stops_asking_an_embedder_that_keeps_failing_and_goes_by_words(embedder, core, skill, choose):
    skill("garage", "Service a car")
    embedder.broken = True
    for _ in range(10):
        uses.learn(core, "owner", "a bee got in", ["garage"])
    assert 0 < embedder.texts.count("a bee got in") < 10
    assert choose("bee") == ["garage"]


def test_a_new_process_embeds_only_the_skills_that_changed(embedder, skill, choose, plain_home):
    skill("brew", "Make tea")
    assert choose("oolong") == ["brew"]
    skill("garage", "Service a car")
    embedder.texts.clear()
    assert [choice.name for choice in selector.select(Core(plain_home), LIN, "oolong", 1)] == ["brew"]
    assert [text for text in embedder.texts if ":" in text] == ["garage: Service a car"]
    (plain_home / "memory-os" / "skill-vectors.npy").write_bytes(b"damaged")
    assert [choice.name for choice in selector.select(Core(plain_home), LIN, "sedan", 1)] == ["garage"]


class Reranker:
    def __init__(self):
        self.requests, self.answer = [], ""

    def complete(self, request):
        self.requests.append(request)
        if isinstance(self.answer, Exception):
            raise self.answer
        return Completion(self.answer, "scripted")


@pytest.fixture
def reranker(core, skill):
    for name in ("a", "b", "c"):
        skill(name, "Make tea", examples_positive=["put the kettle on"])
    skill("rules", load_policy="always")
    skill("unrelated")
    core.provide(Models, model := Reranker())
    return model


def test_the_reranker_is_opt_in_and_can_neither_drop_a_mandatory_skill_nor_bring_in_another(
    reranker, choose, configure
):
    lists = {"selected_skills": ["c", "unrelated"], "mandatory_skills": ["b"], "rejected_skills": ["a", "rules"]}
    reranker.answer = f"```json\n{json.dumps(lists | {'confidence': 0.9})}\n```"
    assert choose("tea") == ["rules!", "a", "b", "c"]
    configure(skill_routing={"semantic_reranker": {"enabled": True, "allow_network": False}})
    assert (choose("tea"), reranker.requests) == (["rules!", "a", "b", "c"], [])
    configure(skill_routing={"semantic_reranker": {"enabled": True}})
    assert choose("tea") == ["b!", "rules!", "c"]


@pytest.mark.parametrize(
    "answer",
    [
        MemoryOSError("model_timed_out", "late"),
        "no idea",
        '{"selected_skills": "c"}',
        '{"selected_skills": ["c"], "confidence": 0.6}',
    ],
)
def test_without_a_confident_answer_the_first_two_layers_stand(reranker, choose, configure, answer):
    configure(memory_os={"skill_reranker": {"enabled": True}})
    reranker.answer = answer
    assert choose("tea") == ["rules!", "a", "b", "c"]
    assert len(reranker.requests) == 1


def test_a_lower_bar_lets_a_less_confident_answer_count(reranker, choose, configure):
    configure(memory_os={"skill_reranker": {"enabled": True, "min_confidence": 0.6}})
    reranker.answer = '{"selected_skills": ["c"], "confidence": 0.6}'
    assert choose("tea")[:2] == ["rules!", "c"]


def test_the_overlays_keys_decide_what_is_sent_and_where(reranker, choose, configure, monkeypatch):
    message = "tea for lin@example.org, password: hunter2secret"
    monkeypatch.setenv("RERANK_KEY", "k")
    keys = {
        "enabled": True,
        "max_candidates": 2,
        "model": "small",
        "base_url": "http://127.0.0.1:1",
        "api_key": "${RERANK_KEY}",
    }
    configure(skill_routing={"semantic_reranker": keys})
    choose(message)
    configure(skill_routing={"semantic_reranker": keys | {"privacy_mode": "raw_opt_in", "include_examples": True}})
    choose(message)
    sanitized, raw = reranker.requests
    assert (sanitized.model, sanitized.api_key, sanitized.seconds) == ("small", "k", 3)
    assert len(json.loads(sanitized.text)["candidates"]) == 2
    for text, in_sanitized, in_raw in (("lin@", False, True), ("kettle", False, True), ("hunter2", False, False)):
        assert (text in sanitized.text, text in raw.text) == (in_sanitized, in_raw)
