import numpy as np
import pandas as pd
import pytest
from harness import SHARED, market, needs_shared
from sklearn.tree import DecisionTreeRegressor

from learnable import UserError, evaluate

KNOWN = "momentum+reversal+low_volatility"


@pytest.fixture(scope="module")
def bars():
    prices = market(30, 700)[0]
    return prices.assign(volume=np.random.default_rng(0).integers(1000, 9000, len(prices)))


@pytest.fixture
def closes(bars):
    return bars.pivot(index="date", columns="ticker", values="close")


def rank(prices, **keys):
    return evaluate(prices, "ranking", **{"features": [], "tries": None, "statistics": {"resamples": 200}} | keys)


def labels(result):
    return result.samples.astype({"ticker": str}).pivot(index="end", columns="ticker", values="label")


def test_scores_equal_those_of_plain_pandas(closes):
    earned = (closes.shift(-7) / closes.shift(-2) - 1).iloc[::3]
    signals = {
        "low_volatility": -np.log(closes).diff().rolling(63).std(),
        "momentum": closes.shift(21) / closes.shift(252) - 1,
        "reversal": 1 - closes / closes.shift(21),
    }
    scores = rank(closes, every=3, label={"horizon": 5, "delay": 2}).scores.set_index("features")
    for name, signal in signals.items():
        signal = signal.iloc[::3].dropna()
        places = signal.rank(axis=1)
        spread = earned[places > 24].mean(axis=1) - earned[places <= 6].mean(axis=1)
        ic = signal.corrwith(earned, axis=1, method="spearman")
        assert scores.loc[name, ["rank_ic", "spread"]].tolist() == pytest.approx([ic.mean(), spread.mean()], abs=1e-5)


def test_a_stock_that_vanishes_is_sold_and_one_with_no_price_is_not_bought(closes):
    closes.iloc[400:, 0] = closes.iloc[391, 1] = np.nan
    result = rank(closes)
    assert labels(result).iloc[78, 0] == pytest.approx(closes.iloc[399, 0] / closes.iloc[391, 0] - 1)
    assert np.isnan(labels(result).iloc[78, 1])
    left = result.tables["left_out"].set_index("features").loc["momentum"]
    assert left["not_bought"] == 1
    assert left[["n_test", "no_score", "not_bought", "too_few_tickers", "all_tied"]].sum() == len(result.samples)


def test_a_delisting_return_is_borne(closes):
    closes.iloc[400:, 0] = np.nan
    crsp = closes.stack().dropna().rename("PRC").reset_index().rename(columns={"ticker": "TICKER"})
    crsp.loc[(crsp["TICKER"] == "SIM0000") & (crsp["date"] == closes.index[399]), "DLRET"] = -0.5
    assert labels(rank(crsp)).iloc[78, 0] == pytest.approx(0.5 * closes.iloc[399, 0] / closes.iloc[391, 0] - 1)


def test_survivors_are_marked(closes):
    result = rank(closes)
    assert "(PRICE ONLY, SURVIVORS data)" in result.findings.splitlines()[0]
    assert set(result.scores["data"]) == {"PRICE ONLY, SURVIVORS"}
    closes.iloc[400:, 0] = np.nan
    assert "a year, where a real market loses 3% or more" in rank(closes).findings
    closes.iloc[400:, :4] = np.nan
    assert "SURVIVORS" not in rank(closes).findings
    assert "one day's list" in rank(closes, universe={"members": pd.DataFrame({"ticker": closes.columns})}).findings


def test_a_member_is_in_from_its_start_up_to_its_end(closes):
    members = pd.DataFrame({"ticker": [*closes.columns, "UNPRICED"], "start": closes.index[0], "end": pd.NaT})
    members.loc[0, ["start", "end"]] = closes.index[[100, 200]]
    result = rank(closes, universe={"members": members})
    assert list(labels(result)["SIM0000"].dropna().index) == list(closes.index[100:200:5])
    assert result.tables["members"][["members", "with_prices"]].iloc[-1].tolist() == [30, 29]


def test_the_most_liquid_are_those_of_the_last_quarter(bars):
    traded = bars.assign(value=bars["close"] * bars["volume"]).pivot(index="date", columns="ticker", values="value")
    samples = rank(bars, universe={"most_liquid": 8}).samples
    chosen = samples.loc[samples["end"] == traded.index[300], "ticker"]
    assert set(chosen) == set(traded.iloc[238:301].sum().nlargest(8).index)


def test_ties_share_their_quantiles(closes):
    flags = pd.DataFrame(np.arange(30) < 15, closes.columns).T.reindex([0] * 700).set_axis(closes.index).astype(int)
    result = rank(closes, extra={"own": flags.stack().rename("flag")}, signals=["own_flag"])
    earned = labels(result).iloc[1:]
    expected = (earned.iloc[:, :15].mean(axis=1) - earned.iloc[:, 15:].mean(axis=1)).mean()
    assert result.scores["spread"].item() == pytest.approx(expected)
    # Only the first books are bought, and then nothing changes.
    assert result.tables["dates"]["turnover"].iloc[5:].max() == 0


