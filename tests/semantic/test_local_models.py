"""The files and the pooling of a local model, on tiny models that onnxruntime really runs."""

import shutil
from functools import partial

import huggingface_hub
import numpy as np
import pytest

from hermes_memory_os import MemoryOS, MemoryOSError, Scope
from hermes_memory_os.base.language import Language
from hermes_memory_os.recall.health import check_embeddings
from hermes_memory_os.recall.reindexing import reindex
from hermes_memory_os.semantic.model import model_of
from tests.rig.tiny_models import TABLE, model_files, publish
from tests.rig.web import Site

# Of "red green blue".
MEAN, FIRST, LAST, MOST, WEIGHTED = [5, 2, 3, 0], [1, 0, 0, 0], [1, 0, 3, 0], [4, 2, 3, 0], [7, 4, 9, 0]
BOTH = ("last_hidden_state", "sentence_embedding")


@pytest.fixture
def use(plain_home, embed_with, patient):
    """Puts a model into the folder, names it in the settings, and opens the profile as a new process would."""

    def put(files, **settings):
        shutil.rmtree(plain_home / "model", ignore_errors=True)
        for name, data in files.items():
            (path := plain_home / "model" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        embed_with(provider="local", model="./model", **settings)
        return MemoryOS.open(plain_home)

    return put


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with Site() as site:
        cache = {"cache_dir": tmp_path / "hub"}
        for name, more in (("hf_hub_download", cache | {"endpoint": site.url}), ("try_to_load_from_cache", cache)):
            monkeypatch.setattr(huggingface_hub, name, partial(getattr(huggingface_hub, name), **more))
        yield site


def vector(system):
    """Beside a longer text, so that it is padded."""
    return model_of(system._core).passages(["red green blue", "green " * 9])[0]


def direction(numbers):
    return pytest.approx(np.array(numbers) / np.linalg.norm(numbers), abs=1e-6)


@pytest.mark.parametrize(
    ("model", "setting", "expected"),
    [
        ({}, "auto", MEAN),
        ({"pooling": {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}}, "auto", FIRST),
        ({"pooling": {"pooling_mode_lasttoken": True}}, "auto", LAST),
        ({"pooling": {"pooling_mode_max_tokens": True}}, "auto", MOST),
        ({"pooling": {"pooling_mode": "cls"}}, "auto", FIRST),
        ({"pooling": {"pooling_mode": "weightedmean"}}, "auto", WEIGHTED),
        ({"pooling": {"pooling_mode": "mean_sqrt_len_tokens"}}, "auto", MEAN),
        ({"pooling": {"pooling_mode": ["lasttoken", "mean"]}}, "auto", [3, 0, 9, 0, *MEAN]),
        ({"decoder": True}, "auto", LAST),
        ({"decoder": True, "pooling": {"pooling_mode": "mean"}}, "auto", MEAN),
        ({}, "cls", FIRST),
        ({"pooling": {"pooling_mode": "attention"}}, "lasttoken", LAST),
        ({"outputs": BOTH}, "max", MOST),
    ],
)
def test_pooling_follows_the_setting_and_else_the_model(use, model, setting, expected):
    with use(model_files(**model), pooling=setting) as system:
        assert vector(system) == direction(expected)


def test_a_model_that_pools_by_itself_is_left_to_it(use):
    with use(model_files(outputs=BOTH, pooling={"pooling_mode": "cls"})) as system:
        assert model_of(system._core).passages(["blue red"])[0] == direction([1, 0, 0, 0])


@pytest.mark.parametrize(
    ("model", "setting", "cause"),
    [
        ({"pooling": {"pooling_mode": "attention"}}, "auto", "'attention' is unknown"),
        ({"outputs": ["sentence_embedding"]}, "cls", "does its own pooling"),
        ({}, "first", "embeddings.pooling"),
        ({"part": "../table"}, "auto", "outside its folder"),
    ],
)
def test_a_model_that_cannot_be_followed_is_an_error(use, model, setting, cause):
    with pytest.raises(MemoryOSError, match=cause), use(model_files(**model), pooling=setting) as system:
        vector(system)


def test_vectors_are_made_again_exactly_when_the_pooling_or_the_weights_change(use):
    def remade(setting="auto", **model):
        with use(model_files(**{"part": "model.onnx_data"} | model), pooling=setting) as system:
            return reindex(system._core).vectors

    with use({}) as system:
        system.memory(Scope.owner()).create("", "red green blue")
    assert [remade(), remade("mean"), remade(pooling={"pooling_mode": "mean"})] == [1, 0, 0]
    assert [remade(pooling={"pooling_mode": "cls"}), remade("cls"), remade("lasttoken"), remade()] == [1, 0, 1, 1]
    assert remade(table=TABLE + 1) == 1, "the same graph, with other weights beside it"
    assert [remade(outputs=BOTH), remade("mean", outputs=BOTH)] == [1, 1]


def test_the_bare_name_is_only_for_vectors_that_every_release_makes_alike(use):
    def colons(setting, **model):
        with use(model_files(**model), pooling=setting) as system:
            return model_of(system._core).current_tag().count(":")

    assert (colons("auto"), colons("mean", pooling={"pooling_mode_cls_token": True})) == (1, 2)


def test_doctor_says_when_the_pooling_is_a_guess(use):
    def told(setting="auto", **model):
        with use(model_files(**model), pooling=setting) as system:
            return "names no pooling, so mean is used" in check_embeddings(system._core, Language.EN).detail

    assert [told(), told("mean"), told(pooling={"pooling_mode": "mean"})] == [True, False, False]


def test_a_folder_without_a_part_of_the_weights_names_it(use):
    files = model_files(part="model.onnx_data")
    del files["onnx/model.onnx_data"]
    with use(files) as system, pytest.raises(MemoryOSError, match=r"model\.onnx_data, which holds weights"):
        vector(system)


@pytest.mark.parametrize("part", ["model.onnx_data", "Constant_7_attr__value", "layer." * 22 + "bin"], ids=len)
def test_the_hub_gives_weights_in_several_files_and_a_cut_download_goes_on(plain_home, embed_with, hub, part):
    def in_a_new_process():
        with MemoryOS.open(plain_home) as system:
            return vector(system)

    files = model_files(part=part, pooling={"pooling_mode": "cls"})
    embed_with(provider="local", model="tiny/model")
    publish(hub, "tiny/model", {name: data for name, data in files.items() if part not in name})
    with pytest.raises(MemoryOSError, match=part):
        in_a_new_process()
    publish(hub, "tiny/model", files)
    assert in_a_new_process() == direction(FIRST)
    hub.requests.clear()
    assert in_a_new_process() == direction(FIRST) and hub.requests == []
