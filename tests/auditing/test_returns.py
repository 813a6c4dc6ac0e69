"""Backtests that come as returns or equity, and what they are measured against."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from small_market import CLOSES, DAYS, MARKET, audit, failed, noise, row, walk

from learnable import UserError

RETURNS = (0.6 * MARKET + noise(1) + 0.0006).rename("strategy")
PLAIN = {"benchmark": CLOSES, "cash": 0}
FIGURES = ["alpha", "alpha_low", "beta", "sharpe", "total_return", "max_drawdown", "n_test"]


def by_month(returns):
    return (1 + returns).resample("ME").prod() - 1


def assert_same(first, second, columns=FIGURES):
    assert list(first[columns]) == pytest.approx(list(second[columns]), rel=1e-3)


def test_the_figures_are_those_of_a_regression_and_of_pandas():
    found = row(RETURNS, **PLAIN)
    a_year = 365.25 * len(RETURNS) / (DAYS[-1] - DAYS[0]).days
    fit = sm.OLS(RETURNS, sm.add_constant(MARKET)).fit(cov_type="HAC", cov_kwds={"maxlags": 15})
    equity = (1 + RETURNS).cumprod()
    assert found["alpha"] == pytest.approx(a_year * fit.params.iloc[0])
    assert found["beta"] == pytest.approx(fit.params.iloc[1])
    assert found["alpha_high"] - found["alpha"] == pytest.approx(1.98 * a_year * fit.bse.iloc[0], rel=0.05)
    assert found["sharpe"] == pytest.approx(RETURNS.mean() / RETURNS.std() * np.sqrt(a_year))
    assert found["annual_return"] == pytest.approx(equity.iloc[-1] ** (a_year / len(equity)) - 1)
    assert found["max_drawdown"] == pytest.approx((1 - equity / equity.cummax().clip(lower=1)).max())
    assert found["verdict"] == "learnable"


EQUITY = pd.concat([pd.Series(1.0, DAYS[:1]), (1 + RETURNS).cumprod()])
FORMS = {
    "percent": (100 * RETURNS, {}),
    "percent signs": ((100 * RETURNS).map("{:.6f}%".format).reset_index(), {}),
    "percent signs and the unit": ((100 * RETURNS).map("{:.6f}%".format).reset_index(), {"unit": "percent"}),
    "equity and its capital": (5000 * EQUITY.rename("equity"), {"capital": 5000}),
    "a benchmark's returns under its prices' name": (RETURNS, {"benchmark": MARKET}),
    "logarithms": (np.log1p(RETURNS).rename("log_return"), {}),
    "equity": (5000 * EQUITY.rename("mine"), {}),
    "a running return": ((EQUITY - 1).rename("cumulative return"), {"capital": 1}),
    "profits": ((5000 * EQUITY).diff().dropna().rename("pnl"), {"capital": 5000}),
    "long": (RETURNS.rename("return").reset_index().assign(ticker="MINE"), {}),
    "the benchmark's returns": (RETURNS, {"benchmark": 100 * MARKET.rename("spy")}),
    "its own column": (pd.DataFrame({"mine": RETURNS, "SPY": MARKET}), {"benchmark": "SPY"}),
    "prices": (RETURNS.rename("strategy_return"), {"benchmark": None, "prices": CLOSES}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_one_record_gives_its_figures(form):
    table, options = FORMS[form]
    assert_same(row(table, **PLAIN | options), row(RETURNS, **PLAIN))


def test_a_file_with_no_header_loses_no_row():
    RETURNS.to_csv("returns.csv", header=False)
    assert_same(row("returns.csv", **PLAIN), row(RETURNS, **PLAIN))


@pytest.mark.parametrize("dating", ["last trading day", "first day", "period"])
def test_months_line_up_however_they_are_dated(dating):
    months = by_month(RETURNS).iloc[1:-1]
    dates = {
        "last trading day": months.index.map(pd.offsets.BMonthEnd().rollback),
        "first day": months.index.to_period("M").to_timestamp(),
        "period": months.index.to_period("M"),
    }
    fit = sm.OLS(months, sm.add_constant(by_month(MARKET).iloc[1:-1])).fit()
    found = row(months.set_axis(dates[dating]), **PLAIN)
    assert (found["alpha"], found["beta"]) == pytest.approx((12 * fit.params.iloc[0], fit.params.iloc[1]), rel=1e-3)


def test_days_are_compounded_to_the_whole_months_of_the_factors():
    size = noise(5, 0.004)
    factors = pd.DataFrame({"Mkt-RF": by_month(MARKET) - 0.002, "SMB": by_month(size), "RF": 0.002})
    returns = RETURNS[10:-10] + 0.5 * size[10:-10]
    months = by_month(returns).iloc[1:-1]
    fit = sm.OLS(months - 0.002, sm.add_constant(factors.loc[months.index, ["Mkt-RF", "SMB"]])).fit()
    result = audit(returns, factors=100 * factors)
    assert result.scores["n_test"].item() == len(months)
    assert result.scores["alpha"].item() == pytest.approx(12 * fit.params.iloc[0], rel=1e-3)
    assert list(result.tables["loadings"]["loading"]) == pytest.approx(list(fit.params.iloc[1:]))
    assert "judged by whole months" in result.findings


def test_each_column_is_a_try_on_its_own_dates():
    table = pd.DataFrame({"early": RETURNS[:700], "late": noise(2)[400:], "gappy": noise(3).drop(DAYS[300:500])})
    scores = audit(table, **PLAIN).scores.set_index("features")
    assert scores["n_test"].to_dict() == {"early": 700, "late": 1099, "gappy": 1299}
    assert (scores["tries"] == 3).all()
    assert_same(scores.loc["early"], row(RETURNS[:700], **PLAIN))
    assert scores.loc["early", "p_adjusted"] == pytest.approx(3 * scores.loc["early", "p_value"], rel=0.1)


def test_earlier_backtests_count_whatever_their_benchmark():
    audit(noise(7).rename("one"), benchmark="cash", tries="tries.csv")
    assert row(RETURNS, **PLAIN, tries="tries.csv")["tries"] == 2
    assert row(RETURNS, **PLAIN, tries="tries.csv")["tries"] == 2


def test_only_dates_that_the_benchmark_covers_are_judged():
    result = audit(RETURNS, benchmark=CLOSES[:1000].drop(DAYS[200:300]), cash=0)
    # The week after its last price before the gap still has that one.
    assert result.scores["n_test"].item() == pytest.approx(900, abs=6)
    assert result.scores["beta"].item() == pytest.approx(0.6, abs=0.05)
    assert row(RETURNS, **PLAIN, trained_until=DAYS[999].date())["n_test"] == 500


YEARLY = pd.Series(4.0, DAYS)
RATES = {
    "a fraction": 0.04,
    "text": "4%",
    "yields": YEARLY.rename("DGS3MO"),
    "returns": (YEARLY / 100 / 266).rename("rf"),
    "a fund": pd.Series(90 * 1.04 ** ((DAYS - DAYS[0]).days / 365.25), DAYS, name="close"),
}


@pytest.mark.parametrize("form", RATES)
def test_interest_is_taken_out(form):
    gross = row(RETURNS, benchmark="cash", cash=0)["alpha"]
    assert gross - row(RETURNS, benchmark="cash", cash=RATES[form])["alpha"] == pytest.approx(np.log(1.04), abs=3e-4)


@pytest.mark.parametrize(("year", "rate"), [(1981, 0.14), (2000, 0.058), (2013, 0.0), (2023, 0.052)])
def test_the_default_is_the_us_bill_rate(year, rate):
    returns = noise(0, index=pd.bdate_range(f"{year}-01-01", f"{year}-12-31"))
    taken = row(returns, benchmark="cash", cash=0)["alpha"] - row(returns, benchmark="cash")["alpha"]
    assert taken == pytest.approx(rate, abs=0.005)


def in_the_nineties(series):
    return series.set_axis(series.index - pd.Timedelta(weeks=52 * 18))


TRAPS = {
    "Believable": (noise(1) + 0.003, PLAIN),
    "Holds with stale marks": ((MARKET + 0.001).rolling(5).mean().dropna(), {"benchmark": MARKET + 0.001, "cash": 0}),
    "Holds after interest": (in_the_nineties(2 * MARKET + noise(1, 0.0012)), {"benchmark": in_the_nineties(CLOSES)}),
    "More than dividends": (MARKET + 0.00008 + noise(1, 0.0007), {"benchmark": CLOSES.rename("close"), "cash": 0}),
    "The market is taken out": (MARKET + 0.0008, {"factors": noise(2).to_frame("mom"), "cash": 0}),
    "Holds on the last dates": (noise(1) + 0.0009 * (MARKET.index < DAYS[1050]), PLAIN),
}


@pytest.mark.parametrize("check", TRAPS)
def test_each_trap_fails_its_own_check(check):
    returns, options = TRAPS[check]
    assert failed(audit(returns.rename("strategy"), **options)) == check


RISING = in_the_nineties(MARKET + 0.0004)
BILLS = 0.0002
NO_SKILL = {
    "held, and said to earn no interest": (RISING, {"factors": pd.DataFrame({"Mkt-RF": RISING - BILLS, "RF": BILLS})}),
    "short, after interest": (BILLS - RISING, {"benchmark": RISING}),
}


@pytest.mark.parametrize("case", NO_SKILL)
def test_cash_of_0_makes_no_alpha_of_the_interest(case):
    returns, options = NO_SKILL[case]
    own = in_the_nineties(noise(1, 0.0012))
    result = audit((returns + own - own.mean()).rename("strategy"), cash=0, **options)
    assert failed(result) == "Holds after interest"


def test_rebalancing_within_the_month_is_no_alpha():
    choppy = MARKET - 0.3 * MARKET.shift().fillna(0)
    assert audit(0.5 * choppy.rename("strategy"), benchmark=by_month(choppy), cash=0).verdict == "not shown"


@pytest.mark.parametrize(
    "benchmark", [pd.DataFrame({"Close": CLOSES, "Adj Close": CLOSES}), CLOSES.rename("index level")]
)
def test_an_index_may_lack_its_dividends_whatever_it_is_called(benchmark):
    assert (
        failed(audit(TRAPS["More than dividends"][0].rename("mine"), benchmark=benchmark, cash=0))
        == "More than dividends"
    )


def test_a_hole_is_no_period_and_weekends_beside_it_change_nothing():
    with_a_hole = row(MARKET.drop(DAYS[300:800]).rename("mine"), **PLAIN)
    assert with_a_hole["beta"] == pytest.approx(1)
    table = pd.DataFrame({"stocks": RETURNS, "coins": noise(2, index=pd.date_range(DAYS[1], DAYS[-1]))})
    assert_same(audit(table, **PLAIN).scores.iloc[0], row(RETURNS, **PLAIN))


def test_months_that_are_dated_a_month_early_are_pointed_out():
    assert "follows the market's next period" in audit(EQUITY.resample("MS").last(), benchmark=CLOSES).findings
    assert "follows the market" not in audit(EQUITY.resample("ME").last(), benchmark=CLOSES).findings
    with pytest.raises(UserError, match="by their period's last day"):
        audit(by_month(RETURNS), benchmark=CLOSES.resample("MS").last())


def test_a_record_that_never_loses_is_suspect():
    wins = pd.Series(np.where(np.arange(len(MARKET)) % 40, 0, 0.01), MARKET.index)
    result = audit(wins, values="returns", benchmark="cash", cash=0)
    assert (result.verdict, "loses in 0 of" in result.checks[0].figure) == ("suspect", True)


def test_hindsight_of_the_beta_is_no_alpha():
    verdicts = []
    for seed in range(30):
        closes = walk(seed)
        closes /= 1.0004 ** np.arange(len(closes))
        position = 10 * (1 - closes / closes.expanding().mean())
        returns = (position.shift() * closes.pct_change()).dropna()
        checks = audit(returns, values="returns", benchmark=closes, cash=0, trained_until="2000-01-01").checks
        verdicts.append(next((check.name for check in checks if not check.passed), "learnable"))
    assert verdicts.count("Holds with the beta so far") > verdicts.count("learnable")


@pytest.mark.parametrize("returns", [0 * RETURNS, 0 * RETURNS + 0.0001, MARKET, RETURNS[:5], RETURNS * np.nan + 0])
def test_odd_records_get_a_page_or_a_message_and_never_pass(returns):
    try:
        result = audit(returns.rename("strategy"), values="returns", **PLAIN)
    except UserError as error:
        assert returns.isna().all(), error
        return
    assert result.verdict != "learnable"
    assert "Tear sheet" in result.report("page.html").read_text()


def test_a_ruined_account_ends_there():
    equity = pd.concat([EQUITY[:300], 0 * EQUITY[300:]]).rename("equity")
    found = row(equity, **PLAIN)
    assert (found["n_test"], found["total_return"], found["max_drawdown"]) == (300, -1, 1)


def test_too_many_backtests_are_refused(monkeypatch):
    monkeypatch.setattr("learnable.auditing.backtests.opening.MOST_BACKTESTS", 2)
    with pytest.raises(UserError, match="3 backtests with 4,497 values pass the limit"):
        audit(pd.DataFrame({name: noise(seed) for seed, name in enumerate("abc")}), benchmark="cash")


@pytest.mark.parametrize("values", ["returns", "positions", "scores"])
def test_a_result_does_not_change_with_the_frame_that_it_was_made_from(values):
    cells = np.column_stack([noise(1), noise(2)]).copy(order="F")
    table = pd.DataFrame(cells, MARKET.index, ["a", "b"], copy=False)
    expected = audit(table, CLOSES, values=values).predictions
    result = audit(table, CLOSES, values=values)
    cells[:] = 0
    pd.testing.assert_frame_equal(result.predictions, expected)
