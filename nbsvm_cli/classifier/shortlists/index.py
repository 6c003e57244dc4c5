"""The classes worth scoring for a text, when there are too many to score all."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from nbsvm_cli.classifier.features.member import Batch, Stored
from nbsvm_cli.classifier.features.ngram_member import Weighting
from nbsvm_cli.classifier.shortlists.candidates import ListedClasses
from nbsvm_cli.classifier.tables import Table
from nbsvm_cli.core.products import largest, product
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.formats.container import checked, nested, within
from nbsvm_cli.text.index import NgramIndex
from nbsvm_cli.text.ngrams import Ngrams

QUERY_SIZE = 40  # the values of a text that fetch classes
ROWS_AT_ONCE = 64  # so that the classes they fetch stay in the cache


def nearest_classes(rows: Rows, idf: Array, postings: Rows, fillers: Array, n_pinned: int, n_classes: int) -> Array:
    """Return (n_rows, len(fillers)) classes whose centroids are nearest to each row of term weights, in no order.

    `postings` has a row of centroids' values for each feature. `fillers` make up the list where a row fetches too few.
    The first `n_pinned` of them are in every list.
    """
    known = rows.renumbered(rows.indices)
    values = idf.take(known.indices) * (1 if known.values is None else known.values)
    queries = largest(known.with_values(values), QUERY_SIZE)
    lists = [np.empty(0, np.int32)]
    for start in range(0, len(queries), ROWS_AT_ONCE):
        chunk = queries.between(start, min(start + ROWS_AT_ONCE, len(queries)))
        cosines = product(chunk, postings, n_classes, always=fillers)
        np.asarray(cosines.values)[cosines.indptr[:-1, None] + np.arange(n_pinned)] = np.inf
        lists.append(largest(cosines, len(fillers)).indices)
    return np.concatenate(lists).reshape(len(rows), len(fillers))


class Shortlist(NamedTuple):
    """An inverted index of the classes' tf-idf centroids."""

    ngrams: Ngrams
    features: NgramIndex
    weighting: Weighting
    postings: Rows
    fillers: Array
    n_pinned: int
    n_classes: int

    def candidates(self, batch: Batch) -> ListedClasses:
        scan = batch.scan(self.ngrams)
        rows = self.weighting.rows(scan, self.features.find(scan.keys))
        return ListedClasses(
            nearest_classes(rows, self.weighting.idf, self.postings, self.fillers, self.n_pinned, self.n_classes)
        )

    def to_stored(self) -> Stored:
        meta, arrays = self.weighting.to_stored()
        postings = Table.sparse(self.postings, self.n_classes, 8)._replace(step=1.0)
        arrays |= self.features.to_stored() | nested("postings", postings.to_stored()) | {"fillers": self.fillers}
        return meta | {"ngrams": self.ngrams, "pinned": self.n_pinned}, arrays

    @classmethod
    def of_model(cls, meta: Mapping[str, Any], arrays: Mapping[str, Array], n_classes: int) -> "Shortlist | None":
        """Return a stored classifier's shortlist, if it has one."""
        if "shortlist" not in meta:
            if any(".by_class." in name for name in arrays):
                raise ValueError("the weights need a shortlist")
            return None
        return cls.from_stored(meta["shortlist"], within("shortlist", arrays), n_classes)

    @classmethod
    def from_stored(cls, meta: Any, arrays: Mapping[str, Array], n_classes: int) -> "Shortlist":
        features, fillers = NgramIndex.from_stored(arrays), checked(arrays["fillers"], np.int32, None)
        weighting = Weighting.from_stored(meta, arrays, len(features), 1)
        if weighting.norm != "tfidf" or not 0 < len(set(fillers.tolist()) & set(range(n_classes))) == len(fillers):
            raise ValueError("the shortlist is incomplete")
        if type(meta["pinned"]) is not int or not 0 <= meta["pinned"] <= len(fillers):
            raise ValueError("the shortlist pins more classes than it holds")
        postings = Table.from_stored(within("postings", arrays), len(features), n_classes).rows()
        return cls(
            Ngrams.from_stored(meta["ngrams"]), features, weighting, postings, fillers, meta["pinned"], n_classes
        )
