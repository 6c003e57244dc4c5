"""A classifier's n-grams, in under five bytes each and their compressed names."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

import numpy as np

from nbsvm_cli.core.limits import MAX_INDEX, memory_limit
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import NbsvmError
from nbsvm_cli.formats.container import checked, narrowest, stored_pointers
from nbsvm_cli.text import _index
from nbsvm_cli.text.vocabulary import display_names

PADDING = 4  # zeros after the fingerprints, in stored files too, so that even an empty bucket starts inside them
BUCKET_SIZE = 3  # on average
STREAM_BYTES, MOST_STREAMS = 1 << 19, 16


class NgramIndex:
    """Numbers n-grams in the order of their hashes.

    A hash's upper half chooses a bucket, and only its lower half is kept. About one unknown n-gram in a billion is
    therefore taken for a known one.
    """

    def __init__(self, starts: Array, fingerprints: Array) -> None:
        self._starts, self._fingerprints = starts.astype(np.uint32, copy=False), fingerprints

    def __len__(self) -> int:
        return len(self._fingerprints) - PADDING

    @classmethod
    def of(cls, keys: Array) -> "NgramIndex":
        """Index ascending 64-bit hashes."""
        starts = _index.bucket_starts(keys, len(keys) // BUCKET_SIZE + 1)
        return cls(starts, np.pad(keys.astype(np.uint32), (0, PADDING)))

    def find(self, keys: Array) -> Array:
        """Return each key's number as int32, or -1."""
        numbers = np.empty(len(keys), np.int32)
        _index.find(self._starts, self._fingerprints, keys, numbers)
        return numbers

    def to_stored(self) -> dict[str, Array]:
        return {"buckets": narrowest(np.diff(self._starts)), "fingerprints": self._fingerprints}

    @classmethod
    def from_stored(cls, arrays: Mapping[str, Array]) -> "NgramIndex":
        fingerprints = checked(arrays["fingerprints"], np.uint32, None)
        if not len(arrays["buckets"]) or max(len(fingerprints), len(arrays["buckets"])) > MAX_INDEX:
            raise ValueError("the n-gram index has the wrong size")
        return cls(stored_pointers(arrays["buckets"], len(fingerprints) - PADDING), fingerprints)


class NgramNames:
    """Each n-gram's kind, and then its name on a line. They are compressed, as only `explain` reads them.

    `packed` is one zlib stream after another, so that threads can share the work.
    """

    def __init__(
        self, count: int, *, plain: Array | None = None, packed: Array | None = None, threads: int = 1
    ) -> None:
        self._count, self._plain, self._packed, self._threads = count, plain, packed, threads

    @classmethod
    def of(cls, kinds: Array, name_text: Array, threads: int = 1) -> "NgramNames":
        return cls(len(kinds), plain=np.concatenate([kinds, name_text]), threads=threads)

    @cached_property
    def packed(self) -> Array:
        from zlib_ng import zlib_ng

        if self._plain is None:
            return np.asarray(self._packed)
        pieces = np.array_split(self._plain, min(len(self._plain) // STREAM_BYTES + 1, MOST_STREAMS))
        streams = ordered_map(lambda piece: zlib_ng.compress(piece.data, 1), pieces, self._threads)
        return np.frombuffer(b"".join(streams), np.uint8)

    def at(self, numbers: Array) -> list[str]:
        plain = self._unpacked() if self._plain is None else self._plain
        return display_names(plain[self._count :], plain[: self._count], numbers)

    def _unpacked(self) -> Array:
        from zlib_ng import zlib_ng

        plain, rest, room = bytearray(), self.packed.tobytes(), memory_limit() // 4
        with suppress(zlib_ng.error):  # type: ignore[arg-type]
            for _ in range(MOST_STREAMS):
                stream = zlib_ng.decompressobj()
                plain += stream.decompress(rest, max(room - len(plain), 1))
                rest = stream.unused_data
        if rest or len(plain) < 2 * self._count:
            raise NbsvmError("the model is damaged: its n-grams' names cannot be read. Copy or create it again.")
        return np.frombuffer(plain, np.uint8)
