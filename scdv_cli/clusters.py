"""Describing a model's clusters: how much each matters, and its words."""

from collections.abc import Iterator

import numpy as np

from nbsvm_cli.core.rows import Array, inverse_root
from scdv_cli.model import Model


def cluster_table(model: Model, feature_importances: Array | None, n_words: int) -> Iterator[str]:
    """Yield `cluster TAB importance TAB words` under a header, the most important cluster first."""
    composer = model.composer
    if feature_importances is None:
        importances = _shares_of_text(model)
    else:
        importances = feature_importances.reshape(composer.clusters, composer.dim).sum(axis=1)
    words = top_words(model, n_words)
    yield "cluster\timportance\twords"
    for cluster in np.argsort(-importances, kind="stable"):
        yield f"{cluster}\t{importances[cluster]:.7g}\t{' '.join(words[cluster])}"


def top_words(model: Model, n_words: int) -> list[list[str]]:
    """Return each cluster's most telling words, by p(k|w) * cos(w, the cluster's mean) * ln(2 + df).

    p(k|w) alone is 1 for thousands of rare words. The cosine prefers typical words and df familiar ones, and a word
    is listed only under its likeliest cluster.
    """
    composer, posteriors = model.composer, model.composer.posteriors
    probabilities = np.asarray(posteriors.values)
    owners = np.repeat(np.arange(len(posteriors)), posteriors.sizes)
    likeliest = np.lexsort((-probabilities, owners))[posteriors.indptr[:-1]]
    homes, strengths = posteriors.indices[likeliest], probabilities[likeliest] * np.log(2.0 + model.frequencies)
    lists = []
    for cluster in range(composer.clusters):
        members = np.flatnonzero(homes == cluster)
        vectors = composer.vectors[members].astype(np.float64)
        vectors *= inverse_root(np.square(vectors).sum(axis=1))[:, None]
        scores = strengths[members] * (vectors @ (strengths[members] @ vectors))
        lists.append([model.words[word] for word in members[np.argsort(-scores, kind="stable")[:n_words]]])
    return lists


def _shares_of_text(model: Model) -> Array:
    """Return each cluster's share of df * idf, the weight that the training documents gave to words."""
    composer, posteriors = model.composer, model.composer.posteriors
    weights = np.repeat(model.frequencies * composer.idf, posteriors.sizes) * posteriors.values
    sums = np.bincount(posteriors.indices, weights, composer.clusters)
    return sums / (sums.sum() or 1)
