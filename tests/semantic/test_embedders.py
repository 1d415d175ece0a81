import shutil
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import LocalEntryNotFoundError

from hermes_memory_os import MemoryOSError, Scope
from hermes_memory_os.base.deadlines import Deadline
from hermes_memory_os.dispatch import features
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.recall.settings import RecallSettings
from hermes_memory_os.search.breaker import Breaker
from hermes_memory_os.semantic.model import model_of
from hermes_memory_os.semantic.searching import ask

SMALL_MODEL = "Xenova/all-MiniLM-L6-v2"


def closeness(system, query, texts):
    model = model_of(system._core)
    return model.meaning(query).closeness(model.passages(texts)).tolist()


def meaning(system, text="a"):
    """What a search gets."""
    return ask(system._core, text).meaning


def test_without_a_provider_there_is_no_model(plain, plain_home):
    assert meaning(plain) is None
    (plain_home / "config.yaml").write_text("memory_os: {embeddings: {provider: off}}")
    assert model_of(plain._core) is None


@pytest.mark.usefixtures("internet")
def test_a_hub_model_and_a_copy_in_a_folder_tell_related_from_unrelated(plain, plain_home, embed_with):
    texts = ["My molar has been aching", "The invoice is due in March", "word " * 3000]
    embed_with(provider="local", model=SMALL_MODEL)
    from_hub = closeness(plain, "toothache", texts)
    assert from_hub[0] > 0.35 > 0.2 > max(from_hub[1:])

    (plain_home / "model").mkdir()
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        shutil.copy(hf_hub_download(SMALL_MODEL, name), plain_home / "model" / Path(name).name)
    embed_with(provider="local", model="model")
    assert closeness(plain, "toothache", texts) == pytest.approx(from_hub, abs=0.02)


@pytest.mark.usefixtures("internet")
def test_a_download_that_an_outage_cuts_short_is_not_taken_for_the_model(plain, embed_with, monkeypatch):
    def download(model, name):
        if name == "1_Pooling/config.json":
            raise LocalEntryNotFoundError("Check your connection") from ConnectionError()
        return hf_hub_download(model, name)

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    embed_with(provider="local", model=SMALL_MODEL)
    with pytest.raises(MemoryOSError, match="Check your connection"):
        plain.reindex()
    monkeypatch.setattr("huggingface_hub.hf_hub_download", hf_hub_download)
    assert closeness(plain, "a", ["a"]) == pytest.approx([1], abs=0.05)


@pytest.mark.parametrize("files", [{}, {"tokenizer.json": "{", "model.onnx": "junk"}])
def test_a_folder_without_a_model_is_named_in_the_error(plain, plain_home, embed_with, files):
    (plain_home / "broken").mkdir()
    for name, text in files.items():
        (plain_home / "broken" / name).write_text(text)
    embed_with(provider="local", model="./broken")
    with pytest.raises(MemoryOSError, match="broken cannot be used"):
        model_of(plain._core).passages(["a"])
    assert meaning(plain) is None


def test_an_endpoint_gets_the_key_and_prefixes_but_no_secret(plain, plain_home, embed_with, server):
    (plain_home / ".env").write_text("EMBEDDING_KEY=key-for-tests\n")
    embed_with(**server.settings(api_key="${EMBEDDING_KEY}", query_prefix="q: ", passage_prefix="p: "))
    near, far = closeness(plain, "帆船 password=hunter22", ["the regatta", "a molar"])
    assert near == pytest.approx(1) and abs(far) < 0.4
    assert {"p: the regatta", "q: 帆船 password=[REDACTED]"} <= set(server.texts)
    assert {request[3] for request in server.requests} == {"Bearer key-for-tests"}

    server.status = 401
    with pytest.raises(MemoryOSError, match="HTTP 401") as refusal:
        model_of(plain._core).passages(["a"])
    assert "key-for-tests" not in str(refusal.value)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"provider": "onxx"}, "must be off, local or openai"),
        ({"provider": "openai", "model": "m", "url": "127.0.0.1/v1"}, "embeddings.url must be a URL"),
        ({"provider": "openai", "url": "http://127.0.0.1/v1"}, "must name the endpoint's model"),
    ],
)
def test_bad_settings_name_their_key(plain, embed_with, settings, cause):
    embed_with(**settings)
    with pytest.raises(MemoryOSError, match=cause):
        model_of(plain._core)
    assert meaning(plain) is None


def test_a_failing_endpoint_is_left_alone_until_the_pause_is_over(plain, embed_with, server, patient):
    embed_with(**server.settings())
    server.status = 503
    assert [meaning(plain) for _ in range(10)] == [None] * 10
    assert len(server.requests) == Breaker.FAILURES
    server.status = 200
    model_of(plain._core)._breaker._again_at = 0
    assert meaning(plain)


def test_a_silent_endpoint_is_asked_once(plain, embed_with, server):
    embed_with(**server.settings())
    server.silent = True
    assert meaning(plain) is None
    assert model_of(plain._core).start("a", Deadline(60)) is None


def test_a_typed_search_gives_a_slow_endpoint_the_extra_wait_too(plain, configure, server, monkeypatch):
    monkeypatch.setattr("hermes_memory_os.search.settings.WAIT_SECONDS", 0)
    configure(embeddings=server.settings(), recall={"extra_wait_seconds": 59, "timeout_seconds": 60})
    assert meaning(plain)


def test_the_wait_for_a_server_ends_before_the_turn_gives_up_on_recall():
    waits = [RecallSettings(extra_wait_seconds=10, timeout_seconds=limit).wait_seconds for limit in (60, 5, 1)]
    assert waits == pytest.approx([10.7, 4, 0.7])


def test_another_package_can_supply_an_embedder_and_words_still_find_if_it_raises(plain, embed_with):
    class ByLength:
        name = "by-length"

        def load(self):
            pass

        def embed(self, texts):
            return np.eye(64)[[len(text) % 64 for text in texts]]

    class Plugin:
        @hookimpl
        def embedder(self, provider):
            return ByLength() if provider == "length" else None

    embed_with(provider="length")
    features().register(plugin := Plugin())
    try:
        same, other = closeness(plain, "abc", ["xyz", "wxyz"])
        plain.memory(Scope.owner()).create("", "The regatta is on Sunday")
        ByLength.load = ByLength.embed = lambda *_: 1 / 0
        assert all("Sunday" in plain.memory(Scope.owner()).context_for("regatta") for _ in ("loading", "embedding"))
    finally:
        features().unregister(plugin)
    assert same == pytest.approx(1) and other <= 0
