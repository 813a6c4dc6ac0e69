import numpy as np
import pytest
from scipy import stats
from scipy.linalg import hadamard

from learnable.stats.sketches import from_text, sketch, to_text
from learnable.stats.stepdown import TriesErrors, step_down

# Uncorrelated, each with a mean of zero.
APART = hadamard(8)[1:].astype(float)


def adjusted(p_values, sketches, earlier=(), absent=0):
    return step_down(np.array(p_values), list(sketches), earlier, absent)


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
    assert TriesErrors(np.eye(7)).effective_tries(0, 9) == pytest.approx(7)


def test_absent_and_untested_tries_each_cost_a_whole_test():
    np.testing.assert_allclose(adjusted([0.01, 0.01], [APART[0]] * 2, absent=3), 0.04)
    np.testing.assert_allclose(adjusted([0.01, np.nan], [APART[0]] * 2), [0.02, np.nan])


def test_an_earlier_copy_is_free_and_an_earlier_stranger_is_not():
    np.testing.assert_allclose(adjusted([0.01], APART[:1], earlier=APART[:1]), 0.01)
    np.testing.assert_allclose(adjusted([0.01], APART[:1], earlier=APART[1:3]), 0.03, rtol=0.01)


def test_sketches_are_as_correlated_as_the_errors():
    common, own = np.random.default_rng(0).standard_t(4, (2, 3000))
    days = np.arange(3000) * 7 // 5
    for share, tolerance in ((0.99, 0.005), (0.7, 0.1), (0, 0.2)):
        other = share * common + np.sqrt(1 - share**2) * own
        assert np.corrcoef(sketch(common, days), sketch(other, days))[0, 1] == pytest.approx(share, abs=tolerance)


def test_two_thousand_unrelated_tries_cost_nearly_their_number():
    errors = np.random.default_rng(0).normal(size=(2000, 1000))
    p_values = np.append(1e-6, np.linspace(0.001, 1, 1999))
    found = adjusted(p_values, [sketch(one, np.arange(1000)) for one in errors])
    assert found[0] == pytest.approx(0.002, rel=0.03)


def test_the_stored_form_of_a_sketch_never_changes():
    made = sketch(np.array([1.0, 2.0, -4.0]), np.array([18_000, 18_001, 18_252]))
    assert {place: made[place] for place in np.flatnonzero(made)} == {179: 64, 180: -127}
    text = to_text({"rank_ic": made})
    assert from_text(text)["rank_ic"].tolist() == made.tolist()
    assert from_text(text[:-9]) == {}
