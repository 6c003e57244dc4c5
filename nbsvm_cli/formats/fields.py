"""What the numeric text formats share: parsing blocks in parallel with true line numbers, and tables of numbers."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np

from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import InputError, quote
from nbsvm_cli.formats import _parse, _print
from nbsvm_cli.formats.files import line_too_long

Result = TypeVar("Result")

NUMBER = rb"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?"
NUMBERS_PER_PIECE = 1 << 16


def map_blocks(
    name: str, blocks: Iterable[bytes | None], work: Callable[[bytes], tuple[int, Result]], threads: int, lines: int = 0
) -> Iterator[tuple[int, Result]]:
    """Yield (lines before the block, result) in order. work(block) gives (lines in the block, result).

    A worker cannot know where its block starts, so its errors count lines from there, and are corrected here.
    """

    def attempt(block: bytes | None) -> tuple[int, Result] | InputError:
        try:
            return line_too_long(name, 1) if block is None else work(block)
        except InputError as error:
            return error

    for outcome in ordered_map(attempt, blocks, threads):
        if isinstance(outcome, InputError):
            raise outcome.after(lines)
        yield lines, outcome[1]
        lines += outcome[0]


def field_at(block: bytes, offset: int) -> bytes:
    return re.split(rb"[ \t\r\n#]", block[offset : offset + 400])[0]


def number_fault(field: bytes) -> str | None:
    """Say why a field is no finite number, if it is none."""
    if re.fullmatch(NUMBER, field) and math.isfinite(float(field)):
        return None
    if re.fullmatch(NUMBER + rb"|(?i:[+-]?(?:nan|inf|infinity))", field):
        return "is not finite"
    return (
        "is not a number (write decimals with a point)" if re.fullmatch(rb"[+-]?\d+,\d+", field) else "is not a number"
    )


def read_table(
    name: str, blocks: Iterable[bytes | None], width: int, threads: int, lines: int = 0
) -> Iterator[tuple[Array, Array]]:
    """Yield (numbers (n, width), their line numbers) for blocks that follow `lines` lines of a file."""

    def parse(block: bytes) -> tuple[int, tuple[Array, Array]]:
        numbers, row_lines, read, bad = _parse.table(block, width)
        if bad >= 0:
            field = field_at(block, bad)
            fault = number_fault(field) if field else None
            cause = f"{quote(field)} {fault}" if fault else f"too {'many' if field else 'few'} numbers on the line"
            raise InputError(
                name,
                read,
                f"{cause}. Each line must hold {width} number{'s' if width > 1 else ''}. Is it the right file?",
            )
        return read, (numbers, row_lines)

    for before, (numbers, row_lines) in map_blocks(
        name, filter(lambda block: block != b"", blocks), parse, threads, lines
    ):
        yield numbers, row_lines + before


def format_table(numbers: Array, *, digits: int, separator: str, end: bytes = b"\n") -> memoryview:
    """Return a line per row, as printf's %.{digits}g writes them, but with whole numbers in full."""
    return _print.table(np.ascontiguousarray(numbers, np.float64), digits, ord(separator), end)


def pieces(height: int, width: int) -> Iterator[slice]:
    """Cut a table's rows into runs that make a good unit of work."""
    step = max(NUMBERS_PER_PIECE // max(width, 1), 1)
    return (slice(start, start + step) for start in range(0, height, step))
