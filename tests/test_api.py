"""`learnable.evaluate` and its result."""

import copy
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from harness import market, series
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression

from learnable import UserError, evaluate

QUICK = {
    "selectors": ["all"],
    "models": {"linear_svm": {"grid": {"C": [1], "penalty": ["l2"]}}},
    "splits": {"cv_splits": 2},
    "screening": {"adf_level": None, "vif_limit": None},
    "plots": {"dpi": 50},
}
CHARTS = {
    "task": "charts",
    "windows": {"history": 280, "length": 40, "shift": 20},
    "features": ["complex_5"],
    "baselines": [],
    "sweep": [],
    "models": {"xgboost": {"params": {"n_estimators": 5, "max_depth": 3}}},
    "protocols": ["unseen"],
}
LONG = market(2, 300)[0].astype({"ticker": str})
BARS = series(300).drop(columns="ticker").set_index("date")


def quick(prices=BARS, **keys):
    return evaluate(prices, **QUICK | keys)


def momentum(bars, days=3):
    return bars["close"].pct_change(days)


@pytest.fixture(scope="module")
def of_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("prices") / "prices.parquet"
    LONG.to_parquet(path)
    return quick(path, tries=None)


BY_FIELD = LONG.pivot(index="date", columns="ticker").rename(
    columns=lambda name: name.replace("_", " ").title(), level=0
)
LAYOUTS = {
    "long": LONG,
    "dates as the index": LONG.set_index("date"),
    "an unnamed index": LONG.set_index("date").rename_axis(None),
    "dates as text": LONG.astype({"date": str}),
    "yfinance": BY_FIELD.rename_axis(index="Date", columns=["Price", "Ticker"]),
    "yfinance by ticker": BY_FIELD.swaplevel(axis=1).sort_index(axis=1),
    "date and ticker": LONG.set_index(["date", "ticker"]),
    "unnamed ticker and date": LONG.set_index(["ticker", "date"]).rename_axis([None, None]),
    "dict": {ticker: bars.drop(columns="ticker").set_index("date") for ticker, bars in LONG.groupby("ticker")},
    "New York": LONG.set_index("date").tz_localize("America/New_York"),
    "Tokyo": LONG.set_index("date").tz_localize("Asia/Tokyo"),
    "newest first": LONG[::-1],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_frame_gives_the_scores_of_the_file_and_is_left_alone(of_file, layout):
    given = copy.deepcopy(LAYOUTS[layout])
    result = quick(given, tries=None)
    pd.testing.assert_frame_equal(result.scores, of_file.scores)
    pd.testing.assert_frame_equal(result.samples, of_file.samples, check_dtype=False)
    pd.testing.assert_frame_equal(*(pd.concat(x) if layout == "dict" else x for x in (given, LAYOUTS[layout])))


def test_wide_closes_and_a_frame_of_labels_give_the_scores_of_the_files(tmp_path):
    prices, caps = (table.assign(ticker=table["ticker"].str.replace("SIM", "S")) for table in market())
    prices.to_parquet(tmp_path / "prices.parquet")
    caps.to_csv(tmp_path / "caps.csv", index=False)
    expected = evaluate(tmp_path / "prices.parquet", labels=tmp_path / "caps.csv", **CHARTS).scores
    wide = prices.pivot(index="date", columns="ticker", values="adj_close")
    for labels in (caps, caps.set_index("ticker")["market_cap"]):
        pd.testing.assert_frame_equal(evaluate(wide, labels=labels, **CHARTS).scores, expected)


BAD = {
    "no rows": (BARS[:0], "the frame|no row"),
    "nothing": (pd.DataFrame(), "the frame"),
    "no dates": (BARS.reset_index(drop=True), "the frame.*date"),
    "words": (BARS.assign(close="high"), "the frame.*close"),
    "hourly": (BARS.set_axis(pd.date_range("2020-01-01", periods=300, freq="h")), "the frame.*da(il)?y"),
    "too short": (BARS[:30], "no usable day"),
    "an array": (BARS.to_numpy(), "^prices"),
    "a dict of lists": ({"A": [1, 2]}, "^prices"),
    "an empty dict": ({}, "^prices"),
}


@pytest.mark.parametrize("fault", BAD)
def test_bad_prices_are_refused(fault):
    prices, message = BAD[fault]
    with pytest.raises(UserError, match=message):
        quick(prices)


def test_an_impossible_price_in_a_frame_is_dropped():
    bars, day = BARS.copy(), BARS.index[200]
    bars.loc[day, ["close", "adj_close"]] = -1
    days = set(quick(bars).samples["end"])
    assert (BARS.index[198] in days, day in days) == (True, False)


def test_a_bad_keyword_is_named_as_it_was_typed():
    with pytest.raises(UserError, match=r"^lable: unknown key\. Did you mean 'label'"):
        quick(lable={"k": 0})


def scores_by(result, part):
    return {name: rows["score"].tolist() for name, rows in result.predictions.groupby(part)}


def test_functions_lambdas_and_partials():
    lambdas = [lambda bars: momentum(bars), lambda bars: momentum(bars, 5)]
    listed = scores_by(quick(features=[momentum, partial(momentum, days=5), *lambdas]), "features")
    named = {"three": momentum, "five": {"function": momentum, "params": {"days": 5}}}
    named = scores_by(quick(features=named), "features")
    # `momentum` is built in, so a function that is named after itself gets a prefix.
    assert listed["own_momentum"] == listed["lambda"] == named["three"]
    assert listed["own_momentum-2"] == listed["lambda-2"] == named["five"] != named["three"]


def test_a_name_of_the_users_hides_a_built_in_one():
    hiding, apart = (scores_by(quick(features={name: momentum}), "features")[name] for name in ("technical", "mine"))
    assert hiding == apart != scores_by(quick(), "features")["technical"]


def test_estimator_objects_are_used_as_given_and_stay_unfitted():
    model, selector = LogisticRegression(C=0.01), SelectKBest(k=2)
    given = scores_by(quick(models=[model], selectors=[selector]), "model")
    models = {
        "same": {"estimator": LogisticRegression, "params": {"C": 0.01}},
        "tuned": {"estimator": LogisticRegression(), "grid": {"C": [0.01]}},
        "other": LogisticRegression(),
    }
    named = scores_by(quick(models=models, selectors={"two": selector}), "model")
    assert given["LogisticRegression"] == named["same"] == named["tuned"] != named["other"]
    assert not hasattr(model, "coef_")
    assert not hasattr(selector, "scores_")


def test_a_function_that_looks_ahead_is_refused():
    with pytest.raises(UserError, match=r"features\.peek, for SERIES: the column 'close' looks ahead"):
        quick(features={"peek": lambda bars: bars["close"].shift(-1)})


def test_the_tables_of_a_result_agree(of_file):
    samples, predictions, scores = of_file.samples, of_file.predictions, of_file.scores.set_index("ticker")
    # Of 300 days, 63 are warm-up and the last has no label. The last 30% of the rest are tested.
    assert samples["ticker"].value_counts().to_dict() == {"SIM0000": 236, "SIM0001": 236}
    assert scores["n_test"].to_dict() == {"SIM0000": 71, "SIM0001": 71}
    variants = predictions[["features", "selector", "model", "protocol"]].drop_duplicates()
    assert variants.to_numpy().tolist() == [["technical", "all", "linear_svm", "holdout"]]
    right = predictions["predicted"] == samples["label"].to_numpy()[predictions["sample"]]
    np.testing.assert_allclose(scores["accuracy"], right.groupby(predictions["ticker"]).mean())


def test_a_result_shows_its_verdict(of_file):
    assert of_file.verdict == "not shown"
    for text in (of_file.findings, repr(of_file), of_file._repr_html_()):
        assert "not shown" in text.lower()


def test_the_card_and_the_report_escape_users_text(tmp_path):
    (tmp_path / "<i>").mkdir()
    BARS.to_csv(tmp_path / "<i>/ACME.csv")
    result = quick(tmp_path / "<i>/ACME.csv", features=[momentum])
    page = result.report(tmp_path / "new/idea.html").read_text()
    for html in (result._repr_html_(), page):
        assert "&lt;i&gt;/ACME.csv" in html
        assert "<i>/ACME" not in html
        assert "momentum" in html
    assert "data:image/" in page
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["idea.html"]


def test_importing_the_package_imports_no_pandas():
    code = "import sys, learnable; print(sorted({'learnable', 'numpy', 'pandas', 'sklearn'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "['learnable']\n"
