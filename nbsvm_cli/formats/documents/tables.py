"""The reader of TSV and CSV, once the layout is known."""

import csv
from collections.abc import Iterable, Iterator, Sequence

from nbsvm_cli.errors import InputError, quote
from nbsvm_cli.formats.documents.layout import QUOTED_CELL, no_such_column, plain, quoted_rows
from nbsvm_cli.formats.documents.records import MAX_REMEMBERED_LABELS, Documents, Record, RecordReader, numbered

Cells = list[str]
Batch = tuple[Sequence[int], list[Cells]]  # each row's first line, and its cells


class TableReader(RecordReader):
    def read(self, batches: Iterable[list[str]]) -> Iterator[Documents]:
        layout = self.layout
        if layout.label is None and self.purpose == "learn":
            raise no_such_column(self.name, layout.skip or 1, "label", layout.header)
        cut = self._cut_quoted if layout.quoted else self._cut_at_tabs
        return (self._regular(*batch) or self._row_by_row(*batch) for batch in cut(batches))

    def _cut_at_tabs(self, batches: Iterable[list[str]]) -> Iterator[Batch]:
        width = len(self.layout.header)
        cuts = width - 1 if self.layout.text[-1] == width - 1 else -1  # a last column of text may hold tabs
        for numbers, lines in numbered(batches, self.layout.skip):
            rows = [line.split("\t", cuts) for line in lines]
            for line, cells in zip(lines, rows, strict=True):
                # A spreadsheet quotes only the few cells that need it, and the sample may have had none.
                if '"' in line and (line[0] == '"' or '\t"' in line) and '""' in line:
                    cells[:] = map(_unquoted, cells)
            yield numbers, rows

    def _cut_quoted(self, batches: Iterable[list[str]]) -> Iterator[Batch]:
        """Yield rows whenever a batch of lines is used up, so that none waits for lines that it does not need."""
        fed = 0  # the last line of the batch that the csv reader is in

        def feed() -> Iterator[str]:
            nonlocal fed
            for numbers, lines in numbered(batches, self.layout.skip):
                fed = numbers[-1]
                yield from lines

        reader = quoted_rows(feed(), self.layout.delimiter, strict=True)
        numbers: list[int] = []
        rows: list[Cells] = []
        done, due = self.layout.skip, 0
        try:
            for cells in reader:
                if not rows:
                    due = fed
                numbers.append(done + 1)
                rows.append(cells)
                done = self.layout.skip + reader.line_num
                if done >= due:
                    yield numbers, rows
                    numbers, rows = [], []
        except csv.Error as error:
            yield numbers, rows
            advice = 'A quoted cell must end with a quotation mark, and write any inside it as "".'
            cause = f"the row's quotation marks do not pair up ({error}). {advice}"
            raise InputError(self.name, done + 1, cause) from None

    def _regular(self, numbers: Sequence[int], rows: list[Cells]) -> Documents | None:
        """Read the usual batch quickly: every row is whole and labelled, and none is a header. Else return None."""
        layout = self.layout
        if (
            self.options.weight
            or self.options.group
            or layout.label is None
            or set(map(len, rows)) != {len(layout.header)}
        ):
            return None
        cells = [row[layout.label] for row in rows]
        labels = {cell: self.labels_of(cell) for cell in set(cells)}
        if not all(labels.values()) or layout.header[layout.label] in map(plain, labels):
            return None
        self._remember(labels)
        if len(layout.text) == 1:
            texts = [row[layout.text[0]] for row in rows]
        else:
            texts = [" ".join([row[column] for column in layout.text]) for row in rows]
        ids = None if layout.id is None else [row[layout.id].strip() for row in rows]
        return Documents(self.name, numbers, texts, list(map(labels.__getitem__, cells)), ids)

    def _row_by_row(self, numbers: Sequence[int], rows: list[Cells]) -> Documents:
        layout = self.layout
        kept = [(number, row) for number, row in zip(numbers, rows, strict=True) if not self._repeats_header(row)]
        if layout.label is not None:
            last_needed = max(layout.label, *layout.text)
            self._remember({row[layout.label] for _, row in kept if len(row) > last_needed})
        else:
            whole = [row for _, row in kept[:100] if len(row) == len(layout.header)]
            self.warn_of_unread_labels(zip(layout.header, zip(*whole, strict=True), strict=False))
        return self.gather([number for number, _ in kept], [self._record(number, row) for number, row in kept])

    def _remember(self, cells: Iterable[str]) -> None:
        if len(self.known) < MAX_REMEMBERED_LABELS:
            self.known.update(map(plain, self.labels_of_all(cells)))

    def _repeats_header(self, cells: Cells) -> bool:
        header = self.layout.header
        named = len(cells) == len(header) > 1 and not header[0].isdecimal()
        return named and all(plain(cell) == name for cell, name in zip(cells, header, strict=True))

    def _record(self, number: int, cells: Cells) -> Record | None:
        layout, width = self.layout, len(self.layout.header)
        if not any(map(str.strip, cells)):
            return None
        if any(map(str.strip, cells[width:])):
            cells = self._with_surplus_as_text(number, cells)
        if self._is_broken(cells):
            if self.purpose == "answer" and len(cells) == 1:
                return Record(cells[0])
            advice = "Each row needs a label and a text; a text with line breaks must be quoted, with --format csv."
            cause = f"no {layout.delimiter!r} before the text in {quote(cells[-1])}. {advice}"
            raise InputError(self.name, number, cause)
        cells = cells + [""] * (width - len(cells))
        return Record(
            " ".join(cells[column] for column in layout.text),
            None if layout.label is None else self.required(self.labels_of(cells[layout.label]), number),
            *("" if column is None else cells[column].strip() for column in (layout.id, layout.weight, layout.group)),
        )

    def _with_surplus_as_text(self, number: int, cells: Cells) -> Cells:
        """Join surplus cells to a last column of text, unless a header of several columns has fixed their number."""
        layout, width = self.layout, len(self.layout.header)
        if width > 1 and (layout.skip or layout.text[-1] != width - 1):
            advice = f"Put quotation marks around any cell that holds {layout.delimiter!r}."
            raise InputError(self.name, number, f"the row has {len(cells)} cells, not {width}. {advice}")
        return [*cells[: width - 1], layout.delimiter.join(cells[width - 1 :])]

    def _is_broken(self, cells: Cells) -> bool:
        """Say whether a labelled row ends before its text. After a known label it may: editors drop a last tab."""
        label = self.layout.label
        if label is None or len(cells) > max(self.layout.text):
            return False
        return len(cells) <= label or not self.is_known_label(cells[label])


def _unquoted(cell: str) -> str:
    bare = cell.removesuffix("\r")
    return bare[1:-1].replace('""', '"') if '""' in bare and QUOTED_CELL.fullmatch(bare) else cell
