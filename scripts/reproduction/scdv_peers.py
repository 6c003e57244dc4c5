"""SCDV's steps beside the usual ways to do them, on 20 Newsgroups. Every side may use all cores."""

import re
import time
import warnings
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from nbsvm_cli.core.parallel import available_cores
from nbsvm_cli.core.rows import Rows
from reproduction.ours import nbsvm, scratch
from reproduction.results import markdown
from reproduction.rows import read_columns, write_lines
from scdv_cli.composer import Composer
from scdv_cli.kmeans import kmeans
from scdv_cli.loading import load
from scdv_cli.mixture import fit_mixture

MIXTURE_WORDS, MIXTURE_ITERATIONS = 11_000, 30


def steps_table(corpora: Path, options: Sequence[str]) -> str:
    """Our transform is the whole process. The table, of about 3 GB, starts from word counts and writes nothing."""
    _, texts = read_columns(corpora / "20news" / "test.tsv.gz")
    with scratch() as folder:
        path, text = folder / "scdv", folder / "test.txt"
        nbsvm("scdv-fit", corpora / "20news" / "train.tsv.gz", "-o", path, *options)
        write_lines(text, texts)
        outputs = (folder / f"{run}.svm" for run in range(3))
        transform = _seconds(lambda: nbsvm("scdv-transform", path, text, "-o", next(outputs)), runs=3)
        model = load(str(path)).model
    counts = model.count(texts)
    steps = {
        "a tied mixture, against scikit-learn": _mixtures(model.composer),
        "scdv-transform, against a dense table": (transform, _seconds(lambda: _from_table(model.composer, counts))),
    }
    rows = [[step, f"{ours:.2f} s", f"{peer:.1f} s", f"{peer / ours:.1f}x"] for step, (ours, peer) in steps.items()]
    return markdown(["step", "nbsvm", "the usual way", "ratio"], rows)


def recipe_table(corpora: Path) -> str:
    """Time the paper's recipe: letters only, no English stop words, skip-gram for 25 epochs, a tied mixture."""
    from gensim.models import Word2Vec

    _, texts = read_columns(corpora / "20news" / "train.tsv.gz")
    words = [[word for word in re.findall("[a-z]+", text.lower()) if word not in ENGLISH_STOP_WORDS] for text in texts]
    start = time.perf_counter()
    trained = Word2Vec(
        words, vector_size=200, sg=1, epochs=25, window=10, negative=10, min_count=20, workers=available_cores()
    )
    word2vec = time.perf_counter() - start
    peer = GaussianMixture(60, covariance_type="tied", max_iter=50, random_state=0)
    vectors = trained.wv.get_normed_vectors()
    mixture = _seconds(lambda: peer.fit(vectors).predict_proba(vectors))
    return markdown(["step", "seconds"], [["gensim", f"{word2vec:.0f}"], ["scikit-learn", f"{mixture:.0f}"]])


def _seconds(work: Callable[[], object], runs: int = 1) -> float:
    """Return the median of the seconds that `work` takes."""
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds))


def _mixtures(composer: Composer) -> tuple[float, float]:
    """Return our seconds and scikit-learn's for the same number of iterations, each with its own k-means start."""
    points, clusters, cores = composer.vectors[:MIXTURE_WORDS], composer.clusters, available_cores()

    def fit() -> None:
        start = kmeans(points, clusters, seed=0, threads=cores)
        fit_mixture(
            points, start, clusters, covariance="tied", iterations=MIXTURE_ITERATIONS, tolerance=0, threads=cores
        )

    with threadpool_limits(1):
        ours = _seconds(fit, runs=3)
    warnings.simplefilter("ignore", ConvergenceWarning)
    peer = GaussianMixture(clusters, covariance_type="tied", max_iter=MIXTURE_ITERATIONS, tol=0, random_state=0)
    return ours, _seconds(lambda: peer.fit(points))


def _from_table(composer: Composer, counts: Rows) -> None:
    """Compute the documents' vectors from a dense words x K x d table."""
    weights, posteriors = composer.word_weights(counts), composer.dense_posteriors(np.arange(len(composer.vectors)))
    table = (posteriors[:, :, None] * composer.vectors[:, None, :]).reshape(len(posteriors), -1)
    vectors = np.zeros((len(counts), composer.n_features))
    for vector, (start, end) in zip(vectors, pairwise(counts.indptr), strict=True):
        vector += weights[start:end] @ table[counts.indices[start:end]]
        vector /= np.linalg.norm(vector) or 1
        vector[np.abs(vector) < composer.threshold] = 0
