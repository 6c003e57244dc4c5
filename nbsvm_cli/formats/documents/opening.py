"""Opening one file or folder. Its start gives its layout, and its blocks are left for any thread to parse."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

from nbsvm_cli.errors import InputError, import_extra
from nbsvm_cli.formats.documents.assembly import skip_bad_hint
from nbsvm_cli.formats.documents.blocks import TextBlock, Utf8Stream, cut_blocks, undecodable
from nbsvm_cli.formats.documents.columns import Header
from nbsvm_cli.formats.documents.first_rows import with_first_rows
from nbsvm_cli.formats.documents.folders import FolderRecords, folder_layout, list_folder, read_files, shards_among
from nbsvm_cli.formats.documents.layout import Column, Layout, TextOptions, declared_format, plain
from nbsvm_cli.formats.documents.lines import LineRecords
from nbsvm_cli.formats.documents.recognition import Recognizer
from nbsvm_cli.formats.documents.records import BlockRecords, Reading
from nbsvm_cli.formats.documents.sample import SAMPLE_ROWS
from nbsvm_cli.formats.documents.tables import TableRecords
from nbsvm_cli.formats.files import Input, name_of, path_of, read_chunks

SAMPLE_BYTES = 1 << 21
_BINARY_STARTS = {b"PK\3\4": "xlsx", b"\xd0\xcf\x11\xe0\xa1\xb1": "xlsx", b"PAR1\x15": "parquet"}

Job = Callable[[], BlockRecords]


class Opened(NamedTuple):
    """There is at least one job, so that the header of a file without rows can be copied."""

    reading: Reading
    jobs: Iterator[Job]


def open_source(source: Input, reading: Reading, size: int) -> Opened:
    """Open a source in blocks of about `size` bytes. `reading` lacks only the layout."""
    if isinstance(source, str) and os.path.isdir(source):
        return _open_folder(source, reading, size)
    hurry = reading.purpose == "answer" and not never_waits(source)
    chunks = read_chunks(source, size=size, eager=hurry)
    first = next(chunks, b"")
    chunks = chain([first], chunks)
    recognizer = Recognizer(
        reading.name, format_of(source, reading.options, first), reading.options, reading.purpose, reading.labels
    )
    if recognizer.declared == "xlsx":
        return _open_workbook(b"".join(chunks), reading, recognizer, size)
    if recognizer.declared == "parquet":
        return _open_parquet(
            source if isinstance(source, str) and _is_plain_parquet(source) else b"".join(chunks), reading, size
        )
    encoding = reading.options.encoding_of(read_chunks(source) if _is_file(source) else [first])
    return _open_text(Utf8Stream(reading.name, chunks, encoding), reading, recognizer, size, hurry)


def _open_folder(folder: str, reading: Reading, size: int) -> Opened:
    paths = list_folder(folder)
    if shards := shards_among(folder, paths, reading.options):
        opened = (
            open_source(os.path.join(folder, path), reading._replace(name=os.path.join(reading.name, path)), size)
            for path in shards
        )
        first = next(opened)
        return Opened(first.reading, chain(first.jobs, (job for shard in opened for job in shard.jobs)))
    layout, paths = folder_layout(folder, paths, reading.purpose)
    reading = _checked(reading._replace(layout=layout))
    return Opened(reading, (partial(FolderRecords, reading, files) for files in read_files(folder, paths, size)))


def format_of(source: Input, options: TextOptions, start: bytes) -> str | None:
    """Return the format that --format, a binary format's first bytes or the extension names."""
    declared = declared_format(path_of(source), options)
    binary = (kind for mark, kind in _BINARY_STARTS.items() if start.startswith(mark))
    kind = options.format or next(binary, declared)
    if kind == "folder":
        raise InputError(name_of(source), None, "--format folder needs a folder, and this is none. Leave it out.")
    if options.sheet and kind != "xlsx":
        raise InputError(name_of(source), None, "--sheet needs a workbook, and this is none. Leave it out.")
    return kind


def never_waits(source: Input) -> bool:
    return (
        not isinstance(source, str)
        or os.path.isdir(source)
        or os.path.isfile("/dev/stdin" if source == "-" else source)
    )


def _is_file(source: Input) -> bool:
    """Say whether a source can be read again from its start."""
    return not isinstance(source, str) or (os.path.isfile(source) and source != "-" and not source.startswith("/dev/"))


def _is_plain_parquet(path: str) -> bool:
    if not _is_file(path):
        return False
    with open(path, "rb") as file:
        return file.read(4) == b"PAR1"


