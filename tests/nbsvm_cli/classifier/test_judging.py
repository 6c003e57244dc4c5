import csv
import json
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics as peer

import nbsvm_cli


def read_csv(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_auc_and_average_precision_equal_scikit_learns(nbsvm, rows, tsv):
    nbsvm("fit", tsv(rows(200, 2)), "-o", "model")
    test = rows(200, 2, seed=1)
    truth, texts = zip(*test, strict=True)
    scores = nbsvm_cli.load("model").predict_proba(texts)[:, 1]
    report = json.loads(nbsvm("evaluate", "model", tsv([*test, ("other", "left out")]), "--json"))
    assert report["positive"] == "c1"
    assert report["auc"] == pytest.approx(peer.roc_auc_score(truth, scores))
    assert report["average_precision"] == pytest.approx(peer.average_precision_score(truth, scores, pos_label="c1"))
    assert "auc" not in json.loads(nbsvm("evaluate", "model", tsv(test[::2]), "--json"))
    assert "neither 'c0' nor 'c1'" in nbsvm.fails("evaluate", "model", tsv(test), "--positive", "c2")


def test_min_score_judges_what_classify_answers(nbsvm, rows, tsv):
    nbsvm("fit", tsv(rows(300)), "-o", "model")
    test = [*rows(90, seed=1), *(("other", text) for _, text in rows(30, seed=2, signal=0))]
    truth = np.array([label for label, _ in test])
    answers = np.array(nbsvm("classify", "model", tsv(test), "--min-score", 0.65).splitlines())
    report = json.loads(nbsvm("evaluate", "model", tsv(test), "--min-score", 0.65, "--json", "--predictions", "p.csv"))
    assert report["accuracy"] == pytest.approx(np.mean(np.where(truth == "other", "", truth) == answers))
    assert report["out_of_scope"] == 30
    assert report["at_min_score"] == pytest.approx(
        {
            "min_score": 0.65,
            "coverage": np.mean(answers != ""),
            "accuracy": np.mean((answers == truth)[answers != ""]),
            "in_scope_coverage": np.mean(answers[:90] != ""),
            "out_of_scope_turned_away": np.sum(answers[90:] == ""),
        }
    )
    assert [row["predicted"] for row in sorted(read_csv("p.csv"), key=lambda row: int(row["line"]))] == list(answers)


def test_predictions_are_sorted_by_the_probability_of_the_given_label(nbsvm, rows, tsv):
    nbsvm("fit", tsv(rows(300)), "-o", "model")
    test = [*rows(60, seed=1), ("other", "=1+1")]
    nbsvm("evaluate", "model", tsv(test), "--predictions", "p.csv")
    listed, probabilities = read_csv("p.csv"), nbsvm_cli.load("model").predict_proba([text for _, text in test])
    expected = [*probabilities[np.arange(60), np.arange(60) % 3], 0]
    assert [int(row["line"]) - 1 for row in listed] == np.argsort(expected).tolist()
    assert [float(row["label_score"]) for row in listed] == pytest.approx(sorted(expected), rel=0.01)
    assert (listed[0]["label"], listed[0]["text"]) == ("other", "'=1+1")


def test_ranking_measures_follow_the_models_probabilities(nbsvm, rows, tsv):
    def paired(seed):
        data = rows(280, 7, seed, signal=0.4)
        return [(f"{a},{b}", f"{x} {y}") for (a, x), (b, y) in zip(data, sorted(data, key=lambda r: r[1]), strict=True)]

    nbsvm("fit", tsv(paired(0)), "--label-sep", ",", "-o", "model")
    model, test = nbsvm_cli.load("model"), paired(1)
    truth = np.array([[label in own.split(",") for label in model.labels] for own, _ in test])
    probabilities = model.predict_proba([text for _, text in test])
    hits = np.take_along_axis(truth, np.argsort(-probabilities, axis=1), axis=1)
    expected = {f"p_at_{k}": hits[:, :k].mean() for k in (1, 3, 5)}
    expected["r_at_5"] = np.mean(hits[:, :5].sum(axis=1) / truth.sum(axis=1))
    expected["ndcg_at_5"] = peer.ndcg_score(truth, probabilities, k=5)
    report = json.loads(nbsvm("evaluate", "model", tsv(test), "--json"))
    assert {key: report[key] for key in expected} == pytest.approx(expected)


def test_a_weight_counts_as_so_many_rows(nbsvm, tickets):
    Path("test.csv").write_text("label,text,n\nbilling,I was charged twice,3\nshipping,I was charged twice,1\n")
    report = json.loads(nbsvm("evaluate", tickets, "test.csv", "--weight", "n", "--json"))
    assert (report["rows"], report["accuracy"]) == (2, 0.75)


def test_labels_that_the_model_does_not_know_are_pointed_out(nbsvm, tickets, tsv):
    result = nbsvm.run("evaluate", tickets, tsv([("0", "charged twice"), ("1", "lost parcel")]))
    assert "the model knows none of the labels" in result.stderr
    assert "2 row(s) are out of scope" in result.stdout


def test_svmlight_is_not_read_as_text(nbsvm, rows, tsv):
    nbsvm("fit", tsv(rows(30)), "-o", "model")
    for command in ("evaluate", "classify"):
        assert "this is svmlight" in nbsvm.fails(command, "model", input="1 1:1 4:0.5\n0 2:1 3:1 7:2\n")
