"""Reading compressed input, which is known by its first bytes and never by its name."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

_FORMAT_BY_START = {
    b"\x1f\x8b": "gz",
    b"\xfd7zXZ": "xz",
    b"(\xb5/\xfd": "zst",
    **{b"%c*M\x18" % first: "zst" for first in range(0x50, 0x60)},  # a skippable frame, with which pzstd opens
    # Text may start with BZh, so the mark of the first block, or of the end, must follow.
    **{b"BZh%d%s" % (level, mark): "bz2" for level in range(1, 10) for mark in (b"1AY&SY", b"\x17rE8P")},
}
_LONGEST_START = max(map(len, _FORMAT_BY_START))


@contextmanager
def decompressed(stream: io.BufferedReader) -> Iterator[Any]:
    head = stream.peek(_LONGEST_START)[:_LONGEST_START]
    if head and _is_undecided(head):  # a pipe has delivered only this much, and `peek` would not wait for more
        head, rest = b"", stream
        while _is_undecided(head) and (byte := rest.read(1)):
            head += byte
        stream = stream_of(chain([head], iter(rest.read1, b"")))
    if format := next((format for start, format in _FORMAT_BY_START.items() if head.startswith(start)), None):
        from xopen import xopen  # its import is a third of a small job's time

        with xopen(stream, "rb", threads=0, format=format) as unpacked:
            yield unpacked
    else:
        yield stream


def _is_undecided(head: bytes) -> bool:
    """No start holds a line end, so a program that sends a line and waits for its answer is never kept waiting."""
    return any(start.startswith(head) and start != head for start in _FORMAT_BY_START)


def stream_of(chunks: Iterator[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_ChunkStream(chunks), 1 << 16)


class _ChunkStream(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = chunks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size
