import shutil
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download

from hermes_memory_os import MemoryOSError
from hermes_memory_os.core import features
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.search.waiting import Breaker, Deadline
from hermes_memory_os.semantic.model import closeness, model_of

SMALL_MODEL = "Xenova/all-MiniLM-L6-v2"


def test_without_a_provider_there_is_no_model(plain, plain_home):
    assert closeness(plain._core, "a", ["b"]) is None
    (plain_home / "config.yaml").write_text("memory_os: {embeddings: {provider: off}}")
    assert model_of(plain._core) is None


def test_a_hub_model_and_a_copy_in_a_folder_tell_related_from_unrelated(plain, plain_home, embed_with, patient):
    texts = ["My molar has been aching", "The invoice is due in March", "word " * 3000]
    embed_with(provider="local", model=SMALL_MODEL)
    model_of(plain._core).embedder.load()
    from_hub = closeness(plain._core, "toothache", texts)
    assert from_hub[0] > 0.35 > 0.2 > max(from_hub[1:])

    (plain_home / "model").mkdir()
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        shutil.copy(hf_hub_download(SMALL_MODEL, name), plain_home / "model" / Path(name).name)
    embed_with(provider="local", model="model")
    assert closeness(plain._core, "toothache", texts) == pytest.approx(from_hub, abs=0.02)


@pytest.mark.parametrize("files", [{}, {"tokenizer.json": "{", "model.onnx": "junk"}])
def test_a_folder_without_a_model_is_named_in_the_error(plain, plain_home, embed_with, files):
    (plain_home / "broken").mkdir()
    for name, text in files.items():
        (plain_home / "broken" / name).write_text(text)
    embed_with(provider="local", model="./broken")
    with pytest.raises(MemoryOSError, match="broken cannot be used"):
        model_of(plain._core).passages(["a"])
    assert closeness(plain._core, "a", ["b"]) is None


def test_an_endpoint_gets_the_key_and_prefixes_but_no_secret_and_no_text_twice(
    plain, plain_home, embed_with, server, patient
):
    (plain_home / ".env").write_text("EMBEDDING_KEY=key-for-tests\n")
    embed_with(**server.settings(api_key="${EMBEDDING_KEY}", query_prefix="q: ", passage_prefix="p: "))
    for _ in range(2):
        near, far = closeness(plain._core, "帆船 password=hunter22", ["the regatta", "a molar"])
        assert near == pytest.approx(1) and abs(far) < 0.4
    assert server.texts.count("p: the regatta") == 1
    assert server.texts.count("q: 帆船 password=[REDACTED]") == 2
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
    assert closeness(plain._core, "a", ["b"]) is None


def test_a_failing_endpoint_is_left_alone_until_the_pause_is_over(plain, embed_with, server, patient):
    embed_with(**server.settings())
    server.status = 503
    assert [closeness(plain._core, "a", ["b"]) for _ in range(10)] == [None] * 10
    assert len(server.requests) == Breaker.FAILURES
    server.status = 200
    model_of(plain._core)._breaker._again_at = 0
    assert closeness(plain._core, "sailing", ["regatta"]) == pytest.approx([1])


def test_a_silent_endpoint_is_asked_once(plain, embed_with, server):
    embed_with(**server.settings())
    server.silent = True
    assert closeness(plain._core, "a", ["b"], Deadline(2)) is None
    assert model_of(plain._core).start("a") is None


def test_another_package_can_supply_an_embedder(plain, embed_with, patient):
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
        same, other = closeness(plain._core, "abc", ["xyz", "wxyz"])
    finally:
        features().unregister(plugin)
    assert same == pytest.approx(1) and other <= 0
