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


def test_stored_slots_without_a_gap_are_refused_as_a_search_would_never_end():
    with pytest.raises(ValueError, match="no empty slot"):
        KeyTable.from_stored(np.ones((2000, 3), np.uint32), 5)


def test_a_stored_number_beyond_the_size_reads_as_absent():
    keys = np.arange(10, dtype=np.uint64)
    assert KeyTable.from_stored(KeyTable.of(keys).slots, 4).find(keys).tolist() == [0, 1, 2, 3] + [-1] * 6
