"""Parquet, read and written a batch at a time by pyarrow."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from nbsvm_cli.errors import InputError, NbsvmError, import_extra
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
        return follow_path(self, column, cells) if column.path else cells

    def table(self, rows: Sequence[int]) -> OutputTable:
        import pyarrow

        batch = self.batch if len(rows) == self.batch.num_rows else self.batch.take(pyarrow.array(rows, "int64"))
        return OutputTable(batch.schema.names, batch.columns)


class ParquetInput:
    def __init__(self, name: str, file: str | bytes) -> None:
        parquet = import_extra("pyarrow.parquet", extra="tables", purpose="reading Parquet")
        self.name = name
        with _damage(name):
            # A name is opened here, since pyarrow would take some names for addresses.
            stream = io.BytesIO(file) if isinstance(file, bytes) else open(file, "rb")  # noqa: SIM115
            self._file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            self._schema = self._file.schema_arrow
        self.names: list[str] = self._schema.names

    def batches(self, names: Sequence[str], size: int) -> Iterator[Any]:
        """Yield these columns in batches of about `size` bytes, and at least one batch."""
        import pyarrow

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
    import pyarrow

    try:
        yield
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        raise InputError(name, None, f"cannot read it as Parquet ({error}). Copy or create the file again.") from None


def parquet_bytes(tables: Iterable[OutputTable]) -> Iterator[bytes]:
    """Yield a Parquet file, a row group at a time. The first table sets the columns' types."""
    parquet = import_extra("pyarrow.parquet", extra="tables", purpose="writing Parquet")
    import pyarrow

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
    import pyarrow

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

    return pyarrow.record_batch([array(*column) for column in enumerate(table.columns)], distinct_names(table.names))
