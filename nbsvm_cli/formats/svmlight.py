"""The svmlight text format: `label index:value ...`, a row a line."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

import numpy as np

from nbsvm_cli.core.limits import MAX_INDEX
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.errors import InputError, quote
from nbsvm_cli.formats import _parse, _print
from nbsvm_cli.formats.fields import NUMBER, field_at, map_blocks, number_fault
from nbsvm_cli.formats.files import BLOCK_BYTES, Input, name_of, open_input, read_blocks, reading
from nbsvm_cli.formats.marks import NO_MARK, format_mark

Result = TypeVar("Result")

DIGITS = 7
VALUES_LOOKED_AT = 4096  # of each block, to tell counts from real values
ALL_PLACEHOLDERS = "every row has the label 0, which `vectorize` gives to unlabelled text"


class Block(NamedTuple):
    """Some rows of a file, with ascending indices and no zero values. `lines` count from the block's start."""

    name: str
    lines: Array
    labels: Array
    rows: Rows
    marks: frozenset[int] = frozenset()  # those that its rows have, with NO_MARK for a row that has none

    def error(self, row: int, cause: str) -> InputError:
        return InputError(self.name, int(self.lines[row]), cause)

    @property
    def has_real_values(self) -> bool:
        """Whether the first rows have a value that is not a count."""
        values = np.empty(0) if self.rows.values is None else self.rows.values[:VALUES_LOOKED_AT]
        return bool((np.abs(np.floor(values)) != values).any())

    def classes(self) -> Array:
        """Return the labels as int64, which must be whole numbers of 32 bits, as liblinear's classes are."""
        wrong = (self.labels != np.floor(self.labels)) | (self.labels < -(2**31)) | (self.labels >= 2**31)
        if wrong.any():
            row = int(wrong.argmax())
            label = self.labels[row]
            fault = "is beyond 32 bits" if label.is_integer() else "is not a whole number"
            raise self.error(
                row, f"label {label:.15g} {fault}, so it cannot be a class. For regression, train with -s 11, 12 or 13."
            )
        return self.labels.astype(np.int64)


class SvmlightInput(NamedTuple):
    """One or more svmlight files, read as one."""

    sources: Sequence[Input]
    zero_based: bool = False
    threads: int = 1
    block_bytes: int = BLOCK_BYTES

    @property
    def name(self) -> str:
        return ", ".join(map(name_of, self.sources))

    def map(self, work: Callable[[Block], Result]) -> Iterator[Result]:
        """Yield work(block) for each block in order. Parsing and `work` run on all threads."""
        empty = True
        for source in self.sources:
            for _, result in self.map_file(name_of(source), read_blocks(source, size=self.block_bytes), work):
                empty = False
                yield result
        if empty:
            raise no_rows(self.name)

    def map_file(
        self, name: str, blocks: Iterable[bytes | None], work: Callable[[Block], Result]
    ) -> Iterator[tuple[int, Result]]:
        """Yield (lines before the block, work(block)) for each block that has rows."""

        def parse_and_work(text: bytes) -> tuple[int, list[Result]]:
            block, lines, error = parse_block(name, text, zero_based=self.zero_based)
            results = [work(block)] if len(block.rows) else []  # first, as it may fault an earlier line
            if error:
                raise error
            return lines, results

        for before, results in map_blocks(name, blocks, parse_and_work, self.threads):
            for result in results:
                yield before, result


def holds_rows(path: str) -> bool:
    """Say whether a path is a file that starts as svmlight does."""
    if not os.path.isfile(path):
        return False
    with suppress(InputError), open_input(path) as stream, reading(path):
        return bool(re.search(rb"(?m)^[ \t]*%s[ \t]+\d+:" % NUMBER, stream.read(4096)))
    return False


def is_svmlight(source: Input) -> bool:
    """Say whether an input's first lines are svmlight, as those of no labelled text are."""
    if isinstance(source, str) and os.path.isdir(source):
        return False
    text = next(read_blocks(source, size=1 << 16), None) or b"\n"
    block, _, error = parse_block("", text, zero_based=True)
    return len(block.rows.indices) > 0 and (error is None or b"\t" not in text)  # `1 TAB 12:30` may be a text's row


