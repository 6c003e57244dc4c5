"""The texts that training saw often, which are answered by their own labels as well as by the model."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from nbsvm_cli.classifier.features.member import Batch, Stored
from nbsvm_cli.classifier.probabilities import Probabilities
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.formats.container import checked, narrowest, stored_pointers
from nbsvm_cli.text.repeats import fingerprints
from nbsvm_cli.text.tokens import STORED_MODES


class FrequentTexts(NamedTuple):
    """Text i has the hash keys[i], was seen counts[i] times, and had each label in the share of them that `shares` has.

    The model learnt from one of those times, and counts for that one: P = (model + (count - 1) * share) / count.
    """

    tokens: str
    keys: Array  # ascending
    counts: Array
    shares: Rows

    def applied(self, batch: Batch, probabilities: Probabilities) -> Probabilities:
        """Return the batch's probabilities with those of its frequent texts changed, in place."""
        keys = fingerprints(batch.tokens(self.tokens))
        places = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        if not len(rows := np.flatnonzero(self.keys[places] == keys)):
            return probabilities
        counts = self.counts[places[rows]]
        probabilities.values[rows] /= counts[:, None]
        probabilities.candidates.add(probabilities.values, rows, self.shares.take(places[rows]).times(1 - 1 / counts))
        return probabilities

    def commonest(self, most: int) -> "FrequentTexts | None":
        kept = np.sort(np.argsort(-self.counts, kind="stable")[:most])
        if not len(kept):
            return None
        return FrequentTexts(self.tokens, self.keys[kept], self.counts[kept], self.shares.take(kept))

    def to_stored(self) -> Stored:
        shares = self.shares
        labels = {"sizes": narrowest(shares.sizes), "labels": shares.indices, "shares": np.asarray(shares.values)}
        return {"tokens": self.tokens}, {"keys": self.keys, "counts": self.counts, **labels}

    @classmethod
    def from_stored(cls, meta: Any, arrays: Mapping[str, Array], n_classes: int) -> "FrequentTexts":
        keys, labels = checked(arrays["keys"], np.uint64, None), checked(arrays["labels"], np.int32, None)
        counts, values = (
            checked(arrays["counts"], np.float32, len(keys)),
            checked(arrays["shares"], np.float32, len(labels)),
        )
        shares = Rows(stored_pointers(arrays["sizes"], len(labels)), labels, values)
        fits = 0 < len(keys) == len(shares) and counts.min() >= 1 and ((labels >= 0) & (labels < n_classes)).all()
        if not fits or meta["tokens"] not in STORED_MODES:
            raise ValueError("the frequent texts do not match the model")
        return cls(meta["tokens"], keys, counts, shares)
