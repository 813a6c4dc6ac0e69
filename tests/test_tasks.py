import numpy as np
import pandas as pd
import pytest
from harness import market, series

from learnable.data.calendar import keep_calendar
from learnable.data.frames import notes_table
from learnable.errors import UserError
from learnable.features import baselines, dft
from learnable.features.technical import technical
from learnable.features.volatility import garman_klass
from learnable.features.windows import Cohort
from learnable.report.findings import set_aside_findings
from learnable.tasks import charts, direction
from learnable.tasks.charts.classes import size_classes


def windows_of(*rows):
    prices = np.array(rows, float)
    return Cohort(prices, prices)


def test_classes_are_the_ends_of_the_ranking_with_ties_by_ticker():
    caps = pd.DataFrame({"ticker": list("GFEDCBAH"), "market_cap": [9, 5, 5, 4, 3, 2, 2, 1]})
    assert size_classes(caps, size=7, groups=3).to_dict() == {"G": 1, "E": 1, "A": 0, "B": 0}


def test_windows_with_a_hole_or_no_movement_are_dropped_and_counted():
    rows = {"A": [1, 2, 3, 4, 5, 6, 7, 8], "B": [1, 2, 3, 4, 5, 6, np.nan, 8], "C": [2, 2, 2, 2, 3, 2, 3, 2]}
    wide = pd.DataFrame(rows, pd.date_range("2020-01-01", periods=8, name="date"))
    prices = wide.reset_index().melt("date", var_name="ticker", value_name="adj_close")
    samples, windows, notes = charts.make_samples(prices, pd.Series({"A": 1, "B": 0, "C": 0, "D": 1}), 4, 2)
    assert list(samples["ticker"] + samples["period"].astype(str)) == [
        "A0",
        "A1",
        "A2",
        "B0",
        "B1",
        "C1",
        "C2",
    ]
    assert windows.prices[1].tolist() == [3, 4, 5, 6]
    assert (samples["start"][1].day, samples["end"][1].day) == (3, 6)
    assert [note[:3] for note in notes] == [
        ("labelled ticker with no prices", "D", 1),
        ("window with missing or impossible price", "B", 1),
        ("window with no movement", "C", 1),
    ]


def test_an_empty_class_and_a_short_history_are_named():
    prices, _ = market(4, 50)
    with pytest.raises(UserError, match=r"class 0 is empty, since none of its tickers \(ZZZ\)"):
        charts.make_samples(prices, pd.Series({"SIM0000": 1, "ZZZ": 0}), 20, 10)
    with pytest.raises(UserError, match=r"windows\.history is 750 days, but the prices hold 50"):
        keep_calendar(prices, prices["ticker"].unique(), 750, None)


def test_dft_of_a_cosine():
    chart = windows_of(30 + 7 * np.cos(2 * np.pi * 3 * np.arange(100) / 100 + np.pi))
    # Scaled to 0..1 it is 1/2 - cos/2, so term 0 is 50 and term 3 is -25.
    np.testing.assert_allclose(dft.modulus(chart, 5).iloc[0], [50, 0, 0, 25, 0], atol=1e-9)
    np.testing.assert_allclose(dft.complex_parts(chart, 4).iloc[0], [50, 0, 0, -25, 0, 0, 0, 0], atol=1e-9)
    assert dft.modulus(chart, 95).shape == (1, 51)
    np.testing.assert_allclose(dft.reconstruct(chart.prices, 4), chart.prices)


def test_baselines():
    chart = windows_of([1, 2, 1, 2, 1])
    assert baselines.volatility(chart).iat[0, 0] == pytest.approx(np.log(2))
    assert baselines.price_level(chart).iat[0, 0] == 1
    assert baselines.distinct_prices(chart).iat[0, 0] == 2


def test_garman_klass():
    bars = pd.DataFrame({"open": [100, 100], "high": [110, 102], "low": [100, 98], "close": [105, 100]})
    # 0.5 * 0.0953102^2 - 0.386294 * 0.0487902^2 = 0.00362245, and 0.5 * 0.0400053^2 = 0.00080021
    assert garman_klass(bars, 2)[1] == pytest.approx(np.sqrt((0.00362245 + 0.00080021) / 2), rel=1e-5)


def test_the_label_is_tomorrows_move_against_todays_threshold():
    close = np.array([100, 100, 103, 103.1, 99, 102])
    bars = pd.DataFrame({"open": close, "high": close * 1.02, "low": close, "close": close, "adj_close": close})
    bars = bars.assign(date=pd.date_range("2020-01-01", periods=6), ticker="X")
    samples, _, _ = direction.make_samples(bars, k=0.125, window=2, lookback=1, start=None, end=None)
    # The threshold is 0.175%, so the rise of 0.1% is a 0. The last day has no next day.
    assert dict(zip(samples["end"].dt.day, samples["label"], strict=True)) == {2: 1, 3: 0, 4: 0, 5: 1}


def test_a_direction_study_says_what_its_prices_lack():
    with pytest.raises(UserError, match="ACME lacks open, high, low"):
        direction.make_samples(series().drop(columns=["open", "high", "low"]), 0.125, 21, 63, None, None)
    with pytest.raises(UserError, match=r"label\.k: .* one class is empty"):
        direction.make_samples(series(), 50, 21, 63, None, None)


def test_a_dividend_adjustment_moves_no_ratio_within_a_day():
    bars = series().set_index("date")
    plain = technical(bars, [0, 1], [5], 21)
    adjusted = technical(bars.assign(adj_close=bars["adj_close"] / 2), [0, 1], [5], 21)
    pd.testing.assert_frame_equal(plain, adjusted)


@pytest.mark.parametrize("labelled", [False, True])
@pytest.mark.parametrize("last", ["2019-12-31", "2020-03-01"])
@pytest.mark.parametrize("frequency", ["D", "B"])
def test_a_stray_ticker_costs_the_others_nothing(labelled, last, frequency):
    prices, caps = market(12, 200)
    prices, classes = prices[~prices["date"].isin(prices["date"][5:200:25])], size_classes(caps, 12, 3)
    stray = series(400).assign(ticker="STRAY", date=pd.date_range(end=last, periods=400, freq=frequency))

    def cut(prices, classes):
        return charts.make_samples(keep_calendar(prices, classes.index, 180, None).frame, classes, 20, 20)

    alone = cut(prices, classes)
    beside = cut(pd.concat([prices, stray]), pd.concat([classes, pd.Series({"STRAY": 1})]) if labelled else classes)
    pd.testing.assert_frame_equal(beside.samples.query("ticker != 'STRAY'"), alone.samples)
    assert ("STRAY" in set(beside.samples["ticker"])) == labelled
    if not labelled:
        np.testing.assert_array_equal(beside.windows.market, alone.windows.market)


@pytest.mark.parametrize(
    ("new", "cause"),
    [
        (series(40), "no usable day after the warm-up"),
        (series(85), "too few days to train and tune on"),
        (series().assign(adj_close=1.0), "one class only"),
    ],
)
def test_a_series_that_cannot_be_studied_is_set_aside_and_named(new, cause):
    new, settings = new.assign(ticker="NEW"), (0.125, 21, 63, None, None, {"test_share": 0.3, "gap": 1, "cv_splits": 3})
    samples, days, notes = direction.make_samples(pd.concat([series(), new]), *settings)
    assert set(samples["ticker"]) == set(days["ticker"]) == {"ACME"}
    assert set_aside_findings(notes_table(notes)) == [f"Set aside, and not studied ({cause}): NEW."]
    with pytest.raises(UserError):
        direction.make_samples(new, *settings)
