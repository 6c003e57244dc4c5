"""The numbering of a corpus's n-grams."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from nbsvm_cli.core.rows import Array, Rows, pointers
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


class Names(NamedTuple):
    """Some n-grams, each with its number in a builder, its key, its kind and its line of `text`, up to its end."""

    numbers: Array
    keys: Array
    kinds: Array
    text: Array
    ends: Array

    def spans(self, places: Array) -> tuple[Array, Array]:
        return np.where(places > 0, self.ends.take(places - 1), 0), self.ends.take(places) - 1

    def text_at(self, places: Array) -> Array:
        return join_spans(self.text, *self.spans(places))


class VocabularyBuilder:
    """Numbers n-grams as they first come, and counts the documents that hold each.

    Only those that `min_df` documents hold get a name: most n-grams come once.
    """

    def __init__(self, ngrams: Ngrams, min_df: int = 1) -> None:
        self.ngrams, self._min_df = ngrams, min_df
        self.n_documents = 0
        self.numbering = KeyNumbering()
        self._names = [Names(*(np.empty(0, kind) for kind in (np.int32, np.uint64, np.uint8, np.uint8, np.int64)))]
        self._text_size = 0

    def __len__(self) -> int:
        return self.numbering.size

    def add(self, scan: Scan) -> Rows:
        """Take in a batch, and return its rows under the builder's numbers."""
        numbers, named = self.numbering.tally(scan.keys, self._min_df)
        starts, ends, kinds = scan.spans.take(named, axis=0).T
        self._note(numbers.take(named), scan.keys.take(named), kinds, scan.text, starts, ends)
        self.n_documents += len(scan.indptr) - 1
        return Rows(scan.indptr, numbers)

    def _note(self, numbers: Array, keys: Array, kinds: Array, text: Array, starts: Array, ends: Array) -> None:
        lines, line_ends = join_spans(text, starts, ends), self._text_size + pointers(ends - starts + 1)[1:]
        self._names.append(Names(numbers, keys, kinds.astype(np.uint8), lines, line_ends))
        self._text_size += len(lines)

    def merge(self, later: "VocabularyBuilder") -> None:
        """Take in another builder's counts, as if its documents had been added here. Both must name every n-gram."""
        names = later.names()
        numbers, fresh = self.numbering.tally(names.keys, 1, later.numbering.counts)
        spans = names.spans(fresh)
        self._note(numbers.take(fresh), names.keys.take(fresh), names.kinds.take(fresh), names.text, *spans)
        self.n_documents += later.n_documents

    def names(self) -> Names:
        """Return the n-grams that have a name. Where all have, they are in the order of their numbers."""
        if len(self._names) > 1:
            self._names = [Names(*map(np.concatenate, zip(*self._names, strict=True)))]
        return self._names[0]

    def vocabulary(self, kept: Array) -> Vocabulary:
        """Return the vocabulary whose n-gram i is the builder's n-gram kept[i]. Every n-gram must have a name."""
        names = self.names()
        return Vocabulary(self.ngrams, KeyTable.of(names.keys.take(kept)), names.text_at(kept), names.kinds.take(kept))
