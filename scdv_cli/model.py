"""A fitted SCDV model, and its file."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.core.table import KeyTable
from nbsvm_cli.formats import container
from nbsvm_cli.formats.container import checked
from nbsvm_cli.text.labels import Classes
from nbsvm_cli.text.ngrams import Ngrams
from nbsvm_cli.text.tokens import STORED_MODES
from scdv_cli.composer import Composer
from scdv_cli.settings import MAX_FEATURES, NORMALIZATIONS, TERM_WEIGHTS


class Model:
    """Turns text into SCDV vectors. Safe to share between threads.

    Word i has row i of the composer's arrays, and frequencies[i] training documents hold it.
    """

    def __init__(self, tokens: str, words: list[str], frequencies: Array, composer: Composer) -> None:
        self.tokens, self.words, self.frequencies, self.composer = tokens, words, frequencies, composer
        # A file of vectors may hold phrases, which no token equals. The last -1 answers for an unknown token.
        whole = [number for number, word in enumerate(words) if word.split() == [word]]
        self._table = KeyTable.of(Ngrams("space").scan([words[number] for number in whole]).keys)
        self._numbers = np.array([*whole, -1], np.int32)

    def count(self, texts: Sequence[str]) -> Rows:
        """Return each text's counts of the words that have a vector."""
        scan = Ngrams(self.tokens).scan(texts, spans=False)
        return Rows(scan.indptr, scan.keys, scan.counts.astype(np.float64)).renumbered(
            self._numbers[self._table.find(scan.keys)]
        )

    def transform(self, texts: Sequence[str]) -> Rows:
        """Return a row per text, with ascending indices. A text without a known word gives an empty row."""
        counts = self.count(texts)
        if len(counts) <= self.composer.chunk_rows:
            return self.composer.compose(counts)
        return Rows.stack([self.composer.compose(chunk) for chunk in self.composer.chunks(counts)])

    def to_stored(self) -> tuple[dict[str, Any], dict[str, Array]]:
        composer = self.composer
        meta = {
            "tokens": self.tokens,
            "clusters": composer.clusters,
            "term_weight": composer.term_weight,
            "normalize": composer.normalize,
            "threshold": composer.threshold,
        }
        return meta, {
            "words": np.frombuffer("\n".join(self.words).encode(), np.uint8),
            "frequencies": self.frequencies,
            "idf": composer.idf,
            "vectors": composer.vectors,
            "posterior_starts": composer.posteriors.indptr,
            "posterior_clusters": composer.posteriors.indices,
            "posteriors": np.asarray(composer.posteriors.values),
        }

    @classmethod
    def from_stored(cls, meta: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Model":
        """Rebuild a model, or raise ValueError: the compiled loop relies on every size and offset checked here."""
        words = checked(arrays["words"], np.uint8, None).tobytes().decode().split("\n")
        vectors = checked(arrays["vectors"], np.float32, len(words), None)
        idf = checked(arrays["idf"], np.float64, len(words))
        clusters, threshold = meta["clusters"], float(meta["threshold"])
        if type(clusters) is not int or not 0 < clusters * vectors.shape[1] <= MAX_FEATURES:
            raise ValueError("the number of features is out of range")
        if len(set(words)) < len(words):
            raise ValueError("a word comes twice")
        if not np.isfinite([vectors.min(), vectors.max(), idf.sum(), threshold]).all():
            raise ValueError("a number is not finite")
        for key, known in (("tokens", STORED_MODES), ("term_weight", TERM_WEIGHTS), ("normalize", NORMALIZATIONS)):
            if meta[key] not in known:
                raise ValueError(f"the setting {key} is unknown")
        posteriors = _checked_posteriors(arrays, len(words), clusters)
        composer = Composer(vectors, posteriors, idf, clusters, meta["term_weight"], meta["normalize"], threshold)
        return cls(meta["tokens"], words, checked(arrays["frequencies"], np.int32, len(words)), composer)


def _checked_posteriors(arrays: Mapping[str, Array], n_words: int, n_clusters: int) -> Rows:
    starts = checked(arrays["posterior_starts"], np.int64, n_words + 1)
    clusters = checked(arrays["posterior_clusters"], np.int32, int(starts[-1]))
    values = checked(arrays["posteriors"], np.float64, len(clusters))
    if starts[0] != 0 or (starts[1:] <= starts[:-1]).any():
        raise ValueError("the posteriors' offsets do not ascend")
    if not ((clusters >= 0) & (clusters < n_clusters) & (values > 0) & (values <= 1)).all():
        raise ValueError("a posterior is out of range")
    return Rows(starts, clusters, values)


def save_model(path: str, model: Model, classes: Classes) -> None:
    meta, arrays = model.to_stored()
    container.save(path, "scdv", meta | {"classes": classes.to_stored()}, arrays)
