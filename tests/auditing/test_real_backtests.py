"""Backtests on real data, against values that were measured independently with NumPy and pandas."""

import numpy as np
import pandas as pd
import pytest
from backtests import crossovers
from harness import SHARED, needs_shared
from small_market import audit, row

from learnable import evaluate

pytestmark = needs_shared

SPY = str(SHARED / "ohlc/SPY.csv")
DOW = str(SHARED / "history/DJIA_1885_2019.csv.gz")
FREE = {"delay": 0, "cost_bps": 0}


def read(path):
    return pd.read_csv(path, index_col=0, parse_dates=True)


def test_three_rules_on_spy():
    close = read(SPY)["Adj Close"]
    is_up = (close.rolling(50).mean() > close.rolling(200).mean()).astype(float)
    steady = (0.1 / (close.pct_change().rolling(21).std() * np.sqrt(252))).clip(upper=2)
    positions = pd.DataFrame({"flat": is_up, "short": 2 * is_up - 1, "steady": steady})[199:]
    scores = audit(positions, SPY, values="positions", **FREE).scores
    assert list(scores["n_test"]) == [7368] * 3
    assert list(scores["sharpe"]) == pytest.approx([0.718, 0.450, 0.710], abs=0.01)
    assert list(scores["alpha"]) == pytest.approx([0.0412, 0.0825, 0.0242], abs=0.002)
    assert list(scores["beta"]) == pytest.approx([0.516, 0.032, 0.490], abs=0.001)
    assert list(scores["max_drawdown"]) == pytest.approx([0.337, 0.401, 0.335], abs=0.001)
    # Half a tick is still charged.
    assert list(scores["total_return"]) == pytest.approx([12.53, 6.24, 7.33], rel=0.015)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, FREE])
@pytest.mark.parametrize(
    ("years", "verdict"), [(slice("1897", "1986"), "learnable"), (slice("1987", None), "not shown")]
)
def test_the_dows_best_crossover(years, verdict, options):
    scores = audit(crossovers(read(DOW)["Close"])[years], DOW, **options).scores
    assert scores.loc[scores["p_value"].idxmin(), "verdict"] == verdict


@pytest.mark.parametrize(
    ("months", "has_factors", "series", "alphas"),
    [
        (slice("1963-07", "2004"), False, 211, [13.19, 12.03, 6.98]),
        (slice("1963-07", "2004"), True, 211, [13.18, 7.00, 8.60]),
        (slice("2005", "2024"), False, 209, [10.80, 1.12, 0.46]),
        (slice("2005", "2024"), True, 209, [9.98, 1.59, -0.53]),
    ],
)
def test_published_anomalies(months, has_factors, series, alphas):
    returns = read(SHARED / "anomalies/PredictorLSretWide.csv.gz")[months]
    factors = {"factors": SHARED / "history/F-F_Research_Data_5_Factors_2x3.csv"}
    against = factors if has_factors else {"benchmark": "cash"}
    scores = audit(returns.loc[:, returns.count() >= 60], cash=0, **against).scores.set_index("features")
    assert len(scores) == series
    assert list(100 * scores["alpha"][["mom12m", "bm", "accruals"]]) == pytest.approx(alphas, abs=0.02)


@pytest.mark.parametrize(
    ("file", "trades", "profit", "capital"),
    [
        ("tradingview_long_short.csv", 200, -38.50, None),
        ("mt5_tester.html.gz", 1001, -499.25, 3000),
        ("freqtrade_backtest-result.json", 179, 0.0010419, 0.01),
        ("quantconnect_soxx_20_60.json.gz", 10, 72_382.13, 100_000),
        ("generated_vectorbt_trades.csv", 66, 377.23, 100),
        ("generated_backtesting_py_trades.csv", 70, 260_889.40, 100_000),
    ],
)
def test_other_programs_totals(file, trades, profit, capital):
    found = row(SHARED / "backtests" / file, benchmark=SPY if "generated" in file else "cash")
    assert (found["trades"], found["verdict"]) == (trades, "not shown")
    assert found["net_profit"] == pytest.approx(profit, abs=min(0.005, abs(profit) / 1e4))
    assert capital is None or found["capital"] == pytest.approx(capital, rel=0.001)


def test_pyfolios_returns():
    found = row(SHARED / "backtests/pyfolio_returns.csv.gz", benchmark=SPY, cash=0)
    assert list(found[["n_test", "sharpe", "total_return", "max_drawdown"]]) == pytest.approx(
        [1511, 0.451, 0.654, 0.604], abs=0.001
    )


def test_tradingviews_clock_is_eight_hours_ahead():
    bars = pd.read_csv(SHARED / "intraday/ETHUSDT_perp_15m.csv.gz", index_col=0)
    days = bars.set_axis(pd.to_datetime(bars.index, unit="ms")).resample("D")
    daily = days.agg({"open": "first", "high": "max", "low": "min", "close": "last"}).rename_axis("date")
    result = audit(SHARED / "backtests/tradingview_long_short.csv", daily)
    assert "fills_outside" not in result.tables
    assert "hours ahead of the prices" in result.findings


@pytest.mark.slow
def test_portfolios_of_the_sp500():
    def scores(**settings):
        universe = {"members": SHARED / "sp500/members.csv"}
        study = {"features": [], "start": "2010-01-01", "every": 21, "universe": universe, "tries": None}
        table = evaluate(SHARED / "sp500/prices.parquet", "ranking", **study, **settings).scores
        return table.set_index("features").loc[["momentum", "reversal", "low_volatility"]]

    spread = scores(backtest={"side": "long_short"})
    assert list(spread["rank_ic"]) == pytest.approx([0.0219, 0.0162, 0.0085], abs=1e-4)
    assert list(spread["beta"]) == pytest.approx([-0.03, 0.33, -0.81], abs=0.01)
    assert list(spread["alpha_gross"] / 12) == pytest.approx([0.0033, -0.0023, 0.0095], abs=3e-4)
    within = scores(groups=SHARED / "sp500/sectors.csv", neutral_to="group")
    assert list(within["rank_ic"]) == pytest.approx([0.0207, 0.0088, 0.0073], abs=1e-4)
    top = scores(backtest={"side": "long_only", "top": 50})
    assert list(top["alpha_gross"] / 12 + top["beta"] * 0.0117) == pytest.approx([0.0116, 0.0091, 0.0114], abs=3e-4)
