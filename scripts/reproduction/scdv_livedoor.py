"""Repeat the SCDV blog post's experiment: livedoor news, three folds, LightGBM, and the table of clusters.

SCDV is fitted again in each fold, on that fold's training text alone. A linear SVM runs beside LightGBM.
"""

from collections.abc import Sequence
from pathlib import Path

import lightgbm
import numpy as np
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import StratifiedKFold

from reproduction.ours import nbsvm, scratch
from reproduction.results import markdown
from reproduction.rows import read_rows, write_rows

# A tenth of the 12,000 features for each tree, and coarse bins, keep a fold to about a minute.
LIGHTGBM = {
    "objective": "multiclass",
    "feature_fraction": 0.1,
    "max_bin": 63,
    "force_col_wise": True,
    "is_enable_sparse": False,
    "seed": 0,
    "verbose": -1,
}
ROUNDS = 100
COST = "10"  # by cross-validation within the first fold's training text, against liblinear's default of 1


def svm_answers(folder: Path) -> np.ndarray:
    nbsvm("train", "-q", "-c", COST, folder / "train.svm", folder / "svm.model")
    return np.array(nbsvm("predict", "-q", folder / "test.svm", folder / "svm.model").split(), int)


def lightgbm_answers(folder: Path, n_classes: int) -> np.ndarray:
    """Train from the svmlight file, and leave the importances in importance.tsv."""
    booster = lightgbm.train(LIGHTGBM | {"num_class": n_classes}, lightgbm.Dataset(folder / "train.svm"), ROUNDS)
    # LightGBM keeps the file's one-based indices, so column i is feature i, and column 0 is empty.
    lines = [f"{index}\t{importance}\n" for index, importance in enumerate(booster.feature_importance()) if index]
    (folder / "importance.tsv").write_text("".join(lines))
    # The test file's highest index may differ from the training file's.
    return booster.predict(folder / "test.svm", predict_disable_shape_check=True).argmax(axis=1)


def table(corpora: Path, options: Sequence[str]) -> str:
    """Return the folds' mean scores, and the last fold's clusters by LightGBM's splits."""
    rows = read_rows(corpora / "livedoor" / "all.tsv.gz")
    names, labels = np.unique([label for label, _ in rows], return_inverse=True)
    scores: dict[str, list[tuple[float, ...]]] = {"linear SVM": [], "LightGBM": []}
    with scratch() as folder:
        model = folder / "scdv.model"
        for train, test in StratifiedKFold(3, shuffle=True, random_state=0).split(rows, labels):
            for part, members in (("train", train), ("test", test)):
                write_rows(folder / f"{part}.tsv", (rows[member] for member in members))
            nbsvm("scdv-fit", folder / "train.tsv", "--tokens", "ja", "-o", model, *options)
            for part in ("train", "test"):
                nbsvm("scdv-transform", model, folder / f"{part}.tsv", "-o", folder / f"{part}.svm")
            for name, answers in zip(scores, (svm_answers(folder), lightgbm_answers(folder, len(names))), strict=True):
                scores[name].append(precision_recall_fscore_support(labels[test], answers, average="macro")[:3])
        clusters = nbsvm("scdv-clusters", model, "--importance", folder / "importance.tsv")
    means = [[name, *(f"{score:.3f}" for score in np.mean(folds, axis=0))] for name, folds in scores.items()]
    return f"{markdown(['classifier', 'precision', 'recall', 'F1'], means)}\n\n```text\n{clusters}```"
