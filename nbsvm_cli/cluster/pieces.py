"""Cutting an input's shards into pieces that a worker can read on its own."""

import codecs
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from typing import Any, TypeVar

from nbsvm_cli.core.limits import MAX_LINE_BYTES
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.documents.blocks import with_last_line_end
from nbsvm_cli.formats.documents.folders import list_folder, shards_among
from nbsvm_cli.formats.documents.opening import Job, format_of, jobs_from_start, text_jobs
from nbsvm_cli.formats.documents.reader import TextInput, run_job
from nbsvm_cli.formats.documents.records import Documents, Reading, Skipped
from nbsvm_cli.formats.files import (
    BLOCK_BYTES,
    Input,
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

    `name` is the shard as the user gave it, and `path` holds in any working directory. `reading` has the layout of a
    text file, which only its start shows.
    """

    data: Any  # how to read
    name: str
    path: str
    shard_size: int
    reading: Reading | None = None
    start: int = 0
    stop: int | None = None
    has_rows: bool = False  # known once it is read
    skipped: Skipped = field(default_factory=Skipped)
    threads = 1

    @property
    def size(self) -> int:
        return (self.stop or self.shard_size) - self.start

    def map(self, work: Callable[[Any], Result]) -> Iterator[Result]:
        if isinstance(self.data, TextInput):
            yield from self._map_text(work)
            return
        blocks = whole_lines(self._piece_chunks())
        for _, result in self.data.map_file(self.name, blocks if self.start else without_mark(blocks), work):
            self.has_rows = True
            yield result

    def batches(self) -> Iterator[Documents]:
        return self._map_text(lambda documents: documents)

    def _map_text(self, work: Callable[[Documents], Result]) -> Iterator[Result]:
        self.skipped = Skipped()
        for job in self._jobs():
            done = run_job(work, job)
            self.skipped.add(done.skipped)
            self.has_rows |= bool(done.results)
            yield from done.results

    def _jobs(self) -> Iterator[Job]:
        if self.reading is None:
            return self.data.open(self.path, self.name).jobs
        if not self.start:
            return jobs_from_start(self.reading, self._piece_chunks())
        return text_jobs(
            self.reading, with_last_line_end(self._piece_chunks(), self.reading.layout.encoding.line_end), 1
        )

    def placed(self, error: InputError) -> InputError:
        """Return an error of this piece with the shard's own name and line."""
        if error.name not in (self.name, self.path):
            return error
        return InputError(self.name, error.line, error.cause).after(self._lines_before())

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
            raise self.placed(error) from None

    def _piece_chunks(self) -> Iterator[bytes]:
        return self._chunks(self.start, self.stop) if self.stop else read_chunks(self.path)

    def _lines_before(self) -> int:
        """Only an error needs this, so that no piece waits for those before it."""
        if self.reading:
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
    for source in chain.from_iterable(_files_of(source, data) for source in data.sources):
        path = path_of(source)
        with reading(source):
            size = 0 if path == "-" else os.path.getsize(path)
        real = os.path.realpath(path)
        if path == "-" or not (os.path.isfile(real) or os.path.isdir(real)):
            raise InputError(name_of(source), None, "workers cannot read a pipe. With --scheduler, name the files.")
        shards.append(Piece(data._replace(sources=(), threads=1), path, real, size, _reading_of(data, path)))
    return shards


def _files_of(source: Input, data: SvmlightInput | TextInput) -> list[Input]:
    """Return the shards in a folder of tables, and any other input as it is."""
    if isinstance(data, TextInput) and isinstance(source, str) and os.path.isdir(source):
        return [os.path.join(source, path) for path in shards_among(source, list_folder(source), data.options)] or [
            source
        ]
    return [source]


def _reading_of(data: SvmlightInput | TextInput, path: str) -> Reading | None:
    """Return how to read a text file of lines. A worker opens any other kind of input for itself."""
    if not isinstance(data, TextInput) or os.path.isdir(path):
        return None
    if format_of(path, data.options, next(read_chunks(path, size=64), b"")) in ("xlsx", "parquet"):
        return None
    opened = data.open(path).reading
    return None if opened.layout.format == "json" else opened


def cut(shard: Piece, size: int) -> list[Piece]:
    """Cut a shard at line ends into pieces of about `size` bytes, if every line end in it is sure to end a row."""
    layout = shard.reading and shard.reading.layout
    if shard.size <= size or (isinstance(shard.data, TextInput) and not layout):
        return [shard]
    if layout and (layout.quoted or layout.encoding.codec != "utf-8" or layout.encoding.line_end == b"\r"):
        return [shard]
    with open_input(shard.name) as stream, reading(shard.name), open(shard.path, "rb") as file:
        if stream.read(64) != file.read(64):  # it is compressed
            return [shard]
        head = len(codecs.BOM_UTF8) + len(layout.head) if layout else 0
        lines = iter(lambda: file.readline(MAX_LINE_BYTES), b"")
        bounds, step = [0], shard.size // -(-shard.size // size) + 1
        for offset in range(step, shard.size, step):
            if offset >= max(bounds[-1], head):
                file.seek(offset)
                if not next(lines, b"").endswith(b"\n") or file.tell() == shard.size:
                    break
                bounds.append(file.tell())
    return [replace(shard, start=start, stop=stop) for start, stop in pairwise([*bounds, shard.size])]
