import numpy as np
import pandas as pd
import pytest
from harness import market, series

from learnable import evaluate
from learnable.core.errors import UserError
from learnable.data.calendar import on_calendar
from learnable.data.panels import to_panel
from learnable.features.windows import windows_of
from learnable.tasks.charts.classes import named_classes, size_classes
from learnable.tasks.charts.samples import make_samples


def test_classes_are_the_ends_of_the_ranking_with_ties_by_ticker():
    caps = pd.DataFrame({"ticker": list("GFEDCBAH"), "market_cap": [9, 5, 5, 4, 3, 2, 2, 1]})
    assert size_classes(caps, size=7, groups=3).to_dict() == {"G": 1, "E": 1, "A": 0, "B": 0}


def test_windows_with_a_hole_or_no_movement_are_dropped_and_counted():
    rows = {"A": [1, 2, 3, 4, 5, 6, 7, 8], "B": [1, 2, 3, 4, 5, 6, np.nan, 8], "C": [2, 2, 2, 2, 3, 2, 3, 2]}
    wide = pd.DataFrame(rows, pd.date_range("2020-01-01", periods=8, name="date"))
    prices = wide.reset_index().melt("date", var_name="ticker", value_name="adj_close")
    made = make_samples(to_panel(prices), pd.Series({"A": 1, "B": 0, "C": 0, "D": 1}), 4, 2)
    samples = made.table
    assert list(samples["ticker"] + samples["period"].astype(str)) == [
        "A0",
        "A1",
        "A2",
        "B0",
        "B1",
        "C1",
        "C2",
    ]
    assert windows_of(made, 4)[1].tolist() == [3, 4, 5, 6]
    assert (samples["start"][1].day, samples["end"][1].day) == (3, 6)
    assert [note[:3] for note in made.notes] == [
        ("labelled ticker with no prices", "D", 1),
        ("window with missing or impossible price", "B", 1),
        ("window with no movement", "C", 1),
    ]


def test_an_empty_class_and_a_short_history_are_named():
    prices, caps = market(4, 50)
    with pytest.raises(UserError, match=r"class 0 is empty, since none of its tickers \(ZZZ\)"):
        make_samples(to_panel(prices), pd.Series({"SIM0000": 1, "ZZZ": 0}), 20, 10)
    with pytest.raises(UserError, match=r"windows\.history is 750 days, but the prices hold 50"):
        evaluate(prices, "charts", labels=caps, universe={"groups": 2})


@pytest.mark.parametrize("labelled", [False, True])
@pytest.mark.parametrize("last", ["2019-12-31", "2020-03-01"])
@pytest.mark.parametrize("frequency", ["D", "B"])
def test_a_stray_ticker_costs_the_others_nothing(labelled, last, frequency):
    prices, caps = market(12, 200)
    prices, classes = prices[~prices["date"].isin(prices["date"][5:200:25])], size_classes(caps, 12, 3)
    stray = series(400).assign(ticker="STRAY", date=pd.date_range(end=last, periods=400, freq=frequency))

    def cut(prices, classes):
        return make_samples(to_panel(on_calendar(prices, classes.index, 180).frame), classes, 20, 20)

    alone = cut(prices, classes)
    beside = cut(pd.concat([prices, stray]), pd.concat([classes, pd.Series({"STRAY": 1})]) if labelled else classes)
    pd.testing.assert_frame_equal(beside.table.query("ticker != 'STRAY'"), alone.table)
    assert ("STRAY" in set(beside.table["ticker"])) == labelled
    if not labelled:
        np.testing.assert_array_equal(beside.panel.closes, alone.panel.closes)


def test_classes_from_a_column():
    labels = pd.DataFrame({"ticker": list("ABCD"), "label": ["Tech", "tech", "Energy", "Finance"]})
    pair = named_classes(labels, "sector", "TECH", "Energy")
    assert (pair.of_ticker.to_dict(), pair.names) == ({"A": 1, "B": 1, "C": 0}, ["Energy", "TECH"])
    assert named_classes(labels, "sector", "Finance", None).of_ticker.tolist() == [0, 0, 0, 1]
    assert named_classes(labels[:3], "sector", None, "Tech").of_ticker.tolist() == [0, 0, 1]
    with pytest.raises(UserError, match="holds: Energy, Finance, Tech"):
        named_classes(labels, "sector", None, None)
