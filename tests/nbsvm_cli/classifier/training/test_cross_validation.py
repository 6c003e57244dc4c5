import csv
import json
import random
from pathlib import Path

import pytest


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
