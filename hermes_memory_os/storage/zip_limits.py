"""What a zip file may cost, judged from its list of members before any of them is unpacked."""

import io
import zipfile
from collections.abc import Sequence
from pathlib import Path

from hermes_memory_os.base.decoding import MB
from hermes_memory_os.base.language import Words

MAX_LISTING_BYTES = 10 * MB  # about 100,000 members
MAX_EXPANSION = 100
FREE_EXPANSION_BYTES = 64 * MB  # beyond that factor, for all members together


class ZipTooLarge(Exception):
    def __init__(self, words: Words) -> None:
        super().__init__(words.en)
        self.words = words


class _ShortReads(io.FileIO):
    """`zipfile` takes in the whole list of members with one read, and has no limit of its own."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > MAX_LISTING_BYTES:
            most = MAX_LISTING_BYTES // MB
            raise ZipTooLarge(Words(f"its list of files alone is over {most} MB", f"仅文件清单就超过 {most} MB"))
        return super().read(size)


def members_of(path: Path) -> list[zipfile.ZipInfo]:
    """Raises `ZipTooLarge` if there are too many to list."""
    with _ShortReads(path) as file, zipfile.ZipFile(file) as zipped:
        return zipped.infolist()


def check(path: Path, members: Sequence[zipfile.ZipInfo] | None = None) -> None:
    """Raises `ZipTooLarge`. Give `members` if only those will be unpacked.

    The sizes that they state can be trusted, since `zipfile` stops reading there.
    """
    members = members_of(path) if members is None else members
    # But for these two methods, it unpacks each piece whole before it looks at the size.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise ZipTooLarge(Words("it is packed by another method than Deflate", "它的压缩方式不是 Deflate"))
    total = sum(member.file_size for member in members)
    # Member by member, so that one which packs badly hides no other. In all too, since members can share their bytes.
    of_members = sum(max(member.file_size - MAX_EXPANSION * member.compress_size, 0) for member in members)
    if max(of_members, total - MAX_EXPANSION * path.stat().st_size) > FREE_EXPANSION_BYTES:
        raise ZipTooLarge(
            Words(
                f"it would unpack to {total // MB:,} MB, with files that grow over {MAX_EXPANSION} times",
                f"解压后将有 {total // MB:,} MB，其中的文件膨胀超过 {MAX_EXPANSION} 倍",
            )
        )
