import pickle
from collections import Counter

import numpy as np
import pytest

from nbsvm_cli.core.table import KeyNumbering, KeyTable


@pytest.mark.parametrize("spread", [1, 2**32, 0x9E3779B97F4A7C15])
def test_keys_are_numbered_as_a_dict_would(spread):
    chance, numbering, expected = np.random.default_rng(0), KeyNumbering(), {}
    for size in (0, 1, 5, 300, 0, 4000, 50):
        keys = chance.integers(0, 3000, size, np.uint64) * np.uint64(spread)
        assert numbering.add(keys).tolist() == [expected.setdefault(key, len(expected)) for key in keys.tolist()]
    assert numbering.keys.tolist() == list(expected)
    probes = np.arange(3100, dtype=np.uint64) * np.uint64(spread)
    assert KeyTable.of(numbering.keys).find(probes).tolist() == [expected.get(key, -1) for key in probes.tolist()]


@pytest.mark.parametrize("mark", [1, 3])
def test_counts_survive_growth_and_pickling_and_each_reaches_the_mark_once(mark):
    chance, numbering, counts = np.random.default_rng(0), KeyNumbering(), Counter()
    for size in (5, 300, 0, 4000, 50):
        keys, amounts, reached = chance.integers(0, 2000, size, np.uint64), chance.integers(1, 3, size, np.int32), []
        for place, (key, amount) in enumerate(zip(keys.tolist(), amounts.tolist(), strict=True)):
            reached += [place] * (counts[key] < mark <= counts[key] + amount)
            counts[key] += amount
        assert numbering.tally(keys, mark, amounts)[1].tolist() == reached
        numbering = pickle.loads(pickle.dumps(numbering))
    assert numbering.counts.tolist() == list(counts.values())
    numbers, found = numbering.by_count(mark)
    expected = [pair for pair in counts.most_common() if pair[1] >= mark]
    assert list(zip(numbering.keys[numbers].tolist(), found.tolist(), strict=True)) == expected


def test_stored_slots_without_a_gap_are_refused_as_a_search_would_never_end():
    with pytest.raises(ValueError, match="no empty slot"):
        KeyTable.from_stored(np.ones((2000, 3), np.uint32), 5)


def test_a_stored_number_beyond_the_size_reads_as_absent():
    keys = np.arange(10, dtype=np.uint64)
    assert KeyTable.from_stored(KeyTable.of(keys).slots, 4).find(keys).tolist() == [0, 1, 2, 3] + [-1] * 6
