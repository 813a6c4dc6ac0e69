"""The sort that packs each value with its column."""

import numpy as np
import pandas as pd

from learnable.portfolio.weights import rank_so_far
from learnable.stats.cross_sections import ranks


def test_values_that_differ_only_in_their_last_digits_are_ranked_exactly():
    rng = np.random.default_rng(0)
    values = rng.choice([-1, 1], (20, 300)) * (1 + rng.integers(200, size=(20, 300)) * np.finfo(float).eps)
    values[rng.random(values.shape) < 0.1] = np.nan
    values[0, :4] = [0.0, -0.0, 0.0, -0.0]
    frame = pd.DataFrame(values)
    expected = (frame.rank(axis=1) - 0.5).div(frame.count(axis=1), axis=0) - 0.5
    np.testing.assert_allclose(ranks(values), expected, atol=1e-15)


def test_a_rule_with_few_outcomes_is_ranked_as_pandas_ranks_it():
    scores = np.random.default_rng(0).choice([-1.0, 0.0, 2.5], 200)
    expected = (2 * pd.Series(scores).expanding().rank() - 1) / np.arange(1, 201) - 1
    np.testing.assert_array_equal(rank_so_far(scores), expected)
