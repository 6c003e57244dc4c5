"""Which rows go to the training part and which to the test part. `split`, `cv` and `sweep --folds` all ask here."""

from typing import NamedTuple

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.core.sampling import linked_groups, scrambled, stratified_folds, stratified_split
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


class Splitter(NamedTuple):
    """Rows with equal `groups` go to the same part."""

    name: str
    strata: Array
    groups: Array

    @classmethod
    def of(cls, name: str, keys: RowKeys, *, split_repeats: bool) -> "Splitter":
        """Group the rows by their repeats and their --group, and report the repeats."""
        n_rows = len(keys.strata)
        links = [np.arange(n_rows) if keys.groups is None else keys.groups]
        if not split_repeats and (repeats := n_rows - len(np.unique(keys.fingerprints))):
            progress.warn(
                f"{name}: {repeats:,} of {n_rows:,} rows repeat an earlier row. Copies stay on one side of a split, "
                "unless you give --split-repeats."
            )
            links.append(keys.fingerprints)
        return cls(name, keys.strata, linked_groups(*links) if len(links) > 1 else links[0])

    def split(self, test_size: float, seed: int) -> tuple[Array, Array]:
        """Return the training rows and the test rows, both shuffled."""
        self._check_groups(2, "two parts")
        return stratified_split(self.strata, test_size, seed, self.groups)

    def deal(self, folds: int, seed: int) -> Array:
        """Return each row's fold, from 0."""
        if len(self.strata) < folds:
            cause = f"it has {len(self.strata)} rows, too few for {folds} folds. Lower --folds."
            raise InputError(self.name, None, cause)
        self._check_groups(folds, f"{folds} folds")
        return stratified_folds(self.strata, folds, seed, self.groups)

    def _check_groups(self, count: int, parts: str) -> None:
        if (n_groups := np.count_nonzero(np.bincount(self.groups))) < count:
            cause = f"its rows make {n_groups} group(s), which cannot fill {parts}"
            advice = (
                "Lower --folds, or give --split-repeats."
                if n_groups > 1
                else "Check --text, --group and --split-repeats."
            )
            raise InputError(self.name, None, f"{cause}: repeats stay together, as does each --group. {advice}")
