"""A corpus's n-grams as the matrix that the solver reads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array, Rows, grown, pointers
from nbsvm_cli.text.ngrams import Ngrams, Scan
from nbsvm_cli.text.tokens import batches
from nbsvm_cli.text.vocabulary import VocabularyBuilder
from nbsvm_cli.weighting.tfidf import term_weights

HEAPS_POWER = 0.7  # distinct n-grams grow about as this power of the text
SPARE_ROOM = 1.5  # memory that is never written costs nothing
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
    vocabulary: VocabularyBuilder
    numbers: Array  # each feature's, in the vocabulary
    frequencies: Array


def count_ngrams(texts: Sequence[str], ngrams: Ngrams, min_df: int, *, weighted: bool, threads: int) -> NgramMatrix:
    """Count texts that are in no particular order, so that the first ones tell how much room all will need."""

    def scan_batch(batch: Sequence[str]) -> tuple[Scan, Array | None]:
        scan = ngrams.scan(batch, counts=weighted)
        return scan, term_weights(scan.counts.astype(np.float32)) if weighted else None

    builder, runs, filled = VocabularyBuilder(ngrams, min_df), list(batches(texts)), 0
    sizes: list[Array] = []
    indices, values = np.empty(0, np.int32), np.empty(0, np.float32)
    for scan, weights in progress.track(ordered_map(scan_batch, runs, threads), "counting", total=len(runs)):
        rows = builder.add(scan)
        entries = slice(filled, filled := filled + len(rows.indices))
        if not sizes:  # growing step by step would copy, and double the peak of memory
            builder.reserve(int(len(builder) * len(runs) ** HEAPS_POWER))
        if filled > len(indices):
            room = int(SPARE_ROOM * filled * len(runs) / (len(sizes) + 1))
            indices, values = grown(indices, room), grown(values, room * weighted)
        indices[entries] = rows.indices
        if weights is not None:
            values[entries] = weights
        sizes.append(rows.sizes)
    builder.close()
    rows = Rows(pointers(np.concatenate(sizes)), indices[:filled], values[:filled] if weighted else None)
    kept = builder.by_frequency(min_df=min_df)
    all_sizes, all_squares = rows.sizes, square_sums(rows)
    rows = rows.mapped(builder.renumbering(kept), in_place=True)
    left_out = all_squares - square_sums(rows)
    return NgramMatrix(ngrams, rows, all_sizes, left_out, builder, kept, builder.frequencies.take(kept))


def square_sums(rows: Rows) -> Array:
    return rows.sizes if rows.values is None else rows.square_sums(_NO_SQUARES, 1)
