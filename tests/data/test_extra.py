from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from harness import SHARED, market, needs_shared, quick, series

from learnable import evaluate
from learnable.core.errors import UserError
from learnable.core.panel import Panel
from learnable.data.extra import read_extra
from learnable.tasks.direction.settings import Direction

PRICES = series(900)
PANEL = market(12, 300)[0]
RETURNS = pd.DataFrame({"date": PRICES["date"], "move": np.log(PRICES["adj_close"]).diff()}).dropna()
# Monday the 20th is a holiday.
DAYS = pd.bdate_range("2020-01-01", "2020-12-31").drop("2020-01-20")


def joined(file, tickers=("A",), **keys):
    """Each column, as a frame of days by tickers."""
    study = Direction(task="direction", extra={"x": {"file": file, **keys}})
    (table,) = read_extra(study, Panel(DAYS, pd.Index(tickers), {}, np.ones((len(DAYS), len(tickers)), bool)))
    return {name: pd.DataFrame(values, DAYS, tickers) for name, values in table.as_of(DAYS, pd.Index(tickers)).items()}


def known(dates, **keys):
    """On each day that has one, the number of the row that stands."""
    table = pd.DataFrame({"date": pd.to_datetime(dates), "row": np.arange(len(dates))})
    return joined(table, **keys)["x_row"]["A"].dropna()


def with_table(table, lag):
    return quick(PRICES, extra={"own": {"file": table, "lag": lag}}, features=["own"], tries=None)


@pytest.mark.parametrize("lag", [0, 1, 2])
def test_a_days_own_return_has_no_edge_and_later_rows_change_no_earlier_prediction(lag):
    result = with_table(RETURNS, lag)
    assert result.verdict == "not shown"
    assert result.scores["auc"].item() == pytest.approx(0.5, abs=0.1)
    changed = RETURNS.assign(move=RETURNS["move"].mask(RETURNS.index >= 750, RETURNS["move"] + 0.05))
    before, after = (one.predictions.set_index("end")["score"] for one in (result, with_table(changed, lag)))
    assert before.index[before != after].tolist() == PRICES["date"][750 + lag : -1].tolist()


def test_a_table_dated_a_day_early_is_suspect_until_it_is_lagged():
    early = RETURNS.assign(move=RETURNS["move"].shift(-1)).dropna()
    assert [with_table(early, lag).verdict for lag in (0, 1)] == ["suspect", "not shown"]


@pytest.mark.parametrize(
    ("keys", "first_days"),
    [({"lag": 0}, [8, 13, 17]), ({}, [9, 13, 21]), ({"lag": 1}, [9, 13, 21]), ({"lag": 3}, [13, 15, 23])],
)
def test_a_value_is_first_used_lag_trading_days_after_its_date(keys, first_days):
    # A Wednesday, a Saturday, and the Friday before the holiday.
    dates = ["2020-01-08", "2020-01-11", "2020-01-17"]
    expected = {pd.Timestamp(2020, 1, day): row for row, day in enumerate(first_days)}
    assert known(dates, **keys).drop_duplicates().to_dict() == expected
    assert known(dates, carry=False, **keys).to_dict() == expected


@pytest.mark.parametrize(("spacing", "last_day"), [("1D", "2020-06-09"), ("7D", "2020-06-18"), ("28D", "2020-07-20")])
def test_a_value_is_carried_for_a_week_and_one_and_a_half_spacings(spacing, last_day):
    dates = pd.date_range(end="2020-06-01", periods=6, freq=spacing)
    # The first row has no spacing yet, so it stands for the week alone.
    expected = DAYS.intersection(pd.date_range(dates[0], periods=8).union(pd.date_range(dates[1], last_day)))
    assert known(dates, lag=0).index.tolist() == expected.tolist()
    # Nor does a row that comes much later stretch it.
    assert known([*dates, pd.Timestamp("2020-12-31")], lag=0).index[:-1].tolist() == expected.tolist()


def test_a_table_of_firsts_of_the_month_needs_a_lag():
    months = pd.date_range("2020-01-01", periods=6, freq="MS")
    with pytest.raises(UserError, match=r"extra\.x\.lag: every row is dated the first of a month"):
        known(months)
    assert known(months, lag=2).index[0] == pd.Timestamp("2020-01-03")


def test_each_ticker_gets_its_own_rows():
    table = pd.DataFrame({"date": DAYS[[0, 0, 1, 1]], "ticker": ["B", "A", "B", "Z"], "size": [1, 2, 3, 4]})
    found = joined(table, ("A", "B", "C"))["x_size"]
    np.testing.assert_array_equal(found[:3], [[np.nan] * 3, [2, 1, np.nan], [2, 3, np.nan]])
    with pytest.raises(UserError, match="none of its tickers"):
        joined(table, ("C",))


