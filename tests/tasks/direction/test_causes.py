"""A cause is named only where it was tested."""

import numpy as np
import pandas as pd

from learnable.data.panels import to_panel
from learnable.portfolio.opens import series_fills
from learnable.tasks.direction.causes import likely_cause


def test_a_slow_trend_in_a_series_that_bounces_is_not_put_down_to_bounce():
    rng = np.random.default_rng(0)
    trend = np.resize(np.repeat([1, -1], 240), 2400)
    close = 1000 * np.exp((0.002 * trend + rng.normal(0, 0.005, 2400)).cumsum()) * rng.normal(1, 0.004, 2400)
    bars = pd.DataFrame({"close": close}, pd.bdate_range("2010", periods=2400)).reindex(
        columns=["open", "high", "low", "close"]
    )
    moves = np.log(bars["close"]).diff().to_numpy()
    rows = pd.DataFrame({"end": bars.index[1:-1], "last_move": moves[1:-1], "next_return": moves[2:], "sigma": 0.01})
    # All of the trend comes overnight, so nothing of it is earned from the next open.
    rows = rows.assign(label=(rows["next_return"] > 0) * 1, earned=rng.normal(size=len(rows)))
    fills = series_fills(to_panel(bars.assign(ticker="ACME", adj_close=close).reset_index(names="date")))
    assert likely_cause(rows.assign(predicted=(trend[1:-1] > 0) * 1), bars, fills) == ""
    assert likely_cause(rows.assign(predicted=(rows["last_move"] < 0) * 1), bars, fills).startswith("bounce")
