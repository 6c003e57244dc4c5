from collections import Counter

import numpy as np
import pytest

from nbsvm_cli.core.sampling import linked_groups, shuffled, stratified_folds, stratified_split


@pytest.mark.parametrize("seed", range(5))
def test_a_rare_class_keeps_a_training_row(seed):
    strata = np.array([0] * 20 + [1, 2, 3, 3])
    train, test = stratified_split(strata, 0.5, seed)
    assert set(strata[train]) == {0, 1, 2, 3}
    assert (len(test), sorted([*train, *test])) == (12, list(range(24)))


def test_folds_share_each_class_evenly():
    strata = np.array([0] * 23 + [1] * 7 + [2] * 2)
    folds = stratified_folds(strata, 5, 0)
    for rows in (strata == 0, strata == 1, strata == 2, strata >= 0):
        assert np.ptp(np.bincount(folds[rows], minlength=5)) <= 1


def test_shuffling_favours_no_position():
    firsts = Counter(int(shuffled(4, seed)[0]) for seed in range(2000))
    assert all(400 < firsts[row] < 600 for row in range(4))


def customers(count=200):
    """Groups of 1 to 400 rows, each with its own taste among three classes."""
    random = np.random.default_rng(0)
    groups = random.permutation(np.repeat(np.arange(count), 400 // np.arange(1, count + 1) - 1))
    tastes = random.dirichlet([3, 1, 0.3], count)
    return np.array([random.choice(3, p=tastes[group]) for group in groups]), groups


@pytest.mark.parametrize("seed", range(3))
def test_uneven_groups_stay_whole_in_folds_of_even_size_and_class(seed):
    strata, groups = customers()
    folds = stratified_folds(strata, 4, seed, groups)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    for rows in (strata == 0, strata == 1, strata >= 0):
        assert np.bincount(folds[rows]) / rows.sum() == pytest.approx([0.25] * 4, abs=0.03)
    assert (folds != stratified_folds(strata, 4, seed + 1, groups)).any()


@pytest.mark.parametrize("test_size", [0.1, 0.5, 0.8])
def test_uneven_groups_stay_whole_in_a_split_of_the_right_size_and_classes(test_size):
    strata, groups = customers()
    train, test = stratified_split(strata, test_size, 0, groups)
    assert not set(groups[train]) & set(groups[test])
    assert sorted([*train, *test]) == list(range(len(strata)))
    assert np.bincount(strata[test]) / np.bincount(strata) == pytest.approx([test_size] * 3, abs=0.03)


def test_groups_of_one_row_change_nothing():
    strata, alone = np.arange(50) % 7 // 2, shuffled(50, 3) * 11
    assert (stratified_folds(strata, 4, 1, alone) == stratified_folds(strata, 4, 1)).all()
    for grouped, plain in zip(stratified_split(strata, 0.3, 1, alone), stratified_split(strata, 0.3, 1), strict=True):
        assert grouped.tolist() == plain.tolist()


def test_tripled_rows_go_where_the_plain_rows_do():
    strata = np.arange(1000) % 7 // 2
    tripled, groups = np.tile(strata, 3), np.tile(np.arange(1000), 3)
    assert (stratified_folds(tripled, 4, 1, groups) == np.tile(stratified_folds(strata, 4, 1), 3)).all()
    assert set(stratified_split(tripled, 0.3, 1, groups)[1] % 1000) == set(stratified_split(strata, 0.3, 1)[1])


@pytest.mark.parametrize("test_size", [0.01, 0.5, 0.99])
@pytest.mark.parametrize("strata", [[0] * 10, [0] * 9 + [1]])
def test_two_groups_go_to_a_part_each(strata, test_size):
    parts = stratified_split(np.array(strata), test_size, 0, np.array([5] * 9 + [2]))
    assert sorted(map(len, parts)) == [1, 9]


def test_groups_are_linked_by_way_of_other_rows():
    assert linked_groups(np.array([1, 1, 2, 2, 3]), np.array([7, 8, 8, 9, 6])).tolist() == [0, 0, 0, 0, 4]
