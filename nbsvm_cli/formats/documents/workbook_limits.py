"""Refusing a workbook that is too large, before calamine asks for the memory: it ends the process if there is none."""

import io
import re
import zipfile
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from nbsvm_cli.errors import InputError

MAX_UNPACKED_BYTES = 2**30
MAX_CELLS = 50_000_000  # from A1 to the last row and column in use, all of which calamine keeps in memory

_EXCEL_CELL = re.compile(rb'c (?:[^<>]{0,200}? )?r="([A-Z]{1,3})([0-9]{1,10})"[^<>]{0,200}+(?<!/)>')
_SHARED_TEXT = re.compile(rb't="s"[^<>]{0,200}+>\s*+<(?:\w{1,20}:)?v>([0-9]{1,10})<')
_OPENDOCUMENT_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)([ /][^<>]*+|)>")
_REPEATS = re.compile(rb'number-(?:rows|columns)-repeated="([0-9]{1,18})"')


def check_unpacked_size(name: str, content: bytes) -> None:
    """Check a zipped workbook. zipfile refuses a part that is longer than it claims to be."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        _check_size(name, sum(part.file_size for part in archive.infolist()))
        sizes = _shared_sizes(archive)
        for part in archive.infolist():
            with archive.open(part) as stream:
                chunks, is_opendocument = whole_tags(stream), part.filename == "content.xml"
                for rows, columns, size in (
                    _opendocument_extents(chunks) if is_opendocument else _excel_extents(chunks, sizes)
                ):
                    check_extent(name, rows, columns)
                    _check_size(name, size)


def _check_size(name: str, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        cause = f"it unpacks to over the limit of {MAX_UNPACKED_BYTES >> 30} GiB. Save it as CSV."
        raise InputError(name, None, cause)


def check_extent(name: str, rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        cause = f"a sheet spans {rows:,} rows x {columns:,} columns, which is over the limit of {MAX_CELLS:,} cells."
        raise InputError(name, None, f"{cause} Delete any stray cell far from the table, or save it as CSV.")


def whole_tags(stream: IO[bytes], last: bytes = b">") -> Iterator[bytes]:
    """Yield chunks that end with `last`."""
    rest = b""
    while chunk := stream.read(1 << 22):
        whole, mark, rest = (rest + chunk).rpartition(last)
        yield whole + mark


def _shared_sizes(archive: zipfile.ZipFile) -> Sequence[int]:
    """Return the bytes of each text that is stored once. calamine copies it for every cell that holds it."""
    sizes = array("q", [0])
    for part in archive.infolist():
        if part.filename.lower().endswith("sharedstrings.xml"):
            with archive.open(part) as stream:
                for chunk in whole_tags(stream):
                    continued, *others = re.split(rb"</(?:\w{1,20}:)?si>", chunk)
                    sizes[-1] += len(continued)
                    sizes.extend(map(len, others))
    return sizes


def _excel_extents(chunks: Iterable[bytes], sizes: Sequence[int]) -> Iterator[tuple[int, int, int]]:
    """Yield the rows, the columns and the bytes of shared text in use so far. Each cell has its address."""
    rows = columns = size = 0
    for chunk in chunks:
        size += sum(sizes[text] for text in map(int, _SHARED_TEXT.findall(chunk)) if text < len(sizes))
        if cells := _EXCEL_CELL.findall(chunk):
            letters, numbers = map(set, zip(*cells, strict=True))
            rows, columns = max(rows, *map(int, numbers)), max(columns, *map(column_number, letters))
        yield rows, columns, size


def column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _opendocument_extents(chunks: Iterable[bytes]) -> Iterator[tuple[int, int, int]]:
    """Yield the rows, the columns and the bytes in use so far. A row or a cell may stand for many equal ones."""
    row = column = columns = size = equal_rows = copies = 0
    for chunk in chunks:
        continued, *pieces = _OPENDOCUMENT_TAG.split(chunk)
        size += copies * len(continued)
        for tag, attributes, content in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            copies = 0
            count = int(repeats[1]) if (repeats := _REPEATS.search(attributes)) else 1
            if tag == b"table":
                row = columns = 0
            elif tag == b"table-row":
                row, column, equal_rows = row + count, 0, count
            else:
                column += count
                if b"value-type" in attributes:
                    columns, copies = max(columns, column), count * equal_rows
                    size += copies * len(content)
                    yield row, columns, size
        yield 0, 0, size


def opendocument_merges(content: bytes, number: int) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Yield the first and last (row, column) of a sheet's cells that span rows, which calamine does not give."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        markup = archive.read("content.xml")
    sheet = row = column = -1
    for tag, attributes in _OPENDOCUMENT_TAG.findall(markup) if b"rows-spanned" in markup else ():
        count = int(repeats[1]) if (repeats := _REPEATS.search(attributes)) else 1
        if tag == b"table":
            sheet, row = sheet + 1, -1
        elif tag == b"table-row":
            row, column = row + count, -1
        else:
            column += count
            if sheet == number and (span := re.search(rb'rows-spanned="([0-9]{1,9})"', attributes)):
                yield (row, column), (row + int(span[1]) - 1, column)
