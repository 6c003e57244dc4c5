"""The document vectors against a literal, slow transcription of their definition."""

import math
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose

from nbsvm_cli.errors import NbsvmError
from nbsvm_cli.formats.word_vectors import WordVectors
from scdv_cli.corpus import TokenCorpus
from scdv_cli.fitting import check_size, fit_model
from scdv_cli.kmeans import kmeans
from scdv_cli.mixture import fit_mixture
from scdv_cli.settings import choose


def unit(vector):
    return vector / (np.linalg.norm(vector) or 1)


def by_definition(training, texts, table, settings):
    df = Counter(word for text in training for word in set(text.split()))
    n = len(training)
    words = [word for word in table.words if settings.min_df <= df[word] <= settings.max_df * n]
    vectors = np.array([table.vectors[table.words.index(word)] for word in words], float)
    if settings.scale != "raw":
        vectors = np.array([unit(vector) for vector in vectors])
    if settings.scale == "centred":
        vectors = np.array([unit(vector - vectors.mean(axis=0)) for vector in vectors])
    vectors, clusters = vectors.astype(np.float32), settings.clusters
    start = kmeans(vectors, clusters, seed=settings.seed, threads=1)
    p = fit_mixture(vectors, start, clusters, covariance=settings.covariance, iterations=settings.iterations).posteriors
    p[p < 0.001] = 0

    word_topic_vectors = {}
    for word, vector, posteriors in zip(words, vectors, p, strict=True):
        idf = math.log2(n / df[word]) if settings.idf == "log2" else math.log((1 + n) / (1 + df[word])) + 1
        word_topic_vectors[word] = idf * np.concatenate([posterior * vector for posterior in posteriors])

    def document(text):
        total = np.zeros(clusters * vectors.shape[1])
        for word, count in Counter(text.split()).items():
            if word in words:
                total += (1 + math.log(count) if settings.term_weight == "log" else count) * word_topic_vectors[word]
        if settings.normalize == "cluster":
            total = np.concatenate([unit(block) for block in np.split(total, clusters)])
        return total if settings.normalize == "none" else unit(total)

    least, greatest = (np.mean([extreme(document(text)) for text in training]) for extreme in (min, max))
    rows = np.array([document(text) for text in texts])
    return np.where(abs(rows) < settings.sparsity * (abs(least) + abs(greatest)) / 2, 0, rows)


def dense(rows, width):
    matrix = np.zeros((len(rows), width))
    matrix[np.repeat(np.arange(len(rows)), rows.sizes), rows.indices] = rows.values
    return matrix


@pytest.fixture(scope="module")
def random_case():
    """Vectors without clear groups, so that most words belong to several clusters. Some words are in no text."""
    rng = np.random.default_rng(0)
    words = [f"w{number}" for number in range(150)]
    odds = 1 / np.arange(1, 141)
    texts = [" ".join(rng.choice(words[:140], rng.integers(40), p=odds / odds.sum())) for _ in range(120)]
    return [*texts, "", "unknown"], WordVectors(words, rng.normal(0.5, size=(150, 7)).astype(np.float32))


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"preset": "paper"},
        {"preset": "blog"},
        {"normalize": "cluster"},
        {"covariance": "diag", "sparsity": 0.5},
        {"sparsity": 0.0},
    ],
    ids=str,
)
def test_vectors_follow_the_definition(random_case, given, monkeypatch):
    monkeypatch.setattr("scdv_cli.composer.CHUNK_VALUES", 200)
    training, table = random_case
    texts = [*training[-30:], "w145 w1 w1 new"]
    settings = choose(**given, clusters=3)
    model = fit_model(TokenCorpus([training[:50], training[50:]], mode="word", threads=2), table, settings, 2)
    assert_allclose(dense(model.transform(texts), 21), by_definition(training, texts, table, settings), atol=1e-5)


def test_worked_example_with_one_cluster():
    table = WordVectors(["a", "b"], np.array([[1, 0], [3, -4]], np.float32))
    settings = choose("blog", clusters=1, min_df=1, max_df=1.0, sparsity=0.0)
    model = fit_model(TokenCorpus([["a b", "a", "c", "c"]], mode="word", threads=1), table, settings, 1)
    # idf(a) = log2(4 / 2) = 1 and idf(b) = log2(4 / 1) = 2.
    assert_allclose(dense(model.transform(["a b a"]), 2), [[2 * 1 + 2 * 3, 2 * -4]])


def test_max_words_keeps_those_in_most_documents(table):
    corpus = TokenCorpus([["moon star", "moon salt salt salt", "star"]], mode="word", threads=1)
    assert fit_model(corpus, table, choose(clusters=1, max_words=2), 1).words == ["moon", "star"]


def test_mixture_too_large_for_memory_is_refused(monkeypatch):
    monkeypatch.setattr("nbsvm_cli.core.limits.memory_limit", lambda: 10**9)
    with pytest.raises(NbsvmError, match="GB of memory"):
        check_size(choose(covariance="full"), 5000)
