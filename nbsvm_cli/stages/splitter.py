"""Which rows go to the training part and which to the test part. `split`, `cv` and `sweep --folds` all ask here."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.core.sampling import (
    linked_groups,
    numbered,
    scrambled,
    shuffled_parts,
    strata_of,
    stratified_folds,
    stratified_split,
)
from nbsvm_cli.errors import InputError

Labels = tuple[str, ...]

SIZE_SLACK = 0.1  # of the smaller part: how far repeats may take a split from the size that was asked for


class RowKeys(NamedTuple):
    """What places each row: its stratum, a number that it shares with its copies, and a number for its --group."""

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
    return RowKeys(numbered(labels)[1], fingerprints)


def label_strata(labels: Sequence[Labels], identity: Callable[[str], str]) -> Array:
    """Return each row's stratum: its label, or the rarest of several. `identity` is equal for a label's spellings."""
    n_rows = Counter(labels)
    classes = {row: set(map(identity, row)) for row in n_rows}
    support: Counter[str] = Counter()
    for row, count in n_rows.items():
        support.update(dict.fromkeys(classes[row], count))
    rarest = {row: min(sorted(classes[row]), key=support.__getitem__, default=None) for row in n_rows}
    return strata_of(list(map(rarest.__getitem__, labels)))


class Splitter(NamedTuple):
    """Places rows, given in the input's order, so that those with equal `groups` are in the same part.

    A row's part depends only on its position, the strata and the seed, and a repeat follows its first copy. So the
    text and every svmlight form of a corpus are split alike, though different rows may repeat in them. That cannot
    balance many or large groups. They are packed into even parts instead, where there is a --group column, where half
    of the rows are repeats, and where the parts' sizes would be far off.
    """

    name: str
    strata: Array
    groups: Array
    has_group_column: bool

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
        return cls(name, keys.strata, linked_groups(*links) if len(links) > 1 else links[0], keys.groups is not None)

    def split(self, test_size: float, seed: int) -> tuple[Array, Array]:
        """Return the training rows and the test rows, both shuffled."""
        self._check_groups(2, "two parts")
        if not self._must_pack():
            train, test = stratified_split(self.strata, test_size, seed)
            is_test = self._following_first_copies(np.isin(np.arange(len(self.strata)), test))
            untrained = ~np.isin(self.strata, self.strata[~is_test]) & np.isin(self.strata, self.strata[train])
            is_test &= ~np.isin(self.groups, self.groups[untrained])
            n_test, slack = np.count_nonzero(is_test), max(SIZE_SLACK * min(len(train), len(test)), 2)
            if 0 < n_test < len(is_test) and abs(n_test - len(test)) <= slack:
                return shuffled_parts(is_test, seed)
        return stratified_split(self.strata, test_size, seed, self.groups)

    def deal(self, folds: int, seed: int) -> Array:
        """Return each row's fold, from 0."""
        if len(self.strata) < folds:
            cause = f"it has {len(self.strata)} rows, too few for {folds} folds. Lower --folds."
            raise InputError(self.name, None, cause)
        self._check_groups(folds, f"{folds} folds")
        if not self._must_pack():
            fold_of = self._following_first_copies(stratified_folds(self.strata, folds, seed))
            if np.bincount(fold_of, minlength=folds).all():
                return fold_of
        return stratified_folds(self.strata, folds, seed, self.groups)

    def _must_pack(self) -> bool:
        return self.has_group_column or 2 * int(np.count_nonzero(np.bincount(self.groups))) <= len(self.groups)

    def _following_first_copies(self, parts: Array) -> Array:
        first, group_of = numbered(self.groups)
        return parts[first[group_of]]

    def _check_groups(self, count: int, parts: str) -> None:
        if (n_groups := np.count_nonzero(np.bincount(self.groups))) < count:
            cause = f"its rows make {n_groups} group(s), which cannot fill {parts}"
            advice = (
                "Lower --folds, or give --split-repeats."
                if n_groups > 1
                else "Check --text, --group and --split-repeats."
            )
            raise InputError(self.name, None, f"{cause}: repeats stay together, as does each --group. {advice}")
