import numpy as np
import pytest
from scipy.special import expit

from nbsvm_cli.classifier.recipe import MemberSettings
from nbsvm_cli.classifier.training.blending import blend
from nbsvm_cli.classifier.training.calibrating import HeldOutTargets

ROWS = 40_000
FIRST, SECOND, THIRD = (MemberSettings.of("nb", ngrams=n) for n in (1, 2, 3))


def blended(members, slopes, most=None):
    """Blend members on labels drawn from their independent scores, with these slopes at beta 0 and at beta 1."""
    random = np.random.default_rng(0)
    scores = random.normal(size=(len(members), 2, ROWS, 1)).astype(np.float32)
    targets = random.random((ROWS, 1)) < expit(np.einsum("mb,mbnk->nk", slopes, scores))
    found, _ = blend(
        members,
        {member.trained_as: table for member, table in zip(members, scores, strict=True)},
        HeldOutTargets(targets, np.ones(ROWS), False),
        most,
    )
    return {member.ngrams: (member.weight, member.beta) for member in found}


def close(*numbers):
    return pytest.approx(numbers, abs=0.02)


def test_the_weights_and_betas_that_drew_the_labels_are_found_the_strongest_first():
    found = blended([FIRST, SECOND], [[0.5, 0.5], [2.25, 0.75]])
    assert list(found.items()) == [(2, close(0.75, 0.25)), (1, close(0.25, 0.5))]


def test_a_member_that_would_need_a_negative_weight_is_left_out():
    assert blended([FIRST, SECOND], [[1, 1], [-0.5, -0.5]]) == {1: close(1, 0.5)}


def test_the_weakest_members_beyond_the_most_are_left_out():
    assert list(blended([FIRST, SECOND, THIRD], [[0.2, 0.2], [1, 1], [0.6, 0.6]], most=2)) == [2, 3]


def test_members_whose_weights_are_set_keep_their_proportion_and_their_betas():
    members = [FIRST._replace(weight=3.0, beta=1.0), SECOND._replace(weight=1.0, beta=1.0), THIRD._replace(beta=0.0)]
    found = blended(members, [[0, 0.75], [0, 0.25], [1, 0]])
    assert found == {1: close(0.375, 1), 2: close(0.125, 1), 3: close(0.5, 0)}
