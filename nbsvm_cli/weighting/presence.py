"""Counting the rows of each class that hold each feature, and the ratios that follow from the counts."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from nbsvm_cli.core.limits import check_classes, check_table
from nbsvm_cli.core.rows import Array, Rows, grown
from nbsvm_cli.core.table import KeyNumbering
from nbsvm_cli.errors import NbsvmError
from nbsvm_cli.formats.fields import pieces
from nbsvm_cli.formats.ratio_file import Ratios
from nbsvm_cli.formats.svmlight import SvmlightInput
from nbsvm_cli.weighting.ratios import blog_log_share, log_count_ratio, no_features, one_class_only, smoothed_sum

DIRECT_COUNTS = 1 << 25  # up to this many indices x classes, a feature's index is its place, which spares a hash table
MOST_COUNTS_FOR_IDS = 1 << 27  # past this, labels that look like ids are refused before they fill the memory


class Presence(NamedTuple):
    """Of the rows[label] rows of a class, counts[label][i] hold features[i]. Features ascend, and all occur."""

    features: Array
    counts: dict[int, Array]
    rows: Counter[int]

    def without(self, part: "Presence") -> "Presence":
        """Return the counts of the rows that are left when some are taken out."""
        rows, places = self.rows - part.rows, np.searchsorted(self.features, part.features)
        counts = {label: self.counts[label].copy() for label in rows}
        for label in part.rows.keys() & rows.keys():
            counts[label][places] -= part.counts[label]
        seen = np.flatnonzero(sum(counts.values()))
        for label in counts:
            counts[label] = counts[label].take(seen)
        return Presence(self.features.take(seen), counts, rows)


class PresenceCounter:
    """Memory follows the features seen, however large their indices."""

    def __init__(self) -> None:
        self._numbering: KeyNumbering | None = None
        self._counts: dict[int, Array] = {}
        self._rows: Counter[int] = Counter()
        self._size = 0

    def add_rows(self, labels: Array, rows: Rows) -> None:
        order = np.argsort(labels, kind="stable")
        distinct, starts = np.unique(labels[order], return_index=True)
        placed = Rows(rows.indptr, self._places(rows.indices, distinct.tolist(), len(rows)))
        for label, members in zip(distinct.tolist(), np.split(order, starts[1:]), strict=True):
            placed.count(self._counts_of(label)[:, None], rows=members)
            self._rows[label] += len(members)

    def add_counts(self, other: Presence) -> None:
        places = self._places(other.features, other.rows, other.rows.total())
        for label, counts in other.counts.items():
            self._counts_of(label)[places] += counts
        self._rows += other.rows

    def finish(self) -> Presence:
        """Return the counts, which uses the counter up."""
        places = self._seen()
        features = places
        if self._numbering:
            # Sorting each index with its place is four times as quick as argsort.
            pairs = np.sort(self._numbering.keys << np.uint64(32) | places.astype(np.uint64))
            features, places = pairs >> np.uint64(32), pairs.astype(np.uint32)
        self._keep(places)
        return Presence(features.astype(np.int32), self._counts, self._rows)

    def _places(self, features: Array, labels: Iterable[int], n_rows: int) -> Array:
        """Return where the features are counted, having checked that there is room for them and for the labels."""
        n_classes = len(self._counts) + sum(label not in self._counts for label in labels)
        check_classes(n_classes)
        size = max(self._size, int(features.max(initial=-1)) + 1)
        if not self._numbering and size * n_classes <= DIRECT_COUNTS:
            self._size = size
            return features
        if not self._numbering:
            seen = self._seen()
            self._keep(seen)
            self._numbering = KeyNumbering()
            self._numbering.add(seen)
        places = self._numbering.add(features)
        self._size = self._numbering.size
        if self._size * n_classes > MOST_COUNTS_FOR_IDS and n_classes > 0.9 * (self._rows.total() + n_rows):
            raise NbsvmError("nearly every row has a label of its own. Start each row with its class, not an id.")
        check_table(self._size, n_classes, bytes_each=16)  # what `train` will need
        return places

    def _counts_of(self, label: int) -> Array:
        self._counts[label] = grown(self._counts.get(label, np.zeros(0, np.int32)), self._size)
        return self._counts[label]

    def _seen(self) -> Array:
        seen = np.zeros(self._size, bool)
        for counts in self._counts.values():
            seen[: len(counts)] |= counts[: self._size] > 0
        return np.flatnonzero(seen)

    def _keep(self, places: Array) -> None:
        for label in self._counts:  # one at a time, so that the whole table is never held twice
            self._counts[label] = self._counts_of(label).take(places)


def count_presence(data: SvmlightInput) -> Presence:
    counter = PresenceCounter()
    for labels, rows in data.map(lambda block: (block.classes(), block.rows)):
        counter.add_rows(labels, rows)
    return counter.finish()


def presence_of(labels: Array, rows: Rows) -> Presence:
    counter = PresenceCounter()
    counter.add_rows(labels, rows)
    return counter.finish()


def merged_presence(parts: Iterable[Presence]) -> Presence:
    remaining = iter(parts)
    first, second = next(remaining), next(remaining, None)
    if second is None:
        return first
    counter = PresenceCounter()
    for part in chain([first, second], remaining):
        counter.add_counts(part)
    return counter.finish()


class ClassRatios:
    """The ratios of the larger of two labels against the smaller, or of each of more labels against the rest.

    They take twice the memory of the counts, so they can be had a piece at a time.
    """

    def __init__(self, name: str, presence: Presence, *, alpha: float, blog_smoothing: bool = False) -> None:
        labels = sorted(presence.rows)
        if len(labels) < 2:
            raise one_class_only(name, labels[0])
        if not len(presence.features):
            raise no_features(name)
        self.labels = tuple(labels) if len(labels) > 2 else ()
        self._features, self._alpha, self._blog_smoothing = presence.features, alpha, blog_smoothing
        self._positives = [presence.counts[label] for label in self.labels or labels[1:]]
        self._totals: Array = sum(presence.counts.values(), np.zeros(len(presence.features), np.int32))
        self._sum_p = np.array([self._smoothed_sum(counts) for counts in self._positives])
        self._sum_q = np.array([self._smoothed_sum(self._totals - counts) for counts in self._positives])

    def _smoothed_sum(self, counts: Array) -> float:
        n_smoothed = np.count_nonzero(counts) if self._blog_smoothing else len(counts)
        return float(smoothed_sum(int(counts.sum(dtype=np.int64)), int(n_smoothed), self._alpha))

    def pieces(self) -> Iterable[slice]:
        return pieces(len(self._features), len(self._positives))

    def piece(self, part: slice) -> Ratios:
        positive = np.column_stack([counts[part] for counts in self._positives])
        negative = self._totals[part, None] - positive
        alpha = self._alpha
        if self._blog_smoothing:
            values = blog_log_share(positive, self._sum_p, alpha) - blog_log_share(negative, self._sum_q, alpha)
        else:
            values = log_count_ratio(positive, negative, alpha, self._sum_p, self._sum_q)
        return Ratios(self._features[part], values, self.labels)

    def whole(self) -> Ratios:
        values = np.empty((len(self._features), len(self._positives)))
        for part in self.pieces():
            values[part] = self.piece(part).values
        return Ratios(self._features, values, self.labels)
