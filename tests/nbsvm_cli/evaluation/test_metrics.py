import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import binomtest
from sklearn import metrics as peer

from nbsvm_cli.evaluation.metrics import Agreement, Ranking, count_outcomes, label_sets, one_label_each, report, score


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("multi", [False, True])
def test_scores_of_labels_equal_scikit_learns(multi, weighted):
    random = np.random.default_rng(0)
    weights = random.random(300) / 100 if weighted else None
    if multi:
        truth = random.random((300, 5)) < 0.2
        answers = truth ^ (random.random((300, 5)) < 0.1)
        ours = [label_sets([random.permutation(np.flatnonzero(row)) for row in each]) for each in (truth, answers)]
    else:
        truth = random.choice([0, 1, 7], 300)
        answers = np.where(random.random(300) < 0.6, truth, random.choice([1, 3], 300))
        ours = [one_label_each(truth), one_label_each(answers)]
    theirs = {
        "accuracy": peer.accuracy_score(truth, answers, sample_weight=weights),
        "macro-f1": peer.f1_score(truth, answers, average="macro", sample_weight=weights),
        "micro-f1": peer.f1_score(truth, answers, average="micro", sample_weight=weights),
        "f1": peer.f1_score(truth, answers, average=None, sample_weight=weights)[1],
    }
    assert {metric: score(metric, *ours, weights) for metric in theirs} == pytest.approx(theirs)


@pytest.mark.parametrize("weighted", [False, True])
def test_scores_of_a_ranking_with_ties_equal_scikit_learns(weighted):
    random = np.random.default_rng(0)
    positive, weights = random.random(300) < 0.3, random.integers(0, 3, 300) if weighted else None
    scores = (positive + random.normal(size=300)).round(1)
    for metric, theirs in (("auc", peer.roc_auc_score), ("average-precision", peer.average_precision_score)):
        ours = Ranking(positive, scores).score(metric, weights)
        assert ours == pytest.approx(theirs(positive, scores, sample_weight=weights))
    assert np.isnan(Ranking(np.ones(3), np.arange(3)).score("auc"))


def test_the_report_equals_scikit_learns():
    random = np.random.default_rng(0)
    truth = random.integers(0, 4, 500)
    answers = np.where(random.random(500) < 0.6, truth, random.integers(1, 5, 500))  # class 4 is never true
    ours = report(count_outcomes(truth, answers), range(5), "abcde")
    columns = peer.precision_recall_fscore_support(truth, answers, average=None, zero_division=0)
    assert_allclose([each[1:] for each in ours.classes], np.transpose(columns))
    assert_allclose(
        [ours.macro_f1, ours.micro_f1], [peer.f1_score(truth, answers, average=a) for a in ("macro", "micro")]
    )
    assert (ours.confusion == peer.confusion_matrix(truth, answers)).all()
    assert_allclose(ours.interval, binomtest(int((truth == answers).sum()), 500).proportion_ci(method="wilson"))


def test_a_multi_label_report_counts_each_label():
    ours = report(
        Counter({(("a", "b"), ("b",)): 2, (("a",), ("b", "a")): 1, (("a",), ("a",)): 1}), "ab", "ab", multi=True
    )
    # a: 2 hits, 4 true, 2 given. b: 2 hits, 2 true, 3 given.
    assert (ours.accuracy, ours.precision_at_1) == (0.25, 0.75)
    assert_allclose([ours.micro_f1, ours.macro_f1], [8 / 11, (4 / 6 + 4 / 5) / 2])


def test_regression_measures_merge_across_blocks_without_losing_precision():
    truth, noise = np.random.default_rng(0).normal(size=(2, 100))
    truth, answers = truth + 1e8, truth + noise + 1e8
    total = Agreement().merged(Agreement.of(truth[:30], answers[:30])).merged(Agreement.of(truth[30:], answers[30:]))
    assert total.squared_correlation == pytest.approx(np.corrcoef(truth, answers)[0, 1] ** 2)
    assert total.mean_squared_error == pytest.approx(np.mean(noise**2))


def test_evaluate_reports_on_a_liblinear_model_and_draws_it(nbsvm, cases):
    # ok_bias.model answers 1, -1, 1, -1, 1 where the truth is 1, -1, 1, -1, -1.
    files = cases / "ok_bias.model", cases / "clean.svm"
    found = json.loads(nbsvm("evaluate", *files, "--json", "--plot", "matrix.png"))
    assert (found["accuracy"], found["macro_f1"], found["confusion"]) == (0.8, pytest.approx(0.8), [[2, 1], [0, 2]])
    assert Path("matrix.png").read_bytes().startswith(b"\x89PNG")
    assert nbsvm("evaluate", "-", files[1], input=files[0].read_bytes()).startswith(
        "accuracy  80.00%  (95% interval 37.55%"
    )
