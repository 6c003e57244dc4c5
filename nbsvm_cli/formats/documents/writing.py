"""Writing tables in the format that the output's name asks for. Threads `render` parts, and `file_bytes` joins them."""

import codecs
import sys
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from nbsvm_cli.errors import NbsvmError, import_extra, quote
from nbsvm_cli.formats.documents.blocks import Encoding
from nbsvm_cli.formats.documents.cells import (
    OutputTable,
    as_json,
    as_text,
    distinct_names,
    listed,
    quoted_lines,
    tab_separated,
)
from nbsvm_cli.formats.documents.layout import BY_SUFFIX, suffix_of
from nbsvm_cli.formats.files import is_stdout, write_output
from nbsvm_cli.formats.sink import FileSink

OUTPUT_FORMATS = ("tsv", "csv", "jsonl", "json", "xlsx", "parquet")
REPORT_ROWS = 4096  # rendered at a time


class Text(NamedTuple):
    """Rows of a text file, in UTF-8. The first part says how to frame and encode all, which must be of its `kind`."""

    rows: Sequence[bytes]
    start: bytes = b""
    between: bytes = b""
    end: bytes = b""
    encoding: Encoding = Encoding()
    kind: Hashable = None


Part = Text | OutputTable


def format_of_output(path: str, given: str | None = None) -> str | None:
    """Return the format that an option or the output's extension names, and fail early if it cannot be written."""
    suffix = suffix_of(path)
    kind = given or BY_SUFFIX.get(suffix)
    if kind == "xlsx" and not given and suffix != ".xlsx":
        raise NbsvmError(f"{path}: nbsvm writes no {suffix} files. Write .xlsx, which any spreadsheet opens.")
    if kind in ("xlsx", "parquet"):
        import_extra("xlsxwriter" if kind == "xlsx" else "pyarrow.parquet", extra="tables", purpose=f"writing .{kind}")
    return kind


def utf8(texts: Iterable[str]) -> list[bytes]:
    return [text.encode(errors="replace") for text in texts]


def utf8_lines(lines: Sequence[str]) -> bytes:
    return "\n".join([*lines, ""]).encode(errors="replace")


def guarded(table: OutputTable) -> list[Sequence[str]]:
    """Return the columns as texts that a spreadsheet will not run."""
    return [cells if place in table.numbers else list(map(as_text, cells)) for place, cells in enumerate(table.texts())]


def json_objects(table: OutputTable) -> list[str]:
    names, columns = distinct_names(table.names), map(table.values_at, range(len(table.names)))
    return [as_json(dict(zip(names, row, strict=True))) for row in zip(*columns, strict=True)]


def json_array(items: Sequence[bytes], encoding: Encoding) -> Text:
    line_end = b"\r\n" if encoding.line_end == b"\r\n" else b"\n"
    return Text(items, b"[" + line_end, b"," + line_end, line_end + b"]" + line_end, encoding, "json")


def render(table: OutputTable, kind: str) -> Part:
    """Return rows as part of a file with a header. TSV is quoted where a cell needs it, as CSV is."""
    if table.sheet and kind != "xlsx":
        from nbsvm_cli.formats.documents.workbooks import without_formats

        table = without_formats(table)
    if table.schema is not None and kind != "parquet":
        from nbsvm_cli.formats.documents.parquet import with_class_names

        table = with_class_names(table)
    if kind in ("csv", "tsv"):
        rows = chain([list(map(as_text, table.names))], zip(*guarded(table), strict=True))
        header, *lines = utf8(f"{line}\n" for line in quoted_lines(rows, "," if kind == "csv" else "\t"))
        return Text(lines, header, kind=header)
    if kind == "jsonl":
        return Text(utf8(f"{line}\n" for line in json_objects(table)), kind=("jsonl", "\n", "utf-8", ()))
    if kind == "json":
        return json_array(utf8(json_objects(table)), Encoding())
    return table._replace(sheet=(table.sheet or "Sheet1") if kind == "xlsx" else None)


def file_bytes(parts: Iterable[Part]) -> Iterator[bytes]:
    """Join the parts into a file. A workbook is built in memory, as is Parquet whose types must be inferred."""
    remaining = iter(parts)
    first = next(remaining)
    alike: Iterator[Any] = (like(first, part) for part in chain([first], remaining))
    if isinstance(first, Text):
        yield from _text_bytes(first, alike)
    elif first.sheet:
        from nbsvm_cli.formats.documents.workbooks import workbook_bytes

        yield workbook_bytes(stacked(alike))
    else:
        from nbsvm_cli.formats.documents.parquet import parquet_bytes

        yield from parquet_bytes([stacked(alike)] if first.typed else alike)


