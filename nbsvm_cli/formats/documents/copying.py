"""Writing the user's rows back: as they were written, if the format stays, and with more columns if there are any."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, cast

from nbsvm_cli.formats.documents.cells import OutputTable, distinct_names, quoted_lines, tab_separated
from nbsvm_cli.formats.documents.layout import Layout, plain
from nbsvm_cli.formats.documents.lines import TextRecords
from nbsvm_cli.formats.documents.records import BlockRecords, Documents
from nbsvm_cli.formats.documents.tables import TableRecords
from nbsvm_cli.formats.documents.writing import (
    Part,
    Text,
    file_bytes,
    guarded,
    json_array,
    json_objects,
    like,
    render,
    stacked,
    utf8,
)

if TYPE_CHECKING:
    from nbsvm_cli.formats.documents.objects import Objects

_LINES = ("lines", "fasttext", "label-first")


def format_to_copy(source: str, asked: str | None) -> str:
    """Return the format in which rows of the format `source` are written. JSON Lines are often called .json."""
    if asked is None or (source, asked) == ("jsonl", "json") or (source in _LINES and asked == "tsv"):
        return "tsv" if source == "folder" else source
    return asked


def copy_rows(records: BlockRecords, rows: Sequence[int], asked: str | None, more: OutputTable | None = None) -> Part:
    """Return these rows in the format asked for, or in their own. `more` has further cells for each."""
    layout = records.layout
    kind = format_to_copy(layout.format, asked)
    if kind == layout.format == "json":
        return json_array(_objects(cast("Objects", records), rows, more), layout.encoding)
    if kind != layout.format or not isinstance(records, TextRecords):
        table = records.table(rows)
        return render(table.beside(more) if more else table, kind)
    head, written = layout.head, records.block.raw(rows)
    if more:
        bodies = list(map(_without_line_end, written))
        if kind == "jsonl":
            longer = _objects(cast("Objects", records), rows, more)
        elif isinstance(records, TableRecords):
            head, longer = _with_names(layout, more), _with_cells(records, rows, bodies, more)
        else:
            longer = list(map(bytes.__add__, bodies, _further_cells(layout, more)))
        written = [new + row[len(body) :] for new, row, body in zip(longer, written, bodies, strict=True)]
    names = tuple(map(plain, layout.names)) if isinstance(records, TableRecords) else ()
    return Text(written, head, encoding=layout.encoding, kind=(kind, layout.delimiter, layout.encoding.codec, names))


def _without_line_end(row: bytes) -> bytes:
    return row[: -2 if row.endswith(b"\r\n") else -1]


def _objects(records: "Objects", rows: Sequence[int], more: OutputTable | None) -> list[bytes]:
    """Return the objects, with more keys before the closing brace. A key that a later row has gets a suffix there."""
    objects = [records.written[row] for row in rows]
    if not more:
        return utf8(objects)
    names = distinct_names(more.names, records.layout.names)
    keys = [f'"{name}"' for name in names]
    for place, added in enumerate(json_objects(more._replace(names=names))):
        written = objects[place]
        if rows[place] in records.blank or records.is_unreadable(rows[place]):
            objects[place] = written if rows[place] in records.blank else added
            continue
        if any(map(written.__contains__, keys)):
            unused = distinct_names(more.names, [*records.layout.names, *records.all_fields(rows[place])])
            [added] = json_objects(more._replace(names=unused, columns=[[cells[place]] for cells in more.columns]))
        fields = written.rstrip().removesuffix("}").rstrip()
        objects[place] = f"{fields}, {added[1:-1]}{written[len(fields) :]}"
    return utf8(objects)


def _further_cells(layout: Layout, more: OutputTable) -> list[bytes]:
    """Return each row's further cells, after a delimiter."""
    if layout.quoted:
        return utf8(quoted_lines((("", *cells) for cells in zip(*guarded(more), strict=True)), layout.delimiter))
    return utf8("\t" + line for line in tab_separated(more.texts()))


def _with_names(layout: Layout, more: OutputTable) -> bytes:
    if not layout.has_header or not layout.head:
        return layout.head
    body = _without_line_end(layout.head)
    [names] = _further_cells(
        layout, OutputTable(more.names, [[name] for name in distinct_names(more.names, layout.names)])
    )
    return body + names + layout.head[len(body) :]


def _with_cells(records: TableRecords, rows: Sequence[int], bodies: list[bytes], more: OutputTable) -> list[bytes]:
    """A row with too few cells or too many is written anew, so that the further ones stand under their names."""
    layout, longer = records.layout, []
    for row, body, cells in zip(rows, bodies, _further_cells(layout, more), strict=True):
        if mended := records.mended.get(row):
            body = (quoted_lines([mended], layout.delimiter)[0] if layout.quoted else "\t".join(mended)).encode()
        elif not layout.quoted and layout.has_header and body.count(b"\t") >= len(layout.names):
            body = quoted_lines([records.block.row(row)], "\t")[0].encode()  # its last cell holds a tab
        longer.append(body + cells if body.strip() or row not in records.blank else body)
    return longer


def copy_chosen(batches: Sequence[Documents], chosen: Sequence[int], asked: str | None) -> Iterator[bytes]:
    """Yield a file of the chosen documents of one input, which was read whole. CSV and TSV stay as they are."""
    records = [(batch.records, batch.rows) for batch in batches if batch.records]
    if asked in ("csv", "tsv") and records[0][0].layout.format in ("csv", "tsv", *_LINES):
        asked = None
    parts = [copy_rows(block, rows, asked) for block, rows in records]
    parts = [like(parts[0], part) for part in parts]
    if isinstance(first := parts[0], Text):
        written = [row for part in parts for row in cast(Text, part).rows]
        header = first.start.split(b"\n", records[0][0].layout.title_lines)[-1]
        return file_bytes([first._replace(rows=[written[row] for row in chosen], start=header)])
    table = stacked(cast(list[OutputTable], parts))
    return file_bytes([table._replace(columns=[_taken(cells, chosen) for cells in table.columns], title=())])


def _taken(cells: Sequence[object], rows: Sequence[int]) -> Sequence[object]:
    if not hasattr(cells, "to_pylist"):
        return [cells[row] for row in rows]
    from nbsvm_cli.formats.documents.arrow import taken

    return taken(cells, rows)
