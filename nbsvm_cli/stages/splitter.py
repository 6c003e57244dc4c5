"""Which rows go to the training part and which to the test part. `split` and `sweep --folds` choose alike."""

from typing import NamedTuple

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.core.sampling import linked_groups, scrambled, shuffled, stratified_folds, stratified_split
from nbsvm_cli.errors import InputError


class RowKeys(NamedTuple):
    """What places each row: its stratum, a hash of its tokens or features, and a number for its --group."""

    strata: Array
    fingerprints: Array
    groups: Array | None = None


def row_fingerprints(rows: Rows) -> Array:
    """Return a uint64 for each row, which is equal where the features and their values are."""
    assert rows.values is not None
    sums = np.zeros(len(rows.indices) + 1, np.uint64)
    np.cumsum(scrambled(scrambled(rows.values.view(np.uint64)) + rows.indices.astype(np.uint64)), out=sums[1:])
    return np.diff(sums[rows.indptr])


def svmlight_keys(labels: Array, fingerprints: Array) -> RowKeys:
    return RowKeys(np.unique(labels, return_inverse=True)[1], fingerprints)


class Splitter:
    """Each method returns the training rows and the test rows, both shuffled."""

    def __init__(self, name: str, keys: RowKeys, *, split_repeats: bool) -> None:
        self._name, self._strata = name, keys.strata
        links = [] if keys.groups is None else [keys.groups]
        self._repeats = 0 if split_repeats else len(keys.strata) - len(np.unique(keys.fingerprints))
        if self._repeats:
            progress.warn(
                f"{self._repeats:,} of {len(keys.strata):,} rows repeat an earlier row. Copies stay on one side of a "
                "split, unless you give --split-repeats."
            )
            links.append(keys.fingerprints)
        self._groups = linked_groups(*links) if links else None

    def check_parts(self, count: int) -> None:
        """Refuse more parts than can have a row each."""
        n_rows = len(self._strata)
        if n_rows < count:
            raise InputError(self._name, None, f"it has {n_rows} rows, too few for {count} folds. Lower --folds.")
        if self._groups is not None and (n_groups := len(np.unique(self._groups))) < count:
            advice = "Give --split-repeats to part repeated rows." if self._repeats else "Check --group."
            cause = f"its rows form {n_groups} group{'s' * (n_groups > 1)}, too few for {count} parts."
            raise InputError(self._name, None, f"{cause} {advice}")

    def split(self, test_size: float, seed: int) -> tuple[Array, Array]:
        self.check_parts(2)
        return stratified_split(self._strata, test_size, seed, self._groups)

    def fold(self, fold: int, folds: int, seed: int) -> tuple[Array, Array]:
        """`fold` counts from 0."""
        self.check_parts(folds)
        mixed = shuffled(len(self._strata), seed + 1)
        is_test = stratified_folds(self._strata, folds, seed, self._groups)[mixed] == fold
        return mixed[~is_test], mixed[is_test]
