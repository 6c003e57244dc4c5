"""SCDV as the features of the one-step commands (`fit --features scdv`)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.text.tokens import batches
from scdv_cli.corpus import Corpus
from scdv_cli.fitting import fit_model
from scdv_cli.model import Model
from scdv_cli.settings import choose
from scdv_cli.word_vectors import word_vectors


class ScdvFeatures:
    """The model of `scdv-fit`, and what `explain` asks of it. Picklable, and safe to share between threads."""

    def __init__(self, model: Model) -> None:
        self.model = model

    @classmethod
    def fit(
        cls,
        texts: Sequence[str],
        *,
        tokens: str,
        seed: int,
        threads: int,
        vectors: str | None = None,
        dim: int | None = None,
        clusters: int | None = None,
        preset: str | None = None,
    ) -> "ScdvFeatures":
        settings = choose(preset, tokens=tokens, seed=seed, dim=dim, clusters=clusters)
        corpus = Corpus(batches(texts), mode=tokens, threads=threads)
        return cls(fit_model(corpus, word_vectors(corpus, settings, threads, path=vectors, dim=dim), settings, threads))

    @property
    def n_features(self) -> int:
        return self.model.composer.n_features

    def transform(self, texts: Sequence[str]) -> Rows:
        return self.model.transform(texts)

    def word_contributions(self, text: str, weights: Array) -> list[tuple[str, float]]:
        """Return each known word's part of transform([text]) . weights, for (n_features,) weights."""
        counts = self.model.count([text])
        parts = self.model.composer.contributions(counts, np.ravel(weights))
        return [(self.model.words[word], part) for word, part in zip(counts.indices, parts.tolist(), strict=True)]

    def word_scores(self, weights: Array) -> tuple[list[str], Array]:
        """Return the words, and each one's score as a document by itself. `weights` may have a column per class."""
        words, composer = self.model.words, self.model.composer
        table = np.ascontiguousarray(weights, np.float64).reshape(self.n_features, -1)
        alone = Rows(np.arange(len(words) + 1), np.arange(len(words), dtype=np.int32))
        scores = np.concatenate([composer.compose(chunk).dot(table) for chunk in composer.chunks(alone)])
        return words, scores.reshape(len(words), *np.shape(weights)[1:])

    def to_stored(self) -> tuple[dict[str, Any], dict[str, Array]]:
        return self.model.to_stored()

    @classmethod
    def from_stored(cls, meta: Mapping[str, Any], arrays: Mapping[str, Array]) -> "ScdvFeatures":
        return cls(Model.from_stored(meta, arrays))
