"""Repeat the SCDV blog post's experiment: livedoor news, three folds, LightGBM, and the table of clusters.

SCDV is fitted again in each fold, on that fold's training text alone. A linear SVM runs beside LightGBM.
It needs the extras `ja` and `bench`, and passes any further options to scdv-fit.

    python scripts/reproduction/scdv_livedoor.py [CORPORA] [--fold N] [--preset blog ...]
"""

import argparse
import gzip
import subprocess
import sys
import tempfile
from pathlib import Path

import lightgbm
import numpy as np
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import StratifiedKFold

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


def nbsvm(folder: Path, *arguments: str) -> str:
    command = [sys.executable, "-m", "nbsvm_cli", *arguments]
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def svm_answers(folder: Path) -> np.ndarray:
    nbsvm(folder, "train", "-q", "-c", COST, "train.svm", "svm.model")
    return np.array(nbsvm(folder, "predict", "-q", "test.svm", "svm.model").split(), int)


def lightgbm_answers(folder: Path, n_classes: int) -> np.ndarray:
    """Train from the svmlight file, and leave the importances in importance.tsv."""
    booster = lightgbm.train(LIGHTGBM | {"num_class": n_classes}, lightgbm.Dataset(folder / "train.svm"), ROUNDS)
    # LightGBM keeps the file's one-based indices, so column i is feature i, and column 0 is empty.
    lines = [f"{index}\t{importance}\n" for index, importance in enumerate(booster.feature_importance()) if index]
    (folder / "importance.tsv").write_text("".join(lines))
    # The test file's highest index may differ from the training file's.
    return booster.predict(folder / "test.svm", predict_disable_shape_check=True).argmax(axis=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="?", type=Path, default=Path("data"))
    parser.add_argument("--fold", type=int, choices=(1, 2, 3), help="run only this fold")
    arguments, fit_options = parser.parse_known_args()
    with gzip.open(arguments.corpora / "livedoor" / "all.tsv.gz") as file:
        rows = file.readlines()
    names, labels = np.unique([row.partition(b"\t")[0].decode() for row in rows], return_inverse=True)

    scores: dict[str, list[tuple[float, ...]]] = {"svm": [], "lightgbm": []}
    print("fold\tclassifier\tprecision\trecall\tf1")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for fold, (train, test) in enumerate(StratifiedKFold(3, shuffle=True, random_state=0).split(rows, labels), 1):
            if arguments.fold not in (None, fold):
                continue
            for part, members in (("train", train), ("test", test)):
                (folder / f"{part}.tsv").write_bytes(b"".join(rows[member] for member in members))
            nbsvm(folder, "scdv-fit", "train.tsv", "--tokens", "ja", "-o", "scdv.model", *fit_options)
            for part in ("train", "test"):
                nbsvm(folder, "scdv-transform", "scdv.model", f"{part}.tsv", "-o", f"{part}.svm")
            for name, answers in (("svm", svm_answers(folder)), ("lightgbm", lightgbm_answers(folder, len(names)))):
                scores[name].append(precision_recall_fscore_support(labels[test], answers, average="macro")[:3])
                print(fold, name, *(f"{score:.4f}" for score in scores[name][-1]), sep="\t", flush=True)
        for name, folds in scores.items():
            print("mean", name, *(f"{score:.4f}" for score in np.mean(folds, axis=0)), sep="\t")
        print("\nThe last fold's clusters, by LightGBM's splits:")
        print(nbsvm(folder, "scdv-clusters", "scdv.model", "--importance", "importance.tsv"), end="")


if __name__ == "__main__":
    main()
