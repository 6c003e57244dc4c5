"""A sentence encoder as a feature kind. docs/guides/encoder.md gives the method and its reasons.

score = familiarity * (beta * the SVM's score + (1 - beta) * the gap to the nearest example)
"""

import re
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from nbsvm_cli.classifier.features.neighbours import Neighbours
from nbsvm_cli.classifier.features.protocol import (
    ENCODER_SHARE,
    Batch,
    Context,
    Contribution,
    Design,
    Json,
    Storage,
    Stored,
    Trained,
)
from nbsvm_cli.classifier.recipe import MemberSettings, Recipe
from nbsvm_cli.classifier.weights import ClassWeights, Weights, of_candidates
from nbsvm_cli.core.limits import check_memory
from nbsvm_cli.core.options import option_name
from nbsvm_cli.core.products import transposed
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.formats.container import checked, nested, within
from nbsvm_cli.text.encoder.model import Encoder

FEWEST_LETTERS = 3
BYTES_A_VALUE = 12  # the run's copy, the corpus's, and the solver's index


def as_text(label: str) -> str | None:
    """Return the words of a label such as `card_arrival` or `BookFlight`, and None for a number or a code."""
    letters, digits = sum(map(str.isalpha, label)), sum(map(str.isdigit, label))
    if letters < FEWEST_LETTERS or letters <= digits:
        return None
    return re.sub(r"[_./-]+|(?<=[a-z])(?=[A-Z])", " ", label).strip()


class KnownVectors:
    """The vectors of a run's texts, which its folds and candidates share."""

    def __init__(self, name: str) -> None:
        from nbsvm_cli.text.encoder.fetching import fetch_encoder

        self.encoder = fetch_encoder(name)
        self._vectors: dict[str, Array] = {}

    def of(self, texts: Sequence[str], threads: int = 1) -> Array:
        if new := [text for text in texts if text not in self._vectors]:
            self._vectors.update(zip(new, self.encoder.encode(new, threads, title="encoding"), strict=True))
        return np.array([self._vectors[text] for text in texts], np.float32).reshape(-1, self.encoder.n_dimensions)


class EncoderFeatures:
    """The vectors of a corpus's rows, and then of each class's name, which is one more example of it."""

    costly = True

    def __init__(self, known: KnownVectors, texts: Sequence[str], context: Context) -> None:
        corpus, self._known = context.corpus, known
        assert corpus is not None
        size = BYTES_A_VALUE * len(texts) * known.encoder.n_dimensions
        check_memory(
            size, f"encoding {len(texts):,} texts", f"Train on fewer rows, or without {option_name('encoder')}."
        )
        names = list(map(as_text, corpus.classes.names))
        self.vectors = known.of([*texts, *(name or "" for name in names)], context.threads)
        self._is_named = np.array([name is not None for name in names])
        truth = Rows.of([*corpus.labels, *([number] for number in range(len(names)))])
        by_class = transposed(truth, len(names))
        names_first = np.lexsort((by_class.indices < len(texts), by_class.owners))
        self._by_class, self._multi = Rows(by_class.indptr, by_class.indices[names_first]), corpus.multi
        self._rows = Rows.of_table(self.vectors)

    @classmethod
    def prepare(
        cls, texts: Sequence[str], settings: MemberSettings, recipe: Recipe, context: Context
    ) -> "EncoderFeatures":
        name = str(recipe.kind_options["encoder"])
        return cls(context.cache.get("encoder", lambda: KnownVectors(name)), texts, context)

    def design(self, settings: MemberSettings, row_weights: Array, kept: Array | None) -> Design:
        ones = np.ones(self.vectors.shape[1], np.float32)
        scorer = HeldOutScorer(self, np.concatenate([row_weights > 0, self._is_named]))
        return Design(self._rows, np.ones(len(self._rows)), ones, ones > 0, ones, named=self._is_named, rescore=scorer)

    def neighbours(self, is_example: Array) -> Neighbours:
        # With several labels, no score is a neutral one to which doubt could lead.
        examples = self._by_class.where(is_example[self._by_class.indices])
        return Neighbours.of(self.vectors, examples, doubting=not self._multi)

    def member(self, trained: Sequence[Trained], storage: Storage) -> "EncoderMember":
        scorer = trained[0].design.rescore
        assert isinstance(scorer, HeldOutScorer)
        weights = ClassWeights.total([each.weights for each in trained])
        bias = np.array([each.bias for each in trained], np.float64).sum(axis=0)
        if len(bias) > 1 and not self._multi:  # changes no softmax, and makes `explain` show a typical class as 0
            bias -= bias.mean()
        return EncoderMember(
            self._known.encoder,
            weights.stored(by_class=storage.by_class, bits=storage.bits),
            bias,
            self.neighbours(scorer.is_example),
            sum((each.settings.weight or 0) * (1 - (each.settings.beta or 0)) for each in trained),
            self._known,
        )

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


class HeldOutScorer(NamedTuple):
    features: EncoderFeatures
    is_example: Array

    def __call__(self, svm: Array, held: range, candidates: Array | None) -> Array:
        neighbours, vectors = self.features.neighbours(self.is_example), self.features.vectors[held.start : held.stop]
        n_columns = svm.shape[1] if candidates is None else len(neighbours.indptr) - 1
        gaps, familiarity = neighbours.compare(vectors, candidates, n_columns)
        return (familiarity * np.stack([gaps, svm])).astype(np.float32)


class EncoderMember:
    """While the run that made it lasts, it takes the vectors of that run's texts from `known`."""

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

    def scores(self, batch: Batch, candidates: Array | None) -> Array:
        known = self._known() if self._known else None
        vectors = known.of(batch.texts) if known else self.encoder.encode(batch.texts)
        svm = self.weights.scores(Rows.of_table(vectors), candidates) + of_candidates(self.bias[None], candidates)
        gaps, familiarity = self.neighbours.compare(vectors, candidates, len(self.bias))
        return familiarity * (svm + self.gap_weight * gaps)

    def contributions(self, text: str, column: int) -> Iterable[Contribution]:
        return [Contribution(ENCODER_SHARE, float(self.scores(Batch([text]), np.array([[column]], np.int32))[0, 0]))]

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
        own = nested("weights", self.weights.to_stored()) | nested("neighbours", self.neighbours.to_stored())
        return {"encoder": meta, "gap_weight": self.gap_weight}, nested("encoder", arrays) | own | {"bias": self.bias}
