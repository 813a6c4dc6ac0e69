"""What `evaluate` counts as a try."""

from pathlib import Path

import pandas as pd
import pytest
from harness import market, quick, series
from markets import series_market
from sklearn.linear_model import LogisticRegression

from learnable import evaluate
from learnable.study.ledger import read_tries

BARS = series(400)


def momentum(bars):
    return bars["close"].pct_change(3)


def tries(prices=BARS, **keys):
    return quick(prices, **keys).scores["tries"].item()


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    path = tmp_path_factory.mktemp("first") / "tries.csv"
    assert tries(tries=path) == 1
    return path.read_bytes()


NEW = {
    "feature": {"features": [momentum]},
    "feature's setting": {"technical": {"lags": [0]}},
    "selector": {"selectors": ["pca_2"]},
    "model": {"models": {"linear_svm": {"grid": {"C": [1], "penalty": ["l2"]}}}},
    "parameter": {"models": {"logistic": {"grid": {"C": [2]}}}},
    "label": {"label": {"k": 0.126}},
    "seed": {"seed": 1},
    "start": {"start": "2018-11-01"},
    "end": {"end": "2019-12-01"},
    "protocol": {"protocols": ["walk_forward"]},
    "more days": {"prices": BARS[:-3]},
}
SAME = {
    "rerun": {},
    "plots": {"plots": {"dpi": 99}},
    "statistics": {"statistics": {"alpha": 0.01, "resamples": 300}},
    "backtest": {"backtest": {"cost_bps": 1, "fill": "close"}},
    "a default spelled out": {"label": {"k": 0.125}, "models": {"logistic": {"grid": {"C": [1.0]}}}},
    "ticker's name": {"prices": BARS.assign(ticker="OTHER")},
    "adjustment": {"prices": BARS.assign(adj_close=BARS["adj_close"] * 0.97)},
}


@pytest.mark.parametrize("change", [*NEW, *SAME])
def test_what_is_a_new_try(first, change):
    Path("tries.csv").write_bytes(first)
    assert tries(**(NEW | SAME)[change]) == len(read_tries(Path("tries.csv"))) == 1 + (change in NEW)


def test_own_code_counts_by_what_it_does_and_not_by_its_name():
    assert tries(features={"idea": momentum}) == tries(features={"renamed": momentum}) == 1
    assert tries(features={"idea": lambda bars: bars["close"].pct_change(4)}) == 2
    assert tries(models={"mine": LogisticRegression()}) == tries(models={"yours": LogisticRegression()}) == 3
    assert tries(models={"mine": LogisticRegression(C=0.001)}) == 4


def test_other_data_and_other_days_start_afresh_and_a_renamed_series_does_not(first):
    Path("tries.csv").write_bytes(first)
    assert tries(series(400, seed=1)) == 1
    assert tries(end="2019-07-01") == 1
    assert tries(BARS.assign(ticker="OTHER"), seed=1) == 2


def test_no_record_is_kept_on_request():
    assert tries(tries=None) == tries(tries=None, seed=1) == 1
    assert list(Path().iterdir()) == []


@pytest.mark.slow
def test_deleted_tries_can_take_a_verdict_away():
    prices = series_market("autocorrelated", 0)
    keys = {"technical": {"lags": [0], "periods": [5]}}
    alone = quick(prices, tries=None, **keys).scores.iloc[0]
    keys["statistics"] = {"resamples": 200, "alpha": 2 * max(alone["p_adjusted"], alone["spread_p_adjusted"])}
    assert quick(prices, **keys).verdict == "learnable"
    for seed in (1, 2):
        quick(prices, seed=seed, **keys)
    result = quick(prices, **keys)
    assert result.verdict != "learnable"
    assert result.scores["p_adjusted"].item() == pytest.approx(3 * alone["p_value"])
    assert result.scores["spread_p_adjusted"].item() == pytest.approx(3 * alone["spread_p_value"])
    assert "allows for 3 tries" in result.findings


def test_charts_count_later_dates_only():
    prices, caps = market()
    keys = {"task": "charts", "labels": caps, "windows": {"history": 280, "length": 40, "shift": 20}, "sweep": []}
    keys |= {"baselines": [], "models": {"xgboost": {"params": {"n_estimators": 2}}}, "protocols": ["random", "unseen"]}
    scores = pd.concat(evaluate(prices, features=[name], **keys).scores for name in ("complex_5", "raw"))
    assert scores.groupby("protocol")["tries"].agg(list).to_dict() == {"random": [1, 1], "unseen": [1, 2]}
    assert [one.protocol for one in read_tries(Path("tries.csv"))] == ["unseen"] * 2
