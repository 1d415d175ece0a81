"""Packed bodies, and pages that send their reader on."""

import gzip
import zlib

import pytest

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.research.refresh import target_of
from hermes_memory_os.research.unpacking import Unpacker

TEXT = "保修期为十八个月。".encode() * 40
MEMBERS = gzip.compress(TEXT[:100]) + gzip.compress(b"") + gzip.compress(TEXT[100:])
BARE = zlib.compress(TEXT, wbits=-15)
HERE, THERE = "http://page.test/a/here", "http://page.test/a/there"


def unpacked(body, encoding, chunk=2**16):
    unpacker = Unpacker(encoding)
    text = b"".join(unpacker.feed(body[start : start + chunk], 10_000) for start in range(0, len(body), chunk))
    unpacker.check_whole()
    return text


@pytest.mark.parametrize("chunk", [1, 7, 2**16])
def test_every_form_of_a_body_gives_the_whole_text_however_it_arrives(chunk):
    forms = [
        *((MEMBERS + tail, "gzip") for tail in (b"", b"\n", b"\0" * 9, b"<!-- cached -->")),
        *((body, "Deflate") for body in (zlib.compress(TEXT), BARE, gzip.compress(TEXT))),
        *((TEXT, encoding) for encoding in ("", "identity", "utf-8")),
        (MEMBERS, "identity, gzip"),
    ]
    assert [unpacked(body, encoding, chunk) for body, encoding in forms] == [TEXT] * len(forms)


@pytest.mark.parametrize(("body", "encoding"), [(gzip.compress(TEXT), "gzip"), (BARE, "deflate")], ids=["gzip", "bare"])
def test_a_body_that_is_cut_anywhere_is_refused(body, encoding):
    cuts = [body[:length] for length in range(2, len(body))]
    for cut in [*cuts, body + b"\x1f", body + MEMBERS[:30]]:
        with pytest.raises(MemoryOSError, match="Only a part"):
            unpacked(cut, encoding)


@pytest.mark.parametrize("encoding", ["br", "gzip, br", "gzip, gzip"])
def test_a_packing_that_was_not_asked_for_is_named(encoding):
    with pytest.raises(MemoryOSError, match=encoding):
        Unpacker(encoding)


def test_the_limit_holds_over_all_members():
    assert len(Unpacker("gzip").feed(gzip.compress(b"a" * 600) * 50, 1000)) == 1000


def meta(content):
    return f'<meta content="{content}" http-equiv=refresh>'


@pytest.mark.parametrize(
    ("markup", "target"),
    [
        (meta("0;url=there"), THERE),
        (meta("3.5, URL = 'there?a=1&amp;b=2'"), f"{THERE}?a=1&b=2"),
        (f"<noscript>Turn it on</noscript>{meta('0; there')}", THERE),
        (meta("5"), ""),
        (meta("600; url=there"), ""),
        (meta("1; url=here#top"), ""),
        (meta("0; url=javascript:go()"), ""),
        (meta("0; url=http://[broken"), ""),
        (f"<noscript>{meta('0; url=there')}</noscript>", ""),
        (f"<!-- {meta('0; url=there')} --><script>'{meta('0; url=there')}'</script><![odd ", ""),
    ],
)
def test_only_a_prompt_refresh_to_another_page_is_a_redirect(markup, target):
    assert target_of(HERE, "", markup.encode()) == target


def test_the_refresh_header_counts_too():
    assert target_of(HERE, "0; url=there", b"") == THERE