@needs_shared
@pytest.mark.parametrize(
    ("file", "on_march_16"),
    [
        ("DGS3MO.csv", {"x_dgs3mo": 0.24}),
        ("F-F_Momentum_Factor_daily.CSV", {"x_mom": -2.33}),
        ("F-F_Research_Data_Factors_daily.CSV", {"x_mkt-rf": -12, "x_smb": -0.26, "x_hml": -0.76, "x_rf": 0.006}),
        ("vix-daily.csv", {"x_open": 57.83, "x_high": 83.56, "x_low": 57.83, "x_close": 82.69}),
    ],
)
def test_real_tables_are_known_on_the_next_day(file, on_march_16):
    columns = joined(str(SHARED / "series" / file))
    assert {name: table["A"]["2020-03-17"] for name, table in columns.items()} == pytest.approx(on_march_16)
    assert all(table["A"].notna().all() for table in columns.values())


def test_further_columns_and_extra_tables_reach_own_features(tmp_path):
    prices = series().assign(Sentiment=np.random.default_rng(0).normal(size=500).round(3))
    prices.to_csv(tmp_path / "ACME.csv", index=False)
    news = pd.DataFrame({"date": prices["date"], "Stories": np.arange(500) % 7})

    def mood(bars):
        return bars["Sentiment"] + bars["news_stories"]

    found = quick(str(tmp_path / "ACME.csv"), extra={"news": news}, features=[], signals=[mood]).predictions
    expected = (prices["Sentiment"] + news["Stories"].shift())[20:-1]
    np.testing.assert_allclose(found["score"], expected)


def test_a_dated_table_under_reads_is_refused():
    RETURNS.to_csv("moves.csv", index=False)

    def idea(bars):
        return bars["close"].pct_change() * pd.read_csv("moves.csv")["move"].std()

    with pytest.raises(UserError, match=r"moves\.csv, under `reads`, is a dated table.*`extra"):
        quick(series(), features={"idea": {"function": idea, "reads": ["moves.csv"]}})


@pytest.mark.parametrize("dating", ["blank between", "repeated", "first trading day", "long holiday"])
def test_each_column_is_checked_for_firsts_of_the_month(dating):
    days = pd.date_range("2020-01-01", "2020-12-31") if dating == "blank between" else DAYS
    if dating == "long holiday":
        days = days.difference(pd.date_range("2020-10-01", "2020-10-08"))
    table = pd.DataFrame({"date": days, "daily": np.arange(len(days)), "average": days.month + 0.5})
    if dating != "repeated":
        table["average"] = table["average"].mask(table["average"].duplicated())
    with pytest.raises(UserError, match="every new value of average is dated the first of a month"):
        joined(table)
    assert list(joined(table, lag=35)) == ["x_daily", "x_average"]
    assert list(joined(table.assign(date=table["date"] + pd.Timedelta(days=14)))) == ["x_daily", "x_average"]


def ranked(table, **keys):
    """A ranking whose test is the last 100 of its 300 days."""
    splits = {"test_start": PANEL["date"].unique()[200].date(), "refit_days": 500}
    keys = {"features": ["reversal+x"], "models": ["ridge"], "signals": []} | keys
    return evaluate(PANEL, "ranking", extra={"x": table}, splits=splits, label={"horizon": 1}, every=1, **keys)


def table_for(days):
    rows = PANEL[PANEL["date"].isin(PANEL["date"].unique()[days])]
    return rows[["date", "ticker"]].assign(size=np.random.default_rng(0).normal(size=len(rows)))


@pytest.mark.parametrize(("days", "lacking"), [(slice(150), "test"), (slice(220, None), "training")])
def test_a_table_that_covers_no_training_or_no_test_sample_is_refused(days, lacking):
    with pytest.raises(UserError, match=f"extra.x: it covers no {lacking} sample"):
        ranked(table_for(days))
    assert not Path("tries.csv").exists()


def test_a_table_of_other_years_is_refused_before_any_fit():
    with pytest.raises(UserError, match=r"extra\.own: it covers no sample\. Its rows run from 1990"):
        with_table(RETURNS.assign(date=pd.bdate_range("1990-01-01", periods=len(RETURNS))), 1)


def test_a_signal_needs_no_training_samples():
    result = ranked(table_for(slice(220, None)), features=["reversal"], signals=["x_size"])
    assert "The table x covers 0% of the training samples and 79% of the test samples." in result.findings


def test_coverage_is_reported_for_each_column_that_has_less():
    table = table_for(slice(None))
    table["old"] = table["size"].where(table["date"] < PANEL["date"].unique()[150])
    result = ranked(table)
    assert result.tables["coverage"][["column", "test_share"]].to_numpy().tolist() == [["", 1], ["x_old", 0]]
    assert "cover less: x_old (79% of the training samples and 0% of the test samples)" in result.findings
    with pytest.raises(UserError, match="its column x_old covers no test sample"):
        ranked(table, features=["reversal+x_old"])
