"""The low points of any random walk are followed by rises. That is hindsight, and must not pass for skill."""

import numpy as np
import pandas as pd

from learnable import audit


def test_the_low_points_of_a_random_walk_are_no_signal():
    rng = np.random.default_rng(0)
    days = pd.bdate_range("2010-01-01", periods=1500)
    walks = pd.DataFrame(100 * np.exp(rng.normal(0, 0.01, (1500, 60)).cumsum(axis=0)), days).add_prefix("W")
    scores = audit(-walks, walks, horizon=21, task="direction", values="scores").scores
    # By its interval alone, minus the price ranks the days better than chance on many of the walks.
    assert (scores["auc_low"] > 0.5).sum() >= 12
    assert (scores["auc_p_value"] < 0.05).sum() <= 3