def no_rows(name: str) -> InputError:
    return InputError(name, None, "no rows. Check the step that wrote it.")


def parse_block(name: str, text: bytes, *, zero_based: bool) -> tuple[Block, int, InputError | None]:
    """Return the rows before any bad line, the number of lines read, and that line's error."""
    labels, lines, marks, indptr, indices, values, read, tidy, bad = _parse.svmlight(text, 0 if zero_based else 1)
    error = InputError(name, read, _diagnose(text, bad, zero_based)) if bad >= 0 else None
    rows = Rows(indptr, indices, values)
    if not tidy:
        rows = rows.sorted()
        repeats = np.flatnonzero(rows.indices[1:] == rows.indices[:-1]) + 1
        repeats = repeats[~np.isin(repeats, indptr)]
        if len(repeats):
            row, index = rows.row_of(repeats[0]), rows.indices[repeats[0]] + (not zero_based)
            error = InputError(
                name, int(lines[row]), f"duplicate feature index {index}. Give each index once in a row."
            )
            labels, lines, rows = labels[:row], lines[:row], rows.between(0, row)
        rows = rows.renumbered(np.where(rows.values == 0, np.int32(-1), rows.indices))
    return Block(name, lines, labels, rows, frozenset(np.flatnonzero(np.bincount(marks)).tolist())), read, error


def _diagnose(text: bytes, offset: int, zero_based: bool) -> str:
    field = field_at(text, offset)
    line_start = max(text.rfind(b"\n", 0, offset), text.rfind(b"\r", 0, offset)) + 1
    if not text[line_start:offset].strip():
        return _diagnose_label(field)
    index, *values = field.split(b":")
    if len(values) != 1 or not index or not values[0]:
        return f"{quote(field)} is not index:value. If this is text, run `nbsvm vectorize` on it first."
    if index == b"qid":
        return f"{quote(field)} must be a number and stand right after the label."
    if not index.isdigit():
        return f"feature index {quote(index)} is not a positive whole number. Number the features from 1."
    if int(index) == 0 and not zero_based:
        return "feature index 0, but indices start at 1. If scikit-learn wrote this file, pass --zero-based."
    if int(index) + zero_based > MAX_INDEX:
        return f"feature index {int(index)} is too large: the limit is {MAX_INDEX - zero_based}. Renumber the features."
    return f"value {quote(values[0])} of feature {int(index)} {number_fault(values[0]) or 'is not a number'}."


def _diagnose_label(field: bytes) -> str:
    if field.startswith((b"\xff\xfe", b"\xfe\xff")):
        return f"cannot read {quote(field)}: the file is UTF-16. Save it as UTF-8."
    if re.fullmatch(NUMBER + b":" + NUMBER, field):
        return f"the row starts with {quote(field)}: its label is missing, or has a row weight, which is not supported."
    if re.fullmatch(rb"%s(?:[,;]%s)+" % (NUMBER, NUMBER), field):
        return f"cannot read {quote(field)} as a label. A row takes one label, then index:value pairs between spaces."
    fault = number_fault(field) or "is not a number"
    return f"label {quote(field)} {fault}. svmlight labels are numbers; `nbsvm vectorize` makes svmlight from text."


def format_rows(labels: Array, rows: Rows, mark: int = NO_MARK) -> memoryview:
    """Return rows with ascending indices as one-based text, without their zeros."""
    if len(labels) != len(rows):
        raise ValueError("each row needs one label")
    labels, ending = np.ascontiguousarray(labels, np.float64), f"{format_mark(mark)}\n".encode()
    return _print.svmlight(labels, rows.indptr, rows.indices, rows.values, DIGITS, ending)


def unlabelled_error(name: str) -> InputError:
    advice = "Give labelled rows. If these are all of class 0, `nbsvm predict` counts the answers that are."
    return InputError(name, None, f"{ALL_PLACEHOLDERS}, so there is nothing to score. {advice}")