def _open_text(stream: Utf8Stream, reading: Reading, recognizer: Recognizer, size: int, hurry: bool) -> Opened:
    chunks, start, sample = iter(stream), b"", b""
    for chunk in chunks:
        start += chunk
        if b"\n" in chunk:
            sample, complete = _sample(start)
            if complete or (hurry and _is_enough(recognizer, sample)):
                break
    _check_bytes(sample, recognizer, stream.encoding.codec)
    layout = recognizer.text_layout(sample)
    if layout.format == "json":
        return _open_array(b"".join([start, *chunks]), reading, stream, size)
    if layout.format == "jsonl":
        from nbsvm_cli.formats.documents.objects import object_layout

        lines = list(enumerate(sample.decode(errors="replace").split("\n")[:-1], 1))
        layout = object_layout(reading, "jsonl", lines, serving=hurry)
    skipped = sum(len(line) + 1 for line in sample.split(b"\n", layout.skip)[: layout.skip])
    reading = reading._replace(layout=layout._replace(encoding=stream.encoding, head=sample[:skipped]))
    if sample.strip():
        first_rows = next(text_jobs(_checked(reading), [sample[skipped:]], layout.skip + 1))()
        reading = with_first_rows(reading, first_rows.column, first_rows.lines)
    return Opened(reading, text_jobs(reading, chain([start[skipped:]], chunks), layout.skip + 1))


def jobs_from_start(reading: Reading, chunks: Iterable[bytes]) -> Iterator[Job]:
    """Return the jobs for a text file's bytes, or their first part, when its layout is already known."""
    layout, start = reading.layout, b""
    remaining = iter(Utf8Stream(reading.name, chunks, layout.encoding.codec))
    while len(start) < len(layout.head) and (chunk := next(remaining, b"")):
        start += chunk
    return text_jobs(reading, chain([start[len(layout.head) :]], remaining), layout.skip + 1)


def text_jobs(reading: Reading, chunks: Iterable[bytes], line: int) -> Iterator[Job]:
    """Return the jobs for rows of UTF-8 that start on this line."""
    layout = reading.layout
    parse: Callable[[Reading, TextBlock], BlockRecords] = (
        TableRecords if layout.format in ("tsv", "csv") else LineRecords
    )
    if layout.format == "jsonl":
        from nbsvm_cli.formats.documents.objects import JsonLines as parse
    width = len(layout.names)
    most_cells = width if layout.columns.text[-1].position == width - 1 else 0  # a last column of text may hold tabs
    blocks = cut_blocks(reading.name, chunks, line, layout.delimiter, layout.quoted, most_cells)
    yield partial(parse, reading, next(blocks, None) or TextBlock(b""))
    yield from (partial(parse, reading, block) for block in blocks)


def _sample(start: bytes) -> tuple[bytes, bool]:
    """Return the first lines, which decide the layout however they came in chunks, and whether they are enough."""
    end = filled = 0
    while filled < SAMPLE_ROWS and end <= SAMPLE_BYTES:
        if (line_end := start.find(b"\n", end)) < 0:
            return start[:end], False
        filled += bool(start[end:line_end].strip())
        end = line_end + 1
    return start[:end], True


def _is_enough(recognizer: Recognizer, sample: bytes) -> bool:
    """Say whether the lines that a pipe has sent show its layout. A co-process must not wait for more than it needs."""
    line = sample.decode(errors="replace").strip()
    if recognizer.declared == "csv":
        try:
            return recognizer.text_layout(sample).format == "csv"
        except InputError:
            return False
    if recognizer.options.format in ("lines", "jsonl", "fasttext", "label-first"):
        return True
    if "\n" in line or not recognizer.may_be_prose:
        return line not in ("", "[")
    header = Header([cell.strip('"') for cell in re.split(r"[,;\t](?! )", line)])  # the next line shows if it is one
    return line != "[" and not (len(header.names) > 1 and all(map(header.named, header.wanted(recognizer.options)[0])))


