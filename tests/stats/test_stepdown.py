import numpy as np
import pytest
from scipy import stats
from scipy.linalg import hadamard

from learnable.stats.stepdown import effective_tests, step_down

# Uncorrelated, each with a mean of zero.
APART = hadamard(8)[1:].astype(float)


def adjusted(p_values, influences, groups=None, absent=0):
    return step_down(np.array(p_values), list(influences), groups or [0] * len(p_values), absent)


def test_independent_tests_give_sidaks_values():
    """A p-value is twice the chance of so high a score."""
    p_values = np.array([0.06, 0.001, 0.2, 0.02, 0.04])
    expected = 2 * (1 - (1 - p_values / 2) ** np.array([2, 5, 1, 4, 3]))
    np.testing.assert_allclose(adjusted(p_values, APART[:5]), expected, rtol=0.015)


def test_identical_tests_cost_one_and_opposite_ones_two():
    np.testing.assert_allclose(adjusted([0.03] * 6, [APART[0]] * 6), 0.03)
    np.testing.assert_allclose(adjusted([0.03, 1], [APART[0], -APART[0]]), [0.06, 1])


@pytest.mark.parametrize("z", [2.0, 2.8])
def test_correlated_tests_match_the_multivariate_normal(z):
    correlation = 0.85 ** np.abs(np.subtract.outer(range(4), range(4)))
    any_passes = 1 - stats.multivariate_normal(cov=correlation, seed=0).cdf([z] * 4)
    influences = np.linalg.cholesky(correlation) @ APART[:4]
    found = adjusted([2 * stats.norm.sf(z - 1e-9), 0.5, 0.6, 0.7], influences)
    assert found[0] == pytest.approx(2 * any_passes, rel=0.03)


def test_far_in_the_tail_independent_tests_cost_their_number():
    assert effective_tests(np.eye(7), 9) == pytest.approx(7)


def test_absent_and_untested_tries_and_other_rows_each_cost_a_whole_test():
    np.testing.assert_allclose(adjusted([0.01, 0.01], [APART[0]] * 2, absent=3), 0.04)
    np.testing.assert_allclose(adjusted([0.01, np.nan], [APART[0]] * 2), [0.02, np.nan])
    np.testing.assert_allclose(adjusted([0.01, 0.015], [APART[0]] * 2, groups=[0, 1]), [0.02, 0.02])
