import json
from pathlib import Path

import pytest
from sklearn import metrics as peer


def test_evaluate_reports_on_a_liblinear_model_and_draws_it(nbsvm, cases):
    # ok_bias.model answers 1, -1, 1, -1, 1 where the truth is 1, -1, 1, -1, -1.
    files = cases / "ok_bias.model", cases / "clean.svm"
    found = json.loads(nbsvm("evaluate", *files, "--json", "--plot", "matrix.png", "--tag", "run=7"))
    assert (found["accuracy"], found["macro_f1"], found["confusion"]) == (0.8, pytest.approx(0.8), [[2, 1], [0, 2]])
    assert found["run"] == "7"
    assert Path("matrix.png").read_bytes().startswith(b"\x89PNG")
    piped = nbsvm("evaluate", "-", files[1], input=files[0].read_bytes())
    assert piped.startswith("accuracy  80.00%  (95% interval 37.55%")


@pytest.mark.parametrize("labels", [(0, 1), (1, 0)])
def test_auc_and_average_precision_equal_scikit_learns_in_either_label_order(
    labels, nbsvm, make_svmlight, dense, weights
):
    nbsvm("train", make_svmlight("train", labels), "model")
    truth, matrix = dense(Path(make_svmlight("test", labels, seed=1)).read_text(), 40)
    for_first = matrix @ weights(Path("model").read_text())[:, 0]
    for positive, options in ((1, []), (0, ["--positive", 0])):
        scores = for_first if labels[0] == positive else -for_first
        found = json.loads(nbsvm("evaluate", "model", "test", "--json", *options))
        assert found["auc"] == pytest.approx(peer.roc_auc_score(truth == positive, scores))
        assert found["average_precision"] == pytest.approx(peer.average_precision_score(truth == positive, scores))


def test_beta_gives_the_report_of_the_modified_model(nbsvm, make_svmlight):
    nbsvm("train", make_svmlight("rows", (1, -1)), "model")
    nbsvm("model-modif", 0.25, "model", "-o", "modified")
    report = nbsvm("evaluate", "model", "rows", "--beta", 0.25)
    assert report == nbsvm("evaluate", "modified", "rows") != nbsvm("evaluate", "model", "rows")


@pytest.mark.parametrize("option", [("--text", "body"), ("--min-score", 0.5), ("--predictions", "out")])
def test_options_for_text_are_refused(option, nbsvm, cases):
    assert "are for models from `fit`" in nbsvm.fails("evaluate", cases / "clean.model", cases / "clean.svm", *option)


def test_classes_numbered_otherwise_than_in_training_are_pointed_out(nbsvm, cases):
    result = nbsvm.run("evaluate", cases / "clean.model", "-", input="2 1:1\n3 2:1\n")
    assert "the model knows none of the labels" in result.stderr


def test_vectorizes_placeholder_labels_get_no_score(nbsvm, cases, work):
    (work / "rows").write_text("0 1:1\n0 2:1\n")
    (work / "answers").write_text("0\n1\n")
    assert "every row has the label 0" in nbsvm.fails("evaluate", cases / "ok_zero_first.model", "rows")
    assert "every row has the label 0" in nbsvm.fails("compare", "rows", "answers", "answers")
