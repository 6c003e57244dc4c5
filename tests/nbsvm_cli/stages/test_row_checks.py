"""Rows from `data2lcr` are known by their mark, and real values are not lost without a word."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file


@pytest.fixture
def scaled(nbsvm, make_svmlight):
    """Writes counts to `data`, and returns the lines of `scaled`, of which one has no features."""
    Path("data").write_text(nbsvm("data2binary", make_svmlight("real", (0, 1))) + "1\n")
    nbsvm("calc-lcr", 1, "data", "-o", "lcr")
    nbsvm("data2lcr", "lcr", "data", "-o", "scaled")
    lines = Path("scaled").read_text().splitlines(keepends=True)
    Path("unmarked").write_text("".join(f"{line.rstrip()}\n" for line in lines))
    return lines


@pytest.mark.parametrize("command", ["train -v 2", "train -C", "split - a b", "sweep - --folds 2"])
def test_any_part_of_scaled_rows_is_not_split(nbsvm, scaled, command):
    for rows in (scaled, scaled[5:1:-1], [Path("data").read_text(), scaled[0].replace("\n", "\r\n")]):
        assert "come from `data2lcr`" in nbsvm.fails(*command.split(), input="".join(rows))


def test_signed_rows_that_follow_their_labels_are_cross_validated(nbsvm):
    rows = "".join(f"{row % 2} {row + 1}:{1 if row % 2 else -1} \t\n" for row in range(200))
    assert "Accuracy" in nbsvm("train", "-v", 3, input=rows)


def test_test_rows_must_be_scaled_as_the_training_rows_were(nbsvm, scaled):
    nbsvm("train", "scaled", "svm")
    nbsvm("model-modif", 0.5, "svm", "-o", "model")
    result = nbsvm.run("predict", "-q", "scaled", "model")
    assert result.stderr == ""
    assert nbsvm("predict", "data", "model", "--lcr", "lcr") == result.stdout
    for command in (("predict", "data", "model"), ("evaluate", "model", "data"), ("sweep", "data", "svm")):
        assert "unscaled counts" in nbsvm.fails(*command)
    nbsvm("calc-lcr", 2, "data", "-o", "other")
    assert "other ratios" in nbsvm.fails("predict", "data", "model", "--lcr", "other")
    for options in (["other"], ["lcr", "--norm", "none"], ["lcr", "--keep-values"]):
        assert "other ratios or options" in nbsvm.fails(
            "predict", "-", "model", input=nbsvm("data2lcr", *options, "data")
        )


def test_naive_bayes_refuses_to_score_scaled_rows(nbsvm, scaled):
    nbsvm("train", "--mnb", "data", "bayes")
    assert nbsvm.run("predict", "-q", "data", "bayes").stderr == ""
    for command in (("predict", "scaled", "bayes"), ("evaluate", "bayes", "scaled")):
        assert "scaled: these rows come from `data2lcr`" in nbsvm.fails(*command)


def test_training_on_scaled_and_unscaled_rows_is_reported(nbsvm, scaled):
    Path("both").write_text("".join(scaled) + Path("data").read_text())
    assert "both: only some of the rows come from `data2lcr`" in nbsvm.run("train", "-q", "both").stderr
    for name in ("scaled", "data"):
        assert nbsvm.run("train", "-q", name).stderr == ""


def test_other_programs_may_scale_the_rows_and_rewrite_the_weights(nbsvm, scaled):
    expected = nbsvm("predict", "scaled", "-", input=nbsvm("train", "unmarked", "-"))
    header, _, weights = nbsvm("train", "scaled", "-").partition("\nw\n")
    rewritten = "".join([header, "\nw\n", *(f"{float(line)}\n" for line in weights.splitlines())])
    result = nbsvm.run("predict", "-q", "unmarked", "-", input=rewritten)
    assert result.stdout == expected
    assert result.stderr.startswith("Warning: unmarked: the model was trained on rows from `data2lcr`")


def test_scikit_learn_ignores_the_mark(scaled):
    (marked, labels), (plain, same_labels) = map(load_svmlight_file, ("scaled", "unmarked"))
    assert (marked != plain).nnz == 0
    assert labels.tolist() == same_labels.tolist()


def test_lightgbm_ignores_the_mark(scaled):
    lightgbm = pytest.importorskip("lightgbm")
    settings = {"objective": "binary", "min_data_in_leaf": 2, "verbose": -1, "num_threads": 1}
    answers = [lightgbm.train(settings, lightgbm.Dataset(name), 3).predict(name) for name in ("scaled", "unmarked")]
    assert np.array_equal(*answers)
    assert len(set(answers[0])) > 2


@pytest.mark.skipif(not shutil.which("liblinear-train"), reason="needs liblinear-train")
def test_liblinear_ignores_the_mark(nbsvm, scaled):
    for name in ("scaled", "unmarked"):
        subprocess.run(["liblinear-train", "-q", name], check=True)
    assert Path("scaled.model").read_bytes() == Path("unmarked.model").read_bytes()
    nbsvm("train", "scaled", "model")
    subprocess.run(["liblinear-predict", "-q", "scaled", "model", "out"], check=True)
    assert Path("out").read_text() == nbsvm("predict", "scaled", "model")


@pytest.mark.parametrize("command", ["data2lcr lcr {}", "train --lcr lcr {} model", "sweep {} --folds 2"])
def test_reducing_real_values_to_presence_is_reported(nbsvm, scaled, command):
    assert "real: the values are not counts" in nbsvm.run(*command.format("real").split()).stderr
    assert nbsvm.run(*command.format("real").split(), "--keep-values").stderr == ""
    assert nbsvm.run(*command.format("data").split()).stderr == ""
    assert "come from `data2lcr`" in nbsvm.fails(*command.format("scaled").split(), "--keep-values")


@pytest.mark.parametrize("norm", ["after", "before", "none"])
@pytest.mark.parametrize("labels", [(0, 1), (3, 1, 2)])
def test_kept_values_are_multiplied_by_the_ratios(nbsvm, make_svmlight, dense, weights, norm, labels):
    truth, values = dense(Path(make_svmlight("data", labels)).read_text(), 40)
    nbsvm("calc-lcr", 1, "data", "-o", "lcr")
    options = ("--keep-values", "--norm", norm)
    model = nbsvm("train", "-s", 2, "-e", 1e-9, "--lcr", "lcr", *options, "data", "-")
    lines = nbsvm("predict", "--scores", "--lcr", "lcr", "data", "-", input=model).splitlines()  # it remembers
    scores = np.loadtxt(lines)[:, 1]
    rows = values * np.loadtxt("lcr")[:, 1]  # the ratios of the label 1
    rows /= (
        1 if norm == "none" else np.linalg.norm(rows if norm == "after" else values, axis=1, keepdims=True).clip(1e-9)
    )
    w = -weights(model)[:, 0] if len(labels) == 2 else weights(model)[:, labels.index(1)]
    assert scores == pytest.approx(rows @ w)
    signs = np.where(truth == 1, 1, -1)
    assert w == pytest.approx(2 * (signs * np.maximum(1 - signs * scores, 0)) @ rows, abs=1e-3)  # the SVM's optimum
    if len(labels) == 2:
        text = nbsvm("data2lcr", "lcr", "data", *options)
        assert dense(text, 40)[1] == pytest.approx(rows, rel=1e-6)
        nbsvm("train", "-s", 2, "-e", 1e-9, "-o", "model", input=text)
        remembered = nbsvm("predict", "--scores", "--lcr", "lcr", "data", "model").splitlines()
        assert np.loadtxt(remembered)[:, 1] == pytest.approx(scores, abs=1e-4)


def test_values_are_not_kept_for_a_model_of_presence(nbsvm, scaled):
    nbsvm("train", "--lcr", "lcr", "data", "model")
    assert "without --keep-values" in nbsvm.fails("predict", "data", "model", "--lcr", "lcr", "--keep-values")
    assert "needs --lcr" in nbsvm.fails("train", "data", "model", "--keep-values")
