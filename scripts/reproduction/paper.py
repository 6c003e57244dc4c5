"""Wang and Manning's (2012) three classifiers with their settings, run as commands."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from reproduction.datasets import Benchmark, cross_validated
from reproduction.ours import nbsvm, report, scratch
from reproduction.results import Results, markdown, percent

ALPHA, BETA, NBSVM_COST, SVM_COST, FOLDS = 1, 0.25, 1, 0.1, 10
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
        files = (Benchmark(corpus) if corpus == "imdb" else cross_validated(corpus, FOLDS)).files(corpora)
        for suffix, order in ORDERS.items():
            scores = results.get(f"{corpus}/paper-{suffix}", files, partial(measure, files, order)) or {}
            for method in ("MNB", "SVM", "NBSVM"):
                name = f"{method}-{suffix}"
                rows[name].append(f"{percent(scores.get(method))} ({PUBLISHED[name][CORPORA.index(corpus)]:.2f})")
    return markdown(["ours (published)", *chosen], rows.values()) if chosen else ""


def measure(files: Sequence[Path], order: int) -> dict[str, float]:
    """Return each method's accuracy in percent: over the folds of one file, or of a training and a test file."""
    with scratch() as folder:
        parts = vectorized(files, folder, "--ngrams", order)
        return cross_validate(*parts) if len(parts) == 1 else train_and_test(*parts)


def vectorized(files: Sequence[Path], folder: Path, *options: object) -> list[Path]:
    parts = [folder / name for name in ("train.svm", "test.svm")[: len(files)]]
    nbsvm("vectorize", files[0], *options, "--save-vocab", folder / "vocab", "-o", parts[0])
    for text, part in zip(files[1:], parts[1:], strict=True):
        nbsvm("vectorize", text, "--vocab", folder / "vocab", "-o", part)
    return parts


def cross_validate(data: Path) -> dict[str, float]:
    grid = ["--alphas", ALPHA, "--costs", f"{SVM_COST},{NBSVM_COST}", "--betas", BETA, "--baseline"]
    rows = report("sweep", data, "--folds", FOLDS, "--split-repeats", "--norm", "none", *grid)["results"]
    scores = {(row["method"], row["cost"]): 100 * row["accuracy"] for row in rows}
    return {"MNB": scores["mnb", None], "SVM": scores["svm", SVM_COST], "NBSVM": scores["nbsvm", NBSVM_COST]}


def train_and_test(train: Path, test: Path) -> dict[str, float]:
    (nbsvm_score,) = sweep(train, test, ALPHA, [BETA], "--norm", "none", "--cost", NBSVM_COST)
    for part in (train, test):
        nbsvm("data2binary", part, "-o", part.with_suffix(".binary"))
    model, scores = train.with_suffix(".model"), {"NBSVM": nbsvm_score}
    for method, flags in (("MNB", ["--mnb", "--alpha", ALPHA]), ("SVM", ["--cost", SVM_COST])):
        nbsvm("train", "-q", *flags, train.with_suffix(".binary"), model)
        scores[method] = 100 * report("evaluate", model, test.with_suffix(".binary"))["accuracy"]
    return scores


def sweep(train: Path, test: Path, alpha: float, betas: Sequence[float], *flags: object) -> list[float]:
    """Return NBSVM's accuracy in percent at each beta. `flags` are for `train`."""
    ratios, model = train.with_suffix(".lcr"), train.with_suffix(".model")
    nbsvm("calc-lcr", alpha, train, "-o", ratios)
    nbsvm("train", "-q", *flags, "--lcr", ratios, train, model)
    rows = report("sweep", test, model, "--lcr", ratios, "--betas", ",".join(map(str, betas)))["results"]
    return [100 * row["accuracy"] for row in rows]
