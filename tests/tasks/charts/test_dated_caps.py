import numpy as np
import pandas as pd
import pytest
from harness import market

from learnable import evaluate
from learnable.core.errors import UserError
from learnable.tasks.charts.classes import classes_as_known
from learnable.tasks.charts.settings import Charts


def classes(caps, *starts):
    """For each start, the small tickers and the large."""
    rows = [(pd.Timestamp(date), ticker, cap) for date, row in caps.items() for ticker, cap in row.items()]
    labels = pd.DataFrame(rows, columns=["date", "ticker", "market_cap"])
    table, _ = classes_as_known(labels, pd.to_datetime(starts), Charts(task="charts", universe={"groups": 3}))
    return [tuple("".join(table.index[table[start] == label]) for label in (0, 1)) for start in table]


def test_a_window_is_classed_by_the_newest_caps_dated_before_it_starts():
    caps = {"2020-06-01": {"A": 9}, "2020-01-01": {"A": 1, "B": 2, "C": 3}}
    found = classes(caps, "2020-01-01", "2020-01-02", "2020-06-01", "2020-06-02")
    assert found == [("", ""), ("A", "C"), ("A", "C"), ("B", "A")]


def test_a_cap_over_550_days_old_is_not_used():
    caps = {"2020-01-01": {"D": 9}, "2021-01-01": {"A": 1, "B": 2, "C": 3}}
    assert classes(caps, "2021-07-04", "2021-07-05") == [("A", "D"), ("A", "C")]


def test_caps_that_come_after_every_start_are_refused():
    with pytest.raises(UserError, match="give no classes before any window's start"):
        classes({"2020-01-01": {"A": 1, "B": 2, "C": 3}}, "2019-06-01", "2020-01-01")


def test_a_study_classes_each_window_by_the_caps_of_its_time():
    prices, caps = market()
    days, rng = prices["date"].unique(), np.random.default_rng(0)
    # Windows start on days 0, 20, 40 and so on.
    by_day = {day: pd.Series(1e8 * (1 + rng.permutation(60)), caps["ticker"]) for day in (10, 100, 179, 270)}
    dated = pd.concat({days[day]: row for day, row in by_day.items()}, names=["date"]).rename("market_cap")
    dated.reset_index().to_csv("caps.csv", index=False)
    samples = evaluate(
        prices,
        "charts",
        labels="caps.csv",
        universe={"groups": 3},
        windows={"history": 280, "length": 40, "shift": 20},
        features=["volatility"],
        baselines=[],
        sweep=[],
        models={"xgboost": {"params": {"n_estimators": 2}}},
        protocols=["unseen"],
    ).samples
    expected = {}
    for start in range(20, 241, 20):
        ranked = by_day[max(day for day in by_day if day < start)].sort_values().index
        expected |= {(days[start], ticker): 0 for ticker in ranked[:20]}
        expected |= {(days[start], ticker): 1 for ticker in ranked[40:]}
    assert samples.set_index(["start", "ticker"])["label"].to_dict() == expected
