"""Reads text files as people save them."""

import math
from pathlib import Path
from typing import NamedTuple

from hermes_memory_os.base.errors import MemoryOSError

_UNICODE = ("utf_8", "utf_16", "utf_32")  # the last two only with a byte order mark
_CHINESE = ("gb18030", "gb2312")  # GBK with all its characters, and with only the everyday ones


class Decoded(NamedTuple):
    text: str  # with Unix line ends
    is_utf8: bool


def decode(data: bytes) -> Decoded | None:
    """From UTF-8, UTF-16, UTF-32 or GBK. None for anything else."""
    from charset_normalizer import from_bytes

    # With a threshold, the library drops valid UTF-8 that looks odd to it, and reads the same bytes as GBK.
    matches = from_bytes(data, cp_isolation=[*_UNICODE, *_CHINESE], threshold=math.inf, preemptive_behaviour=False)
    fitting = {name: match for match in matches for name in match.could_be_from_charset}
    # Latin-1 and Big5 often fit GBK too, but as rare characters (outside GB2312) that are in no language.
    is_chinese = "gb18030" in fitting and ("gb2312" in fitting or fitting["gb18030"].coherence > 0)
    encoding = next((name for name in _UNICODE if name in fitting), "gb18030" if is_chinese else None)
    if encoding is None or "\x00" in (text := str(fitting[encoding])):
        return None
    return Decoded(text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), encoding == "utf_8")


def read_text(path: Path) -> str:
    try:
        decoded = decode(path.read_bytes())
    except OSError as error:
        raise MemoryOSError(
            "unreadable_file",
            f"Cannot read {path}: {error.strerror}. Nothing was changed.",
            f"无法读取 {path}：{error.strerror}。未做任何更改。",
        ) from error
    if decoded is None:
        raise MemoryOSError(
            "unknown_encoding",
            f"Cannot tell the encoding of {path}. Nothing was changed; save it as UTF-8 and try again.",
            f"无法识别 {path} 的编码。未做任何更改，请另存为 UTF-8 后重试。",
        )
    return decoded.text
