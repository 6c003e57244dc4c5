"""A text file's bytes, turned into UTF-8 and cut into blocks of whole rows."""

import codecs
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from nbsvm_cli.core.limits import MAX_LINE_BYTES
from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.documents import _cut
from nbsvm_cli.formats.files import line_too_long

_BIG_ENDIAN_MARKS = {"utf-16": codecs.BOM_UTF16_BE, "utf-32": codecs.BOM_UTF32_BE}
_RESCANNED_BYTES = 1 << 20

# Bytes that another encoding lacks become invalid UTF-8, so that they are blamed on their row like any others.
codecs.register_error("nbsvm.invalid", lambda error: ("\udcff", getattr(error, "end", 0)))


class Encoding(NamedTuple):
    """How a file's text was saved, so that it can be written back in the same way."""

    codec: str = "utf-8"
    has_mark: bool = False
    line_end: bytes = b"\n"

    def encode(self, utf8: bytes) -> bytes:
        if self.line_end == b"\r":
            utf8 = utf8.replace(b"\n", b"\r")
        return utf8 if self.codec == "utf-8" else utf8.decode().encode(self.codec)


class Utf8Stream:
    """Yields a file's text as UTF-8, less any byte order mark, and ended by LF. It learns `encoding` as it goes.

    Only a file without any LF has its lines end at CR, so no control character in a text can shift rows.
    """

    def __init__(self, name: str, chunks: Iterable[bytes], encoding: str) -> None:
        self.name, self._chunks = name, iter(chunks)
        self.encoding = Encoding(codecs.lookup(encoding).name.removesuffix("-sig"))

    def __iter__(self) -> Iterator[bytes]:
        chunks = self._chunks if self.encoding.codec == "utf-8" else self._recoded()
        pieces, size = [], 0
        for chunk in chunks:
            pieces.append(chunk)
            size += len(chunk)
            if b"\n" in chunk:
                break
            if size > MAX_LINE_BYTES:
                raise line_too_long(self.name, 1)
        start = b"".join(pieces)
        end = start.find(b"\n")
        line_end = b"\r" if end < 0 and b"\r" in start else b"\r\n" if start[end - 1 : end + 1] == b"\r\n" else b"\n"
        self.encoding = self.encoding._replace(has_mark=start.startswith(codecs.BOM_UTF8), line_end=line_end)
        start = start.removeprefix(codecs.BOM_UTF8)
        yield from with_last_line_end(chain([start.replace(b"\r", b"\n") if end < 0 else start], chunks), line_end)

    def _recoded(self) -> Iterator[bytes]:
        start, codec = b"", self.encoding.codec
        if mark := _BIG_ENDIAN_MARKS.get(codec):
            while len(start) < len(mark) and (chunk := next(self._chunks, b"")):
                start += chunk
            if start and not start.startswith((mark, mark[::-1])):
                raise InputError(self.name, 1, f"it has no byte order mark. Give --encoding {codec}-le or {codec}-be.")
            self.encoding = Encoding(f"{codec}-{'be' if start.startswith(mark) else 'le'}")
        try:
            for text in codecs.iterdecode(chain([start], self._chunks), self.encoding.codec, "nbsvm.invalid"):
                yield text.encode(errors="surrogatepass")
        except UnicodeError:  # a codec that is not meant for files
            raise InputError(self.name, None, undecodable(codec)) from None


def with_last_line_end(chunks: Iterable[bytes], line_end: bytes) -> Iterator[bytes]:
    last = b"\n"
    for last in filter(None, chunks):
        yield last
    if not last.endswith(b"\n"):
        yield b"\r\n" if line_end == b"\r\n" and not last.endswith(b"\r") else b"\n"


def undecodable(encoding: str) -> str:
    advice = "Save the file as UTF-8, or give --encoding, such as cp1252, shift_jis or utf-16."
    return f"the text is not valid {encoding.upper()}. {advice}"


