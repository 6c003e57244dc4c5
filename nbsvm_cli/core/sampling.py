"""Seeded, stratified splits of rows, which keep groups of rows together."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import count

import numpy as np

from nbsvm_cli.core import _sampling
from nbsvm_cli.core.rows import Array, pointers

LARGE_GROUP = 0.02  # of a split's smaller part: from here on, a group's mix of classes matters


def scrambled(keys: Array) -> Array:
    """Return a hash of each uint64, by SplitMix64's last step."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys = (keys ^ (keys >> np.uint64(shift))) * np.uint64(factor)
    return keys ^ (keys >> np.uint64(31))


def shuffled(size: int, seed: int) -> Array:
    """Return a permutation by hashing (SplitMix64), which no release of numpy can change and needs no slow import."""
    state = (np.arange(1, size + 1, dtype=np.uint64) + np.uint64(seed % 2**32 << 32)) * np.uint64(0x9E3779B97F4A7C15)
    return np.argsort(scrambled(state))


def strata_of(labels: Sequence[Hashable]) -> Array:
    """Number equal labels alike."""
    numbers = defaultdict[Hashable, int](count().__next__)
    return np.fromiter(map(numbers.__getitem__, labels), np.int64, len(labels))


def _by_stratum(strata: Array, seed: int) -> Array:
    order = shuffled(len(strata), seed)
    return order[np.argsort(strata[order], kind="stable")]


def linked_groups(*keys: Array) -> Array:
    """Number the rows so that two which share any of these keys, also by way of other rows, get one number."""
    numberings = [np.unique(key, return_inverse=True)[1] for key in keys]
    groups, before = np.arange(len(keys[0])), np.empty(0, np.int64)
    while not np.array_equal(groups, before):
        before = groups
        for numbers in numberings:
            least = np.full(len(groups), len(groups))
            np.minimum.at(least, numbers, groups)
            groups = least[numbers]
        groups = groups[groups]
    return groups


def stratified_folds(strata: Array, folds: int, seed: int, groups: Array | None = None) -> Array:
    """Return each row's fold. Strata are dealt out in turn, so a rare one lands in as many folds as it has rows.

    Rows with equal `groups` stay together. A fold is empty only if there are fewer groups than folds.
    """
    if groups is not None:
        first, group_of = numbered(groups)
        if len(first) < len(strata):
            return _balanced_parts(strata, first, group_of, np.ones(folds), seed)[group_of]
    fold_of = np.empty(len(strata), np.int64)
    fold_of[_by_stratum(strata, seed)] = np.arange(len(strata)) % folds
    return fold_of


def stratified_split(strata: Array, test_size: float, seed: int, groups: Array | None = None) -> tuple[Array, Array]:
    """Return the training and the test rows, each shuffled. Every stratum keeps a training row, where sizes allow.

    Rows with equal `groups` stay together. The test part is empty only if all rows are one group.
    """
    n_rows = len(strata)
    first, group_of = numbered(np.arange(n_rows) if groups is None else groups)
    sizes = np.bincount(group_of)
    n_test = min(max(round(test_size * n_rows), 1), n_rows - 1)
    is_test = np.zeros(len(first), bool)
    if sizes.max() > max(1, LARGE_GROUP * min(n_test, n_rows - n_test)):
        is_test = _balanced_parts(strata, first, group_of, np.array([n_rows - n_test, n_test], float), seed) == 1
        untrained = ~np.isin(strata, strata[~is_test[group_of]])
        is_test[group_of[untrained][np.unique(strata[untrained], return_index=True)[1]]] = False
    if not is_test.any():
        order = _test_order(strata[first], sizes, seed)
        nearest = np.abs(np.cumsum(sizes[order]) - n_test).argmin()
        is_test[order[: min(nearest + 1, len(first) - 1)]] = True
    return shuffled_parts(is_test[group_of], seed)


def shuffled_parts(is_test: Array, seed: int) -> tuple[Array, Array]:
    """Return the numbers of the training rows and of the test rows, each in a random order."""
    mixed = shuffled(len(is_test), seed + 1)
    in_test = is_test[mixed]
    return mixed[~in_test], mixed[in_test]


def numbered(groups: Array) -> tuple[Array, Array]:
    """Return each group's first row and each row's group, with the groups numbered in the order of their first rows."""
    _, first, which = np.unique(groups, return_index=True, return_inverse=True)
    order = np.argsort(first)
    numbers = np.empty(len(order), np.int64)
    numbers[order] = np.arange(len(order))
    return first[order], numbers[which]


def _test_order(strata: Array, sizes: Array, seed: int) -> Array:
    """Order the groups so that every prefix holds each stratum in proportion. Each stratum's last group is last."""
    order = _by_stratum(strata, seed)
    totals = np.bincount(strata, sizes)
    total = totals[strata[order]]
    end = np.cumsum(sizes[order]) - (np.cumsum(totals) - totals)[strata[order]]
    place = np.empty(len(strata))
    place[order] = (end - sizes[order] / 2) / total + (end == total)
    mixed = shuffled(len(strata), seed + 1)
    return mixed[np.argsort(place[mixed], kind="stable")]


def _balanced_parts(strata: Array, first: Array, group_of: Array, shares: Array, seed: int) -> Array:
    """Return each group's part, so that each part gets about its share of every stratum and of all rows.

    Large groups go first, and the small ones even out what they leave. Sizes within a factor of two count as equal,
    so that the seed can vary their order.
    """
    everything = int(strata.max()) + 1  # one more stratum, which holds every row
    keys = group_of * (everything + 1)
    pairs, counts = np.unique(np.concatenate([keys + strata, keys + everything]), return_counts=True)
    pair_groups, pair_strata = np.divmod(pairs, everything + 1)
    order = _by_stratum(strata[first], seed)
    magnitudes = np.frexp(np.bincount(group_of))[1]
    order = order[np.argsort(-magnitudes[order], kind="stable")]
    sizes = np.append(np.bincount(strata), len(strata))
    held, parts = np.zeros((len(sizes), len(shares)), np.int32), np.empty(len(first), np.int64)
    _sampling.assign_groups(order, pointers(np.bincount(pair_groups)), pair_strata, counts, sizes, shares, held, parts)
    return parts
