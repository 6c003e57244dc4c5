"""A table's first rows, and what they show of its shape."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from nbsvm_cli.formats.documents.blocks import TextBlock
from nbsvm_cli.formats.documents.layout import Layout, plain

SAMPLE_ROWS = 200
EVIDENCE_ROWS = 6  # fewer rows say nothing about which column repeats
_QUOTED_CELL = r'(?<![^\t\n])"[^"]*+(?:""[^"]*+)*+(?:"(?=[\t\r\n])|\Z)'  # the sample may end inside one


class Row(NamedTuple):
    line: int
    last_line: int
    cells: list[str]
    spaced: bool = False  # a separator has a space after it, as in prose


class Sample:
    """The rows that are not empty. `width` is their commonest number of cells above one, and `regularity` its rows."""

    def __init__(self, layout: Layout, rows: Iterable[Row]) -> None:
        self.layout, self.rows = layout, [row for row in rows if any(map(str.strip, row.cells))]
        self.line = self.rows[0].line if self.rows else 1
        widths = Counter(len(row.cells) for row in self.rows if len(row.cells) > 1)
        [(self.width, self.regularity)] = widths.most_common(1) or [(1, 0)]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, part: slice) -> "Sample":
        return Sample(self.layout, self.rows[part])

    def unlike_the_first(self) -> "Sample":
        return Sample(self.layout, (row for row in self.rows if row.cells != self.cells(0)))

    def cells(self, place: int) -> list[str]:
        return self.rows[place].cells if self.rows else [""]

    def filled(self, place: int) -> int:
        return sum(bool(cell.strip()) for cell in self.cells(place))

    def column(self, position: int) -> list[str]:
        return [plain(row.cells[position][:200]) for row in self.rows if len(row.cells) > position]

    def is_table(self, is_label: Callable[[str], bool]) -> bool:
        """Say whether most rows are as wide as the first, and show what prose does not.

        That is no space after a separator, or a whole column of labels or codes.
        """
        width = len(self.cells(0))
        even = [row for row in self.rows[1:] if len(row.cells) == width > 1]
        tight = [not row.spaced for row in (*self.rows[:1], *even)]
        columns = zip(*(row.cells for row in even), strict=True) if len(even) >= 3 else ()
        coded = (all(is_label(cell) or re.fullmatch(r" ?[\w-]{0,30}\d", cell) for cell in column) for column in columns)
        return 2 * len(even) >= len(self) > 0 and ((tight[0] and most(tight[1:])) or any(coded))


def read_sample(start: bytes, delimiter: str, *, as_csv: bool) -> Sample:
    kind = "csv" if as_csv or delimiter != "\t" else "tsv"
    quoted = kind == "csv" or (b'"' in start and _shows_quoting(start.decode(errors="replace")))
    block = TextBlock(start, 1, delimiter, quoted) or TextBlock(start, 1, delimiter, quoted, last=True)
    last_lines = (line - 1 for line in (*block.lines[1:], block.next_line))
    spaced = block.spaced_rows()
    return Sample(
        Layout(kind, delimiter=delimiter, quoted=quoted), map(Row, block.lines, last_lines, block.rows(), spaced)
    )


def _shows_quoting(text: str) -> bool:
    """Say whether tab-separated lines were quoted by a spreadsheet: a quotation mark can also just start a text."""
    if re.search(r'"(?<=[^\t\n"]")[^\t\r\n"]', text) or '"' in re.sub(_QUOTED_CELL, "", text):
        return False
    cells = [cell for cell in re.findall(_QUOTED_CELL, text) if not cell.endswith("\n")]
    tabs = {line.count("\t") for line in text.split("\n") if line.strip()}
    if len(tabs) == 1 and tabs != {0} and any("\n" in cell for cell in cells):
        return False  # every line is a whole row, so one text opens a quotation and a later one closes another
    return (bool(cells) and text.startswith('"')) or any(re.search('[\t\n"]', cell[1:-1]) for cell in cells)


def most(flags: Sequence[bool]) -> bool:
    return 2 * sum(flags) > len(flags)


def is_prose(cell: str) -> bool:
    return len(cell) > 30 or len(cell.split()) > 2


def are_labels(column: Sequence[str]) -> bool:
    """Say whether a column is a few short values that repeat."""
    values = set(column)
    few = len(column) >= EVIDENCE_ROWS and 2 <= len(values) <= len(column) / 2
    return few and all(value and not is_prose(value) for value in values)
