"""A corpus's n-grams as the matrix that the solver reads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array, Rows, pointers
from nbsvm_cli.text.ngrams import Ngrams, Scan
from nbsvm_cli.text.tokens import batches
from nbsvm_cli.text.vocabulary import VocabularyBuilder
from nbsvm_cli.weighting.tfidf import term_weights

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
    frequencies: Array
    keys: Array
    kinds: Array
    name_text: Array


def count_ngrams(texts: Sequence[str], ngrams: Ngrams, min_df: int, *, weighted: bool, threads: int) -> NgramMatrix:
    def scan_batch(batch: Sequence[str]) -> tuple[Scan, Array | None]:
        scan = ngrams.scan(batch)
        return scan, term_weights(scan.counts.astype(np.float32)) if weighted else None

    builder, sizes = VocabularyBuilder(ngrams), []
    indices, values = bytearray(), bytearray()  # these grow without a copy, which would double the peak of memory
    scans = ordered_map(scan_batch, batches(texts), threads)
    for scan, weights in progress.track(
        scans, "counting", total=len(texts), unit=" rows", size=lambda done: len(done[0].indptr) - 1
    ):
        rows = builder.add(scan)
        sizes.append(rows.sizes)
        indices += rows.indices.data
        values += b"" if weights is None else weights.data
    rows = Rows(
        pointers(np.concatenate(sizes)),
        np.frombuffer(indices, np.int32),
        np.frombuffer(values, np.float32) if weighted else None,
    )
    builder.close()
    kept = builder.by_frequency(min_df=min_df)
    all_sizes, all_squares = rows.sizes, square_sums(rows)
    rows = rows.mapped(builder.renumbering(kept), in_place=True)
    frequencies, keys, kinds = (array.take(kept) for array in (builder.frequencies, builder.keys, builder.kinds))
    return NgramMatrix(
        ngrams, rows, all_sizes, all_squares - square_sums(rows), frequencies, keys, kinds, builder.names_of(kept)
    )


def square_sums(rows: Rows) -> Array:
    return rows.sizes if rows.values is None else rows.square_sums(_NO_SQUARES, 1)
