"""Telling whether svmlight rows can be a model's vectors.

LightGBM reads no comments, so the file cannot name its model, and the numbers must tell. Each test is one that the
model's own rows always pass.
"""

import numpy as np

from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.svmlight import Block
from scdv_cli.composer import Composer

ADVICE = "Write the file with this model's scdv-transform."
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


def _strongest_part(composer: Composer, row: Rows) -> tuple[Array, Array]:
    """Return the row's strongest clusters, and its values in them. Clusters that were scaled apart are taken alone."""
    dense = np.zeros(composer.n_features)
    dense[row.indices] = 1 if row.values is None else row.values
    by_cluster = dense.reshape(composer.clusters, composer.dim)
    count = 1 if composer.normalize == "cluster" else max(1, PART_FEATURES // composer.dim)
    clusters = np.argsort(-np.square(by_cluster).sum(axis=1))[:count]
    return clusters, by_cluster[clusters].ravel()


def _selector(n_columns: int, chosen: Array) -> Array:
    """Return the matrix by which a product takes these columns."""
    return (np.arange(n_columns)[:, None] == chosen).astype(np.float64)
