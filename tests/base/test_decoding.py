import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from hermes_memory_os.base.decoding import FOR_CODE, decode, read_text
from hermes_memory_os.base.errors import MemoryOSError

NOTE = "我们周六去宁波看外婆，她说下午三点以后都在家，不用带什么东西。\n"


@settings(max_examples=300, derandomize=True)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff"), max_size=8))
@example("ÀÉÎÕÜ")
@example('<meta charset="iso-8859-1">')
@example("\x1b[1m\x1b$B +AGE- ~{ab~}")
@example("# coding: gbk\n中文")
def test_valid_utf8_is_read_as_utf8_however_odd(text):
    assert decode(text.encode()) == decode(text.encode("utf-8-sig")) == (text, "UTF-8")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32", "gbk"])
@pytest.mark.parametrize(
    "text",
    ["豆豆", "他说——约翰·李来了\n", f"{NOTE * 3}朱镕基", "instead: 不要直接推送，先请李玥审核这次的代码改动。"],
    ids=["short", "marks", "rare", "rare in a short text"],
)
def test_other_encodings_give_the_same_text(encoding, text):
    decoded = decode(text.replace("\n", "\r\n").encode(encoding))
    assert (decoded.text, decoded.encoding.split()[0]) == (text, encoding.upper())


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("CP949", "나는 커피를 좋아한다"),
        ("Big5", "我們週六去寧波看外婆，她說下午都在家。"),
        ("Shift JIS", "保証期間は十八か月です。"),
        ("EUC-JP", "私はコーヒーが好きです"),
    ],
)
def test_what_would_also_fit_gbk_is_read_as_what_it_is(encoding, text):
    decoded = decode(text.encode(encoding))
    assert decoded.text == text and decoded.encoding.startswith(encoding)


@pytest.mark.parametrize(
    "data",
    [
        "São Paulo".encode("latin-1"),
        "Größe der Straße".encode("latin-1"),
        "Я люблю кофе по утрам".encode("cp1251"),
        NOTE.encode()[:-2],
        "no mark".encode("utf-16-le"),
        b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR",
    ],
    ids=range(6),
)
def test_anything_else_is_refused_and_not_misread(tmp_path, data):
    (path := tmp_path / "note.md").write_bytes(data)
    with pytest.raises(MemoryOSError, match="save it as UTF-8"):
        read_text(path)


@pytest.mark.parametrize("word", ["删除", "水壶 保修", "生产库", "转账", "喜欢喝茶"])
def test_a_few_chinese_characters_in_a_policy_are_read_as_gbk(word):
    policy = f"rules:\n  careful:\n    tools: [terminal]\n    contains: {word}\n    decision: block\n"
    assert decode(policy.encode("gbk"), FOR_CODE).text == policy
