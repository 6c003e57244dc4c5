"""`evaluate --answers`."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics as peer


@pytest.fixture
def report(nbsvm):
    return lambda *arguments, **more: json.loads(nbsvm("evaluate", *arguments, "--json", **more))


@pytest.mark.parametrize("labels", [(1, 0), (7, 2, 5)])
def test_the_answers_of_a_model_get_that_models_report(labels, nbsvm, report, make_svmlight):
    nbsvm("train", make_svmlight("train", labels), "model")
    answers = nbsvm("predict", "--scores", make_svmlight("test", labels, seed=1), "model")
    assert report("--answers", "-", "test", input=answers) == report("model", "test")


@pytest.mark.parametrize("delimiter", ["\t", " ", ","])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_a_probability_for_each_class_is_read_as_lightgbm_and_numpy_write_it(n_classes, delimiter, report):
    random = np.random.default_rng(0)
    truth, probabilities = random.integers(0, n_classes, 50), random.dirichlet(np.full(n_classes, 0.1), 50)
    Path("test").write_text("".join(f"{label} 1:1\n" for label in truth))
    np.savetxt("table", probabilities, delimiter=delimiter)
    np.savetxt("labels", probabilities.argmax(axis=1))
    for answers in ("table", "labels"):
        expected = peer.confusion_matrix(truth, probabilities.argmax(axis=1)).tolist()
        assert report("test", "--answers", answers)["confusion"] == expected


@pytest.mark.parametrize("scores", ["1e-05\n0.6\n0.4\n1\n", "-2.5\n0.2\n-0.2\n3\n"])
def test_one_score_a_row_is_cut_at_a_half_or_at_zero(scores, report, nbsvm):
    Path("test").write_text("0 1:1\n0 1:1\n1 1:1\n1 1:1\n")
    Path("scores").write_text(scores)
    result = report("--answers", "scores", "test")
    assert (result["accuracy"], result["auc"]) == (0.5, 0.75)
    assert "scores: it has scores and no labels" in nbsvm.run("evaluate", "--answers", "scores", "test").stderr


def test_labelled_text_may_have_weights_and_the_answers_a_heading_and_other_labels(report):
    Path("test.csv").write_text("label,text,n\na,one,3\nb,two,1\nb,three,4\n")
    result = report("--answers", "-", "test.csv", "--weight", "n", input="prediction\nA\nc\nb\n\n \n")
    assert (result["accuracy"], [row["label"] for row in result["classes"]]) == (7 / 8, ["a", "b", "c"])


def test_label_sets_are_judged_whole(report):
    Path("test.tsv").write_text("a,b\tone\nb\ttwo\na\tthree\n")
    result = report("--answers", "-", "test.tsv", "--label-sep", ",", input="b,a\na,b\n\n")
    assert (result["accuracy"], result["micro_f1"], "p_at_1" in result) == (1 / 3, 6 / 8, False)


@pytest.mark.parametrize(
    ("options", "answers", "cause"),
    [
        ([], "0.5\t0.5\n" * 3, "it has 2 score(s) a row and no labels, but test has 3 classes"),
        ([], "0.2\t0.2\t0.6\n" * 2 + "nan\t0.5\t0.5\n", "the score 'nan' of row 3 is not a finite number"),
        (["--beta", 0.5], "1\n2\n3\n", "need a MODEL"),
        (["--scheduler", "local"], "1\n2\n3\n", "Leave out --scheduler"),
    ],
)
def test_what_cannot_be_judged_is_refused(options, answers, cause, nbsvm):
    Path("test").write_text("1 1:1\n2 1:1\n3 1:1\n")
    assert cause in nbsvm.fails("evaluate", "--answers", "-", "test", *options, input=answers)
