import json

import numpy as np
import pytest
from sklearn import metrics


@pytest.mark.parametrize(
    ("labels", "flags", "norm"),
    [
        ((0, 1), "-s 2 -B 1", None),
        ((1, 0), "-s 4", None),
        ((3, 1, 2), "-s 0 -B 1", None),
        ((0, 1), "-s 2", "after"),
        ((3, 1, 2), "-s 1 -B 1", "before"),
        ((3, 1, 2), "-s 2", "none"),
    ],
)
def test_sweep_equals_model_modif_then_predict(nbsvm, make_svmlight, labels, flags, norm):
    nbsvm("calc-lcr", 1, make_svmlight("data", labels), "-o", "lcr")
    make_svmlight("test", labels, features=45, seed=1)
    scaling = ["--lcr", "lcr", "--norm", norm] if norm else []
    nbsvm("train", *flags.split(), *scaling, "data", "model")
    header, *table = (line.split("\t") for line in nbsvm("sweep", "test", "model", *scaling).splitlines())
    assert header == ["beta", "accuracy", "correct", "rows"]
    assert [float(row[0]) for row in table] == [step / 10 for step in range(11)]
    for beta, accuracy, correct, rows in table:
        summary = nbsvm("predict", *scaling, "test", "-", "out", input=nbsvm("model-modif", beta, "model"))
        assert summary == f"Accuracy = {accuracy}% ({correct}/{rows})\n"


def test_sweep_takes_a_list_of_betas_tags_and_a_plot(nbsvm, work, cases):
    options = ("--betas", "0,1", "--tag", "alpha=0.25", "--plot", "beta.svg")
    assert nbsvm("sweep", cases / "clean.svm", cases / "clean.model", *options).splitlines() == [
        "beta\taccuracy\tcorrect\trows\talpha",
        "0\t40\t2\t5\t0.25",  # all weights are 2, so every row is positive
        "1\t100\t5\t5\t0.25",
    ]
    assert "<svg" in (work / "beta.svg").read_text()


@pytest.mark.parametrize(
    ("labels", "metric"),
    [((3, 8), "auc"), ((8, 3), "auc"), ((3, 8), "f1"), ((3, 8), "macro-f1"), ((3, 1, 2), "macro-f1")],
)
def test_metrics_equal_scikit_learns(nbsvm, work, make_svmlight, dense, labels, metric):
    nbsvm("calc-lcr", 1, make_svmlight("data", labels), "-o", "lcr")
    nbsvm("train", "--lcr", "lcr", "data", "model")
    truth, _ = dense((work / make_svmlight("test", labels, seed=1)).read_text(), 40)
    scoring = ("--lcr", "lcr", "test", "model")
    answers, scores = np.loadtxt(nbsvm("predict", "--scores", "--beta", 0.5, *scoring).splitlines()).T[:2]
    if metric == "auc":
        expected = metrics.roc_auc_score(truth, scores)
    else:
        expected = metrics.f1_score(truth, answers, **{"pos_label": 8} if metric == "f1" else {"average": "macro"})
    command = ("sweep", *scoring, "--betas", 0.5, "--metric", metric)
    assert json.loads(nbsvm(*command, "--json"))["best"][metric.replace("-", "_")] == pytest.approx(expected)
    header, row = map(str.split, nbsvm(*command).splitlines())
    assert (header[1], float(row[1])) == (metric, pytest.approx(expected, abs=1e-5))


def test_auc_needs_two_classes(nbsvm, cases):
    three = [cases / f"ok_three_classes.{kind}" for kind in ("svm", "model")]
    assert "two classes" in nbsvm.fails("sweep", *three, "--metric", "auc")
    assert "both classes" in nbsvm.fails("sweep", "-", cases / "clean.model", "--metric", "auc", input="1 1:1\n")