class TextBlock:
    """The whole rows at the start of `data`, of which the first is on `line`. Without a delimiter, a row is a line."""

    def __init__(
        self,
        data: bytes,
        line: int = 1,
        delimiter: str = "\n",
        quoted: bool = False,
        most_cells: int = 0,
        last: bool = False,
    ) -> None:
        rows, self.cells = _cut.cut(data, ord(delimiter), quoted, most_cells, last)
        self.data, self.bounds, self.first_cells, self.unpaired = data, rows[:, 0], rows[:, 1], rows[:-1, 3]
        self.widths = np.diff(self.first_cells)
        self.next_line = line + int(rows[-1, 2])
        self.lines: Sequence[int] = range(line, self.next_line)
        if len(self.lines) > len(self):
            self.lines = (rows[:-1, 2] + line).tolist()

    def __len__(self) -> int:
        return len(self.widths)

    def cells_at(self, position: int) -> Array:
        """Return the number of each row's cell at this position, or -1 where it has none."""
        return np.where(self.widths > position, self.first_cells[:-1] + position, -1)

    def column(self, position: int) -> tuple[list[str], list[int]]:
        """Return each row's cell at this position, and the rows in which it is not valid UTF-8."""
        return _cut.decode(self.data, self.cells, self.cells_at(position))

    def row(self, row: int) -> list[str]:
        return _cut.decode(self.data, self.cells, np.arange(self.first_cells[row], self.first_cells[row + 1]))[0]

    def rows(self) -> list[list[str]]:
        cells = _cut.decode(self.data, self.cells, np.arange(len(self.cells)))[0]
        return [cells[start:end] for start, end in pairwise(self.first_cells.tolist())]

    def undecodable_rows(self, but: Iterable[int]) -> list[int]:
        """Return the rows that are not valid UTF-8 outside the columns `but`."""
        unread = np.ones(len(self.cells) + 1, bool)
        for position in but:
            unread[self.cells_at(position)] = False
        cells = np.flatnonzero(unread[:-1])
        cells = cells[_cut.beyond_ascii(self.data, self.cells, cells)]
        invalid = cells[_cut.decode(self.data, self.cells, cells)[1]]
        return (np.searchsorted(self.first_cells, invalid, "right") - 1).tolist()

    def spaced_rows(self) -> list[bool]:
        """Say of each row whether a space follows any of its delimiters."""
        starts, quoted = self.cells[:, 0], self.cells[:, 2]
        spaced = np.frombuffer(self.data, np.uint8)[starts - 2 * quoted] == ord(" ")  # before any quotation mark
        spaced[self.first_cells[:-1]] = False
        return np.logical_or.reduceat(spaced, self.first_cells[:-1]).tolist()

    def views(self) -> Iterator[memoryview]:
        """Yield every row as it was written, without a copy."""
        bounds = self.bounds.tolist()
        return map(memoryview(self.data).__getitem__, map(slice, bounds, bounds[1:]))

    def raw(self, rows: Iterable[int]) -> list[bytes]:
        """Return these rows as they were written, with their line ends."""
        data, bounds = self.data, self.bounds.tolist()
        return [data[bounds[row] : bounds[row + 1]] for row in rows]


def cut_blocks(
    name: str, chunks: Iterable[bytes], line: int = 1, delimiter: str = "\n", quoted: bool = False, most_cells: int = 0
) -> Iterator[TextBlock]:
    """Yield the rows that each chunk completes. The last chunk must end with LF."""
    pending: list[bytes] = []
    size = scanned = 0
    for chunk in chunks:
        pending.append(chunk)
        size += len(chunk)
        if b"\n" in chunk and (size < _RESCANNED_BYTES or size >= min(2 * scanned, MAX_LINE_BYTES)):
            block = TextBlock(b"".join(pending), line, delimiter, quoted, most_cells)
            rest = block.data[block.bounds[-1] :]
            pending, size, scanned, line = [rest] if rest else [], len(rest), len(rest), block.next_line
            if len(block):
                yield block
        if size > MAX_LINE_BYTES:
            raise line_too_long(name, line)
    if size:
        yield TextBlock(b"".join(pending), line, delimiter, quoted, most_cells, last=True)
