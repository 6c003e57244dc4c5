"""Time SCDV's fast paths against the obvious ways, on 20 Newsgroups, given a model fitted on its training text.

`mixture` runs our tied mixture and scikit-learn's for the same number of iterations. `transform` runs
`nbsvm scdv-transform` on the test text, and then computes the same vectors from a dense words x K x d table,
which takes about 3 GB.

    python scripts/benchmarks/scdv.py mixture|transform MODEL [CORPORA]
"""

import argparse
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from nbsvm_cli.core.parallel import available_cores
from nbsvm_cli.formats.documents.reader import TextInput
from scdv_cli.kmeans import kmeans
from scdv_cli.mixture import fit_mixture
from scdv_cli.model import Model, load_model

MIXTURE_WORDS, MIXTURE_ITERATIONS = 11_000, 30


def timed(title: str, work: Callable[[], object], runs: int = 1) -> float:
    """Print and return the median of the seconds that `work` takes."""
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    print(f"{title}\t{np.median(seconds):.2f} s", flush=True)
    return float(np.median(seconds))


def mixture(model: Model) -> None:
    """Each side's time includes its own k-means start, and each may use every core."""
    points, clusters, cores = model.composer.vectors[:MIXTURE_WORDS], model.composer.clusters, available_cores()

    def fit() -> None:
        start = kmeans(points, clusters, seed=0, threads=cores)
        fit_mixture(
            points, start, clusters, covariance="tied", iterations=MIXTURE_ITERATIONS, tolerance=0, threads=cores
        )

    with threadpool_limits(1):
        ours = timed("nbsvm", fit, runs=3)
    warnings.simplefilter("ignore", ConvergenceWarning)
    peer = GaussianMixture(clusters, covariance_type="tied", max_iter=MIXTURE_ITERATIONS, tol=0, random_state=0)
    print(f"ratio\t{timed('scikit-learn', lambda: peer.fit(points)) / ours:.1f}")


def transform(model: Model, model_path: str, text: Path) -> None:
    """Ours is the whole process, with reading and writing. The table starts from word counts, and writes nothing."""
    composer = model.composer
    texts = [text for batch in TextInput([str(text)]).batches() for text in batch.texts]
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, "test.txt")
        plain.write_text("".join(f"{line}\n" for line in texts), encoding="utf-8")
        command = [sys.executable, "-m", "nbsvm_cli", "scdv-transform", model_path, str(plain), "-o"]
        outputs = (str(Path(folder, f"{run}.svm")) for run in range(5))
        ours = timed("nbsvm", lambda: subprocess.run([*command, next(outputs)], check=True), runs=5)
    counts = model.count(texts)
    weights = composer.word_weights(counts)

    def from_table() -> None:
        posteriors = composer.dense_posteriors(np.arange(len(model.words)))
        table = (posteriors[:, :, None] * composer.vectors[:, None, :]).reshape(len(posteriors), -1)
        vectors = np.zeros((len(counts), composer.n_features))
        for vector, (start, end) in zip(vectors, pairwise(counts.indptr), strict=True):
            vector += weights[start:end] @ table[counts.indices[start:end]]
            vector /= np.linalg.norm(vector) or 1
            vector[np.abs(vector) < composer.threshold] = 0

    print(f"ratio\t{timed('dense table', from_table) / ours:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=("mixture", "transform"))
    parser.add_argument("model")
    parser.add_argument("corpora", nargs="?", type=Path, default=Path("data"))
    arguments = parser.parse_args()
    model, _ = load_model(arguments.model)
    if arguments.part == "mixture":
        mixture(model)
    else:
        transform(model, arguments.model, arguments.corpora / "20news" / "test.tsv.gz")


if __name__ == "__main__":
    main()