def _check_bytes(sample: bytes, recognizer: Recognizer, encoding: str) -> None:
    """Blame another encoding, or mixed line ends, before the layout that they garble."""
    name, declared = recognizer.name, recognizer.declared
    try:
        first = sample.decode(errors="replace" if recognizer.options.skip_bad else "strict").lstrip().partition("\n")[0]
    except UnicodeDecodeError as error:
        line = sample.count(b"\n", 0, error.start) + 1
        lines = sample.decode(errors="replace").split("\n")
        hint = skip_bad_hint(sum("\ufffd" in text for text in lines), len(lines) - 1)
        raise InputError(name, line, undecodable(encoding) + hint) from None
    if first.count("\0") * 3 > len(first) > 3:
        raise InputError(name, 1, "the text is full of NUL bytes. If the file is UTF-16, give --encoding utf-16-le.")
    pieces, in_each_row = first.strip().split("\r"), r"[\t,;]" if declared == "csv" else r"\t|__label__"
    if len(pieces) > 2 and declared != "lines" and all(re.search(in_each_row, piece) for piece in pieces):
        raise InputError(name, 1, "rows end in CR, but the file has LF too. Save it with LF or CRLF line ends.")


def _open_array(content: bytes, reading: Reading, stream: Utf8Stream, size: int) -> Opened:
    from nbsvm_cli.formats.documents.objects import ArrayItems, array_items, object_layout

    items = array_items(reading.name, content, stream.encoding.codec)
    sample = list(islice(items, SAMPLE_ROWS))
    layout = object_layout(reading, "json", sample)
    reading = reading._replace(layout=layout._replace(encoding=stream.encoding))
    reading = with_first_rows(reading, ArrayItems(reading, sample).column)
    batches = _batched(chain(sample, items), lambda item: len(item[1]), size)
    return Opened(reading, (partial(ArrayItems, reading, batch) for _, batch in batches))


def _open_workbook(content: bytes, reading: Reading, recognizer: Recognizer, size: int) -> Opened:
    from nbsvm_cli.formats.documents.workbooks import SheetRecords, first_table

    layout, rows = first_table(content, recognizer, reading.whole)
    first = layout.skip + 1
    reading = reading._replace(layout=layout)
    first_rows = SheetRecords(reading, first, rows[layout.skip :][:SAMPLE_ROWS])
    reading = with_first_rows(reading, first_rows.column, first_rows.lines)
    batches = _batched(rows[layout.skip :], lambda cells: sum(len(cell) for cell in cells if type(cell) is str), size)
    return Opened(reading, (partial(SheetRecords, reading, first + done, batch) for done, batch in batches))


def _open_parquet(file: str | bytes, reading: Reading, size: int) -> Opened:
    import_extra("pyarrow.parquet", extra="tables", purpose="reading Parquet")
    from nbsvm_cli.formats.documents.parquet import ParquetInput, ParquetRecords

    parquet = ParquetInput(reading.name, file)
    columns = Header(parquet.names, nested=True).choose(reading.name, None, reading.options, reading.purpose)
    reading = reading._replace(layout=Layout("parquet", columns, tuple(parquet.names), has_header=True))

    def first_cells(column: Column) -> list[Any]:
        return ParquetRecords(reading, 1, next(parquet.batches([column.name], SAMPLE_BYTES))).column(column)[
            :SAMPLE_ROWS
        ]

    def jobs(names: Sequence[str]) -> Iterator[Job]:
        first = 1
        for batch in parquet.batches(names, size):
            yield partial(ParquetRecords, reading, first, batch)
            first += batch.num_rows

    reading = with_first_rows(reading, first_cells)
    return Opened(
        reading, jobs(parquet.names if reading.whole else [column.name for column in reading.layout.columns.used()])
    )


def _batched(rows: Iterable[Any], size_of: Callable[[Any], int], size: int) -> Iterator[tuple[int, list[Any]]]:
    """Yield (the rows so far, a batch of about `size` characters)."""
    batch: list[Any] = []
    done = filled = 0
    for row in rows:
        if filled > size:
            yield done, batch
            batch, done, filled = [], done + len(batch), 0
        batch.append(row)
        filled += size_of(row) + 8
    yield done, batch


def _checked(reading: Reading) -> Reading:
    """Refuse an option that names a column of a format that has none."""
    options, layout = reading.options, reading.layout
    if layout.format in ("lines", "fasttext", "label-first", "folder"):
        given = {"text": ",".join(options.text), "label": options.label, "id": options.id}
        for option, name in (given | {"weight": options.weight, "group": options.group}).items():
            if name and not (getattr(layout.columns, option) and (option == "id" or plain(name) == option)):
                read_as = "a document in each file" if layout.format == "folder" else layout.format
                cause = f"--{option} needs a table or JSON, and this was read as {read_as}."
                raise InputError(reading.name, None, f"{cause} Leave it out, or give --format.")
    return reading
