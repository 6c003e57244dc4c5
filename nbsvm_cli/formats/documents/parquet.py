"""Parquet, read and written a batch at a time by pyarrow."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow
from pyarrow import parquet

from nbsvm_cli.errors import InputError, NbsvmError
from nbsvm_cli.formats.documents import arrow
from nbsvm_cli.formats.documents.cells import OutputTable, distinct_names, listed, whole_text
from nbsvm_cli.formats.documents.layout import Column
from nbsvm_cli.formats.documents.objects import follow_path
from nbsvm_cli.formats.documents.records import BlockRecords, Reading

BATCH_ROWS = 1024
ROW_GROUP_BYTES = 1 << 25


class ParquetRecords(BlockRecords):
    """A row's number stands for its line."""

    def __init__(self, reading: Reading, first_row: int, batch: Any) -> None:
        super().__init__(reading, range(first_row, first_row + batch.num_rows))
        self.batch = batch

    def column(self, column: Column) -> list[Any]:
        with _damage(self.reading.name):  # two columns may have one name
            cells = list(listed(self.batch.column(column.name)))
        if column in self.layout.columns.label and (names := self._class_names(column)):
            return [arrow.named(cell, names) for cell in cells]
        return follow_path(self, column, cells) if column.path else cells

    def table(self, rows: Sequence[int]) -> OutputTable:
        whole = len(rows) == self.batch.num_rows
        columns = [cells if whole else arrow.taken(cells, rows) for cells in self.batch.columns]
        schema = self.batch.schema
        stored_names = {name: names for name in schema.names if (names := arrow.class_names(schema, name))}
        return OutputTable(schema.names, columns, schema=schema, kind=repr(stored_names) if stored_names else None)

    def _class_names(self, column: Column) -> list[str]:
        """A model that was trained on the numbers goes on getting them."""
        names, parser = arrow.class_names(self.batch.schema, column.name), self.reading.labels
        return [] if names and parser.knows("1") and not any(map(parser.knows, names)) else names


def with_class_names(table: OutputTable) -> OutputTable:
    """Return Parquet's rows for a format that cannot store the names of class numbers beside them."""
    stored = [arrow.class_names(table.schema, name) for name in table.names]
    columns = [
        [arrow.named(cell, names) for cell in listed(cells)] if names else cells
        for names, cells in zip(stored, table.columns, strict=True)
    ]
    return table._replace(columns=columns, schema=None, kind=None)


class ParquetInput:
    def __init__(self, name: str, file: str | bytes) -> None:
        self.name = name
        with _damage(name):
            # A name is opened here, since pyarrow would take some names for addresses.
            stream = io.BytesIO(file) if isinstance(file, bytes) else open(file, "rb")  # noqa: SIM115
            self._file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            self._schema = self._file.schema_arrow
        self.names: list[str] = self._schema.names

    def batches(self, names: Sequence[str], size: int) -> Iterator[Any]:
        """Yield these columns in batches of about `size` bytes, and at least one batch."""
        with _damage(self.name):
            if not (left := self._file.metadata.num_rows):
                yield pyarrow.RecordBatch.from_pylist([], self._schema)
            for batch in self._file.iter_batches(BATCH_ROWS, columns=list(dict.fromkeys(names)), use_threads=False):
                left -= batch.num_rows
                step = max(batch.num_rows * size // max(batch.nbytes, 1), 1)
                yield from (batch.slice(start, step) for start in range(0, batch.num_rows, step))
            if left:
                raise ValueError("it has another number of rows than it says")


@contextmanager
def _damage(name: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        raise InputError(name, None, f"cannot read it as Parquet ({error}). Copy or create the file again.") from None


def parquet_bytes(tables: Iterable[OutputTable]) -> Iterator[bytes]:
    """Yield a Parquet file, a row group at a time. The first table sets the columns' types."""
    content, writer = io.BytesIO(), None
    for group in _row_groups(map(_record_batch, tables)):
        try:
            rows = pyarrow.Table.from_batches(group)
            writer = writer or parquet.ParquetWriter(content, rows.schema)
            writer.write_table(rows)
        except (pyarrow.ArrowException, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise NbsvmError(
                f"the rows do not fit one Parquet file ({cause}). Write .jsonl, or a file for each input."
            ) from None
        yield content.getvalue()
        content.seek(0)
        content.truncate()
    if writer:
        writer.close()
    yield content.getvalue()


def _row_groups(batches: Iterable[Any]) -> Iterator[list[Any]]:
    group, size = [], 0
    for batch in batches:
        group.append(batch)
        if (size := size + batch.nbytes) >= ROW_GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


def _record_batch(table: OutputTable) -> Any:
    def array(place: int, cells: Any) -> Any:
        if isinstance(cells, pyarrow.Array):
            return cells
        kind = pyarrow.float64() if place in table.numbers else pyarrow.string()
        arrow_type = None if table.typed else pyarrow.list_(kind) if place in table.lists else kind
        try:
            return pyarrow.array(table.values_at(place), arrow_type)
        except (pyarrow.ArrowException, OverflowError, UnicodeError):  # its cells have several types
            texts = [None if cell is None else whole_text(cell).encode(errors="replace") for cell in cells]
            return pyarrow.array(texts, pyarrow.string())

    batch = pyarrow.record_batch([array(*column) for column in enumerate(table.columns)], distinct_names(table.names))
    if table.schema is None:
        return batch
    stored = {(field.name, field.type): field for field in table.schema}  # with their metadata
    fields = [stored.get((field.name, field.type), field) for field in batch.schema]
    return pyarrow.record_batch(batch.columns, schema=pyarrow.schema(fields, table.schema.metadata))
