"""Splitting a file's rows in two, each as it was written."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from nbsvm_cli.core.rows import Array
from nbsvm_cli.core.sampling import strata_of
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.documents.copying import copy_chosen
from nbsvm_cli.formats.documents.layout import TextOptions, declared_format
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.documents.records import Documents
from nbsvm_cli.formats.documents.writing import format_of_output
from nbsvm_cli.formats.files import Buffered, name_of, read_blocks, read_whole
from nbsvm_cli.formats.svmlight import Block, SvmlightInput, is_svmlight, no_rows
from nbsvm_cli.stages.row_checks import LEAK, RowKinds
from nbsvm_cli.stages.splitter import RowKeys, label_strata, row_fingerprints, svmlight_keys
from nbsvm_cli.text.labels import identity
from nbsvm_cli.text.repeats import families, signatures

_SVMLIGHT_NAME = re.compile(r"\.(?:svm|svmlight|libsvm)(?:\.(?:gz|bz2|xz|zst))?$")


class SplitInput(NamedTuple):
    """What places each of a file's rows, and the rows: as lines without their ends, or as documents read whole."""

    keys: RowKeys
    lines: Sequence[bytes] = ()
    documents: Sequence[Documents] = ()

    def part(self, chosen: Array, path: str) -> Iterator[bytes]:
        if self.documents:
            return copy_chosen(self.documents, chosen.tolist(), format_of_output(path))
        return (self.lines[row] + b"\n" for row in chosen.tolist())


def read_records(path: str, options: TextOptions, *, zero_based: bool, threads: int) -> SplitInput:
    """Read svmlight, unless the file's name, its first row or the options say that it is text."""
    if os.path.isdir(path):
        documents = list(TextInput([path], options, whole=True).batches())
        if documents[0].records and documents[0].records.layout.format == "folder":
            records = _folder_records(documents, options)
        else:  # the shards of a table
            records = SplitInput(_keys(documents, options), documents=documents)
    else:
        source = read_whole(path)
        svmlight = zero_based or _SVMLIGHT_NAME.search(path) or is_svmlight(source)
        if svmlight and not declared_format(path, options):
            if options.group:
                raise InputError(name_of(path), None, "svmlight has no columns for --group. Split the text instead.")
            records = _svmlight_records(source, zero_based, threads)
        else:
            records = _text_records(source, options)
    if len(records.keys.strata) < 2:
        raise InputError(name_of(path), None, "it has one row, and a split needs two.")
    return records


def _svmlight_records(source: Buffered, zero_based: bool, threads: int) -> SplitInput:
    blocks = list(read_blocks(source))
    reader = SvmlightInput([source], zero_based, threads)

    def summary(block: Block) -> tuple[Array, Array, Array]:
        advice = f"{LEAK} Split the unscaled rows, and run `calc-lcr` on the training part alone."
        RowKinds(block.marks).refuse_scaled(block.name, advice)
        return block.lines, block.labels, row_fingerprints(block.rows)

    parts = list(reader.map_file(reader.name, blocks, summary))
    if not parts:
        raise no_rows(reader.name)
    lines = [line for block in blocks for line in (block or b"").splitlines()]
    rows = [lines[before + line - 1] for before, (numbers, _, _) in parts for line in numbers.tolist()]
    _, labels, hashes = zip(*(part for _, part in parts), strict=True)
    return SplitInput(svmlight_keys(np.concatenate(labels), np.concatenate(hashes)), rows)


def _text_records(source: Buffered, options: TextOptions) -> SplitInput:
    documents = list(TextInput([source], options, purpose="learn", whole=True).batches())
    return SplitInput(_keys(documents, options), documents=documents)


def _folder_records(documents: list[Documents], options: TextOptions) -> SplitInput:
    """A folder's documents become `label TAB text` lines."""
    pairs = chain.from_iterable(zip(batch.labels, batch.texts, strict=True) for batch in documents)
    rows = [
        f"{labels[0] if labels else 0}\t{' '.join(text.split())}".encode(errors="replace") for labels, text in pairs
    ]
    return SplitInput(_keys(documents, options), rows)


def _keys(documents: list[Documents], options: TextOptions) -> RowKeys:
    labels = [row or () for batch in documents for row in batch.labels]
    texts = [text for batch in documents for text in batch.texts]
    names = [name for batch in documents for name in batch.groups or ()]
    groups = strata_of([name or row for row, name in enumerate(names)]) if names else None  # "" is in no group
    strata = label_strata(labels, str if options.exact_labels else identity)
    return RowKeys(strata, families(signatures(texts), strata), groups)
