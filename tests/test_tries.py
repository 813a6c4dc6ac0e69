"""What `evaluate` counts as a try."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from calibration import noise
from harness import ROOT, market, quick, series
from markets import series_market
from series_traps import faint
from sklearn.linear_model import LogisticRegression

from learnable import UserError, audit, evaluate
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
    keys["statistics"] = {"resamples": 200, "alpha": 2 * alone["alpha_gross_p_adjusted"]}
    assert quick(prices, **keys).verdict == "learnable"
    for seed in (1, 2):
        quick(prices, **keys | {"features": [partial(noise, seed=seed)]})
    result = quick(prices, **keys)
    assert result.verdict != "learnable"
    for name in ("", "spread_", "alpha_gross_"):
        assert result.scores[f"{name}p_adjusted"].item() / alone[f"{name}p_value"] == pytest.approx(3, rel=0.02)
    assert "allowing for 3 tries" in result.findings


def test_charts_count_later_dates_only():
    prices, caps = market()
    keys = {"task": "charts", "labels": caps, "windows": {"history": 280, "length": 40, "shift": 20}, "sweep": []}
    keys |= {"baselines": [], "models": {"xgboost": {"params": {"n_estimators": 2}}}, "protocols": ["random", "unseen"]}
    scores = pd.concat(evaluate(prices, features=[name], **keys).scores for name in ("complex_5", "raw"))
    assert scores.groupby("protocol")["tries"].agg(list).to_dict() == {"random": [1, 1], "unseen": [1, 2]}
    assert [one.protocol for one in read_tries(Path("tries.csv"))] == ["unseen"] * 2


def walk():
    closes = 100 * np.exp(np.random.default_rng(0).normal(0, 0.01, 400).cumsum())
    return pd.DataFrame({"close": closes.round(2)}, pd.bdate_range("2020", periods=400, name="date"))


def test_a_record_in_format_1_opens_whole_and_its_tries_still_count():
    """The first release with a record wrote this one, for the three known signals on these prices."""
    before = (ROOT / "tests/stored/tries-format-1.csv").read_text()
    Path("tries.csv").write_text(before)
    held = read_tries(Path("tries.csv"))
    assert evaluate(walk(), features=[], signals=["reversal"]).scores["tries"].item() == 3
    assert Path("tries.csv").read_text() == before
    row = evaluate(walk(), features=[], signals=[momentum]).scores.iloc[0]
    assert row["tries"] == 4
    assert Path("tries.csv").read_text().splitlines()[1:4] == before.splitlines()[1:]
    *kept, added = read_tries(Path("tries.csv"))
    assert kept == held and "alpha_gross:" in added.sketches


def test_near_copies_cost_as_little_in_turn_as_in_one_call():
    market = faint(0, 0.09)
    noise = np.random.default_rng(1).normal(0, 0.1, (len(market["scores"]), 8))
    copies = pd.DataFrame(noise, market["scores"].index).add(market["scores"], axis=0).add_prefix("score")
    together = audit(copies, market["prices"], tries=None).scores.set_index("features")
    best = together["alpha_gross_p_value"].idxmin()
    for name in [*copies.columns.drop(best), best]:
        last = audit(copies[name], market["prices"]).scores.iloc[0]
    assert last["tries"] == 8
    assert last["alpha_gross_p_adjusted"] == pytest.approx(together.loc[best, "alpha_gross_p_adjusted"], rel=0.1)
    assert last["alpha_gross_p_adjusted"] < 2.5 * last["alpha_gross_p_value"]


def test_audits_and_studies_share_the_record_and_the_option():
    prices = walk()
    calls = np.sign(momentum(prices)).rename("score")
    sizes = np.random.default_rng(0).uniform(1, 1.01, 400)
    runs = [partial(audit, calls, prices), partial(evaluate, prices, features=[], signals=["reversal"])]
    assert [run().scores["tries"].item() for run in [*runs, *runs]] == [1, 2, 2, 2]
    for run in runs:
        assert [run(tries=given).scores["tries"].item() for given in (10, None, "other.csv")][:2] == [12, 1]
        with pytest.raises(UserError, match=r"tries.*cannot be -1"):
            run(tries=-1)
    assert len(read_tries(Path("other.csv"))) == 2
    # The same calls in other sizes are another trade.
    assert audit(calls * sizes, prices).scores["tries"].item() == 3
