"""The tear sheet's figures by hand, and that everything which is traded gets one."""

import re

import numpy as np
import pandas as pd
import pytest

import learnable
from learnable.portfolio.track_record import TrackRecord
from learnable.tasks.common.tear_sheet import tear_sheet

COLUMNS = "annual_return sharpe sharpe_low sharpe_high sharpe_gross max_drawdown beta alpha alpha_low alpha_high"


def test_the_tables_by_hand():
    returns = np.array([0.25, -0.2, -0.5, 1.5, 0.0, -0.1])
    market = np.array([0.1, -0.1, -0.1, 0.1, 0.1, 0.1])
    months = pd.date_range("2020-10-31", periods=6, freq="ME")
    tables = {
        name: table.frame
        for name, table in tear_sheet(TrackRecord(months, 12, returns, returns, 0.0, market), "", 0.95).items()
    }
    assert tables["yearly_returns"]["strategy"].tolist() == pytest.approx([-0.5, 1.25])
    falls = tables["drawdowns"]
    assert falls["drawdown"].tolist() == pytest.approx([0.6, 0.1])
    assert falls.iloc[0][["peak", "trough", "recovered", "days"]].tolist() == [months[0], months[2], months[3], 92]
    assert pd.isna(falls["recovered"].iloc[1])
    risk = tables["return_and_risk"].iloc[0]
    assert (risk["total_return"], risk["annual_return"]) == pytest.approx((0.125, 1.125**2 - 1))
    assert risk["sortino"] == pytest.approx(returns.mean() / np.sqrt(0.3 / 6) * np.sqrt(12))
    wins = tables["wins_and_losses"].iloc[0]
    assert list(wins[["win_rate", "profit_factor", "most_losses_in_a_row"]]) == pytest.approx([0.4, 1.75 / 0.8, 2])
    assert tables["lately"]["3_months"].iloc[0] == pytest.approx(1.25)
    assert tables["against_benchmark"]["down_capture"].item() == pytest.approx(3.5)


@pytest.mark.parametrize("prices", ["sample", "simulated"])
def test_a_studys_sheet_is_of_its_headlines_row(prices):
    task = "ranking" if prices == "simulated" else "direction"
    result = learnable.evaluate(prices, task, features=[], signals=["momentum"], plots={"dpi": 50})
    row = result.scores.iloc[0]
    assert row[COLUMNS.split()].notna().all()
    risk = result.tables["return_and_risk"].iloc[0]
    shared = ["annual_return", "sharpe", "max_drawdown"]
    assert list(risk[shared]) == pytest.approx(list(row[shared]))
    # The record and the test value the same positions, at other dates.
    record = result.tables["track_record"]
    a_year = len(record) / ((record["date"].iloc[-1] - record["date"].iloc[0]).days / 365.25)
    hedged = a_year * (record["net_return"] - row["beta"] * record["benchmark_return"]).mean()
    assert hedged == pytest.approx(row["alpha"], abs=0.006)
    titles = set(re.findall('<img [^>]*alt="(.*?)"', result.report("page.html").read_text()))
    assert {"Equity and drawdown", "Returns by month", "Returns by year", "Rolling Sharpe ratio and risk"} <= titles


def test_the_best_of_independent_tries_by_luck_and_names_stay_text():
    days = pd.bdate_range("2015", periods=1000)
    returns = pd.DataFrame(np.random.default_rng(0).normal(0, 0.01, (1000, 100)), days).add_prefix("<b>$")
    result = learnable.audit(returns, benchmark="cash")
    luck = result.tables["best_by_luck"].set_index("chance_of_less")["t"]
    # The median of the largest of 100 standard normal draws.
    assert luck.iloc[len(luck) // 2] == pytest.approx(2.46, abs=0.06)
    page = result.report("page.html").read_text()
    assert "The best, against luck" in page
    assert "<b>$" not in page
