"""A block's records in any format, and the documents that are made of them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

from nbsvm_cli.core import progress
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.documents.cells import Table
from nbsvm_cli.formats.documents.label_cells import LabelParser, Labels
from nbsvm_cli.formats.documents.layout import Column, Layout, Purpose, TextOptions

__all__ = ["Documents", "Labels", "Reading", "Records", "Skipped"]

SHOWN_FAULTS = 3


class Reading(NamedTuple):
    """All that it takes to read any block of one file. With `whole`, documents keep their records for copying."""

    name: str
    layout: Layout
    options: TextOptions
    purpose: Purpose
    labels: LabelParser
    whole: bool = False


class Records:
    """A block's records. A format defines `column`, and meanwhile notes the rows that are no documents."""

    def __init__(self, reading: Reading, lines: Sequence[int | None]) -> None:
        self.reading, self.layout, self.lines = reading, reading.layout, lines
        self.faults: dict[int, str] = {}  # the first cause found in each malformed row
        self.blank: set[int] = set()
        self.headers: set[int] = set()  # copies of the header, as `cat` leaves them
        self.totals: set[int] = set()  # the sums under a spreadsheet's table

    def column(self, column: Column) -> list[Any]:
        raise NotImplementedError

    def table(self, rows: Sequence[int]) -> Table:
        """Return these rows with all their columns."""
        layout = self.layout
        columns = [self.column(Column(position, name)) for position, name in enumerate(layout.names)]
        return Table(layout.names, [[cells[row] for row in rows] for cells in columns])

    def fault(self, rows: Iterable[int], cause: str) -> None:
        for row in rows:
            self.faults.setdefault(row, cause)


class Skipped:
    """Counts the rows that were passed over, by file and reason, so that none is dropped without a word."""

    def __init__(self) -> None:
        self.counts: Counter[tuple[str, str]] = Counter()
        self.faults: list[InputError] = []

    def add(self, later: "Skipped | None", placed: Callable[[InputError], InputError] = lambda fault: fault) -> None:
        """Take in a later batch's counts. `placed` gives a fault its line in the whole file."""
        if later:
            self.counts.update(later.counts)
            self.faults += map(placed, later.faults[: SHOWN_FAULTS - len(self.faults)])

    def report(self) -> None:
        for (name, reason), count in self.counts.items():
            progress.warn(f"{name}: skipped {count:,} {reason}.")
        for fault in self.faults:
            progress.warn(f"skipped {fault}")


class Documents(NamedTuple):
    """A batch of rows. An unlabelled row's labels are None. `blank` are a table's empty rows, when they are kept.

    If the rows were read whole, document i is row rows[i] of `records`.
    """

    name: str
    lines: Sequence[int | None]
    texts: list[str]
    labels: list[Labels | None]
    ids: list[str] | None = None
    blank: Collection[int] = ()
    weights: list[float] | None = None
    groups: list[str] | None = None
    skipped: Skipped | None = None
    records: Records | None = None
    rows: Sequence[int] = ()

    def error(self, row: int, cause: str) -> InputError:
        if self.lines[row] is None and self.ids:
            return InputError(f"{self.name.rstrip('/')}/{self.ids[row]}", None, cause)
        return InputError(self.name, self.lines[row], cause)