def like(first: Part, part: Part) -> Part:
    if type(part) is not type(first) or part.kind != first.kind:
        raise NbsvmError(
            "the rows differ in their columns, class names, format or encoding, so they do not fit under one header. "
            "Write .jsonl or .xlsx, or a file for each input."
        )
    return part


def _text_bytes(first: Text, parts: Iterable[Text]) -> Iterator[bytes]:
    encoding, between = first.encoding, b""
    try:
        yield encoding.encode(codecs.BOM_UTF8 + first.start if encoding.has_mark else first.start)
        for part in parts:
            if part.rows:
                yield encoding.encode(between + first.between.join(part.rows))
                between = first.between
        yield encoding.encode(first.end)
    except UnicodeError as error:
        lacking = quote(error.object[error.start : error.end]) if isinstance(error, UnicodeEncodeError) else "such text"
        cause = f"the input's encoding, {encoding.codec}, cannot hold {lacking}."
        raise NbsvmError(f"{cause} Write .xlsx or .jsonl, or save the input as UTF-8.") from None


def stacked(tables: Iterable[OutputTable]) -> OutputTable:
    """Return the rows of all tables, whose columns are matched by name."""
    tables = list(tables)
    places = [{name: place for place, name in enumerate(distinct_names(table.names))} for table in tables]
    owners: dict[str, tuple[OutputTable, int]] = {}
    for table, place_of in zip(tables, places, strict=True):
        owners |= {name: (table, place) for name, place in place_of.items() if name not in owners}

    def column(name: str) -> Sequence[Any]:
        parts: list[Any] = [
            table.columns[place_of[name]] if name in place_of else [None] * len(table.columns[0])
            for table, place_of in zip(tables, places, strict=True)
        ]
        if len(types := {getattr(part, "type", None) for part in parts}) == 1 and None not in types:
            import pyarrow

            return pyarrow.concat_arrays(parts)
        return [cell for part in parts for cell in listed(part)]

    return tables[0]._replace(
        names=[table.names[place] for table, place in owners.values()],
        columns=list(map(column, owners)),
        numbers=[new for new, (table, place) in enumerate(owners.values()) if place in table.numbers],
        lists=[new for new, (table, place) in enumerate(owners.values()) if place in table.lists],
    )


class TableSink(NamedTuple):
    """An output that takes (part, counts), and yields the sum of the counts. `empty` gives the file without rows."""

    path: str
    empty: Callable[[], Part]

    def at(self, path: str) -> "TableSink":
        return self._replace(path=path)

    def write(self, results: Iterable[tuple[Part, dict[str, int]]]) -> Iterator[Counter[str]]:
        total: Counter[str] = Counter()

        def parts() -> Iterator[Part]:
            part = None
            for part, counts in results:
                if isinstance(part, OutputTable) and is_stdout(self.path) and sys.stdout.isatty():
                    raise NbsvmError("this format is not for a terminal. Give -o FILE, or --output-format tsv.")
                total.update(counts)
                yield part
            if part is None:
                yield self.empty()

        yield from FileSink(self.path).write(file_bytes(parts()))
        yield total


def write_table(
    path: str,
    header: Sequence[str],
    rows: Iterable[Sequence[str]],
    *,
    numbers: Sequence[int] = (),
    guard_tsv: bool = True,
) -> None:
    """Write a report, with a line for each row if it is TSV. `numbers` are the columns of our own numbers."""
    kind = format_of_output(path) or "tsv"

    def part(batch: Sequence[Sequence[str]]) -> Part:
        table = OutputTable(header, list(zip(*batch, strict=True)) or [()] * len(header), numbers)
        if kind == "xlsx":
            from nbsvm_cli.formats.documents.workbooks import shortened

            table = table._replace(columns=list(map(shortened, table.columns)))
        if kind != "tsv":
            return render(table, kind)
        names = list(map(as_text, header)) if guard_tsv else header
        lines = tab_separated(guarded(table) if guard_tsv else table.columns)
        return Text([utf8_lines(lines)], utf8_lines(tab_separated([[name] for name in names])))

    remaining = iter(rows)
    batches = chain(iter(lambda: list(islice(remaining, REPORT_ROWS)), []), [[]])
    write_output(path, file_bytes(map(part, batches)))
