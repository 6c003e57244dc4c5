"""What the cells of a file's first rows show, once its columns are known."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any

from nbsvm_cli.core import progress
from nbsvm_cli.errors import quote
from nbsvm_cli.formats.documents.columns import Header
from nbsvm_cli.formats.documents.layout import Column, Layout, plain
from nbsvm_cli.formats.documents.records import Reading
from nbsvm_cli.formats.documents.sample import EVIDENCE_ROWS

Cells = Callable[[Column], list[Any]]


def with_first_rows(reading: Reading, cells_of: Cells, lines: Sequence[int | None] = ()) -> Reading:
    """Add how the label cells are to be read, any second header, and a column that accepts or rejects each label."""
    layout, label = reading.layout, reading.layout.columns.label
    if label and layout.format in ("tsv", "csv", "xlsx"):
        pairs = list(zip(cells_of(label[0]), cells_of(layout.columns.text[-1]), strict=True))
        layout = layout._replace(labels=frozenset(plain(cell) for cell, text in pairs if text))
        if reading.purpose != "answer" or not layout.has_header:
            layout = layout._replace(second_headers={pairs[row] for row in _header_rows(reading, cells_of, lines)})
    if reading.purpose == "answer" or layout.format in ("lines", "fasttext"):
        return reading._replace(layout=layout)
    if not label:
        _warn_of_unread_labels(reading, cells_of)
        return reading
    if (verdict := Header(layout.names).named("answer")) and verdict not in layout.columns.used():
        words = {plain(str(cell or "")) for cell in cells_of(verdict)}
        if words <= {"accept", "reject", "ignore", ""} and any(words):
            layout = layout._replace(columns=layout.columns._replace(verdict=verdict))
    rows = zip(*map(cells_of, label), strict=True)
    parser = reading.labels.fitted(dict(enumerate(row)) if len(row) > 1 else row[0] for row in rows)
    if parser.votes:
        progress.warn(f"{reading.name}: the lists repeat labels, so they are read as votes. The commonest wins.")
    elif parser.repeats:
        progress.warn(
            f"{reading.name}: the cells repeat labels, and with --label-sep every one counts. "
            'If they are votes, write them as ["a", "a", "b"] and leave the option out.'
        )
    return reading._replace(layout=layout, labels=parser)


def _header_rows(reading: Reading, cells_of: Cells, lines: Sequence[int | None]) -> list[int]:
    """Return the rows that continue the header: they have a label of their own, and words in each column of numbers.

    A row stays, with a warning, if its label is merely the only one that comes once, or the longest.
    """
    labels = cells_of(reading.layout.columns.label[0])
    rows, counts = [row for row, label in enumerate(labels) if label.strip()], Counter(map(plain, labels))
    odd = list(takewhile(lambda row: counts[plain(labels[row])] == 1, rows[:2]))
    below = rows[len(odd) :]
    usual = Counter(plain(labels[row]) for row in below)
    if not odd or len(below) < EVIDENCE_ROWS or reading.labels.knows(labels[odd[0]]):
        return []
    numeric = _numeric_columns(reading.layout, cells_of, below) if reading.layout.has_header else []
    headers = [
        row
        for row in odd
        if any(cells[row] for cells in numeric) and not any(_is_number(cells[row]) for cells in numeric)
    ]
    for row in odd:
        place = f"{reading.name}:{lines[row]}: {quote(labels[row])}"
        if row in headers:
            progress.warn(f"{place} is read as part of a second header row, as the row has words above numbers.")
        elif min(usual.values()) > 1 or len(labels[row].split()) > max(len(label.split()) for label in usual):
            advice = (
                "a second header, delete it"
                if reading.layout.has_header
                else "a header, give --header, --text and --label"
            )
            progress.warn(f"{place} is read as the label of one row. If the row is {advice}.")
    return headers


def _numeric_columns(layout: Layout, cells_of: Cells, rows: Sequence[int]) -> list[list[str]]:
    columns = (cells_of(Column(position, name)) for position, name in enumerate(layout.names))
    filled = ((cells, [cells[row] for row in rows if cells[row]]) for cells in columns)
    return [cells for cells, values in filled if len(values) >= EVIDENCE_ROWS and all(map(_is_number, values))]


def _is_number(cell: str) -> bool:
    """Dates and amounts count too."""
    return bool(re.match(r"\s*[-+$€£]?\d", cell))


def _warn_of_unread_labels(reading: Reading, cells_of: Cells) -> None:
    for position, name in enumerate(reading.layout.names if reading.labels.known else ()):
        cells = [cell for cell in cells_of(Column(position, name)) if cell]
        if all(isinstance(cell, str) and reading.labels.knows(cell) for cell in cells) and len(set(cells)) > 1:
            progress.warn(f"{reading.name}: every row gets the label 0. If {quote(name)} holds labels, give --label.")
