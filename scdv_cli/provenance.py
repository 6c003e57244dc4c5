"""Checking that svmlight rows were made by a given model.

LightGBM reads no comments, so the file cannot name its model, and the check uses its numbers alone. Rows are refused
only if the model could not have written them.
"""

import numpy as np

from nbsvm_cli.core.rows import Array, Rows, inverse_root
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.svmlight import Block
from scdv_cli.composer import Composer

ADVICE = "Write the file with this model's scdv-transform."
CLUSTERS_TO_COMPARE = 12
MOST_ROWS, PART_FEATURES = 50, 256
MOST_ENTRIES, ENOUGH_ENTRIES = 5_000_000, 300_000  # of one problem's matrix, and of all together
TOLERANCE = 1e-3  # relative: far above the rounding of the file's digits


def check_values(composer: Composer, block: Block) -> None:
    """Refuse a feature that the model lacks, and a value that it would have made zero."""
    rows = block.rows
    if rows.indices.max(initial=0) >= composer.n_features:
        cause = f"a feature is beyond the model's {composer.n_features:,}. {ADVICE}"
        raise block.error(rows.row_of(np.argmax(rows.indices >= composer.n_features)), cause)
    if rows.values is not None and (small := np.abs(rows.values) < composer.threshold * (1 - TOLERANCE)).any():
        cause = f"a value is below the model's threshold, so these are the vectors of another model. {ADVICE}"
        raise block.error(rows.row_of(small.argmax()), cause)


def check_sums(composer: Composer, block: Block) -> None:
    """Refuse a row that is no sum of the model's words with weights of zero or more.

    Solving for the weights is slow, so it tries only the first rows, each in its strongest clusters.
    """
    if _nearest_words_agree(composer, block.rows):
        return
    from scipy.optimize import nnls

    spent = 0
    for row in np.flatnonzero(block.rows.sizes)[:MOST_ROWS].tolist():
        clusters, part = _strongest_part(composer, block.rows.between(row, row + 1))
        posteriors = composer.posteriors.dot(_selector(composer.clusters, clusters))
        words = np.flatnonzero(posteriors.any(axis=1))
        if len(words) * len(part) > MOST_ENTRIES:
            continue
        terms = (posteriors[words, :, None] * composer.vectors[words, None, :]).reshape(len(words), len(part))
        distance = nnls(terms.T, part, maxiter=100 * len(words))[1] if len(words) else np.linalg.norm(part)
        lost = composer.threshold * np.sqrt(np.sum(part == 0))  # at most, in the values that were made zero
        if distance > lost + TOLERANCE * np.linalg.norm(part):
            cause = f"the model's words cannot add up to its rows, so these are the vectors of another model. {ADVICE}"
            raise InputError(block.name, None, cause)
        if (spent := spent + terms.size) > ENOUGH_ENTRIES:
            return


def _nearest_words_agree(composer: Composer, rows: Rows) -> bool:
    """Say whether, for most clusters, the strongest block among the rows lies nearest to a word of that cluster.

    With many clusters that is unlikely by chance, so the slower non-negative least squares can be skipped.
    """
    parts = _by_cluster(composer, rows.between(0, min(len(rows), composer.chunk_rows)))
    squares = np.square(parts).sum(axis=2)
    clusters = np.flatnonzero(squares.any(axis=0))
    clusters = clusters[np.argsort(-squares.max(axis=0)[clusters])[:CLUSTERS_TO_COMPARE]]
    if len(clusters) < CLUSTERS_TO_COMPARE:
        return False
    strongest = parts[squares.argmax(axis=0)[clusters], clusters].astype(np.float32)
    scales = inverse_root(np.einsum("ij,ij->i", composer.vectors, composer.vectors))
    homes = composer.dense_posteriors((strongest @ composer.vectors.T * scales).argmax(axis=1)).argmax(axis=1)
    return bool(np.mean(homes == clusters) >= 0.75)


def _by_cluster(composer: Composer, rows: Rows) -> Array:
    """Return the rows as (n_rows, K, d)."""
    dense = np.zeros((len(rows), composer.n_features))
    dense[rows.owners, rows.indices] = 1 if rows.values is None else rows.values
    return dense.reshape(len(rows), composer.clusters, composer.dim)


def _strongest_part(composer: Composer, row: Rows) -> tuple[Array, Array]:
    """Return the row's strongest clusters, and its values in them. Clusters that were scaled apart are taken alone."""
    by_cluster = _by_cluster(composer, row)[0]
    count = 1 if composer.normalize == "cluster" else max(1, PART_FEATURES // composer.dim)
    clusters = np.argsort(-np.square(by_cluster).sum(axis=1))[:count]
    return clusters, by_cluster[clusters].ravel()


def _selector(n_columns: int, chosen: Array) -> Array:
    """Return the matrix by which a product takes these columns."""
    return (np.arange(n_columns)[:, None] == chosen).astype(np.float64)
