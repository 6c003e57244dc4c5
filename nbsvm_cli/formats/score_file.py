"""The lines of `predict --scores`: an answer and its scores, between tabs.

Two classes have one score, which is positive for the later class. With more, each line ends in a cell such as `#0,1,2`
that names its columns. A header would not do: a file must have a line per row, also after `cat`, `head` or `shuf`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, groupby
from typing import NamedTuple

import numpy as np

from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import InputError, quote
from nbsvm_cli.formats import _parse
from nbsvm_cli.formats.fields import format_table, read_table
from nbsvm_cli.formats.files import Input, line_too_long, name_of, read_blocks

ADVICE = "Give what `nbsvm predict --scores` wrote."


class Scores(NamedTuple):
    """Consecutive rows with the same columns. `values` is (n_rows, n_classes), or (n_rows, 1) for two classes.

    With one column, `classes` are those of a negative and of a positive score, and empty if no row has that sign.
    """

    classes: tuple[bytes, ...]
    answers: Sequence[bytes]
    values: Array

    @property
    def is_binary(self) -> bool:
        return len(self.classes) == 2 and self.values.shape[1] == 1

    def between(self, start: int, stop: int | None = None) -> "Scores":
        return Scores(self.classes, self.answers[start:stop], self.values[start:stop])


def line_end(classes: Sequence[bytes]) -> bytes:
    """Return the cell that names the columns, and the newline. A comma or backslash in a name gets a backslash."""
    if len(classes) <= 2:
        return b"\n"
    return b"\t#%s\n" % b",".join(re.sub(rb"[,\\]", rb"\\\g<0>", name) for name in classes)


def format_answers(answers: Iterable[bytes], values: Array, *, digits: int = 17, end: bytes = b"\n") -> bytes:
    """Return a line for each answer, with its row of the values."""
    if not values.size:
        return end.join(answers) + end
    start = b"%b\t"  # filling in one template is much quicker than joining each line
    numbers = format_table(values, digits=digits, separator="\t", end=end.replace(b"%", b"%%") + start)
    return (start + numbers[: -len(start)]) % tuple(answers)


def read_scores(source: Input) -> Iterator[Scores]:
    """Yield the file's rows in order, about a block at a time."""
    name, lines_before = name_of(source), 0
    for block in read_blocks(source):
        if block is None:
            raise line_too_long(name, lines_before + 1)
        if b"\r" in block:
            block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        for names, lines in _runs(block):
            answers, numbers = _parse.first_cells(lines)
            if scores := _parse_run(name, lines_before, names, answers, numbers):
                yield scores
            lines_before += len(answers)


def _runs(block: bytes) -> list[tuple[bytes, bytes]]:
    """Return the column names and the text of each run of lines that end in the same names."""
    if b"#" not in block:
        return [(b"", block)]
    runs = groupby(block.splitlines(keepends=True), lambda line: line.partition(b"\t#")[2].rstrip())
    return [(names, b"".join(lines)) for names, lines in runs]


def _parse_run(name: str, lines_before: int, names: bytes, answers: list[bytes], numbers: bytes) -> Scores | None:
    """Read lines that end in the same column names. `numbers` is their text without their answers."""
    classes = tuple(re.sub(rb"\\(.)", rb"\1", label) for label in re.findall(rb"(?:\\.|[^,\\])+", names))
    first_row = numbers.lstrip().partition(b"\n")[0]
    width = len(classes) or len(first_row.split()) or 1  # 2 for two classes under `train -s 4`
    if not classes and width > 2:
        raise InputError(name, lines_before + 1, f"its scores do not say which class they are. {ADVICE}")
    ((values, lines),) = read_table(name, [numbers], width, 1, lines_before)
    if len(values) < len(answers):
        has_scores = np.isin(np.arange(len(answers)), lines - lines_before - 1)
        for row in np.flatnonzero(~has_scores).tolist():
            if answers[row].strip():
                cause = f"{quote(answers[row])} is not an answer and its scores, between tabs. {ADVICE}"
                raise InputError(name, lines_before + row + 1, cause)
        answers = list(compress(answers, has_scores))
    if not answers:
        return None
    if classes:
        return Scores(classes, answers, values)
    negative, positive = (set(compress(answers, side.tolist())) for side in (values[:, 0] < 0, values[:, 0] > 0))
    if len(negative) > 1 or len(positive) > 1 or negative & positive:
        raise InputError(
            name, None, f"its answers do not follow the sign of its scores, as two classes would. {ADVICE}"
        )
    return Scores((min(negative, default=b""), min(positive, default=b"")), answers, values[:, :1])
