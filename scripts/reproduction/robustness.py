"""The tables of what repeated rows do to a model, and of its confidence about text that it was not trained for."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

import numpy as np

import nbsvm_cli
from reproduction import sizes
from reproduction.ours import fitted, nbsvm, report, scratch
from reproduction.results import Results, cells, markdown, percent
from reproduction.rows import Row, read_columns, read_lines, read_rows, write_rows

# title: (one `pos` row in this many is kept, copies of each `pos` training row, copies of each `neg` one)
REPEATS = {
    "as it is": (1, 1, 1),
    "every row five times": (1, 5, 5),
    "one class five times": (1, 5, 1),
    "one class cut to a fifth": (5, 1, 1),
    "that minority five times": (5, 5, 1),
}
CV_ROWS, CV_FOLDS = 2000, 5


def thinned(rows: Sequence[Row], step: int) -> tuple[list[Row], list[Row]]:
    return [row for row in rows if row[0] == "pos"][::step], [row for row in rows if row[0] != "pos"]


def fit_on_repeats(source: Path, step: int, positive_copies: int, negative_copies: int) -> dict[str, float]:
    with scratch() as folder:
        train, test = folder / "train.tsv", folder / "test.tsv"
        nbsvm("split", source, train, test)
        positive, negative = thinned(read_rows(train), step)
        write_rows(train, positive * positive_copies + negative * negative_copies)
        positive, negative = thinned(read_rows(test), step)
        write_rows(test, positive + negative)
        return sizes.ours(train, test)


def cv_on_repeats(source: Path, copies: int) -> float:
    with scratch() as folder:
        write_rows(folder / "rows.tsv", read_rows(source)[:CV_ROWS] * copies)
        return 100 * report("cv", folder / "rows.tsv", "--folds", CV_FOLDS)["accuracy"]


def repeats_table(corpora: Path, names: Collection[str], results: Results) -> str:
    if "rt-s" not in names:
        return ""
    source, rows = corpora / "rt-s" / "all.tsv.gz", []
    for title, counts in REPEATS.items():
        result = results.get(
            "rt-s/repeats-{}-{}-{}".format(*counts), [source], partial(fit_on_repeats, source, *counts)
        )
        rows.append([f"`fit`, {title}", *cells(result, "{accuracy:.2f}", "{calibration_error:.3f}")])
    for title, copies in ((f"{CV_ROWS:,} rows", 1), ("those three times", 3)):
        result = results.get(f"rt-s/repeats-cv-{copies}", [source], partial(cv_on_repeats, source, copies))
        rows.append([f"`cv`, {title}", percent(result), ""])
    return markdown(["rt-s", "accuracy", "calibration error"], rows)


def confidences(train: Path, *groups: Sequence[str]) -> list[np.ndarray]:
    """Return, for each group of texts, the probabilities of the best labels."""
    with fitted(train) as path:
        model = nbsvm_cli.load(path)
        return [np.array([probability for _, probability in model.predict(texts, scores=True)]) for texts in groups]


def share_confident(train: Path, foreign: Path) -> dict[str, float]:
    return {"share": (confidences(train, read_columns(foreign)[1])[0] > 0.5).mean()}


def out_of_scope_auroc(train: Path, test: Path, out_of_scope: Path) -> dict[str, float]:
    from sklearn.metrics import roc_auc_score

    inside, outside = confidences(train, read_columns(test)[1], read_lines(out_of_scope))
    return {"auroc": roc_auc_score([1] * len(inside) + [0] * len(outside), np.concatenate([inside, outside]))}


def scope_table(corpora: Path, names: Collection[str], results: Results) -> str:
    rows = []
    if "banking77" in names:
        files = [corpora / "banking77/train.tsv.gz", corpora / "livedoor/all.tsv.gz"]
        result = results.get("banking77/foreign", files, partial(share_confident, *files))
        rows.append(["banking77", "livedoor's Japanese articles that score over 0.5", *cells(result, "{share:.2%}")])
    if "clinc150" in names:
        files = [corpora / "clinc150" / name for name in ("train.tsv.gz", "test.tsv.gz", "oos.txt.gz")]
        result = results.get("clinc150/out-of-scope", files, partial(out_of_scope_auroc, *files))
        rows.append(["clinc150", "AUROC of test queries against out-of-scope ones", *cells(result, "{auroc:.3f}")])
    return markdown(["model", "measure", "figure"], rows, text_columns=2) if rows else ""
