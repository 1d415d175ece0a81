"""Reads text files as people save them."""

import math
from pathlib import Path
from typing import NamedTuple

from hermes_memory_os.base.errors import MemoryOSError

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb18030"]  # the first that fits is taken


class Decoded(NamedTuple):
    text: str  # with Unix line ends
    is_utf8: bool


def decode(data: bytes) -> Decoded | None:
    """From UTF-8, UTF-16, UTF-32 or GBK. None for anything else."""
    from charset_normalizer import from_bytes

    # With a threshold, the library drops valid UTF-8 that looks odd to it, and reads the same bytes as GBK.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    fitting = {name: str(match) for match in matches for name in match.could_be_from_charset}
    encoding = next((name for name in _ENCODINGS if name in fitting), None)
    if encoding is None:
        return None
    text = fitting[encoding]
    if "\x00" in text or (encoding == "gb18030" and not _is_everyday_chinese(text)):
        return None
    return Decoded(text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), encoding == "utf_8")


def _is_everyday_chinese(text: str) -> bool:
    """Latin-1 and Big5 often fit GBK too, but as rare characters. A name may hold one of those."""
    wide = [character for character in text if not character.isascii() and character not in "—·"]
    return sum(bool(character.encode("gb2312", "ignore")) for character in wide) >= 0.9 * len(wide)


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
