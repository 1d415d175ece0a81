"""The stream of JSON, and what is too much for it."""

import io
import json
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_memory_os.storage import zip_limits
from hermes_memory_os.transfer.sources import json_stream
from tests.rig.exports import chatgpt, gpt, zipped

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
)


@given(st.lists(VALUES), st.integers(1, 50), st.sampled_from([None, 1]))
def test_it_does_not_matter_where_a_read_ends(values, chars, indent):
    text = io.StringIO(json.dumps(values, indent=indent))
    stream = json_stream.JsonStream(Path("a.json"), lambda _: text.read(chars))
    assert [stream.value() for _ in stream.records()] == values
    assert stream.line == text.getvalue().count("\n") + 1


def nested(levels):
    return '{"text": "a", "more": ' + "[" * (levels - 1) + "1" + "]" * (levels - 1) + "}"


OVERSIZED = {
    "100 levels": lambda: nested(101),
    "levels deep": lambda: "[" * 200_000,
    "16,000,000 characters": lambda: json.dumps([chatgpt(gpt("user", "a" * 16_000_001))]),
    "characters at line 1": lambda: "[" + " " * 17_000_000,
    "200,000 brackets": lambda: '{"text": [' + "[]," * 1_000_000,
    "200,000 facts": lambda: '{"text": "a"}\n' * 200_002,
}


@pytest.mark.parametrize("limit", OVERSIZED)
def test_what_is_over_a_limit_is_refused_in_one_sentence(profile, saved, limit):
    refusal = profile("import", saved(nested(99), "good.json"), saved(OVERSIZED[limit]()), code=1)
    assert (refusal["code"], profile.facts()) == ("too_large", {})
    assert limit in refusal["error"] and ". " not in refusal["error"]


@pytest.mark.parametrize(
    ("start", "megabytes", "limit"),
    [('{"text": "a"}', 51, "50 MB"), ('{"text": "a", "role": "user"}', 608, "250 MB"), ("[", 4001, "4,000 MB")],
)
def test_a_file_is_refused_by_its_size_before_it_is_read(profile, saved, start, megabytes, limit):
    with (source := saved(start, "big.jsonl")).open("r+b") as file:
        file.truncate(megabytes * 1_000_000)
    assert limit in profile("import", source, code=1)["error"]


def test_a_zip_with_too_many_files_is_refused_before_they_are_listed(profile, tmp_path, monkeypatch):
    source = zipped(tmp_path / "a.zip", {"conversations.json": []} | {f"{number}.jpg": "" for number in range(100)})
    profile("import", source)
    monkeypatch.setattr(zip_limits, "MAX_LISTING_BYTES", 1000)
    monkeypatch.setattr(zipfile, "ZipInfo", None)
    refusal = profile("import", source, code=1)
    assert refusal["code"] == "too_large" and "list of files" in refusal["error"]


def test_a_zip_that_expands_too_far_or_cannot_be_streamed_is_refused(profile, tmp_path, monkeypatch):
    monkeypatch.setattr(zip_limits, "FREE_EXPANSION_BYTES", 100_000)
    profile("import", zipped(tmp_path / "a.zip", {"conversations.json": [], "unread.wav": " " * 200_000}))
    bomb = zipped(tmp_path / "a.zip", {"conversations.json": "[" + " " * 200_000})
    assert "100 times" in profile("import", bomb, code=1)["error"]
    with zipfile.ZipFile(bomb, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("conversations.json", "[]")
    assert "Deflate" in profile("import", bomb, code=1)["error"]


def test_too_many_turns_are_refused(profile, saved, monkeypatch):
    monkeypatch.setattr("hermes_memory_os.transfer.sources.json_reader.MAX_TURNS", 2)
    for source in (saved([chatgpt(*[gpt("user", "a")] * 3)]), saved('{"role": "user", "text": "a"}\n' * 4, "a.jsonl")):
        assert "over 2 turns" in profile("import", source, code=1)["error"]
    assert profile.said() == []


def test_a_conversation_may_be_larger_than_any_one_value(profile, saved):
    pages = [gpt("tool", "a" * 6_000_000)] * 3
    profile("import", saved([chatgpt(gpt("user", "Read these"), *pages, gpt("assistant", "Done."))]))
    assert profile.said() == ["Read these", "Done."]
