"""A block's records in any format, and the documents that are made of them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

from nbsvm_cli.core import progress
from nbsvm_cli.errors import InputError, quote
from nbsvm_cli.formats.documents.cells import OutputTable
from nbsvm_cli.formats.documents.label_cells import LabelParser, Labels
from nbsvm_cli.formats.documents.layout import Column, Layout, Purpose, TextOptions

SHOWN_FAULTS, SHOWN_SPELLINGS = 3, 5


class Reading(NamedTuple):
    """All that it takes to read any block of one file. With `whole`, documents keep their records for copying."""

    name: str
    layout: Layout
    options: TextOptions
    purpose: Purpose
    labels: LabelParser
    whole: bool = False
    spelling: Callable[[str], str] | None = None


class BlockRecords:
    """A block's records. A format defines `column`, and meanwhile notes the rows that are no documents."""

    def __init__(self, reading: Reading, lines: Sequence[int | None]) -> None:
        self.reading, self.layout, self.lines = reading, reading.layout, lines
        self.faults: dict[int, str] = {}  # the first cause found in each malformed row
        self.blank: set[int] = set()
        self.headers: set[int] = set()  # copies of the header, as `cat` leaves them
        self.totals: set[int] = set()  # the sums under a spreadsheet's table

    def column(self, column: Column) -> list[Any]:
        raise NotImplementedError

    def table(self, rows: Sequence[int]) -> OutputTable:
        """Return these rows with all their columns."""
        layout = self.layout
        columns = [self.column(Column(position, name)) for position, name in enumerate(layout.names)]
        return OutputTable(layout.names, [[cells[row] for row in rows] for cells in columns])

    def fault(self, rows: Iterable[int], cause: str) -> None:
        for row in rows:
            self.faults.setdefault(row, cause)


class Skipped:
    """Counts the rows that were passed over, by file and reason, and the labels that a model spells otherwise."""

    def __init__(self) -> None:
        self.counts: Counter[tuple[str, str]] = Counter()
        self.faults: list[InputError] = []
        self.respelt: Counter[tuple[str, str, str]] = Counter()  # by file, spelling and class

    def add(self, later: "Skipped | None", placed: Callable[[InputError], InputError] = lambda fault: fault) -> None:
        """Take in a later batch's counts. `placed` gives a fault its line in the whole file."""
        if later:
            self.counts.update(later.counts)
            self.respelt.update(later.respelt)
            self.faults += map(placed, later.faults[: SHOWN_FAULTS - len(self.faults)])

    def report(self) -> None:
        for (name, reason), count in self.counts.items():
            progress.warn(f"{name}: skipped {count:,} {reason}.")
        for fault in self.faults:
            progress.warn(f"skipped {fault}")
        warn_of_merges([(*merge, count) for merge, count in self.respelt.items()], "That is how training spelt it.")


def warn_of_merges(merges: Sequence[tuple[str, str, str, int]], advice: str) -> None:
    """Report each (file, spelling, the class that it is read as, its rows)."""
    for file, label, name, count in merges[:SHOWN_SPELLINGS]:
        progress.warn(f"{file}: the label {quote(label)} is read as {quote(name)} in {count:,} row(s). {advice}")
    if rest := merges[SHOWN_SPELLINGS:]:
        progress.warn(
            f"{rest[0][0]}: so are {len(rest):,} more spellings, in {sum(merge[3] for merge in rest):,} rows."
        )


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
    records: BlockRecords | None = None
    rows: Sequence[int] = ()

    def error(self, row: int, cause: str) -> InputError:
        if self.lines[row] is None and self.ids:
            return InputError(f"{self.name.rstrip('/')}/{self.ids[row]}", None, cause)
        return InputError(self.name, self.lines[row], cause)
