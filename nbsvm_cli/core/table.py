"""Numbering of 64-bit keys: n-gram hashes, and feature indices too sparse for an array."""

import numpy as np

from nbsvm_cli.core import _table
from nbsvm_cli.core.limits import MAX_INDEX
from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import NbsvmError

LOAD, MAX_LOAD = 0.65, 0.8  # of a table as it is made, and before it is made again
_ONES = np.empty(0, np.int32)


class KeyTable:
    """A fixed map from keys to 0 .. size - 1. Its slots can be stored and used again as they are."""

    def __init__(self, slots: Array, size: int) -> None:
        self.slots, self.size = slots, size

    @classmethod
    def of(cls, keys: Array) -> "KeyTable":
        """Number distinct keys in their order."""
        entries = np.empty((len(keys), 3), np.uint32)
        entries[:, :2] = np.ascontiguousarray(keys, np.uint64).view(np.uint32).reshape(-1, 2)
        entries[:, 2] = np.arange(1, len(keys) + 1, dtype=np.uint32)
        return cls(_slots_with(entries, len(keys)), len(keys))

    @classmethod
    def from_stored(cls, slots: Array, size: int) -> "KeyTable":
        """Accept slots from a file only if every search in them ends."""
        if slots.dtype != np.uint32 or slots.shape[1:] != (3,) or not 0 <= size < len(slots) < 2**32:
            raise ValueError("the n-gram table has the wrong shape")
        if slots[:1024, 2].all() and slots[:, 2].all():
            raise ValueError("the n-gram table has no empty slot")
        return cls(slots, size)

    def items(self) -> tuple[Array, Array]:
        """Return the keys, in no order, and their numbers."""
        low, high, stored = self.slots[(self.slots[:, 2] > 0) & (self.slots[:, 2] <= self.size)].T
        return high.astype(np.uint64) << np.uint64(32) | low, stored.astype(np.int64) - 1

    def find(self, keys: Array) -> Array:
        """Return each key's number as int32, or -1."""
        numbers = np.empty(len(keys), np.int32)
        _table.find(self.slots, self.size, keys.astype(np.uint64, copy=False), numbers)
        return numbers


class KeyNumbering:
    """Numbers keys in the order in which they first come, and counts them."""

    def __init__(self) -> None:
        self.size = 0
        self._slots: Array = np.zeros((0, 4), np.uint32)

    def __getstate__(self) -> dict[str, object]:
        """Travel without the empty slots. That leaves no room, so `reserve` makes the table again."""
        return {"size": self.size, "_slots": self._slots.compress(self._slots[:, 2] > 0, axis=0)}

    @property
    def keys(self) -> Array:
        return self._by_number(self._slots.view(np.uint64)[:, 0])

    @property
    def counts(self) -> Array:
        return self._by_number(self._slots.view(np.int32)[:, 3])

    def _by_number(self, column: Array) -> Array:
        ordered = np.empty(self.size + 1, column.dtype)
        ordered[self._slots[:, 2]] = column
        return ordered[1:]

    def by_count(self, least: int) -> tuple[Array, Array]:
        """Return the numbers that have come so often, and their counts: the highest first, and equals in order."""
        pairs = np.empty(self.size + 1, np.uint64)
        pairs = pairs[: _table.counted(self._slots, min(max(least, 1), MAX_INDEX), pairs)]
        pairs.sort()
        numbers, counts = pairs.view(np.int32).reshape(-1, 2).T  # little-endian: the count is the upper half
        return numbers, np.invert(counts, out=counts)  # no copies, as `fit`'s memory is at its peak here

    def close(self) -> None:
        """Free the keys and counts. Only `size` is of use afterwards."""
        del self._slots

    def reserve(self, most: int) -> None:
        """Make room for this many keys in all."""
        if most > MAX_INDEX:
            raise NbsvmError(f"the data has over {MAX_INDEX:,} distinct features, which is the limit.")
        if most >= MAX_LOAD * len(self._slots):
            self._slots = _slots_with(self._slots, min(most + self.size, MAX_INDEX))

    def add(self, keys: Array) -> Array:
        """Return each key's number."""
        return self.tally(keys, 0)[0]

    def tally(self, keys: Array, mark: int, amounts: Array = _ONES) -> tuple[Array, Array]:
        """Return each key's number, and the places at which a count reached the mark. A key counts as its amount."""
        self.reserve(self.size + len(keys))
        numbers, places = np.empty(len(keys), np.int32), np.empty(len(keys), np.int64)
        keys, mark = keys.astype(np.uint64, copy=False), min(mark, MAX_INDEX)
        self.size, n_places = _table.add(self._slots, self.size, keys, amounts, mark, numbers, places)
        return numbers, places[:n_places]


def _slots_with(entries: Array, room: int) -> Array:
    slots = np.zeros((int(room / LOAD) + 8, entries.shape[1]), np.uint32)
    _table.fill(slots, entries)
    return slots
