"""Reads text files as people save them."""

import codecs
from pathlib import Path

from hermes_memory_os.base.errors import MemoryOSError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path) -> str:
    """The file's text with Unix line ends, from UTF-8, marked UTF-16 or UTF-32, or GBK."""
    try:
        text = _decode(path.read_bytes())
    except OSError as error:
        raise MemoryOSError(
            "unreadable_file",
            f"Cannot read {path}: {error.strerror}. Nothing was changed.",
            f"无法读取 {path}：{error.strerror}。未做任何更改。",
        ) from error
    if text is None or "\x00" in text:
        raise MemoryOSError(
            "unknown_encoding",
            f"Cannot tell the encoding of {path}. Nothing was changed; save it as UTF-8 and try again.",
            f"无法识别 {path} 的编码。未做任何更改，请另存为 UTF-8 后重试。",
        )
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _decode(data: bytes) -> str | None:
    marked = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None)
    for encoding in (marked,) if marked else ("utf-8", "gb18030"):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if encoding != "gb18030" or _is_everyday_chinese(text):
            return text
    return None


def _is_everyday_chinese(text: str) -> bool:
    """Western code pages often decode as GBK too, but into rare characters."""
    wide = [character for character in text if not character.isascii()]
    return sum(bool(character.encode("gb2312", "ignore")) for character in wide) >= 0.9 * len(wide)
