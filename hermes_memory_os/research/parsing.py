"""From a page's bytes to its title and text. As a program, it serves `reading.ParserProcess`."""

import io
import json
import logging
import math
import re
import sys
from contextlib import suppress

import trafilatura
from charset_normalizer import from_bytes
from charset_normalizer.utils import any_specified_encoding

MAX_TEXT_CHARS = 300_000
_MAX_MEMORY = 2 << 30
# Pages use the characters of the larger set under the name of the smaller one, and browsers allow it.
_SUPERSETS = {"big5": "big5hkscs", "shift_jis": "cp932", "euc_kr": "cp949", "latin_1": "cp1252", "ascii": "cp1252"}
_ALWAYS_POSSIBLE = ("utf_8", "utf_16", "gb18030")  # servers often declare a default in place of these
_LIKELY_IF_UNDECLARED = ("big5hkscs", "cp932", "cp1251", "cp1252")  # not Korean, which short GBK passes for
_LITERAL = re.compile(r"^text/|json|yaml|toml|markdown|script")
_MARKUP = re.compile(r"<(?:!doctype html|html|head|body|p|div)\b", re.IGNORECASE)


def decode(body: bytes, content_type: str) -> str:
    """Not left to trafilatura, which never sees the header's charset and so misreads short pages."""
    named = filter(None, map(any_specified_encoding, (body, content_type.encode())))
    declared = [_SUPERSETS.get(name, name) for name in named]
    candidates = [*_ALWAYS_POSSIBLE, *(declared or _LIKELY_IF_UNDECLARED)]
    # With a threshold, the library drops valid UTF-8 that looks odd to it.
    matches = from_bytes(body, cp_isolation=candidates, threshold=math.inf, preemptive_behaviour=False)
    best = next((match for match in matches if "utf_8" in match.could_be_from_charset), matches.best())
    if best is None:  # no charset fits a page in which a character was cut in two
        return body.decode(declared[0] if declared else "utf_8", "replace")
    return str(best)


def parse(body: bytes, content_type: str) -> tuple[str, str]:
    """The title and the text. Both are empty for what is no text at all."""
    if content_type == "application/pdf":
        return _pdf(body)
    text = decode(body, content_type)
    if "\x00" in text[:4096]:
        return "", ""
    return _html(text) if _is_html(text, content_type) else ("", text)


def _is_html(text: str, content_type: str) -> bool:
    """Markdown, JSON and source code may quote tags, so the text is asked only where its type leaves a doubt."""
    media_type = content_type.partition(";")[0].strip().lower()
    if "html" in media_type:
        return True
    is_literal = "xml" not in media_type and _LITERAL.search(media_type)
    return not is_literal and text.lstrip("\ufeff \t\r\n").startswith("<") and bool(_MARKUP.search(text[:2048]))


def _html(markup: str) -> tuple[str, str]:
    markup = re.sub(r"^\s*<\?xml[^>]*>", "", markup)
    tree = trafilatura.load_html(markup if re.search("<html", markup, re.IGNORECASE) else f"<html>{markup}</html>")
    if tree is None:
        return "", ""
    title = tree.findtext(".//title") or ""
    # Of a short page trafilatura keeps everything, and a menu or "turn on JavaScript" would pass for its text.
    for part in tree.xpath(".//nav | .//noscript[string-length(normalize-space()) < 300]"):
        part.drop_tree()
    return title, trafilatura.extract(tree, include_comments=False) or ""


def _pdf(body: bytes) -> tuple[str, str]:
    import pypdf

    document = pypdf.PdfReader(io.BytesIO(body))
    text = ""
    for page in document.pages:
        text += page.extract_text() + "\n\n"
        if len(text) > MAX_TEXT_CHARS:
            break
    # A line in a PDF ends where the paper does, not where a sentence does.
    text = re.sub(r"(?<=[\u4e00-\u9fff，、])\n(?=[\u4e00-\u9fff])", "", text)
    text = re.sub(r"(?<=[^\n.!?:。！？]) ?\n(?=[a-z0-9(])", " ", text)
    return str((document.metadata and document.metadata.title) or ""), text


def serve() -> None:
    """A request is a line of JSON and the body; an answer is a line of JSON. Any failure ends the process."""
    logging.disable()
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # there is a lower limit already
            resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY, _MAX_MEMORY))
    print(flush=True)
    while header := sys.stdin.buffer.readline():
        size, content_type = json.loads(header)
        title, text = parse(sys.stdin.buffer.read(size), content_type)
        print(json.dumps([title[:1000], text[:MAX_TEXT_CHARS]]), flush=True)


if __name__ == "__main__":
    serve()
