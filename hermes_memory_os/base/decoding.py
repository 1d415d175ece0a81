"""Reads text files as people save them."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from hermes_memory_os.base.errors import MemoryOSError

MB = 1_000_000
MAX_FILE_BYTES = 100 * MB
UTF8 = "UTF-8"

# The library tells these apart well. It often confuses the one-byte encodings, with each other and with damaged UTF-8.
_READ = {
    "utf-16": "UTF-16",
    "utf-32": "UTF-32",
    "gb18030": "GBK (GB18030)",
    "big5hkscs": "Big5",
    "cp949": "CP949 (EUC-KR)",
    "euc_kr": "CP949 (EUC-KR)",
    "cp932": "Shift JIS",
    "shift_jis_2004": "Shift JIS",
    "euc_jis_2004": "EUC-JP",
}
# These are written in ASCII, so plain text can pass for them.
_NEVER = ("utf-7", "hz", "iso2022_jp_2", "iso2022_jp_2004", "iso2022_jp_ext", "iso2022_kr")
# For a policy or a script. It may hold only two or three Chinese characters, too few to tell among all encodings.
FOR_CODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "gb18030", "big5hkscs", "cp932")

_not_utf8: ContextVar[dict[Path, str]] = ContextVar("not_utf8")


class Decoded(NamedTuple):
    text: str  # with Unix line ends
    encoding: str  # as a person knows it

    @property
    def is_utf8(self) -> bool:
        return self.encoding == UTF8


def decode(data: bytes, among: tuple[str, ...] | None = None) -> Decoded | None:
    """From Unicode, or from an encoding of Chinese, Japanese or Korean. None for anything else."""
    from chardet import detect

    codec = detect(
        data,
        max_bytes=len(data) + 1,
        compat_names=False,
        include_encodings=among,
        exclude_encodings=_NEVER,
        no_match_encoding="utf-8",
    )["encoding"]
    try:
        text = data.decode(codec or "utf-8")  # it names none for a text with many control characters
    except UnicodeError:
        return None
    # The library believes a line such as `charset=latin-1`, also where a note in ASCII only quotes it.
    is_utf8 = text.encode() == data.removeprefix(codecs.BOM_UTF8)
    if "\x00" in text or not (is_utf8 or codec in _READ):
        return None
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return Decoded(text, UTF8 if is_utf8 else _READ[str(codec)])


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES, among: tuple[str, ...] | None = None) -> str:
    try:
        if path.stat().st_size > max_bytes:
            raise MemoryOSError(
                "too_large",
                f"{path} is over the limit of {max_bytes // MB} MB for such a file, so nothing was changed.",
                f"{path} 超过了此类文件 {max_bytes // MB} MB 的上限，未做任何更改。",
            )
        decoded = decode(path.read_bytes(), among)
    except OSError as error:
        raise cannot_read(path, error) from error
    if decoded is None:
        raise MemoryOSError(
            "unknown_encoding",
            f"Cannot tell the encoding of {path}. Nothing was changed; save it as UTF-8 and try again.",
            f"无法识别 {path} 的编码。未做任何更改，请另存为 UTF-8 后重试。",
        )
    note_encoding(path, decoded.encoding)
    return decoded.text


def cannot_read(path: Path, error: OSError) -> MemoryOSError:
    return MemoryOSError(
        "unreadable_file",
        f"Cannot read {path}: {error.strerror}. Nothing was changed.",
        f"无法读取 {path}：{error.strerror}。未做任何更改。",
    )


def note_encoding(path: Path, encoding: str) -> None:
    """For the report of the command that is running, if one is."""
    if encoding != UTF8:
        _not_utf8.get({})[path] = encoding


@contextmanager
def noting_encodings() -> Iterator[dict[Path, str]]:
    """Fills with each file that is read meanwhile and is not UTF-8. Its encoding was a guess, which a person checks."""
    token = _not_utf8.set({})
    try:
        yield _not_utf8.get()
    finally:
        _not_utf8.reset(token)
