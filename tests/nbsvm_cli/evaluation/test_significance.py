import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from nbsvm_cli.evaluation.significance import (
    bootstrap,
    bootstrap_interval,
    bootstrap_p_value,
    holm,
    mcnemar,
    paired_interval,
    wilson_interval,
)


@pytest.mark.parametrize(("only_a", "only_b"), [(0, 1), (0, 6), (3, 3), (12, 5), (900, 1400), (50_000, 50_700)])
def test_mcnemars_p_value_is_the_exact_binomial_tests(only_a, only_b):
    assert mcnemar(only_a, only_b) == pytest.approx(stats.binomtest(only_a, only_a + only_b).pvalue, rel=1e-8, abs=0)


def test_systems_that_never_differ_have_a_p_value_of_one():
    assert mcnemar(0, 0) == 1


@pytest.mark.parametrize("right", [0, 317, 500])
def test_wilsons_interval_equals_scipys(right):
    expected = stats.binomtest(right, 500).proportion_ci(method="wilson")
    assert_allclose(wilson_interval(right / 500, 500), expected, atol=1e-12)


def test_the_paired_interval_is_walds_with_half_a_row_added_to_each_outcome():
    gains, weights = np.array([-1, 0, 1]), [10.5, 71, 20.5]
    mean = np.average(gains, weights=weights)
    error = np.sqrt(np.average((gains - mean) ** 2, weights=weights) / 102)
    assert_allclose(paired_interval(10, 20, 100), stats.norm.interval(0.95, mean, error))


def test_holms_correction_multiplies_by_the_tests_left_and_never_reorders():
    # Sorted: 0.005 x 4, 0.01 x 3, 0.03 x 2, and 0.04 x 1, which is raised to the 0.06 before it.
    assert_allclose(holm([0.01, 0.04, 0.03, 0.005]), [0.03, 0.06, 0.06, 0.02])
    assert (holm([0.6, 0.7]), holm([])) == ([1, 1], [])


def test_the_bootstrap_agrees_with_scipys():
    gains, counts = np.array([-1, 0, 1]), np.array([40, 400, 60])
    (draws,) = bootstrap(lambda drawn: [np.average(gains, weights=drawn)], counts, 4000, 0)
    interval, p_value = bootstrap_interval(20 / 500, draws), bootstrap_p_value(20 / 500, draws)
    theirs = stats.bootstrap([gains.repeat(counts)], np.mean, method="percentile", n_resamples=4000, random_state=0)
    assert_allclose(interval, theirs.confidence_interval, atol=0.005)
    assert p_value == pytest.approx(stats.ttest_1samp(gains.repeat(counts), 0).pvalue, abs=0.015)
