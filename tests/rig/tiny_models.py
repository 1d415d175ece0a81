"""ONNX models of a few hundred bytes, in which a word's state is its row of a table, and a hub that serves them."""

import hashlib
import json

import numpy as np
from tokenizers import Tokenizer, models, pre_tokenizers

WORDS = ("unknown", "red", "green", "blue", "tooth", "toothache")
TABLE = np.array([[0, 0, 0, 0.1], [4, 0, 0, 0], [0, 2, 0, 0], [1, 0, 3, 0], [-9, 0, 0, 0], [-9, 0, 0, 0]], np.float32)
_FLOAT, _INT64 = 1, 7


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _message(*fields):
    """Protobuf, from pairs of a field's number in onnx.proto and its value."""
    data = b""
    for number, value in fields:
        if isinstance(value, int):
            data += _varint(number << 3) + _varint(value)
        else:
            raw = value.encode() if isinstance(value, str) else value
            data += _varint(number << 3 | 2) + _varint(len(raw)) + raw
    return data


def _value(name, kind, *shape):
    dimensions = _message(*((1, _message((1 if isinstance(size, int) else 2, size))) for size in shape))
    return _message((1, name), (2, _message((1, _message((1, kind), (2, dimensions))))))


def _node(operator, inputs, output, *attributes):
    return _message(*((1, name) for name in inputs), (2, output), (4, operator), *((5, one) for one in attributes))


def model_files(*, table=TABLE, part="", pooling=None, decoder=False, outputs=("last_hidden_state",)):
    """Each file's bytes by its name. `part` names a file for the table. `sentence_embedding` is the tokens' minimum."""
    files = {"1_Pooling/config.json": json.dumps(pooling).encode()} if pooling else {}
    stored = [(9, table.tobytes())]
    if part:
        files[f"onnx/{part}"] = table.tobytes()
        stored = [(13, _message((1, "location"), (2, part))), (14, 1)]
    inputs = [_value(name, _INT64, "texts", "tokens") for name in ("input_ids", "attention_mask")]
    if decoder:
        inputs += [_value("position_ids", _INT64, "texts", "tokens")]
        inputs += [_value("past_key_values.0.key", _FLOAT, "texts", 2, "past", 8)]
    over_tokens = _message((1, "axes"), (8, 1), (20, 7)), _message((1, "keepdims"), (3, 0), (20, 2))
    shapes = {"last_hidden_state": ("texts", "tokens", 4), "sentence_embedding": ("texts", 4)}
    graph = _message(
        (1, _node("Gather", ["table", "input_ids"], "last_hidden_state")),
        (1, _node("ReduceMin", ["last_hidden_state"], "sentence_embedding", *over_tokens)),
        (2, "tiny"),
        (5, _message(*((1, size) for size in table.shape), (2, _FLOAT), (8, "table"), *stored)),
        *((11, value) for value in inputs),
        *((12, _value(name, _FLOAT, *shapes[name])) for name in outputs),
    )
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, unk_token=WORDS[0]))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    model = _message((1, 8), (7, graph), (8, _message((2, 13))))
    return files | {"onnx/model.onnx": model, "tokenizer.json": tokenizer.to_str().encode()}


def publish(site, model, files):
    """Serve the files from a `Site`, as the Hugging Face hub does."""

    def answer(request, data):
        request.send_response(200)
        headers = {"X-Repo-Commit": "1" * 40, "ETag": hashlib.sha256(data).hexdigest(), "Content-Length": len(data)}
        for header, value in headers.items():
            request.send_header(header, str(value))
        request.end_headers()
        if request.command == "GET":
            request.wfile.write(data)

    for name, data in files.items():
        site.serve(f"/{model}/resolve/main/{name}", lambda request, data=data: answer(request, data))
