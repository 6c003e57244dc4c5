import numpy as np
import pytest

from nbsvm_cli.text.index import NgramIndex


@pytest.mark.parametrize("size", [0, 1, 5, 20_000])
@pytest.mark.parametrize("bits", [64, 40])  # with 40, all keys share one bucket
def test_keys_are_numbered_in_their_order_and_others_are_unknown(size, bits):
    keys = np.random.default_rng(0).integers(2**bits, size=size + 500, dtype=np.uint64)
    known = np.sort(keys[:size])
    index = NgramIndex.from_stored(NgramIndex.of(known).to_stored())
    numbers = {key: number for number, key in enumerate(known.tolist())}
    assert index.find(keys).tolist() == [numbers.get(key, -1) for key in keys.tolist()]
