import numpy as np
import pandas as pd
import pytest
from calibration import judge_market
from harness import day_samples, market, series
from markets import series_market

from learnable.core.errors import UserError
from learnable.data.cleaning import clean_prices
from learnable.features.technical import technical

PRICES = ["open", "high", "low", "close", "adj_close"]
SPLITS = {"cv_splits": 3}


def altered(rows, fields, factor):
    prices = series()
    prices.loc[rows, fields] *= factor
    return prices


def test_clean_prices_get_no_note():
    assert clean_prices(series()).notes == []


@pytest.mark.parametrize(
    ("fields", "factor", "check"),
    [
        (["open"], 0, "zero open"),
        (["adj_close"], -1, "non-positive price"),
        (["high"], 0.5, "high below low"),
        (["open"], 1.5, "open or close outside the day's range"),
        (PRICES, 100, "spike of over 20 times that reverses"),
        (PRICES, 0.01, "spike of over 20 times that reverses"),
    ],
)
def test_an_impossible_value_reaches_no_feature_or_label(fields, factor, check):
    prices, notes = clean_prices(altered([200], fields, factor))
    assert [(note.check, note.cases, note.first) for note in notes] == [(check, 1, prices["date"][200])]
    made = day_samples(prices, splits=SPLITS)
    samples = made.table
    clean = day_samples(series(), splits=SPLITS).table.set_index("end")
    assert len(clean) - len(samples) == made.notes[-1].cases >= 21
    np.testing.assert_array_equal(samples["label"], clean["label"][samples["end"]])
    features, expected = (
        technical(bars.set_index("date"), [0, 4], [63], 21).loc[samples["end"]] for bars in (prices, series())
    )
    # The EMA has one day fewer to remember.
    np.testing.assert_allclose(features.drop(columns="above_ema_63"), expected.drop(columns="above_ema_63"))


@pytest.mark.parametrize(
    ("rows", "factor", "checks"),
    [
        ([200], 3.5, ["spike that reverses"]),
        (slice(200, None), 0.4, []),
    ],
)
def test_odd_moves_and_real_crashes_are_kept(rows, factor, checks):
    given = altered(rows, PRICES, factor)
    prices, notes = clean_prices(given)
    assert [note.check for note in notes] == checks
    np.testing.assert_array_equal(prices[PRICES], given[PRICES])


def test_a_gap_is_reported_and_no_label_spans_it():
    prices, notes = clean_prices(series().drop(range(200, 220)))
    assert [note.check for note in notes] == ["gap of over 7 days"]
    days = set(day_samples(prices, splits=SPLITS).table["end"])
    assert (prices["date"][198] in days, prices["date"][199] in days) == (True, False)


def flat_at_the_last_close(bars):
    return bars.apply(lambda column: column.fillna(bars["close"].ffill()))


def interpolated_in_logs(bars):
    return np.exp(np.log(bars).interpolate())


def filled_in(prices, fill, frequency):
    return pd.concat(
        fill(bars.set_index("date")[PRICES].asfreq(frequency)).reset_index().assign(ticker=ticker)
        for ticker, bars in prices.groupby("ticker")
    )


def without_holidays(prices):
    return prices[~prices["date"].isin(prices["date"].unique()[10::23])]


def closes_only(prices):
    return prices.drop(columns=["open", "high", "low"])


def checks_of(notes):
    return [note.check for note in notes]


FILLS = [pd.DataFrame.ffill, pd.DataFrame.bfill, pd.DataFrame.interpolate, interpolated_in_logs, flat_at_the_last_close]


@pytest.mark.parametrize("fill", FILLS)
@pytest.mark.parametrize("decimals", [2, 12])
@pytest.mark.parametrize("fields", [pd.DataFrame.copy, closes_only])
@pytest.mark.parametrize("kind", ["random_walk", "fund_in_cents"])
def test_filled_in_weekends_are_taken_out_again(fill, decimals, fields, kind):
    real = series_market(kind, 0)
    padded = filled_in(real, fill, "D").round(dict.fromkeys(PRICES, decimals))
    prices, notes = clean_prices(fields(padded))
    assert list(prices["date"]) == list(real["date"])
    assert [note.cases for note in notes] == [len(padded) - len(real)]


@pytest.mark.parametrize("method", ["cubic", "quadratic", "pchip", "akima", "nearest"])
def test_weekends_on_a_curve_go_too(method):
    real = series(5000)
    padded = filled_in(real, lambda bars: bars.interpolate(method).round(2), "D")
    assert list(clean_prices(closes_only(padded)).frame["date"]) == list(real["date"])


