"""Document vectors from word counts: the sum over a document's words of idf(w) * concat_k(p(k|w) * wv)."""

import sys
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.weighting.tfidf import term_weights
from scdv_cli import _compose
from scdv_cli.chunks import slices
from scdv_cli.settings import NORMALIZATIONS

CHUNK_VALUES = 1 << 19


class Composer(NamedTuple):
    """The words x K x d table is never built: a word adds its vector to the few clusters it belongs to."""

    vectors: Array  # (words, d) float32
    posteriors: Rows  # (words, K): p(k|w), less the negligible ones
    idf: Array  # (words,)
    clusters: int
    term_weight: str
    normalize: str
    threshold: float = 0.0

    @property
    def dim(self) -> int:
        return int(self.vectors.shape[1])

    @property
    def n_features(self) -> int:
        return self.clusters * self.dim

    @property
    def chunk_rows(self) -> int:
        """The number of documents that makes a good unit of work."""
        return max(1, min(CHUNK_VALUES // self.n_features, 4096))

    def word_weights(self, counts: Rows) -> Array:
        """Return term weight x idf for each entry."""
        occurrences = np.ones(len(counts.indices)) if counts.values is None else counts.values
        return (term_weights(occurrences) if self.term_weight == "log" else occurrences) * self.idf[counts.indices]

    def compose(self, counts: Rows) -> Rows:
        """Return the documents' vectors. Memory for dense rows is reserved, so pass at most about `chunk_rows`."""
        room = max(len(counts) * self.n_features, 1)
        indptr, indices, values = np.empty(len(counts) + 1, np.int64), np.empty(room, np.int32), np.empty(room)
        _compose.compose(
            counts.indptr,
            counts.indices,
            self.word_weights(counts),
            self.vectors,
            self.posteriors.indptr,
            self.posteriors.indices,
            self.posteriors.values,
            NORMALIZATIONS.index(self.normalize),
            max(self.threshold, sys.float_info.min),
            np.zeros((self.clusters, self.dim)),
            np.zeros(self.clusters),
            indptr,
            indices,
            values,
        )
        return Rows(indptr, indices[: indptr[-1]], values[: indptr[-1]])

    def chunks(self, counts: Rows) -> Iterator[Rows]:
        """Cut any number of documents into runs that `compose` takes."""
        for chunk in slices(len(counts), self.chunk_rows):
            indptr = counts.indptr[chunk.start : chunk.stop + 1]
            entries = slice(indptr[0], indptr[-1])
            values = None if counts.values is None else counts.values[entries]
            yield Rows(indptr - indptr[0], counts.indices[entries], values)

    def extremes(self, counts: Rows) -> Array:
        """Return the sum of the documents' least values, and that of their greatest."""
        rows = self.compose(counts)
        filled = rows.sizes > 0
        if not filled.any():
            return np.zeros(2)
        values, starts = np.asarray(rows.values), rows.indptr[:-1][filled]
        least, greatest = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
        has_zero = rows.sizes[filled] < self.n_features
        least[has_zero & (least > 0)] = greatest[has_zero & (greatest < 0)] = 0
        return np.array([least.sum(), greatest.sum()])

    def contributions(self, counts: Rows, weights: Array) -> Array:
        """Share out one document's vector . weights among its words.

        Normalising and the threshold multiply each feature of the plain sum by some factor. With those factors
        moved into the weights, the score is linear in the words.
        """
        plain = self._replace(normalize="none", threshold=0.0).compose(counts)
        final = self.compose(counts)
        factors = np.asarray(final.values) / np.asarray(plain.values)[np.searchsorted(plain.indices, final.indices)]
        effective = np.zeros(self.n_features)
        effective[final.indices] = weights[final.indices] * factors
        by_cluster = self.vectors[counts.indices] @ effective.reshape(self.clusters, self.dim).T
        return self.word_weights(counts) * (self.dense_posteriors(counts.indices) * by_cluster).sum(axis=1)

    def dense_posteriors(self, words: Array) -> Array:
        """Return p(k|w) as (len(words), K)."""
        table, posteriors = np.zeros((len(words), self.clusters)), self.posteriors
        for row, word in zip(table, words, strict=True):
            entries = slice(posteriors.indptr[word], posteriors.indptr[word + 1])
            row[posteriors.indices[entries]] = np.asarray(posteriors.values)[entries]
        return table
