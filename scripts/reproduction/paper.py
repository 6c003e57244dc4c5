"""Wang and Manning's (2012) three classifiers with their settings, from the functions behind the stage commands."""

from collections.abc import Collection
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.formats.liblinear_model import LinearModel
from nbsvm_cli.stages import liblinear
from nbsvm_cli.text.ngrams import Ngrams
from nbsvm_cli.text.tokens import batches
from nbsvm_cli.text.vocabulary import VocabularyBuilder
from nbsvm_cli.weighting.interpolation import interpolate
from nbsvm_cli.weighting.ratios import PresenceCounts, Scaling
from reproduction.datasets import BENCHMARKS, Dataset, Labels
from reproduction.results import Results, markdown, percent

ALPHA, BETA, NBSVM_COST, SVM_COST = 1.0, 0.25, 1.0, 0.1
ORDERS = {"uni": 1, "bi": 2}

# From the README of the authors' code, https://github.com/sidaw/nbsvm, which labels its NBSVM-uni row as a second SVM.
CORPORA = ("rt-s", "mpqa", "cr", "subj", "rt-2k", "imdb")
PUBLISHED = {
    "MNB-uni": (77.94, 85.29, 79.76, 92.58, 83.45, 83.55),
    "MNB-bi": (79.03, 86.27, 79.97, 93.56, 85.85, 86.59),
    "SVM-uni": (76.23, 86.15, 79.02, 90.84, 86.25, 86.95),
    "SVM-bi": (77.72, 86.72, 80.85, 91.74, 87.40, 89.16),
    "NBSVM-uni": (78.05, 85.25, 80.45, 92.40, 87.80, 88.29),
    "NBSVM-bi": (79.38, 86.32, 81.75, 93.18, 89.45, 91.22),
}


def table(corpora: Path, names: Collection[str], results: Results) -> str:
    chosen = [corpus for corpus in CORPORA if corpus in names]
    rows = {name: [name] for name in PUBLISHED}
    for corpus in chosen:
        data = Dataset(next(each for each in BENCHMARKS if each.name == corpus), corpora)
        for name, published in PUBLISHED.items():
            result = results.get(f"{corpus}/{name}", data.files, partial(measure, data, name))
            rows[name].append(f"{percent(result)} ({published[CORPORA.index(corpus)]:.2f})")
    return markdown(["ours (published)", *chosen], rows.values()) if chosen else ""


def measure(data: Dataset, row: str) -> float:
    """Return the accuracy for one of PUBLISHED's rows."""
    method, order = row.split("-")
    presence = vectorized(data, ORDERS[order])

    def answer(train: Array, test: Array) -> list[Labels]:
        names, truth = data.truth(train)
        scores = decision_values(method, take(presence, train), truth.argmax(axis=1), take(presence, test))
        return [frozenset([names[positive]]) for positive in (scores > 0).tolist()]

    return data.scores(answer)[0]


def decision_values(method: str, train: Rows, labels: Array, test: Rows) -> Array:
    """Return each test row's score for label 1 against 0. Only the features of the training rows count."""
    counts = PresenceCounts()
    counts.add(labels, train)
    scaling = Scaling(counts.ratios("the training rows", alpha=ALPHA), "none")
    train, test, r = scaling.locate(train), scaling.locate(test), scaling.ratios.values
    if method == "MNB":
        return test.dot(r)[:, 0] + np.log(labels.sum() / (1 - labels).sum())
    if method == "SVM":
        model = svm(train.with_values(np.ones(len(train.indices))), labels, len(r), SVM_COST)
        return test.dot(positive_weights(model))[:, 0]
    model = svm(train.with_values(r[train.indices, 0]), labels, len(r), NBSVM_COST)
    return test.dot(r * positive_weights(interpolate(model, BETA)))[:, 0]


def svm(rows: Rows, labels: Array, n_features: int, cost: float) -> LinearModel:
    problem = liblinear.Problem(labels, [liblinear.Nodes(rows, bias=-1)], n_features)
    return liblinear.train(problem, liblinear.Settings(cost=cost, quiet=True))


def positive_weights(model: LinearModel) -> Array:
    return model.weights if model.labels[0] == 1 else -model.weights


@lru_cache(maxsize=len(ORDERS))
def vectorized(data: Dataset, order: int) -> csr_array:
    builder = VocabularyBuilder(Ngrams(words=order))
    rows = Rows.stack([builder.add(builder.ngrams.scan(batch)) for batch in batches(data.texts)])
    return csr_array((np.ones(len(rows.indices), bool), rows.indices, rows.indptr))


def take(presence: csr_array, rows: Array) -> Rows:
    part = presence[rows]
    return Rows(part.indptr.astype(np.int64), part.indices.astype(np.int32))
