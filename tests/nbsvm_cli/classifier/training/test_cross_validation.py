import csv
import json
import random
import statistics
from pathlib import Path

import pytest
from sklearn.metrics import roc_auc_score


@pytest.mark.parametrize("options", ["", "--max-features 50", "--tune --ngrams 1"])
def test_random_labels_score_no_better_than_chance(options, nbsvm, rows, tsv):
    chance = random.Random(0)
    data = tsv([(chance.choice("ab"), text) for _, text in rows(600)])
    report = json.loads(nbsvm("cv", data, "--folds", 3, "--json", *options.split()))
    assert report["rows"] == 600
    assert report["accuracy"] < 0.58  # four standard errors above a half


def test_a_class_rarer_than_the_folds_is_tolerated_and_threads_change_nothing(nbsvm, rows, tsv):
    data = tsv([*rows(90, signal=0.8), ("rare", "one of a kind")])
    report = nbsvm("cv", data, "--json", "--threads", 1)
    assert nbsvm("cv", data, "--json", "--threads", 2) == report
    assert json.loads(report)["classes"][-1] == {"label": "rare", "precision": 0, "recall": 0, "f1": 0, "support": 1}


def test_predictions_put_a_mislabelled_row_first_and_agree_with_the_coverage_table(nbsvm, rows, tsv):
    data = rows(300, signal=0.9)
    data[41] = ("c0", "=" + " ".join(f"topic2n{n}" for n in range(8)))
    report = json.loads(nbsvm("cv", tsv(data), "--folds", 5, "--json", "--predictions", "doubts.csv"))
    listed = list(csv.DictReader(Path("doubts.csv").read_text().splitlines()))
    assert len(listed) == 300
    assert [listed[0][key] for key in ("line", "label", "predicted", "text")] == ["42", "c0", "c2", "'" + data[41][1]]
    for level in report["coverage"]:
        covered = [row["label"] == row["predicted"] for row in listed if float(row["score"]) >= level["min_score"]]
        assert level["coverage"] == pytest.approx(len(covered) / 300, abs=0.01)
        assert level["accuracy"] == pytest.approx(sum(covered) / len(covered), abs=0.01)


def test_repeats_deal_new_folds_whose_scores_follow_from_the_predictions(nbsvm, rows, tsv):
    options = "--folds", 3, "--repeats", 2, "--json", "--predictions", "p.csv", "--tag", "set=toy"
    report = json.loads(nbsvm("cv", tsv(rows(120, 2)), *options))
    listed = list(csv.DictReader(Path("p.csv").read_text().splitlines()))
    assert (report["rows"], len(listed), len(report["folds"]), report["set"]) == (120, 240, 6, "toy")
    first, second = ({row["line"]: row["fold"] for row in listed if row["repeat"] == each} for each in "12")
    assert first.keys() == second.keys()
    assert first != second
    for fold in report["folds"]:
        own = [row for row in listed if (int(row["repeat"]), int(row["fold"])) == (fold["repeat"], fold["fold"])]
        assert fold["accuracy"] == pytest.approx(statistics.mean(row["label"] == row["predicted"] for row in own))
    assert report["accuracy_sd"] == pytest.approx(statistics.stdev(fold["accuracy"] for fold in report["folds"]))
    scores = [float(row["label_score"]) if row["label"] == "c1" else 1 - float(row["label_score"]) for row in listed]
    assert report["auc"] == pytest.approx(roc_auc_score([row["label"] for row in listed], scores), abs=1e-3)


def test_svmlight_is_sent_to_sweep(nbsvm, cases):
    assert "nbsvm sweep --folds" in nbsvm.fails("cv", cases / "clean.svm")
    assert "nbsvm sweep --folds" in nbsvm.fails("cv", input=(cases / "same_tabs.svm").read_bytes())


def test_fewer_groups_than_folds_are_refused(nbsvm, rows, tsv):
    assert "make 6 group(s), which cannot fill 10 folds" in nbsvm.fails("cv", tsv(rows(6) * 5))


def test_no_label_is_an_answer(nbsvm, rows, tsv):
    data = tsv([("" if label < "c2" else label, text) for label, text in rows(200, 4, signal=0.9)])
    report = json.loads(nbsvm("cv", data, "--label-sep", ",", "--folds", 3, "--json"))
    assert min(report["accuracy"], report["p_at_1"]) > 0.85
    assert report["coverage"][0] == {"min_score": 0, "coverage": 1, "accuracy": report["accuracy"]}


def test_rows_of_no_weight_are_neither_learnt_nor_scored(nbsvm, rows):
    lines = [f"{label},{text},1" for label, text in rows(60, signal=1)] + [
        f"c0,{text},0" for _, text in rows(60, seed=1)
    ]
    Path("rows.csv").write_text("\n".join(["label,text,weight", *lines]))
    report = json.loads(nbsvm("cv", "rows.csv", "--weight", "weight", "--folds", 3, "--json"))
    assert [each["support"] for each in report["classes"]] == [20, 20, 20]
    assert report["accuracy"] > 0.85