@pytest.mark.parametrize("fill", [pd.DataFrame.ffill, pd.DataFrame.interpolate])
@pytest.mark.parametrize("kind", ["random_walk", "fund_in_cents"])
def test_a_weekend_of_friday_and_saturday_goes_too(fill, kind):
    real = series_market(kind, 0).assign(date=lambda bars: bars["date"] - pd.Timedelta(days=1))
    padded = filled_in(real, lambda bars: fill(bars).round(2), "D")
    assert list(clean_prices(padded).frame["date"]) == list(real["date"])


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("frequency", ["B", "D"])
def test_no_real_day_is_dropped(seed, frequency):
    stock = series(2000, seed)
    penny = stock.assign(**(stock[PRICES] * 0.3 / stock["close"].median()).round(2).clip(0.01))
    eighths = stock.assign(**((stock[PRICES] * 8).round().clip(1) / 8 * 0.7313).round(4))
    for real in (series_market("fund_in_cents", seed), stock, penny, eighths):
        real = real.assign(date=pd.date_range("2010-01-04", periods=len(real), freq=frequency))
        for given in (real, closes_only(real)):
            assert list(clean_prices(given).frame["adj_close"]) == list(real["adj_close"])


@pytest.mark.parametrize("frequency", ["B", "D"])
@pytest.mark.parametrize("fields", [pd.DataFrame.copy, closes_only])
@pytest.mark.parametrize("method", ["linear", "time"])
def test_a_lone_series_with_interpolated_holidays_is_refused(frequency, fields, method):
    real = without_holidays(series_market("random_walk", 0))
    padded = filled_in(real, lambda bars: bars.interpolate(method).round(2), frequency)
    with pytest.raises(UserError, match="SIM0000 were filled in by interpolation"):
        clean_prices(fields(padded))


def test_an_interpolated_series_among_others_is_set_aside():
    padded = filled_in(without_holidays(series()), pd.DataFrame.interpolate, "B")
    prices, notes = clean_prices(pd.concat([padded, series(seed=1).assign(ticker="REAL")]))
    assert set(prices["ticker"]) == {"REAL"}
    assert [(note.ticker, note.action) for note in notes] == [("ACME", "series set aside")]


@pytest.mark.parametrize("frequency", ["B", "D"])
@pytest.mark.parametrize("fill", [pd.DataFrame.ffill, pd.DataFrame.interpolate])
def test_a_panels_filled_holidays_go_by_date(frequency, fill):
    real = without_holidays(market(12, 500)[0])
    coin = series(700).assign(ticker="COIN", date=pd.date_range(end="2019-12-31", periods=700))
    padded = pd.concat([coin, filled_in(real, lambda bars: fill(bars).round(2), frequency)])
    assert list(clean_prices(closes_only(padded)).frame["date"]) == [*coin["date"], *real["date"]]


def with_split(ratio):
    real = series_market("random_walk", 0).assign(volume=1e6)
    real.loc[200, PRICES] = real["close"][199] * np.array([1.001, 1.005, 0.997, 1.003, 1.003])
    given = real.copy()
    given.loc[200:, PRICES] /= ratio
    return real, given


@pytest.mark.parametrize("ratio", [5 / 4, 4 / 3, 3 / 2, 2, 7, 50, 1 / 2, 1 / 20])
def test_a_split_is_taken_out_with_no_look_at_later_days(ratio):
    real, given = with_split(ratio)
    for days in (201, len(real)):
        prices, notes = clean_prices(given[:days])
        np.testing.assert_allclose(prices["adj_close"], real["adj_close"][:days])
        assert checks_of(notes) == ["unapplied split"]


@pytest.mark.parametrize(
    ("fields", "factor"), [(["volume"], 12), (["low"], 0.85), (["open", "high"], 1.5), (["adj_close"], 0.99)]
)
def test_a_fall_that_the_bar_does_not_bear_out_or_the_vendor_has_adjusted_stays(fields, factor):
    _, given = with_split(3 / 2)
    given.loc[200, fields] *= factor
    prices, notes = clean_prices(given)
    np.testing.assert_array_equal(prices["adj_close"], given["adj_close"])
    assert checks_of(notes) == ["jump like an unapplied split"]


def test_a_lone_close_bears_out_no_split_but_gets_a_note():
    assert checks_of(clean_prices(closes_only(with_split(3 / 2)[1])).notes) == ["jump like an unapplied split"]


@pytest.mark.parametrize("days", [201, 500])
def test_a_reused_ticker_ends_its_series(days):
    given = pd.concat([altered(slice(200, None), PRICES, 51)[:days], series().assign(ticker="NEXT")])
    prices, notes = clean_prices(given)
    assert prices["ticker"].value_counts().to_dict() == {"ACME": 200, "NEXT": 500}
    assert [note.action for note in notes] == ["series ended there"]


@pytest.mark.parametrize("days", [0, 1, 2, 3])
def test_a_very_short_series_passes(days):
    assert len(clean_prices(series()[:days]).frame) == days


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["fund_in_cents", "weekends_interpolated"])
def test_cleaning_makes_no_edge(kind):
    changes = {"selectors": ["all"], "models": ["logistic"]}
    assert sum(judge_market(kind, seed, **changes)["found"] for seed in range(10)) <= 1
