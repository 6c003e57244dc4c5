"""Tf-idf as scikit-learn has it with sublinear_tf: (1 + ln count) * (ln((1 + N) / (1 + df)) + 1), at unit length."""

import numpy as np

from nbsvm_cli.core.rows import Array, Rows, inverse_root


def inverse_document_frequency(frequencies: Array, n_documents: int) -> Array:
    return np.log((1 + n_documents) / (1 + frequencies)) + 1


def term_weights(counts: Array) -> Array:
    return np.log(counts) + 1


def unit_factors(weighted: Rows, idf_squares: Array) -> Array:
    """Return (n_rows, 1): what brings each row of term weights, times the idf, to unit length."""
    assert weighted.values is not None
    return inverse_root(weighted.with_values(np.square(weighted.values)).dot(idf_squares))


def tfidf(counts: Rows, idf: Array, idf_squares: Array) -> Rows:
    """Weight rows of counts. Both tables are (n_features, 1)."""
    assert counts.values is not None
    weights = term_weights(counts.values)
    factors = unit_factors(counts.with_values(weights), idf_squares)[:, 0]
    return counts.with_values(weights * idf[:, 0].take(counts.indices) * np.repeat(factors, counts.sizes))
