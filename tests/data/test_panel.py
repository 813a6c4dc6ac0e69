import numpy as np
import pandas as pd

from learnable.data.panels import to_panel
from learnable.portfolio.returns import Holdings


def test_a_panels_times_need_not_be_days():
    hours = pd.to_datetime(["2024-01-02 10:00", "2024-01-02 11:00", "2024-01-02 12:00"])
    prices = pd.DataFrame(
        {"date": hours[[0, 1, 2, 0, 2]], "ticker": list("AAABB"), "adj_close": [10.0, 11, 22, 50, 40]}
    )
    panel = to_panel(prices)
    assert panel.times.tolist() == hours.tolist()
    assert panel.present.tolist() == [[True, True], [True, False], [True, True]]
    # B has no price at 11:00. It is sold at its last one, and cannot be bought.
    earned = Holdings.of(panel).returns(np.arange(3), delay=0, horizon=1)
    np.testing.assert_allclose(earned, [[0.1, 0], [1, np.nan], [np.nan, np.nan]])
