"""The records of TSV and CSV, once the layout is known."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from nbsvm_cli.errors import InputError, quote
from nbsvm_cli.formats.documents.blocks import TextBlock
from nbsvm_cli.formats.documents.layout import Column, ColumnRoles, plain
from nbsvm_cli.formats.documents.lines import TextRecords
from nbsvm_cli.formats.documents.records import BlockRecords, Reading


class TableRecords(TextRecords):
    """Whole columns are read at once. Only the rows that may be empty, ragged or a header are looked at one by one."""

    def __init__(self, reading: Reading, block: TextBlock) -> None:
        super().__init__(reading, block)
        layout = self.layout
        self._columns = {
            position: self.decoded(position) for position in {column.position for column in layout.columns.used()}
        }
        self.note_broken_rows(self._columns)
        self.mended: dict[int, list[str]] = {}  # the rows that were written with too few cells, or too many
        for row in self._suspects():
            cells = block.row(row)
            if not note_if_no_data(self, row, cells) and len(cells) != len(layout.names):
                self.mended[row] = self._mend(row, cells)
        for position, cells in self._columns.items():
            self._fill_in(position, cells)

    def column(self, column: Column) -> list[str]:
        if column.position in self._columns:
            return self._columns[column.position]
        return self._fill_in(column.position, self.decoded(column.position))

    def _fill_in(self, position: int, cells: list[str]) -> list[str]:
        for row, mended in self.mended.items():
            cells[row] = mended[position]
        return cells

    def _suspects(self) -> list[int]:
        block, layout = self.block, self.layout
        position = layout.columns.text[0].position
        texts, names = self._columns[position], {"", *map(plain, layout.names if layout.has_header else ())}
        sizes = np.fromiter(map(len, texts), np.int64, len(texts))
        short = np.flatnonzero(sizes <= max(map(len, names)) + 4).tolist()
        suspects = {row for row in short if plain(texts[row]) in names}
        if any(map(str.isspace, texts)):
            suspects.update(row for row, text in enumerate(texts) if text.isspace())
        return sorted(suspects.union(np.flatnonzero(block.widths != len(layout.names)).tolist()))

    def _mend(self, row: int, cells: list[str]) -> list[str]:
        layout, width = self.layout, len(self.layout.names)
        text = layout.columns.text[-1].position
        if any(map(str.strip, cells[width:])):
            if width == 1 or (not layout.has_header and text == width - 1):
                return [*cells[: width - 1], layout.delimiter.join(cells[width - 1 :])]
            advice = f"Put quotation marks around any cell that holds {layout.delimiter!r}."
            self.fault([row], f"the row has {len(cells)} cells, not {width}. {advice}")
        elif self._ends_before_its_text(cells):
            if self.reading.purpose == "answer" and len(cells) == 1:
                return [cells[0] if position == text else "" for position in range(width)]
            advice = "Each row needs a label and a text; a text with line breaks must be quoted, with --format csv."
            self.fault([row], f"no {layout.delimiter!r} before the text in {quote(cells[-1])}. {advice}")
        return (cells + [""] * width)[:width]

    def _ends_before_its_text(self, cells: list[str]) -> bool:
        """After a label that other rows have, a row may end: editors drop a last tab."""
        columns = self.layout.columns
        if not columns.label or len(cells) > max(column.position for column in columns.text):
            return False
        position = columns.label[0].position
        return len(cells) <= position or not (
            plain(cells[position]) in self._labels_seen or self.reading.labels.knows(cells[position])
        )

    @cached_property
    def _labels_seen(self) -> set[str]:
        cells = self._columns[self.layout.columns.label[0].position]
        whole = np.flatnonzero(self.block.widths >= len(self.layout.names)).tolist()
        return {*self.layout.labels, *(plain(cells[row]) for row in whole)}


def note_if_no_data(records: BlockRecords, row: int, cells: Sequence[str]) -> bool:
    """Note a row that is empty, a copy of the header, or totals. Refuse a header with another order of columns."""
    layout, values = records.layout, list(map(plain, cells))
    if not any(values):
        records.blank.add(row)
        return True
    if not layout.has_header or len(layout.names) < 2:
        return False
    names = list(map(plain, layout.names))
    if values == names:
        records.headers.add(row)
        return True
    if _is_total(values, layout.columns):
        (records.blank if records.reading.purpose == "answer" else records.totals).add(row)
        return True
    needed = {plain(column.name) for column in (*layout.columns.text, *layout.columns.label)}
    if sorted(values) == sorted(names) or (len(needed) > 1 and needed <= set(values)):
        cause = "this is another header, with other columns or another order. Give each file as an input of its own."
        raise InputError(records.reading.name, records.lines[row], cause)
    return False


def _is_total(cells: list[str], columns: ColumnRoles) -> bool:
    """Say whether a row has no text, and starts with `Total` outside the label's column."""
    first = next(position for position, cell in enumerate(cells) if cell)
    has_text = any(cells[column.position] for column in columns.text if column.position < len(cells))
    is_label = any(column.position == first for column in columns.label)
    return cells[first].rstrip(":") in ("total", "totals", "grand total", "sum") and not (has_text or is_label)
