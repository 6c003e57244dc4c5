"""The numbering of a corpus's n-grams."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from nbsvm_cli.core.rows import Array, Rows, grown, pointers
from nbsvm_cli.core.table import KeyNumbering, KeyTable, tally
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


class Names(NamedTuple):
    """N-gram numbers[i] has line i of `text`, which is sizes[i] bytes long, and the kind kinds[i]."""

    numbers: Array
    text: Array
    sizes: Array
    kinds: Array


class VocabularyBuilder:
    """Numbers n-grams as they first come, and counts the documents that hold each.

    Only those that `min_df` documents hold get a name: most n-grams come once.
    """

    def __init__(self, ngrams: Ngrams, min_df: int = 1) -> None:
        self.ngrams, self._min_df = ngrams, min_df
        self.n_documents = 0
        self._numbering = KeyNumbering()
        self._frequencies: Array = np.zeros(0, np.int32)
        self._names = [Names(*(np.empty(0, kind) for kind in (np.int32, np.uint8, np.int32, np.uint8)))]

    def __len__(self) -> int:
        return self._numbering.size

    @property
    def frequencies(self) -> Array:
        return self._frequencies[: len(self)]

    @property
    def keys(self) -> Array:
        return self._numbering.keys

    def reserve(self, most: int) -> None:
        self._numbering.reserve(most)
        self._frequencies = grown(self._frequencies, most)

    def add(self, scan: Scan) -> Rows:
        """Take in a batch, and return its rows under the builder's numbers."""
        numbers = self._numbering.add(scan.keys)
        self._frequencies = grown(self._frequencies, len(self))
        named = tally(numbers, self._frequencies, self._min_df)
        starts, ends, kinds = scan.spans.take(named, axis=0).T
        text = join_spans(scan.text, starts, ends)
        self._names.append(Names(numbers.take(named), text, ends - starts + 1, kinds.astype(np.uint8)))
        self.n_documents += len(scan.indptr) - 1
        return Rows(scan.indptr, numbers)

    def close(self) -> None:
        """Free what only `add` needs."""
        self._numbering.close()

    def merge(self, later: "VocabularyBuilder") -> None:
        """Take in another builder's counts, as if its documents had been added here. Both must name every n-gram."""
        before, numbers = len(self), self._numbering.add(later.keys)
        fresh = np.flatnonzero(numbers >= before)
        self._names.append(later.names_of(fresh)._replace(numbers=numbers.take(fresh)))
        self._frequencies = grown(self._frequencies, len(self))
        self._frequencies[numbers] += later.frequencies
        self.n_documents += later.n_documents

    def by_frequency(self, *, min_df: int = 1, max_features: int | None = None) -> Array:
        """Return the numbers of the n-grams to keep: the most frequent first, and equals in the order they came."""
        kept = np.flatnonzero(self.frequencies >= min_df)
        most = int(self.frequencies.max(initial=0))
        rarity = (most - self.frequencies.take(kept)).astype(np.uint16 if most < 2**16 else np.int32)
        return kept.take(np.argsort(rarity, kind="stable")[:max_features])  # 16 bits sort by radix

    def renumbering(self, kept: Array) -> Array:
        """Return, for each of the builder's numbers, its place in `kept` or -1."""
        numbers = np.full(len(self), -1, np.int32)
        numbers[kept] = np.arange(len(kept), dtype=np.int32)
        return numbers

    def vocabulary(self, kept: Array) -> Vocabulary:
        """Return the vocabulary whose n-gram i is the builder's n-gram kept[i]."""
        names = self.names_of(kept)
        return Vocabulary(self.ngrams, KeyTable.of(self.keys.take(kept)), names.text, names.kinds)

    def names_of(self, numbers: Array) -> Names:
        if len(self._names) > 1:
            self._names = [Names(*map(np.concatenate, zip(*self._names, strict=True)))]
        (names,) = self._names
        places, bounds = self.renumbering(names.numbers).take(numbers), pointers(names.sizes)
        starts, sizes = bounds.take(places), names.sizes.take(places)
        return Names(numbers, join_spans(names.text, starts, starts + sizes - 1), sizes, names.kinds.take(places))
