"""From a corpus and word vectors to a model: the words kept, their clusters, idf and the threshold."""

from itertools import chain

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.limits import check_memory
from nbsvm_cli.core.options import option_name
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array, Rows, inverse_root, pointers
from nbsvm_cli.errors import NbsvmError
from nbsvm_cli.formats.word_vectors import WordVectors
from nbsvm_cli.weighting.tfidf import inverse_document_frequency
from scdv_cli.composer import Composer
from scdv_cli.corpus import TokenCorpus
from scdv_cli.kmeans import kmeans
from scdv_cli.mixture import fit_mixture
from scdv_cli.model import Model
from scdv_cli.settings import DEFAULT_CLUSTERS, MAX_FEATURES, ScdvSettings

LEAST_POSTERIOR = 1e-3


def check_size(settings: ScdvSettings, dim: int, n_words: int = 0) -> None:
    """Refuse a model that is past the limit, or whose mixture cannot fit in memory."""
    clusters = settings.clusters or DEFAULT_CLUSTERS
    matrices = {"tied": 6, "diag": 0, "full": clusters + 6}[settings.covariance]
    model, advice = (
        f"a model of {clusters:,} clusters x {dim:,} dimensions",
        f"Lower {option_name('clusters')} or {option_name('dim')}.",
    )
    if clusters * dim > MAX_FEATURES:
        raise NbsvmError(f"{model} is over the limit of {MAX_FEATURES:,} features. {advice}")
    check_memory(8 * (n_words * (2 * clusters + 3 * dim) + matrices * dim * dim), model, advice)


def fit_model(corpus: TokenCorpus, table: WordVectors, settings: ScdvSettings, threads: int) -> Model:
    """Fit all that follows the word vectors. The result does not depend on `threads`."""
    counts = corpus.word_counts()
    frequency_of = np.zeros((len(corpus.words), 1), np.int32)
    for batch in counts:
        batch.count(frequency_of)
    by_word = dict(zip(corpus.words, frequency_of[:, 0].tolist(), strict=True))
    frequencies = np.array([by_word.get(word, 0) for word in table.words], np.int32)
    kept = _kept_words(frequencies, corpus.n_documents, settings)
    table, frequencies = table.select(kept), frequencies[kept]
    check_size(settings, table.vectors.shape[1], len(kept))

    vectors = _scaled(table.vectors, settings.scale)
    clusters = _cluster_count(corpus.name, settings.clusters, len(vectors))
    composer = Composer(
        vectors,
        _posteriors(vectors, clusters, settings, threads),
        _idf(frequencies, corpus.n_documents, settings.idf),
        clusters,
        settings.term_weight,
        settings.normalize,
    )

    positions = {word: position for position, word in enumerate(table.words)}
    numbers = np.array([positions.get(word, -1) for word in corpus.words], np.int32)
    chunks = chain.from_iterable(composer.chunks(batch.mapped(numbers)) for batch in counts)
    mean_extremes = sum(ordered_map(composer.extremes, chunks, threads), np.zeros(2)) / corpus.n_documents
    threshold = settings.sparsity * float(np.abs(mean_extremes).mean())
    return Model(settings.tokens, table.words, frequencies, composer._replace(threshold=threshold))


def _kept_words(frequencies: Array, n_documents: int, settings: ScdvSettings) -> Array:
    """Return the words within the bounds on document frequency, and of too many the most frequent, in order."""
    least = max(settings.min_df, 1 if settings.idf == "log2" else 0)  # log2(N / df) has no value at df = 0
    allowed = np.flatnonzero((frequencies >= least) & (frequencies <= settings.max_df * n_documents))
    if not frequencies[allowed].any():
        raise NbsvmError(
            f"no word with a vector is in at least {max(least, 1)} of the {n_documents:,} documents and at most "
            f"{settings.max_df:.0%} of them. "
            f"Give more text, or change {option_name('min_df')} and {option_name('max_df')}."
        )
    return np.sort(allowed[np.argsort(-frequencies[allowed], kind="stable")[: settings.max_words]])


def _scaled(vectors: Array, scale: str) -> Array:
    """Centring removes the direction that all word2vec vectors share, which says nothing about a document."""

    def unit(rows: Array) -> Array:
        return rows * inverse_root(np.einsum("ij,ij->i", rows, rows))[:, None]

    if scale == "raw":
        return vectors
    scaled = unit(vectors.astype(np.float64))
    if scale == "centred" and len(scaled) > 1:
        scaled = unit(scaled - scaled.mean(axis=0))
    return scaled.astype(np.float32)


def _cluster_count(name: str, wanted: int | None, n_words: int) -> int:
    if wanted is not None and wanted > n_words:
        raise NbsvmError(
            f"{wanted} clusters need as many words, and only {n_words} have a vector. Lower {option_name('clusters')}."
        )
    if wanted is None and n_words < DEFAULT_CLUSTERS:
        cause = f"only {n_words} words have a vector"
        progress.warn(f"{name}: {cause}, so there are {n_words} clusters, not {DEFAULT_CLUSTERS}.")
    return wanted or min(DEFAULT_CLUSTERS, n_words)


def _posteriors(vectors: Array, clusters: int, settings: ScdvSettings, threads: int) -> Rows:
    """Return p(k|w) where it is not negligible. Every word keeps its likeliest cluster."""
    start = kmeans(vectors, clusters, seed=settings.seed, threads=threads)
    try:
        dense = fit_mixture(
            vectors, start, clusters, covariance=settings.covariance, iterations=settings.iterations, threads=threads
        ).posteriors
    except np.linalg.LinAlgError:
        raise NbsvmError(
            f"a cluster's covariance is singular. "
            f"Try {option_name('scale', 'unit')} or {option_name('covariance', 'diag')}."
        ) from None
    kept = dense >= np.minimum(LEAST_POSTERIOR, dense.max(axis=1, keepdims=True))
    return Rows(pointers(kept.sum(axis=1)), np.nonzero(kept)[1].astype(np.int32), dense[kept])


def _idf(frequencies: Array, n_documents: int, kind: str) -> Array:
    if kind == "log2":
        return np.log2(n_documents / frequencies)
    return inverse_document_frequency(frequencies, n_documents)
