"""The ratio file: `index TAB ratio`, or a column per class under `# labels 1 2 3`."""

import re
from itertools import chain
from typing import NamedTuple

import numpy as np

from nbsvm_cli.core.limits import MAX_CLASSES, MAX_INDEX, MAX_MAGNITUDE
from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.fields import format_table, read_table
from nbsvm_cli.formats.files import Input, name_of, read_blocks

DIGITS = 9
NORMS = ("after", "before", "none")


class RatioStamp(NamedTuple):
    """How rows were scaled, and the checksum of the ratios."""

    norm: str
    checksum: str
    keep_values: bool = False


class Ratios(NamedTuple):
    """values[i] are the ratios of the zero-based features[i], which ascend. A single column has no labels."""

    features: Array
    values: Array
    labels: tuple[int, ...] = ()

    def checksum(self) -> str:
        from zlib_ng.zlib_ng import crc32

        checksum = crc32(repr(self.labels).encode())
        for array in (self.features, self.values):
            checksum = crc32(array, checksum)
        return f"{checksum:08x}"


def format_header(labels: tuple[int, ...]) -> bytes:
    return f"# labels {' '.join(map(str, labels))}\n".encode() if labels else b""


def format_ratios(ratios: Ratios) -> memoryview:
    """Return the lines that follow the header."""
    return format_table(np.column_stack([ratios.features + 1.0, ratios.values]), digits=DIGITS, separator="\t")


def read_ratios(source: Input, threads: int = 1) -> Ratios:
    name, blocks = name_of(source), read_blocks(source)
    first = next(blocks, b"")
    labels = _read_labels(name, first or b"")
    feature_parts, line_parts, stored = [], [], bytearray()  # a bytearray grows in place, without a second copy
    for numbers, lines in read_table(name, chain([first], blocks), 1 + (len(labels) or 1), threads):
        indices = numbers[:, 0]
        wrong = (indices < 1) | (indices > MAX_INDEX) | (indices != np.floor(indices))
        if wrong.any():
            cause = f"feature index {indices[wrong][0]:.15g} is not a whole number from 1 to {MAX_INDEX}."
            raise InputError(name, int(lines[wrong][0]), cause)
        if (huge := np.abs(numbers) > MAX_MAGNITUDE).any():
            raise InputError(name, int(lines[huge.any(axis=1)][0]), f"a ratio is over the limit of {MAX_MAGNITUDE:g}.")
        feature_parts.append(indices.astype(np.int32) - 1)
        stored += (numbers[:, 1:] + 0.0).data  # -0 becomes 0, for the checksum
        line_parts.append(lines)
    if not any(map(len, feature_parts)):
        raise InputError(name, None, "no ratios. Write the file with `nbsvm calc-lcr`.")
    features, values = np.concatenate(feature_parts), np.frombuffer(stored).reshape(-1, len(labels) or 1)
    if (features[1:] <= features[:-1]).any():
        order = np.argsort(features, kind="stable")
        repeats = order[1:][np.diff(features[order]) == 0]
        if len(repeats):
            cause = f"duplicate feature index {features[repeats.min()] + 1}. Give each index once."
            raise InputError(name, int(np.concatenate(line_parts)[repeats.min()]), cause)
        features, values = features[order], values[order]
    return Ratios(features, values, labels)


def _read_labels(name: str, block: bytes) -> tuple[int, ...]:
    if not (match := re.match(rb"\s*#[ \t]*labels[ \t]([^\r\n]*)", block)):
        return ()
    fields = match[1].split()
    labels = tuple(int(field) for field in fields if re.fullmatch(rb"[+-]?\d{1,10}", field))
    if len(set(labels)) != len(fields) or not 3 <= len(labels) <= MAX_CLASSES:
        line = len(match[0].splitlines())
        raise InputError(name, line, f"`# labels` must list from 3 to {MAX_CLASSES:,} different whole numbers.")
    return labels
