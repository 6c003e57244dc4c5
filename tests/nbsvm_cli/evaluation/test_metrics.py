import numpy as np
import pytest
from sklearn import metrics as peer

from nbsvm_cli.core.rows import Rows
from nbsvm_cli.evaluation.metrics import Agreement, Ranking, one_label_each, score


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("multi", [False, True])
def test_scores_of_labels_equal_scikit_learns(multi, weighted):
    random = np.random.default_rng(0)
    weights = random.random(300) / 100 if weighted else None
    if multi:
        truth = random.random((300, 5)) < 0.2
        answers = truth ^ (random.random((300, 5)) < 0.1)
        ours = [Rows.of([random.permutation(np.flatnonzero(row)) for row in each]) for each in (truth, answers)]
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


def test_regression_measures_merge_across_blocks_without_losing_precision():
    truth, noise = np.random.default_rng(0).normal(size=(2, 100))
    truth, answers = truth + 1e8, truth + noise + 1e8
    total = Agreement().merged(Agreement.of(truth[:30], answers[:30])).merged(Agreement.of(truth[30:], answers[30:]))
    assert total.squared_correlation == pytest.approx(np.corrcoef(truth, answers)[0, 1] ** 2)
    assert total.mean_squared_error == pytest.approx(np.mean(noise**2))


def test_a_million_classes_do_not_overflow_into_other_rows():
    truth, answers = [()] * 4097, [()] * 4097
    truth[0], answers[4096] = (5, 2**20 - 1), (5,)  # 4096 rows of 2**20 classes make 2**32
    assert score("micro-f1", Rows.of(truth), Rows.of(answers)) == 0
