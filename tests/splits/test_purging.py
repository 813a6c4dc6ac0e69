"""No training label is made from a day of a test period."""

import numpy as np
import pandas as pd
import pytest
from harness import day_samples, market, quick, series

from learnable.splits.combinatorial import cpcv
from learnable.splits.series import holdout, walk_forward
from learnable.tasks.direction import fitting

KINDS = ["return", "barrier", "volatility", "own"]


def higher(bars, days):
    later = bars["adj_close"].shift(-days)
    return (later > bars["adj_close"]).astype(float).where(later.notna())


def label_of(kind, horizon):
    own = {"function": higher, "params": {"days": horizon}} if kind == "own" else {}
    return {"kind": kind, "horizon": horizon, **own}


def samples_of(prices, kind, horizon):
    return day_samples(prices, False, label=label_of(kind, horizon)).table


def days_used(rows):
    """Every calendar day from a row's own to the one that settles its label."""
    first, last = (rows[column].to_numpy("datetime64[D]").astype(int) for column in ("end", "label_end"))
    return {day for start, stop in zip(first, last, strict=True) for day in range(start, stop + 1)}


def assert_apart(train, test, forward):
    assert len(train) and len(test)
    assert days_used(train).isdisjoint(days_used(test))
    assert not forward or train["label_end"].max() < test["end"].min()


@pytest.mark.parametrize("horizon", [1, 2, 10, 40])
@pytest.mark.parametrize("kind", KINDS)
def test_no_training_label_reaches_a_test_period(kind, horizon):
    rng = np.random.default_rng([KINDS.index(kind), horizon])
    prices = market(2, 1000, rng.integers(1000))[0]
    # Each series has holidays of its own.
    samples = samples_of(prices[rng.random(len(prices)) > 0.03], kind, horizon)
    assert samples["ticker"].nunique() == 2
    for _ in range(3):
        share, gap, refit = rng.uniform(0.1, 0.4), rng.integers(1, 4), rng.integers(30, 200)
        forward = holdout(samples, share, gap) + walk_forward(samples, share, gap, refit)
        combined = cpcv(samples, rng.integers(4, 7), rng.integers(1, 3), rng.integers(0, 3))
        for folds in (forward, combined):
            for fold in folds:
                assert samples["ticker"].iloc[np.concatenate(fold)].nunique() == 1
                assert_apart(samples.iloc[fold.train], samples.iloc[fold.test], folds is forward)


@pytest.mark.parametrize("kind", ["return", "barrier", "volatility"])
def test_a_label_is_settled_by_its_label_end(kind):
    """Purging trusts `label_end`, so other prices after it must change nothing."""
    prices, fields = series(), ["open", "high", "low", "close", "adj_close"]
    before = samples_of(prices, kind, 10).set_index("end")
    for cut in range(350, 470, 30):
        for factor in (0.5, 2):
            moved = prices.copy()
            moved.loc[cut + 1 :, fields] *= factor
            after = samples_of(moved, kind, 10).set_index("end")
            settled = before.index[before["label_end"] <= prices["date"][cut]]
            pd.testing.assert_series_equal(after["label"][settled], before["label"][settled])


@pytest.mark.parametrize(("kind", "horizon"), [("return", 21), ("barrier", 10), ("volatility", 5), ("own", 2)])
def test_a_study_purges_its_fits_its_tuning_and_its_selectors_splits(monkeypatch, kind, horizon):
    seen, prepare = [], fitting.prepare

    def recorded(features, labels, fold, tuning, inner_splits, spec):
        if spec.screened:
            # A placebo has samples of its own, and is not tuned.
            assert not tuning
            return prepare(features, labels, fold, tuning, inner_splits, spec)
        train, test = (features.index[part] for part in fold)
        seen.append((train, test, False))
        assert tuning
        seen.extend((train[fit], train[scored], True) for fit, scored in tuning + inner_splits(fold.train, 3))
        return prepare(features, labels, fold, tuning, inner_splits, spec)

    monkeypatch.setattr(fitting, "prepare", recorded)
    splits = {"cv_splits": 3, "refit_days": 100, "groups": 3, "test_groups": 1}
    protocols = ["holdout", "walk_forward", "cpcv"]
    result = quick(series(650), label=label_of(kind, horizon), protocols=protocols, splits=splits)
    samples, fits = result.samples, result.predictions.groupby(["protocol", "fold"]).ngroups
    assert sum(not is_inner for *_, is_inner in seen) == fits == 1 + 2 + 3
    for train, test, is_inner in seen:
        assert_apart(samples.loc[train], samples.loc[test], forward=is_inner)


def test_no_more_is_purged_than_must_be():
    days = pd.bdate_range("2020-01-01", periods=33)
    samples = pd.DataFrame({"ticker": "X", "label": np.arange(30) % 2, "end": days[:30], "label_end": days[3:]})
    # Day 6's label is settled on day 9. Day 19's is settled on day 22, and two days of embargo follow.
    train, test = cpcv(samples, groups=3, test_groups=1, embargo=2)[1]
    assert (list(train), list(test)) == ([*range(7), *range(25, 30)], [*range(10, 20)])
    folds = walk_forward(samples, test_share=1 / 3, gap=1, refit_days=5)
    assert [(list(train), test[0]) for train, test in folds] == [([*range(17)], 20), ([*range(22)], 25)]
