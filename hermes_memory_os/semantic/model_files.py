"""The files of an ONNX model: which they are in a folder, and how they come from the Hugging Face hub."""

import mmap
import os
import platform
import zlib
from pathlib import Path, PurePosixPath

TOKENIZER, POOLING, LENGTH = "tokenizer.json", "1_Pooling/config.json", "sentence_bert_config.json"
_FOR_THIS_CPU = "qint8_arm64" if platform.machine().lower() in ("arm64", "aarch64") else "quint8_avx2"
# Quantised weights come first: they are a quarter of the size, twice as fast, and rank alike.
_WEIGHTS = (
    "onnx/model_quantized.onnx",
    f"onnx/model_{_FOR_THIS_CPU}.onnx",
    "model_quantized.onnx",
    "onnx/model.onnx",
    "model.onnx",
)
# How protobuf writes a tensor's `location`: this key, the length of the file's name, and the name.
_LOCATION = b"\n\x08location\x12"


def weights_in(folder: Path) -> Path:
    """The ``.onnx`` file. Raises unless the folder holds all that the model needs."""
    weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
    if weights is None or not (folder / TOKENIZER).is_file():
        raise FileNotFoundError(f"{folder} must hold {TOKENIZER} and model.onnx or onnx/model.onnx")
    for part in _parts_of(weights):
        if not part.is_file():
            raise FileNotFoundError(f"{part.name}, which holds weights of {weights.name}, is not in {part.parent}")
    return weights


def fingerprint(weights: Path) -> str:
    """By content, so that other weights in the same folder are another model, and a moved folder is not."""
    size = checksum = 0
    for path in (weights, *_parts_of(weights)):
        with path.open("rb") as file:
            size += (length := file.seek(0, os.SEEK_END))
            file.seek(length // 2)
            checksum = zlib.crc32(file.read(2**20), checksum)
    return f"{size}-{checksum:08x}"


def from_hub(model: str) -> Path:
    """The model's folder. The hub is asked only while its cache on this machine lacks a file."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(model, TOKENIZER), str) and _is_whole(Path(cached).parent):
        return Path(cached).parent
    folder = Path(hf_hub_download(model, TOKENIZER)).parent
    # The weights come last, so that a download that was cut short does not pass for a whole one.
    _fetch(model, POOLING)
    _fetch(model, LENGTH)
    if (weights := next((name for name in _WEIGHTS if _fetch(model, name)), None)) is None:
        raise FileNotFoundError("the hub gave no ONNX weights for it")
    for part in _parts_of(folder / weights):
        _fetch(model, part.relative_to(folder).as_posix())
    return folder


def _is_whole(folder: Path) -> bool:
    try:
        return bool(weights_in(folder))
    except FileNotFoundError:
        return False


def _fetch(model: str, name: str) -> bool:
    """False if the model has no such file."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    try:
        return bool(hf_hub_download(model, name))
    except LocalEntryNotFoundError as error:
        # A mirror's plain 404 comes as this, and so does an outage, which must not pass for a missing file.
        if getattr(getattr(error.__cause__, "response", None), "status_code", None) != 404:
            raise
    except EntryNotFoundError:
        pass
    return False


def _parts_of(weights: Path) -> list[Path]:
    """A large model keeps its tensors in other files, such as ``model.onnx_data``, under any names that it likes."""
    names, place = set(), 0
    with weights.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as graph:
        while (found := graph.find(_LOCATION, place)) >= 0:
            place = found + len(_LOCATION) + 1
            length = graph[place - 1]
            if length >= 128:  # protobuf then takes a second byte
                length, place = length - 128 + 128 * graph[place], place + 1
            names.add(graph[place : place + length].decode())
    for name in names:
        if name.startswith("/") or ".." in PurePosixPath(name).parts or "\\" in name or ":" in name:
            raise ValueError(f"{weights.name} names a file outside its folder")
    return [weights.parent / name for name in sorted(names)]
