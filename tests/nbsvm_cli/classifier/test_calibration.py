import numpy as np
import pytest
from numpy.testing import assert_allclose

from nbsvm_cli.classifier.calibration import Curve, calibrate, fit_curve, probabilities


def draw(chances, random):
    return np.eye(chances.shape[1], dtype=bool)[(chances.cumsum(axis=1) > random.random((len(chances), 1))).argmax(1)]


@pytest.mark.parametrize("exclusive", [True, False])
def test_the_slopes_and_offsets_that_drew_the_labels_are_found(exclusive):
    random = np.random.default_rng(0)
    scores, slopes, offsets = random.normal(size=(2, 30_000, 3)), np.array([2.0, 0.5]), np.array([-1.0, 0.25, 0.75])
    chances = probabilities(np.tensordot(slopes, scores, 1) + offsets, exclusive)
    targets = draw(chances, random) if exclusive else random.random(chances.shape) < chances
    found = calibrate(scores, targets, np.ones(len(targets)), exclusive=exclusive)
    assert_allclose(found.slopes, slopes, atol=0.06)
    assert_allclose(found.offsets, offsets, atol=0.06)


def test_scores_that_mislead_on_a_few_rows_are_not_turned_round():
    scores = np.array([[[1.0], [-1.0], [2.0], [-2.0]]])
    found = calibrate(scores, scores[0] < 0, np.ones(4), exclusive=False)
    assert found.slopes[0] > 0
    assert not found.offsets.any()


def test_the_curve_that_drew_the_labels_is_found_and_keeps_the_order():
    random = np.random.default_rng(1)
    logits = 4 * random.normal(size=(60_000, 5))
    curve = fit_curve(logits, draw(probabilities(Curve(1.5, 0.7).bend(logits), True), random), np.ones(len(logits)))
    assert curve == pytest.approx((1.5, 0.7), abs=0.1)
    assert (np.argsort(curve.bend(logits)) == np.argsort(logits)).all()
