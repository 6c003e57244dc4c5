"""A trained member that reads a sentence encoder's vectors.

score = familiarity * (beta * the SVM's score + (1 - beta) * the gap to the nearest example)
"""

import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from nbsvm_cli.classifier.features.member import Batch, Contribution, Json, Stored
from nbsvm_cli.classifier.features.neighbours import Neighbours
from nbsvm_cli.classifier.shortlists.candidates import ALL_CLASSES
from nbsvm_cli.classifier.weights import Weights
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.formats.container import checked, nested, within
from nbsvm_cli.text.encoder.model import Encoder


class KnownVectors:
    """The vectors of a command's texts, which its folds and candidates share."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._vectors: dict[str, Array] = {}

    def of(self, texts: Sequence[str], threads: int = 1) -> Array:
        if new := [text for text in texts if text not in self._vectors]:
            self._vectors.update(zip(new, self.encoder.encode(new, threads, title="encoding"), strict=True))
        return np.array([self._vectors[text] for text in texts], np.float32).reshape(-1, self.encoder.n_dimensions)


class EncoderMember:
    """While the command that made it lasts, it takes the vectors of that command's texts from `known`."""

    kind = "encoder"

    def __init__(
        self,
        encoder: Encoder,
        weights: Weights,
        bias: Array,
        neighbours: Neighbours,
        gap_weight: float,
        known: KnownVectors | None = None,
    ) -> None:
        self.encoder, self.weights, self.bias = encoder, weights, bias
        self.neighbours, self.gap_weight = neighbours, gap_weight
        self._known = weakref.ref(known) if known else None

    def __reduce__(self) -> tuple[Any, ...]:
        return EncoderMember, (self.encoder, self.weights, self.bias, self.neighbours, self.gap_weight)

    def scores(self, batch: Batch) -> Array:
        vectors, candidates = self._vectors(batch.texts), batch.candidates
        svm = self.weights.scores(Rows.of_table(vectors), candidates) + candidates.pick(self.bias[None])
        gaps, familiarity = self.neighbours.compare(vectors, candidates, len(self.bias))
        return familiarity * (svm + self.gap_weight * gaps)

    def _vectors(self, texts: Sequence[str]) -> Array:
        known = self._known() if self._known else None
        return known.of(texts) if known else self.encoder.encode(texts)

    def contributions(self, text: str, column: int) -> Iterable[Contribution]:
        vectors = self._vectors([text])
        svm = vectors[0] @ self.weights.of(np.arange(self.encoder.n_dimensions), column) + self.bias[column]
        gaps, familiarity = self.neighbours.compare(vectors, ALL_CLASSES, len(self.bias))
        score = familiarity[0, 0] * (svm + self.gap_weight * gaps[0, column])
        return [Contribution("(encoder)", float(score))]

    def strongest(self, top: int, sign: int) -> Iterator[list[tuple[str, float]]]:
        """An encoder's dimensions have no names."""
        return ([] for _ in self.bias)

    def describe(self) -> dict[str, Json]:
        origin, configuration = self.encoder.origin, self.encoder.configuration
        return {
            **origin._asdict(),
            "features": self.encoder.n_dimensions,
            "pooling": "+".join(configuration.pooling),
            "max_length": configuration.max_length,
            "examples": len(self.neighbours.codes),
        }

    def to_stored(self) -> Stored:
        meta, arrays = self.encoder.to_stored()
        learnt = nested("weights", self.weights.to_stored()) | nested("neighbours", self.neighbours.to_stored())
        return {"encoder": meta, "gap_weight": self.gap_weight}, nested("encoder", arrays) | learnt | {
            "bias": self.bias
        }

    @classmethod
    def load(cls, kind: str, meta: Mapping[str, Any], arrays: Mapping[str, Array], n_columns: int) -> "EncoderMember":
        encoder = Encoder.from_stored(meta["encoder"], within("encoder", arrays))
        return EncoderMember(
            encoder,
            Weights.from_stored(within("weights", arrays), encoder.n_dimensions, n_columns),
            checked(arrays["bias"], np.float64, n_columns),
            Neighbours.from_stored(within("neighbours", arrays), encoder.n_dimensions, n_columns),
            float(meta["gap_weight"]),
        )
