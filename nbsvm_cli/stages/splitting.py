"""Splitting a file's rows in two, each as it was written."""

import codecs
import os
import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from nbsvm_cli.core.rows import Array
from nbsvm_cli.core.sampling import strata_of
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.documents.layout import TextOptions, declared_format
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.documents.records import Documents
from nbsvm_cli.formats.fields import NUMBER
from nbsvm_cli.formats.files import Buffered, name_of, read_blocks, read_whole
from nbsvm_cli.formats.svmlight import SvmlightInput, no_rows
from nbsvm_cli.stages.splitter import RowKeys, row_fingerprints, svmlight_keys
from nbsvm_cli.text.labels import identity
from nbsvm_cli.text.repeats import fingerprints

_SVMLIGHT_NAME = re.compile(r"\.(?:svm|svmlight|libsvm)(?:\.(?:gz|bz2|xz|zst))?$")
_SVMLIGHT_START = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:[ \t]*(?:%s[ \t]*)?(?:#[^\r\n]*)?[\r\n]){0,200}+[ \t]*[^\s,;]+[ \t]+(?:qid:\S+[ \t]+)?\d+:%s"
    rb"(?:[ \t]+\d+:|[ \t]*(?:[\r\n#]|$))" % (NUMBER, NUMBER)
)


class Records(NamedTuple):
    """A file's rows without their last line break, what places each, and the header that both parts get."""

    header: list[bytes]
    rows: list[bytes]
    keys: RowKeys
    encoding: str = "utf-8"

    def part(self, chosen: Array) -> Iterator[bytes]:
        rows = chain(self.header, map(self.rows.__getitem__, chosen.tolist()))
        lines = chain.from_iterable((row, b"\n") for row in rows)
        if codecs.lookup(self.encoding).name == "utf-8":
            return lines
        return codecs.iterencode(map(bytes.decode, lines), self.encoding)


def read_records(path: str, options: TextOptions, *, zero_based: bool, threads: int) -> Records:
    """Read svmlight, unless the file's name, its first row or the options say that it is text."""
    if os.path.isdir(path):
        records = _folder_records(list(TextInput([path], options).batches()))
    else:
        source = read_whole(path)
        svmlight = zero_based or _SVMLIGHT_NAME.search(path) or _SVMLIGHT_START.match(source.content)
        if svmlight and not declared_format(path, options):
            if options.group:
                raise InputError(name_of(path), None, "svmlight has no columns for --group. Split the text instead.")
            records = _svmlight_records(source, zero_based, threads)
        else:
            records = _text_records(source, options)
    if len(records.rows) < 2:
        raise InputError(name_of(path), None, "it has one row, and a split needs two.")
    return records


def _svmlight_records(source: Buffered, zero_based: bool, threads: int) -> Records:
    blocks = list(read_blocks(source))
    reader = SvmlightInput([source], zero_based, threads)
    parts = list(
        reader.map_file(reader.name, blocks, lambda block: (block.lines, block.labels, row_fingerprints(block.rows)))
    )
    if not parts:
        raise no_rows(reader.name)
    lines = [line for block in blocks for line in (block or b"").splitlines()]
    rows = [lines[before + line - 1] for before, (numbers, _, _) in parts for line in numbers.tolist()]
    _, labels, hashes = zip(*(part for _, part in parts), strict=True)
    return Records([], rows, svmlight_keys(np.concatenate(labels), np.concatenate(hashes)))


def _text_records(source: Buffered, options: TextOptions) -> Records:
    reader = TextInput([source], options, purpose="learn")
    layout, batches = reader.open(source)
    lines = list(chain.from_iterable(batches))
    documents = list(reader.records(reader.name, layout, [lines]))
    starts = [line - 1 for batch in documents for line in batch.lines if line]
    if not starts:
        raise no_rows(reader.name)

    def record(start: int, limit: int) -> bytes:
        end = start + 1
        if layout.quoted and limit > end:  # what follows may be the row's own lines, empty rows or another header
            end = start + layout.lines_in_row(lines[start:limit])
        return "\n".join(lines[start:end]).encode()

    header = [lines[layout.skip - 1].encode()] if layout.skip else []
    rows = [record(start, limit) for start, limit in pairwise([*starts, len(lines)])]
    marked = options.encoding == "utf-8" and source.content.startswith(codecs.BOM_UTF8)  # Excel needs the mark
    return Records(header, rows, _keys(documents), "utf-8-sig" if marked else options.encoding)


def _folder_records(documents: list[Documents]) -> Records:
    """A folder's documents become `label TAB text` lines."""
    pairs = chain.from_iterable(zip(batch.labels, batch.texts, strict=True) for batch in documents)
    rows = [
        f"{labels[0] if labels else 0}\t{' '.join(text.split())}".encode(errors="replace") for labels, text in pairs
    ]
    return Records([], rows, _keys(documents))


def _keys(documents: list[Documents]) -> RowKeys:
    labels = [row for batch in documents for row in batch.labels]
    identities = {row: frozenset(map(identity, row or ())) for row in set(labels)}
    texts = [text for batch in documents for text in batch.texts]
    names = [name for batch in documents for name in batch.groups or ()]
    groups = strata_of([name or row for row, name in enumerate(names)]) if names else None  # "" is in no group
    return RowKeys(strata_of([identities[row] for row in labels]), fingerprints(texts), groups)
