"""A corpus's n-grams as the matrix that the solver reads."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array, Rows, grown, pointers, renumbering
from nbsvm_cli.text.ngrams import Ngrams, Scan
from nbsvm_cli.text.tokens import batches
from nbsvm_cli.text.vocabulary import Names, VocabularyBuilder
from nbsvm_cli.weighting.tfidf import term_weights

HEAPS_POWER = 0.7  # distinct n-grams grow about as this power of the text
SPARE_ROOM = 1.5  # memory that is never written costs nothing
RUN_ENTRIES = 1 << 18
_NO_SQUARES = np.empty(0, np.float32)


class NgramMatrix(NamedTuple):
    """The n-grams that enough rows hold, the frequent ones first, so that they share the cache.

    The rows' values are term weights, if those were asked for. `sizes` counts each row's distinct n-grams, those left
    out too, and `squares_left_out` adds up the squared values of those.
    """

    ngrams: Ngrams
    rows: Rows
    sizes: Array
    squares_left_out: Array
    names: Names  # whose numbers are the features'
    frequencies: Array


def count_ngrams(texts: Sequence[str], ngrams: Ngrams, min_df: int, *, weighted: bool, threads: int) -> NgramMatrix:
    """Count texts that are in no particular order, so that the first ones tell how much room all will need."""
    builder = VocabularyBuilder(ngrams, min_df)
    rows = _numbered_rows(texts, builder, weighted, threads)
    kept, frequencies = builder.numbering.by_count(min_df)
    builder.numbering.close()  # the largest table goes before others come
    features, names = renumbering(kept, len(builder)), builder.names()
    all_sizes, all_squares = rows.sizes, square_sums(rows)
    rows = _mapped_in_place(rows, features, threads)
    names = names._replace(numbers=features.take(names.numbers))
    return NgramMatrix(ngrams, rows, all_sizes, all_squares - square_sums(rows), names, frequencies)


def _numbered_rows(texts: Sequence[str], builder: VocabularyBuilder, weighted: bool, threads: int) -> Rows:
    def scan_batch(batch: Sequence[str]) -> tuple[Scan, Array | None]:
        scan = builder.ngrams.scan(batch, counts=weighted)
        return scan, term_weights(scan.counts.astype(np.float32)) if weighted else None

    runs, filled = list(batches(texts)), 0
    sizes: list[Array] = []
    indices, values = np.empty(0, np.int32), np.empty(0, np.float32)
    for scan, weights in progress.track(ordered_map(scan_batch, runs, threads), "counting", total=len(runs)):
        rows = builder.add(scan)
        if not sizes:  # growing step by step would copy, and double the peak of memory
            builder.numbering.reserve(int(len(builder) * len(runs) ** HEAPS_POWER))
        entries = slice(filled, filled := filled + len(rows.indices))
        if filled > len(indices):
            room = int(SPARE_ROOM * filled * len(runs) / (len(sizes) + 1))
            indices, values = grown(indices, room), grown(values, room if weighted else 0)
        indices[entries] = rows.indices
        if weights is not None:
            values[entries] = weights
        sizes.append(rows.sizes)
    return Rows(pointers(np.concatenate(sizes)), indices[:filled], values[:filled] if weighted else None)


def _mapped_in_place(rows: Rows, numbers: Array, threads: int) -> Rows:
    """Return rows.mapped(numbers) in the memory of `rows`. A run is written only over those that have been read."""
    starts = np.searchsorted(rows.indptr, np.arange(RUN_ENTRIES, len(rows.indices), RUN_ENTRIES))
    runs = pairwise([0, *starts.tolist(), len(rows)])
    sizes, filled = [], 0
    for run in ordered_map(lambda ends: rows.between(*ends).mapped(numbers), runs, threads):
        entries = slice(filled, filled := filled + len(run.indices))
        rows.indices[entries] = run.indices
        if rows.values is not None:
            rows.values[entries] = run.values
        sizes.append(run.sizes)
    values = None if rows.values is None else rows.values[:filled]
    return Rows(pointers(np.concatenate(sizes)), rows.indices[:filled], values)


def square_sums(rows: Rows) -> Array:
    return rows.sizes if rows.values is None else rows.square_sums(_NO_SQUARES, 1)
