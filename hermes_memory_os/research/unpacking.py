"""Unpacks a response's body as it arrives, with a limit on the result, and notices when it was cut short."""

import zlib

from hermes_memory_os.base.errors import MemoryOSError

_OURS = ("gzip", "x-gzip", "deflate")
_OTHERS = ("br", "zstd", "compress", "x-compress", "dcb", "dcz")  # sent unasked, and would pass for text
_GZIP_START = b"\x1f\x8b"
_GZIP_OR_ZLIB, _BARE = zlib.MAX_WBITS | 32, -zlib.MAX_WBITS


class Unpacker:
    def __init__(self, content_encoding: str) -> None:
        """Servers also put a charset or "none" into that header, which means no packing."""
        named = map(str.strip, content_encoding.lower().split(","))
        packings = [name for name in named if name in (*_OURS, *_OTHERS)]
        if len(packings) > 1 or set(packings) & set(_OTHERS):
            packing = ", ".join(packings)[:40]
            raise MemoryOSError("unreadable", f"The page is packed as {packing}.", f"页面使用了 {packing} 压缩。")
        self._packing = packings[0] if packings else ""
        self._stream: zlib._Decompress | None = None
        self._waiting = b""  # too little to tell how a stream starts
        self._is_over = False

    def feed(self, chunk: bytes, most: int) -> bytes:
        """What the chunk holds, up to `most` bytes. Do not go on after getting that many."""
        if not self._packing:
            return chunk
        data, self._waiting, unpacked = self._waiting + chunk, b"", bytearray()
        while data and len(unpacked) < most and not self._is_over:
            if self._stream is None or self._stream.eof:
                if len(data) < len(_GZIP_START):
                    self._waiting = data
                    break
                # A gzip body may have several members. Anything else after the end is padding, as browsers take it.
                if self._stream and not data.startswith(_GZIP_START):
                    self._is_over = True
                    break
                is_bare = self._packing == "deflate" and not _has_header(data)
                self._stream = zlib.decompressobj(_BARE if is_bare else _GZIP_OR_ZLIB)
            unpacked += self._stream.decompress(data, most - len(unpacked))
            data = self._stream.unused_data
        return bytes(unpacked)

    def check_whole(self) -> None:
        if (self._stream and not self._stream.eof) or self._waiting == _GZIP_START[:1]:
            raise cut_short()


def cut_short() -> MemoryOSError:
    return MemoryOSError("connection_failed", "Only a part of the page arrived.", "只收到了页面的一部分。")


def _has_header(data: bytes) -> bool:
    """That of gzip, or that of zlib, whose two bytes name the method 8 and are a multiple of 31 (RFC 1950)."""
    return data.startswith(_GZIP_START) or (data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0)
