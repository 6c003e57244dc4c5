"""Numbering of 64-bit keys: n-gram hashes, and feature indices too sparse for an array."""

import numpy as np

from nbsvm_cli.core import _table
from nbsvm_cli.core.limits import MAX_INDEX
from nbsvm_cli.core.rows import Array, grown
from nbsvm_cli.errors import NbsvmError

MAX_LOAD = 0.65


class KeyTable:
    """A fixed map from keys to 0 .. size - 1. Its slots can be stored and used again as they are."""

    def __init__(self, slots: Array, size: int) -> None:
        self.slots, self.size = slots, size

    @classmethod
    def of(cls, keys: Array, *, room: int = 0) -> "KeyTable":
        """Number distinct keys in their order, leaving room for as many as `room` in all."""
        slots = np.zeros((int(max(len(keys), room) / MAX_LOAD) + 8, 3), np.uint32)
        _add(slots, 0, keys, np.empty(len(keys), np.uint64))
        return cls(slots, len(keys))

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
    """Numbers keys in the order in which they first come."""

    def __init__(self) -> None:
        self.size = 0
        self._keys: Array = np.empty(0, np.uint64)
        self._slots: Array = np.zeros((0, 3), np.uint32)

    def __getstate__(self) -> dict[str, object]:
        """Travel without the slots, which `add` makes again."""
        return {"size": self.size, "_keys": self.keys, "_slots": self._slots[:0]}

    @property
    def keys(self) -> Array:
        return self._keys[: self.size]

    def close(self) -> None:
        """Free the slots, which `add` would make again."""
        self._slots = np.zeros((0, 3), np.uint32)

    def reserve(self, most: int) -> None:
        """Make room for this many keys in all."""
        if most > MAX_INDEX:
            raise NbsvmError(f"the data has over {MAX_INDEX:,} distinct features, which is the limit.")
        if most >= MAX_LOAD * len(self._slots):
            self.close()
            self._slots = KeyTable.of(self.keys, room=min(most + most // 4 + self.size, MAX_INDEX)).slots
        self._keys = grown(self._keys, most)

    def add(self, keys: Array) -> Array:
        """Return each key's number."""
        self.reserve(self.size + len(keys))
        numbers, self.size = _add(self._slots, self.size, keys, self._keys)
        return numbers


def tally(numbers: Array, counts: Array, mark: int) -> Array:
    """Add the numbers to their int32 counts, and return the places at which a count reached the mark."""
    places = np.empty(len(numbers), np.int64)
    return places[: _table.tally(numbers, counts, mark, places)]


def _add(slots: Array, size: int, keys: Array, key_of: Array) -> tuple[Array, int]:
    numbers = np.empty(len(keys), np.int32)
    return numbers, _table.add(slots, size, keys.astype(np.uint64, copy=False), numbers, key_of)
