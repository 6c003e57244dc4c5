import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

from nbsvm_cli.classifier.training.calibrating import HeldOutTargets, fit_gap_curve, regress


def draw(logits, exclusive, random):
    if not exclusive:
        return random.random(logits.shape) < expit(logits)
    drawn = (softmax(logits, axis=1).cumsum(axis=1) > random.random((len(logits), 1))).argmax(axis=1)
    return np.eye(logits.shape[1], dtype=bool)[drawn]


@pytest.mark.parametrize("exclusive", [True, False])
def test_the_slopes_and_offsets_that_drew_the_labels_are_found(exclusive):
    random = np.random.default_rng(0)
    scores, offsets = random.normal(size=(2, 30_000, 3)), np.array([-1.0, 0.25, 0.75])
    targets = draw(2 * scores[0] + 0.5 * scores[1] + offsets, exclusive, random)
    found = regress(scores, HeldOutTargets(targets, np.ones(len(targets)), exclusive))
    assert_allclose(found.slopes, [2, 0.5], atol=0.06)
    assert_allclose(found.offsets, offsets, atol=0.06)


@pytest.mark.parametrize("exclusive", [True, False])
def test_candidates_of_one_size_share_an_offset(exclusive):
    random = np.random.default_rng(0)
    scores, bands = random.normal(size=(1, 40_000, 4)), random.integers(11, size=(40_000, 4))
    offsets = np.linspace(-1, 1, 11)
    targets = draw(2 * scores[0] + offsets[bands], exclusive, random)
    found = regress(scores, HeldOutTargets(targets, np.ones(len(targets)), exclusive, groups=bands, n_groups=11))
    assert_allclose(found.offsets, offsets, atol=0.1)


def test_scores_that_mislead_on_a_few_rows_are_not_turned_round():
    scores = np.array([[[1.0], [-1.0], [2.0], [-2.0]]])
    found = regress(scores, HeldOutTargets(scores[0] < 0, np.ones(4), False))
    assert found.slopes[0] > 0
    assert not found.offsets.any()


def test_the_curve_that_drew_the_labels_is_found_and_keeps_the_order():
    random = np.random.default_rng(1)
    logits = 4 * random.normal(size=(60_000, 5))
    targets = draw(-1.5 * (logits.max(axis=1, keepdims=True) - logits) ** 0.7, True, random)
    curve = fit_gap_curve(logits, HeldOutTargets(targets, np.ones(len(logits)), True))
    assert curve == pytest.approx((1.5, 0.7), abs=0.1)
    assert (np.argsort(curve.bend(logits)) == np.argsort(logits)).all()
