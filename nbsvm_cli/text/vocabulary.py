"""The numbering of a corpus's n-grams."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nbsvm_cli.core.rows import Array, Rows, grown, pointers
from nbsvm_cli.core.table import KeyNumbering, KeyTable
from nbsvm_cli.errors import NbsvmError
from nbsvm_cli.text.ngrams import Ngrams, Scan, display_name, join_spans


class Vocabulary:
    """N-gram i has the name on line i of `name_text`, and the kind kinds[i]. Safe to share between threads."""

    def __init__(self, ngrams: Ngrams, table: KeyTable, name_text: Array, kinds: Array) -> None:
        self.ngrams, self.table, self.name_text, self.kinds = ngrams, table, name_text, kinds

    def __len__(self) -> int:
        return self.table.size

    def look_up(self, scan: Scan) -> Rows:
        """Return the scan's counts by n-gram number, with -1 for an unknown n-gram."""
        return Rows(scan.indptr, self.table.find(scan.keys), scan.counts.astype(np.float64))

    def count(self, texts: Sequence[str]) -> Rows:
        """Return each text's counts of known n-grams, in no particular order."""
        rows = self.look_up(self.ngrams.scan(texts, spans=False))
        return rows.renumbered(rows.indices)

    def names(self, numbers: Array | None = None) -> list[str]:
        """Return the names of these n-grams (default: all)."""
        return display_names(self.name_text, self.kinds, np.arange(len(self)) if numbers is None else numbers)

    def to_stored(self) -> tuple[dict[str, Any], dict[str, Array]]:
        return {"ngrams": self.ngrams}, {"slots": self.table.slots, "names": self.name_text, "kinds": self.kinds}

    @classmethod
    def from_stored(cls, meta: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Vocabulary":
        names, kinds = arrays["names"], arrays["kinds"]
        if any(array.dtype != np.uint8 or array.ndim != 1 for array in (names, kinds)):
            raise ValueError("the n-gram names are not text")
        return cls(Ngrams.from_stored(meta["ngrams"]), KeyTable.from_stored(arrays["slots"], len(kinds)), names, kinds)


def names_at(name_text: Array, count: int, numbers: Array) -> Array:
    """Return these lines of a text that names `count` n-grams."""
    bounds = np.concatenate([[0], np.flatnonzero(name_text == 10) + 1])
    if len(bounds) != count + 1:  # not checked on loading, as few commands read the names
        raise NbsvmError("the model is damaged: it does not name each of its n-grams. Copy or create it again.")
    return join_spans(name_text, bounds[numbers], bounds[numbers + 1] - 1)


def display_names(name_text: Array, kinds: Array, numbers: Array) -> list[str]:
    lines = names_at(name_text, len(kinds), numbers).tobytes().decode(errors="replace").split("\n")
    return list(map(display_name, lines, kinds[numbers].tolist()))


class VocabularyBuilder:
    """Numbers n-grams as they first come, and counts the documents that hold each."""

    def __init__(self, ngrams: Ngrams) -> None:
        self.ngrams = ngrams
        self.n_documents = 0
        self._numbering = KeyNumbering()
        self._frequencies: Array = np.zeros((0, 1), np.int32)
        self._names = [np.empty(0, np.uint8)]
        self._name_sizes = [np.empty(0, np.int32)]
        self._kinds = [np.empty(0, np.uint8)]

    def __len__(self) -> int:
        return self._numbering.size

    @property
    def frequencies(self) -> Array:
        return self._frequencies[: len(self), 0]

    @property
    def kinds(self) -> Array:
        return np.concatenate(self._kinds)

    @property
    def keys(self) -> Array:
        return self._numbering.keys

    def add(self, scan: Scan) -> Rows:
        """Take in a batch, and return its rows under the builder's numbers."""
        numbers, fresh = self._numbering.add(scan.keys)
        starts, ends, kinds = scan.spans.take(fresh, axis=0).T
        self._names.append(join_spans(scan.text, starts, ends))
        self._name_sizes.append(ends - starts + 1)
        self._kinds.append(kinds.astype(np.uint8))
        rows = Rows(scan.indptr, numbers)
        self._frequencies = grown(self._frequencies, len(self))
        rows.count(self._frequencies)
        self.n_documents += len(rows)
        return rows

    def close(self) -> None:
        """Free what only `add` needs."""
        self._numbering.close()

    def merge(self, later: "VocabularyBuilder") -> None:
        """Take in another builder's counts, as if its documents had been added here."""
        numbers, fresh = self._numbering.add(later._numbering.keys)
        self._names.append(later.names_of(fresh))
        self._name_sizes.append(np.concatenate(later._name_sizes).take(fresh))
        self._kinds.append(later.kinds.take(fresh))
        self._frequencies = grown(self._frequencies, len(self))
        self._frequencies[numbers, 0] += later.frequencies
        self.n_documents += later.n_documents

    def by_frequency(self, *, min_df: int = 1, max_features: int | None = None) -> Array:
        """Return the numbers of the n-grams to keep: the most frequent first, and equals in the order they came."""
        most = int(self.frequencies.max(initial=0))
        rarity = (most - self.frequencies).astype(np.uint16 if most < 2**16 else np.int32)  # 16 bits sort by radix
        return np.argsort(rarity, kind="stable")[: np.count_nonzero(self.frequencies >= min_df)][:max_features]

    def renumbering(self, kept: Array) -> Array:
        """Return, for each of the builder's numbers, its number in `vocabulary(kept)` or -1."""
        numbers = np.full(len(self), -1, np.int32)
        numbers[kept] = np.arange(len(kept), dtype=np.int32)
        return numbers

    def vocabulary(self, kept: Array) -> Vocabulary:
        """Return the vocabulary whose n-gram i is the builder's n-gram kept[i]."""
        table = KeyTable.of(self._numbering.keys.take(kept))
        return Vocabulary(self.ngrams, table, self.names_of(kept), self.kinds.take(kept))

    def names_of(self, numbers: Array) -> Array:
        bounds = pointers(np.concatenate(self._name_sizes))
        return join_spans(np.concatenate(self._names), bounds.take(numbers), bounds[1:].take(numbers) - 1)
