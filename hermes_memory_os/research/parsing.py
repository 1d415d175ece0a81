"""From a page's bytes to its title and text. As a program, it serves `reading.ParserProcess`."""

import codecs
import io
import json
import logging
import re
import sys
from contextlib import suppress

import charset_normalizer
import trafilatura

MAX_TEXT_CHARS = 300_000
_MAX_MEMORY = 2 << 30
_DECLARED = re.compile(rb"""(?:charset|<\?xml[^>]{0,60}encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_MARKS = ((codecs.BOM_UTF8, "utf-8-sig"), (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"))
# Pages use the characters of the larger set under the name of the smaller one, and browsers allow it.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "big5hkscs", "shift_jis": "cp932", "euc_kr": "cp949"}
# What servers declare when nobody has told them, and what any bytes can be read as.
_DEFAULTS = ("iso8859-1", "ascii")
_MARKUP = re.compile(r"<(?:!doctype html|html|head|body|p|div)\b", re.IGNORECASE)


def decode(body: bytes, content_type: str) -> str:
    """By its mark, else as the first of UTF-8, the header's charset and the page's own that fits, else by a guess."""
    for mark, encoding in _MARKS:
        if body.startswith(mark):
            return body.decode(encoding, "replace")
    declared = [name for source in (content_type.encode(), body[:4096]) if (name := _declared(source))]
    stated = [name for name in declared if name not in _DEFAULTS]
    # Other text is hardly ever valid UTF-8, except in the encodings that keep to seven bits.
    for encoding in stated if stated and body.isascii() else ("utf-8", *stated):
        text = body.decode(encoding, "replace")
        if text.count("\ufffd") <= len(re.findall(r"[^\x00-\x7f]", text)) / 50:
            return text
    with suppress(UnicodeDecodeError):
        if _is_everyday_chinese(text := body.decode("gb18030")):
            return text
    guess = None if set(declared) & set(_DEFAULTS) else charset_normalizer.from_bytes(body).best()
    return str(guess) if guess else body.decode("cp1252", "replace")


def _declared(source: bytes) -> str:
    if found := _DECLARED.search(source):
        with suppress(LookupError, UnicodeError):
            name = codecs.lookup(found[1].decode().lower().removeprefix("x-")).name
            b"a".decode(name, "replace")  # Python also has codecs, such as base64, that give no text
            return _SUPERSETS.get(name, name)
    return ""


def _is_everyday_chinese(text: str) -> bool:
    """Statistics need more text than a short page has. Other charsets read as GBK give rare or lone characters."""
    wide = "".join(re.findall(r"[^\x00-\x7f]", text))
    in_runs = "".join(re.findall(r"[^\x00-\x7f]{2,}", text)).encode("gb2312", "ignore")
    common = sum(lead == 0xA1 or lead == 0xA3 or 0xB0 <= lead <= 0xD7 for lead in in_runs[::2])
    # Korean uses the same bytes as the first half of the common characters.
    return common >= 0.8 * len(wide) and any(lead > 0xC8 for lead in in_runs[::2])


def parse(body: bytes, content_type: str) -> tuple[str, str]:
    """The title and the text. Both are empty for what is no text at all."""
    if content_type == "application/pdf":
        return _pdf(body)
    text = decode(body, content_type)
    if "\x00" in text[:4096]:
        return "", ""
    if "html" in content_type.lower() or ("text/plain" not in content_type.lower() and _MARKUP.search(text[:2048])):
        return _html(text)
    return "", text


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
