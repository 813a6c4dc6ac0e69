import numpy as np
import pandas as pd
import pytest
from harness import series

from learnable.data.quality import check_prices, drop_filled_days
from learnable.features.technical import technical
from learnable.tasks.direction import make_samples

PRICES = ["open", "high", "low", "close", "adj_close"]


def altered(rows, fields, factor):
    prices = series()
    prices.loc[rows, fields] *= factor
    return prices


def test_clean_prices_get_no_note():
    assert check_prices(series()).notes == []


@pytest.mark.parametrize(
    ("fields", "factor", "check"),
    [
        (["open"], 0, "zero open"),
        (["adj_close"], -1, "non-positive price"),
        (["high"], 0.5, "high below low"),
        (["open"], 1.5, "open or close outside the day's range"),
        (PRICES, 100, "spike of over 50 times that reverses"),
    ],
)
def test_an_impossible_value_reaches_no_feature_or_label(fields, factor, check):
    prices, notes = check_prices(altered([200], fields, factor))
    assert [(note.check, note.cases, note.first) for note in notes] == [(check, 1, prices["date"][200])]
    samples, _, dropped = make_samples(prices, 0.125, 21, 63, None, None)
    clean = make_samples(series(), 0.125, 21, 63, None, None).samples.set_index("end")
    assert len(clean) - len(samples) == dropped[-1].cases >= 21
    np.testing.assert_array_equal(samples["label"], clean["label"][samples["end"]])
    features, expected = (
        technical(bars.set_index("date"), [0, 4], [63], 21).loc[samples["end"]] for bars in (prices, series())
    )
    # The EMA has one day fewer to remember.
    np.testing.assert_allclose(features.drop(columns="above_ema_63"), expected.drop(columns="above_ema_63"))


@pytest.mark.parametrize(
    ("rows", "factor", "checks"),
    [
        (slice(200, None), 0.2, ["jump like an unapplied split"]),
        ([200], 3, ["spike that reverses"]),
        (slice(200, None), 0.4, []),
    ],
)
def test_odd_moves_and_real_crashes_are_kept(rows, factor, checks):
    given = altered(rows, PRICES, factor)
    prices, notes = check_prices(given)
    assert [note.check for note in notes] == checks
    np.testing.assert_array_equal(prices[PRICES], given[PRICES])


def test_a_gap_is_reported_and_no_label_spans_it():
    prices, notes = check_prices(series().drop(range(200, 220)))
    assert [note.check for note in notes] == ["gap of over 7 days"]
    days = set(make_samples(prices, 0.125, 21, 63, None, None).samples["end"])
    assert (prices["date"][198] in days, prices["date"][199] in days) == (True, False)


def flat_at_the_last_close(bars):
    return bars.apply(lambda column: column.fillna(bars["close"].ffill()))


@pytest.mark.parametrize("fill", [pd.DataFrame.ffill, pd.DataFrame.interpolate, flat_at_the_last_close])
def test_filled_in_weekends_are_taken_out_again(fill):
    padded = fill(series().set_index("date")[PRICES].asfreq("D")).reset_index().assign(ticker="ACME")
    prices, notes = drop_filled_days(check_prices(padded).frame)
    assert list(prices["date"]) == list(series()["date"])
    assert [note.cases for note in notes] == [len(padded) - 500]
