"""Refusing a workbook that is too large, before calamine asks for the memory: it ends the process if there is none."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO

from nbsvm_cli.errors import InputError

MAX_UNPACKED_BYTES = 2**30
MAX_CELLS = 50_000_000  # from A1 to the last row and column in use, all of which calamine keeps in memory

_EXCEL_CELL = re.compile(rb'c (?:[^<>]{0,200}? )?r="([A-Z]{1,3})([0-9]{1,10})"[^<>]{0,200}+(?<!/)>')
_OPENDOCUMENT_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)([ /][^<>]*+|)>")
_REPEATS = re.compile(rb'number-(?:rows|columns)-repeated="([0-9]{1,18})"')


def check_unpacked_size(name: str, content: bytes) -> None:
    """Check a zipped workbook. zipfile refuses a part that is longer than it claims to be."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            cause = f"it unpacks to over the limit of {MAX_UNPACKED_BYTES >> 30} GiB. Save it as CSV."
            raise InputError(name, None, cause)
        for part in archive.infolist():
            extents = _opendocument_extents if part.filename == "content.xml" else _excel_extents
            with archive.open(part) as stream:
                for rows, columns in extents(_whole_tags(stream)):
                    check_extent(name, rows, columns)


def check_extent(name: str, rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        cause = f"a sheet spans {rows:,} rows x {columns:,} columns, which is over the limit of {MAX_CELLS:,} cells."
        raise InputError(name, None, f"{cause} Delete any stray cell far from the table, or save it as CSV.")


def _whole_tags(stream: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while chunk := stream.read(1 << 22):
        end = chunk.rfind(b">") + 1
        yield rest + chunk[:end]
        rest = chunk[end:]


def _excel_extents(chunks: Iterable[bytes]) -> Iterator[tuple[int, int]]:
    """Yield the rows and columns in use so far. Each cell has its address."""
    rows = columns = 0
    for chunk in chunks:
        if cells := _EXCEL_CELL.findall(chunk):
            letters, numbers = map(set, zip(*cells, strict=True))
            rows, columns = max(rows, *map(int, numbers)), max(columns, *map(_column_number, letters))
            yield rows, columns


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _opendocument_extents(chunks: Iterable[bytes]) -> Iterator[tuple[int, int]]:
    """Yield the rows and columns in use so far. A row or a cell may stand for any number of equal ones."""
    row = column = columns = 0
    for chunk in chunks:
        for tag, attributes in _OPENDOCUMENT_TAG.findall(chunk):
            count = int(repeats[1]) if (repeats := _REPEATS.search(attributes)) else 1
            if tag == b"table":
                row = columns = 0
            elif tag == b"table-row":
                row, column = row + count, 0
            else:
                column += count
                if b"value-type" in attributes:
                    columns = max(columns, column)
                    yield row, columns
