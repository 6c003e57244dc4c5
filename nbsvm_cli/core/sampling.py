"""Seeded, stratified splits of rows."""

from collections.abc import Hashable, Sequence

import numpy as np

from nbsvm_cli.core.rows import Array


def shuffled(count: int, seed: int) -> Array:
    """Return a permutation by hashing (SplitMix64), which no release of numpy can change and needs no slow import."""
    state = (np.arange(1, count + 1, dtype=np.uint64) + np.uint64(seed % 2**32 << 32)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state = (state ^ (state >> np.uint64(shift))) * np.uint64(factor)
    return np.argsort(state ^ (state >> np.uint64(31)))


def strata_of(labels: Sequence[Hashable]) -> Array:
    """Number equal labels alike."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.int64)


def _by_stratum(strata: Array, seed: int) -> Array:
    order = shuffled(len(strata), seed)
    return order[np.argsort(strata[order], kind="stable")]


def linked_groups(*keys: Array) -> Array:
    """Number the rows so that two which share any of these keys, also by way of other rows, get one number."""
    numbered = [np.unique(key, return_inverse=True)[1] for key in keys]
    groups, before = np.arange(len(keys[0])), np.empty(0, np.int64)
    while not np.array_equal(groups, before):
        before = groups
        for numbers in numbered:
            least = np.full(len(groups), len(groups))
            np.minimum.at(least, numbers, groups)
            groups = least[numbers]
        groups = groups[groups]
    return groups


def stratified_folds(strata: Array, folds: int, seed: int, groups: Array | None = None) -> Array:
    """Return each row's fold. Strata are dealt out in turn, so a rare one lands in as many folds as it has rows.

    Rows of one group stay together.
    """
    if groups is not None:
        _, first, which = np.unique(groups, return_index=True, return_inverse=True)
        return stratified_folds(strata[first], folds, seed)[which]
    fold_of = np.empty(len(strata), np.int64)
    fold_of[_by_stratum(strata, seed)] = np.arange(len(strata)) % folds
    return fold_of


def stratified_split(strata: Array, test_size: float, seed: int) -> tuple[Array, Array]:
    """Return the training and the test rows, each shuffled. Every stratum keeps a training row, where sizes allow."""
    n_test = min(max(round(test_size * len(strata)), 1), len(strata) - 1)
    sizes = np.bincount(strata)
    order = _by_stratum(strata, seed)
    rank = np.arange(len(strata)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    size = sizes[strata[order]]
    # A row's place in its stratum, from 0 to 1. The lowest places go to the test part.
    place = np.empty(len(strata))
    place[order] = (rank + 0.5) / size + (rank == size - 1)
    mixed = shuffled(len(strata), seed + 1)
    is_test = np.zeros(len(strata), bool)
    is_test[mixed[np.argsort(place[mixed], kind="stable")[:n_test]]] = True
    return mixed[~is_test[mixed]], mixed[is_test[mixed]]
