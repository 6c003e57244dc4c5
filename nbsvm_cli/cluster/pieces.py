"""Cutting an input's shards into pieces that a worker can read on its own."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from typing import Any, TypeVar

from nbsvm_cli.core.limits import MAX_LINE_BYTES
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.documents.layout import Layout
from nbsvm_cli.formats.documents.lines import decode_lines
from nbsvm_cli.formats.documents.reader import SAMPLE_LINES, TextInput
from nbsvm_cli.formats.documents.records import Documents
from nbsvm_cli.formats.files import (
    BLOCK_BYTES,
    name_of,
    open_input,
    path_of,
    read_chunks,
    reading,
    whole_lines,
    without_mark,
)
from nbsvm_cli.formats.svmlight import SvmlightInput

Result = TypeVar("Result")


@dataclass
class Piece:
    """Bytes start:stop of a shard, or with no `stop` all of it. It reads as its kind of input does.

    `name` is the shard as the user gave it, and `path` holds in any working directory. A later piece of text is read
    after the shard's first `head` bytes, since a reader learns from those: the header, and whether rows have labels.
    """

    data: Any  # how to read
    name: str
    path: str
    shard_size: int
    layout: Layout | None = None
    head: int = 0
    start: int = 0
    stop: int | None = None
    has_rows: bool = False  # known once it is read
    threads = 1

    @property
    def size(self) -> int:
        return (self.stop or self.shard_size) - self.start

    def map(self, work: Callable[[Any], Result]) -> Iterator[Result]:
        if isinstance(self.data, TextInput):
            yield from map(work, self.batches())
            return
        blocks = whole_lines(self._own_chunks())
        for _, result in self.data.map_file(self.name, blocks if self.start else without_mark(blocks), work):
            self.has_rows = True
            yield result

    def batches(self) -> Iterator[Documents]:
        if self.layout is None:
            batches, head_lines = self.data.read_folder(self.path), 0
        else:
            head = self._head()
            lines = decode_lines(self.name, chain([head], self._own_chunks()), self.data.options.encoding)
            batches, head_lines = self.data.records(self.name, self.layout, lines), head.count(b"\n")
        for batch in batches:
            if batch.texts and (not head_lines or batch.lines[0] > head_lines):
                self.has_rows = True
                yield batch

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Check that this machine has the shard, and make errors name the shard's own lines."""
        if not os.path.exists(self.path) or (
            os.path.isfile(self.path) and os.path.getsize(self.path) != self.shard_size
        ):
            cause = f"a worker finds no such file at {self.path}, or one of another size."
            raise InputError(self.name, None, f"{cause} Put the shards on storage that every machine has at one path.")
        try:
            yield
        except InputError as error:
            if error.name not in (self.name, self.path):
                raise
            head_lines = self._head().count(b"\n")
            shift = self._lines_before() - head_lines if (error.line or 0) > head_lines else 0
            raise InputError(self.name, error.line, error.cause).after(shift) from None

    def _own_chunks(self) -> Iterator[bytes]:
        return self._chunks(self.start, self.stop) if self.stop else read_chunks(self.path)

    def _head(self) -> bytes:
        return b"".join(self._chunks(0, self.head)) if self.start else b""

    def _lines_before(self) -> int:
        """Only an error needs this, so that no piece waits for those before it."""
        if self.layout:
            return sum(chunk.count(b"\n") for chunk in self._chunks(0, self.start))
        return sum(len(block.splitlines()) for block in whole_lines(self._chunks(0, self.start)) if block)

    def _chunks(self, start: int, stop: int) -> Iterator[bytes]:
        for offset in range(start, stop, BLOCK_BYTES):
            with reading(self.path), open(self.path, "rb") as file:
                chunk = os.pread(file.fileno(), min(BLOCK_BYTES, stop - offset), offset)
            yield chunk


def shards_of(data: SvmlightInput | TextInput) -> list[Piece]:
    """Return a piece for each whole shard."""
    shards = []
    for source in data.sources:
        path, layout = path_of(source), None
        with reading(source):
            size = 0 if path == "-" else os.path.getsize(path)
        real = os.path.realpath(path)
        if path == "-" or not (os.path.isfile(real) or os.path.isdir(real)):
            raise InputError(name_of(source), None, "workers cannot read a pipe. With --scheduler, name the files.")
        if isinstance(data, TextInput) and not os.path.isdir(path):
            layout = data.open(path)[0]
        shards.append(Piece(data._replace(sources=(), threads=1), path, real, size, layout))
    return shards


def cut(shard: Piece, size: int) -> list[Piece]:
    """Cut a shard at line ends into pieces of about `size` bytes, if every line end in it is sure to end a row."""
    layout = shard.layout
    if shard.size <= size or os.path.isdir(shard.path):
        return [shard]
    if layout and (layout.quoted or shard.data.options.encoding != "utf-8"):
        return [shard]
    with open_input(shard.name) as stream, reading(shard.name), open(shard.path, "rb") as file:
        if stream.read(64) != file.read(64):  # it is compressed
            return [shard]
        file.seek(0)
        lines = iter(lambda: file.readline(MAX_LINE_BYTES), b"")
        head = sum(map(len, islice(lines, SAMPLE_LINES))) if layout else 0
        bounds, step = [0], shard.size // -(-shard.size // size) + 1
        for offset in range(step, shard.size, step):
            if offset >= max(bounds[-1], head):
                file.seek(offset)
                if not next(lines, b"").endswith(b"\n") or file.tell() == shard.size:
                    break
                bounds.append(file.tell())
    return [replace(shard, head=head, start=start, stop=stop) for start, stop in pairwise([*bounds, shard.size])]
