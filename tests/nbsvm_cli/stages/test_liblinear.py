"""`train` and `predict` against liblinear's own Python package, and against its programs where installed."""

import ctypes
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from liblinear import liblinearutil as reference
from numpy.testing import assert_allclose

CLASSIFIERS, REGRESSORS = range(8), (11, 12, 13)
SOLVERS = (*CLASSIFIERS, *REGRESSORS, 21)


def reference_train(path, flags):
    labels, rows = reference.svm_read_problem(str(path))
    ctypes.CDLL(None).srand(1)  # as in a new process
    return reference.train(labels, rows, f"-q {flags}")


def reference_model(path, flags):
    reference.save_model("reference.model", reference_train(path, flags))
    return Path("reference.model").read_text()


@pytest.mark.parametrize("labels", [(-1, 1), (0, 1), (3, 1, 2)])
@pytest.mark.parametrize("solver", SOLVERS)
def test_every_solver_writes_liblinears_bytes(nbsvm, make_svmlight, solver, labels):
    make_svmlight("data", labels)
    assert nbsvm("train", "-s", solver, "data", "-") == reference_model("data", f"-s {solver}")


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-c 0.05 -e 0.001",
        "-B 1",
        "-B 0",
        "-s 4 -B 2.5",
        *(f"-s {solver} -B 1 -R" for solver in (0, 2, 5, 6, 11)),
        "-w1 2",
        "-s 2 -w-1 5 -w2 0.5",
        "-s 0 -w1 2 -w1 3",
        "-s 4 -w2 3",
        "-s 12 -p 0",
        "-s 11 -p 0.7 -B 1",
        "-s 21 -n 0.2",
    ],
)
def test_flags_mean_what_they_mean_to_liblinear(nbsvm, make_svmlight, flags):
    make_svmlight("data", (-1, 1, 2))
    assert nbsvm("train", *flags.split(), "data", "-") == reference_model("data", flags)


def test_training_twice_in_a_process_gives_the_same_model(nbsvm, make_svmlight):
    make_svmlight("data", (-1, 1))
    assert nbsvm("train", "data", "-") == nbsvm("train", "data", "-")


@pytest.mark.parametrize("flags", ["-s 1 -v 5", "-s 0 -v 2 -B 1", "-s 4 -v 3", "-s 21 -v 3", "-v 500"])
def test_cross_validation(nbsvm, work, make_svmlight, flags):
    make_svmlight("data", (3, 1, 2), rows=60)
    accuracy = reference_train("data", flags)
    assert nbsvm("train", *flags.split(), "data") == f"Cross Validation Accuracy = {accuracy:g}%\n"
    assert [path.name for path in work.iterdir()] == ["data"]


def test_cross_validation_of_regression(nbsvm, make_svmlight, capsys):
    reference_train(make_svmlight("data", (0.5, 1, 4)), "-s 12 -v 4")
    assert nbsvm("train", "-s", 12, "-v", 4, "data") == capsys.readouterr().out


@pytest.mark.parametrize("flags", ["-C", "-C -s 0 -v 3", "-C -c 0.5 -B 1"])
def test_search_for_c(nbsvm, make_svmlight, flags):
    cost, _, score = reference_train(make_svmlight("data", (3, 1, 2)), flags)
    assert nbsvm("train", *flags.split(), "data").splitlines() == [
        f"Doing parameter search with {3 if '-v' in flags else 5}-fold cross validation.",
        f"Best C = {cost:g}  CV accuracy = {100 * score:g}%",
    ]


def test_search_for_c_and_p(nbsvm, make_svmlight):
    cost, tube, error = reference_train(make_svmlight("data", (0.5, 1, 4), rows=30, features=8), "-C -s 11")
    assert nbsvm("train", "-C", "-s", 11, "data").endswith(f"Best C = {cost:g} Best p = {tube:g}  CV MSE = {error:g}\n")


@pytest.mark.parametrize("labels", [(0, 1), (3, 1, 2)])
@pytest.mark.parametrize("solver", SOLVERS)
def test_predictions_and_scores_are_liblinears(nbsvm, make_svmlight, solver, labels):
    bias = [] if solver == 21 else ["-B", 1]
    nbsvm("train", "-s", solver, *bias, make_svmlight("data", labels), "model")
    truth, rows = reference.svm_read_problem(make_svmlight("test", labels, features=45, seed=1))
    answers, _, scores = reference.predict(truth, rows, reference.load_model("model"), "-q")
    table = np.loadtxt(nbsvm("predict", "--scores", "test", "model").splitlines())
    assert table[:, 0].tolist() == answers
    if labels == (0, 1) and solver < 8:  # liblinear's score speaks for the first label, and ours for the larger
        assert (table[:, 2] if solver == 4 else -table[:, 1]).tolist() == [row[0] for row in scores]
    elif solver < 8:  # ours are in ascending order of label
        assert table[:, 1:].tolist() == np.take(scores, np.argsort(labels), axis=1).tolist()
    else:
        assert table[:, 1 : 1 + len(scores[0])].tolist() == scores
    if solver in (0, 6, 7):
        chances = reference.predict(truth, rows, reference.load_model("model"), "-q -b 1")[2]
        table = np.loadtxt(nbsvm("predict", "-b", 1, "test", "model").splitlines()[1:])
        assert_allclose(table[:, 1:], chances, rtol=1e-5)


def program(*args):
    if not shutil.which(args[0]):
        pytest.skip("needs liblinear's programs (Debian: liblinear-tools)")
    return subprocess.run(list(map(str, args)), check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize("trainer", ["ours", "theirs"])
@pytest.mark.parametrize("labels", [(0, 1), (3, 1, 2)])
@pytest.mark.parametrize("solver", [*CLASSIFIERS, *REGRESSORS])
def test_models_pass_both_ways_with_liblinears_programs(nbsvm, work, make_svmlight, solver, labels, trainer):
    training = ("-q", "-s", solver, "-B", 1, make_svmlight("data", labels), "model")
    nbsvm("train", *training) if trainer == "ours" else program("liblinear-train", *training)
    make_svmlight("test", labels, features=45, seed=1)
    for flags in [(), ("-b", 1)] if solver in (0, 6, 7) else [()]:
        summary = program("liblinear-predict", *flags, "test", "model", "theirs")
        assert nbsvm("predict", *flags, "test", "model", "ours") == summary
        assert (work / "ours").read_text() == (work / "theirs").read_text()


def test_liblinear_reads_a_stamped_and_interpolated_model(nbsvm, work, make_svmlight):
    nbsvm("calc-lcr", 1, make_svmlight("data", (0, 1)), "-o", "lcr")
    nbsvm("model-modif", 0.25, "-o", "model", input=nbsvm("train", "--lcr", "lcr", "data", "-"))
    assert re.search(r"\n# nbsvm norm=after ratios=\w{8} beta=0\.\d+\n\Z", (work / "model").read_text())
    nbsvm("data2lcr", "lcr", "data", "-o", "scaled")
    program("liblinear-predict", "scaled", "model", "theirs")
    assert nbsvm("predict", "--lcr", "lcr", "data", "model") == (work / "theirs").read_text()