def month_of_one(bars):
    return -bars["adj_close"].pct_change(21)


def month_of_all(frames):
    return -frames["adj_close"].pct_change(21)


def test_own_signals_equal_the_built_in_one_and_are_not_new(closes):
    own = {"one": month_of_one, "all_at_once": {"function": month_of_all, "panel": True}}
    result, known = rank(closes, signals=own), rank(closes, signals=["reversal"])
    assert result.scores["rank_ic"].tolist() == pytest.approx([known.scores["rank_ic"].item()] * 2, abs=1e-5)
    assert result.tables["novelty"]["reversal_correlation"].tolist() == pytest.approx([1, 1], abs=1e-4)
    assert result.tables["novelty"]["rank_ic"].isna().all()


@pytest.mark.parametrize("panel", [False, True])
def test_an_own_feature_that_looks_ahead_is_refused(closes, panel):
    leak = {"function": lambda bars: bars["adj_close"] / bars["adj_close"].mean(), "panel": panel}
    with pytest.raises(UserError, match="looks ahead"):
        rank(closes, signals={"leak": leak})


def test_later_prices_members_and_delistings_change_no_earlier_prediction(bars):
    cut, tickers = bars["date"].unique()[560], bars["ticker"].unique()
    members = pd.DataFrame({"ticker": tickers, "start": bars["date"].min(), "end": pd.NaT})
    models = {
        "ridge": {"grid": {"alpha": [1, 1e5]}},
        "xgboost_regressor": {"params": {"n_estimators": 3}},
        "tree": DecisionTreeRegressor(max_depth=3),
    }

    def earlier(prices, members):
        splits, universe = {"test_start": "2018-10-01", "refit_days": 84}, {"members": members, "most_liquid": 25}
        made = rank(prices, features=["alpha158"], models=models, splits=splits, universe=universe).predictions
        return made.loc[made["end"] <= cut, ["features", "model", "ticker", "end", "score"]].reset_index(drop=True)

    changed, later, rng = bars.copy(), bars["date"] > cut, np.random.default_rng(1)
    changed.loc[later, ["open", "high", "low", "close", "adj_close"]] *= rng.uniform(0.9, 1.1, (later.sum(), 1))
    changed.loc[later, ["high", "volume"]] *= rng.integers(1, 3, (later.sum(), 2))
    changed = changed[~(later & changed["ticker"].isin(tickers[:4]))]
    others = members.assign(end=members["end"].mask(members.index % 7 == 5, cut + pd.Timedelta(days=1)))
    before = earlier(bars, members)
    assert before["model"].nunique() == 4
    pd.testing.assert_frame_equal(earlier(changed, others), before)


def test_a_low_adjusted_price_is_suspect(closes):
    # As if every stock had split or merged its way to $50, and the past had been adjusted for it.
    adjusted = 50 * closes / closes.iloc[-1]
    result = rank(adjusted, signals={"cheap": {"function": lambda frames: -frames["adj_close"], "panel": True}})
    assert result.scores[["p_adjusted", "spread_p_adjusted"]].max(axis=None) < 0.05
    assert result.verdict == "suspect"
    assert "later splits" in result.findings


def test_a_model_learns_a_planted_momentum():
    result = rank("simulated", features=[KNOWN], models=["ridge"], signals=[])
    assert result.verdict == "learnable"
    assert result.tables["novelty"]["momentum_correlation"].item() > 0.5


def test_too_large_a_study_is_refused(closes, monkeypatch):
    monkeypatch.setattr("learnable.tasks.ranking.samples.MAX_SAMPLES", 1000)
    with pytest.raises(UserError, match="limit of 1,000"):
        rank(closes)


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize(
    ("folder", "start", "dates", "ics"),
    [("us2017", "2012-01-01", 1454, [0.0710, 0.0430, 0.0036]), ("sp500", "2010-01-01", 1950, [0.0117, 0.0191, 0.0046])],
)
def test_reference_values_on_real_prices(folder, start, dates, ics):
    universe = {"members": SHARED / "sp500/members.csv"} if folder == "sp500" else {}
    result = rank(SHARED / folder / "prices.parquet", start=start, every=1, universe=universe)
    assert set(result.scores["n_dates"]) == {dates}
    assert result.scores["rank_ic"].tolist() == pytest.approx(ics, abs=0.002)
    if folder == "us2017":
        assert result.scores["verdict"].iloc[0] == "label only"
        assert "SURVIVORS" in result.findings
