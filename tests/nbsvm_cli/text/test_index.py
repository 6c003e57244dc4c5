import numpy as np
import pytest

from nbsvm_cli.errors import NbsvmError
from nbsvm_cli.text.index import NgramIndex, NgramNames


@pytest.mark.parametrize("size", [0, 1, 5, 20_000])
@pytest.mark.parametrize("bits", [64, 40])  # with 40, all keys share one bucket
def test_keys_are_numbered_in_their_order_and_others_are_unknown(size, bits):
    keys = np.random.default_rng(0).integers(2**bits, size=size + 500, dtype=np.uint64)
    known = np.sort(keys[:size])
    index = NgramIndex.from_stored(NgramIndex.of(known).to_stored())
    numbers = {key: number for number, key in enumerate(known.tolist())}
    assert index.find(keys).tolist() == [numbers.get(key, -1) for key in keys.tolist()]


def test_names_of_several_streams_are_the_same_on_any_threads_and_damage_is_refused():
    names = [f"word {number}" for number in range(200_000)]
    kinds, text = np.ones(len(names), np.uint8), np.frombuffer("\n".join([*names, ""]).encode(), np.uint8)
    packed = NgramNames.of(kinds, text, threads=3).packed
    assert np.array_equal(packed, NgramNames.of(kinds, text).packed)
    assert NgramNames(len(names), packed=packed).at(np.arange(len(names))) == names
    for damaged in (packed[: len(packed) * 3 // 4], np.append(packed, np.uint8([1, 2, 3]))):
        with pytest.raises(NbsvmError, match="damaged"):
            NgramNames(len(names), packed=damaged).at(np.arange(3))
