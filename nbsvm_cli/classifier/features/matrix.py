"""A corpus's n-grams as the matrix that the solver reads."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array, Rows, pointers
from nbsvm_cli.text.ngrams import Ngrams
from nbsvm_cli.text.tokens import batches
from nbsvm_cli.text.vocabulary import VocabularyBuilder
from nbsvm_cli.weighting.tfidf import term_weights


class Matrix(NamedTuple):
    """Column j stands for sizes[j] n-grams, and frequencies[j] rows hold it. N-gram i is in column_of[i], or -1.

    The n-grams that occur once in the corpus, in the same row, must get the same weight, so they share a column. That
    is exact, and leaves a third of the columns. `weights` are the entries' float32 values, for members that want them.
    """

    rows: Rows
    weights: Array | None
    sizes: Array
    frequencies: Array
    column_of: Array

    @classmethod
    def of(cls, rows: Rows, n_features: int) -> "Matrix":
        """Wrap rows of real values."""
        ones = np.ones(n_features, np.float32)
        frequencies = np.zeros((n_features, 1), np.int32)
        rows.count(frequencies)
        weights = np.asarray(rows.values, np.float32)
        return cls(rows.with_values(None), weights, ones, frequencies[:, 0], np.arange(n_features, dtype=np.int32))


class Counted:
    """A corpus, tokenised once. Matrices of any of its kinds of n-gram are cut from it."""

    def __init__(self, texts: Sequence[str], ngrams: Ngrams, *, keep_counts: bool, threads: int) -> None:
        self.builder, self._threads = VocabularyBuilder(ngrams), threads
        self._batches: list[Rows] = []
        scans = ordered_map(ngrams.scan, batches(texts), threads)
        for scan in progress.track(scans, "counting", total=len(texts), unit=" rows", size=lambda s: len(s.indptr) - 1):
            weights = term_weights(scan.counts.astype(np.float32)) if keep_counts else None
            self._batches.append(self.builder.add(scan).with_values(weights))

    @cached_property
    def by_frequency(self) -> Array:
        return self.builder.by_frequency()

    @cached_property
    def _mergeable(self) -> Array:
        once = self.builder.frequencies == 1
        for batch in self._batches:
            if batch.values is not None:
                once[batch.indices[batch.values != 1]] = False
        return once

    def matrix(self, kinds: Sequence[int], min_df: int) -> Matrix:
        """Return the matrix of these kinds of n-gram. Frequent columns come first, so that they share the cache."""
        builder = self.builder
        is_wanted = np.zeros(256, bool)
        is_wanted[list(kinds)] = True
        wanted = is_wanted.take(builder.kinds) & (builder.frequencies >= min_df)
        single = self.by_frequency[(wanted & ~self._mergeable).take(self.by_frequency)]
        merged = np.flatnonzero(wanted & self._mergeable)
        starts_group = np.diff(builder.first_documents.take(merged), prepend=-1) > 0
        leaders = np.flatnonzero(starts_group)
        standing = np.concatenate([single, merged.take(leaders)])  # the n-gram whose entries make each column
        column_of = builder.renumbering(standing)
        rows, weights = self._entries(column_of, int(builder.frequencies.take(standing).sum(dtype=np.int64)))
        column_of[merged] = len(single) - 1 + np.cumsum(starts_group)
        sizes = np.concatenate([np.ones(len(single)), np.diff(leaders, append=len(merged))], dtype=np.float32)
        return Matrix(rows, weights, sizes, builder.frequencies.take(standing), column_of)

    def _entries(self, column_of: Array, total: int) -> tuple[Rows, Array | None]:
        indices = np.empty(total, np.int32)
        weights = None if self._batches[0].values is None else np.empty(total, np.float32)
        sizes, filled = [], 0
        for rows in ordered_map(lambda batch: batch.mapped(column_of), self._batches, self._threads):
            entries = slice(filled, filled := filled + len(rows.indices))
            indices[entries] = rows.indices
            if weights is not None:
                weights[entries] = rows.values
            sizes.append(rows.sizes)
        return Rows(pointers(np.concatenate(sizes)), indices), weights
