import numpy as np
import pandas as pd
import pytest
from harness import market
from hypothesis import given, settings
from hypothesis import strategies as st

from learnable.core.errors import UserError
from learnable.data.panels import to_panel
from learnable.splits.inner import tuning_splits
from learnable.splits.matching import closest_pairs, matched
from learnable.splits.series import holdout, walk_forward
from learnable.splits.tickers import new_tickers, random_rows, unseen
from learnable.tasks.charts.classes import size_classes
from learnable.tasks.charts.samples import make_samples


def chart_samples(length=100, shift=50, tickers=30, days=750):
    prices, caps = market(tickers, days)
    return make_samples(to_panel(prices), size_classes(caps, 3000, 3), length, shift).table


def daily_samples(count, horizon=1):
    days = pd.bdate_range("2010-01-04", periods=count + horizon)
    return pd.DataFrame(
        {"ticker": "X", "label": np.arange(count) % 2, "end": days[:count], "label_end": days[horizon:]}
    )


def days_of(rows):
    return {day for span in set(zip(rows["start"], rows["end"], strict=True)) for day in pd.date_range(*span)}


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(10, 60), st.integers(7, 70), st.integers(2, 5), st.integers(1, 4), st.integers(0, 99))
def test_no_unseen_fold_shares_a_ticker_or_a_day(length, shift, ticker_folds, date_folds, seed):
    samples = chart_samples(length, shift, days=400)
    folds = unseen(samples, ticker_folds, 0.6, date_folds, seed)
    for fold in folds + matched(samples, ticker_folds, 0.6, date_folds, 0.5, seed):
        train, test = samples.iloc[fold.train], samples.iloc[fold.test]
        assert set(train["ticker"]).isdisjoint(test["ticker"])
        assert days_of(train).isdisjoint(days_of(test))
        assert train["end"].max() < test["start"].min()
    tested = np.concatenate([fold.test for fold in folds])
    assert len(set(tested)) == len(tested)
    assert set(samples["ticker"][tested]) == set(samples["ticker"])


def test_unseen_has_the_folds_in_its_docstring():
    samples = chart_samples()
    spans = {
        tuple(tuple(np.unique(samples["period"][part])) for part in fold) for fold in unseen(samples, 4, 0.6, 2, 0)
    }
    assert spans == {((0, 1, 2, 3, 4), (6, 7, 8, 9)), (tuple(range(9)), (10, 11, 12, 13))}


def test_in_period_protocols():
    samples = chart_samples()
    (fold,) = random_rows(samples, 0.25, 0)
    assert (len(fold.test), sorted([*fold.train, *fold.test])) == (70, list(range(280)))
    folds = new_tickers(samples, 4, 0)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(280))
    assert all(set(samples["ticker"][f.train]).isdisjoint(samples["ticker"][f.test]) for f in folds)


def test_matched_classes_have_the_same_prices_on_each_date():
    samples = chart_samples(tickers=300)
    folds = matched(samples, 4, 0.6, 2, 0.05, 0)
    assert len(folds) == 8
    for part in (part for fold in folds for part in fold):
        for _, rows in samples.iloc[part].groupby("period"):
            small, large = (np.sort(rows["price"][rows["label"] == label]) for label in (0, 1))
            assert len(small) == len(large)
            assert np.abs(np.log(large / small)).max() <= np.log(1.05)


def test_the_closest_pair_goes_first():
    values, labels = np.array([1.0, 1.4, 1.5, 2.2, 9.0, 1.1]), np.array([0, 1, 0, 1, 1, 0])
    assert closest_pairs(values, labels, 0.5).tolist() == [1, 2]
    assert closest_pairs(values, labels, 1.15).tolist() == [1, 2, 3, 5]


def test_holdout_and_its_tuning_splits_leave_a_gap():
    (fold,) = holdout(daily_samples(10), 0.3, 1)
    assert (fold.train.tolist(), fold.test.tolist()) == ([0, 1, 2, 3, 4, 5], [7, 8, 9])
    splits = tuning_splits(daily_samples(1409), 20, 1)
    assert len(splits) == 20
    assert {split.test[0] - split.train[-1] for split in splits} == {2}


def test_no_training_label_reaches_the_first_test_day():
    samples = daily_samples(300, horizon=5)
    for folds in (holdout(samples, 0.3, 1), walk_forward(samples, 0.3, 1, 30), tuning_splits(samples, 3, 1)):
        assert {fold.test[0] - fold.train[-1] for fold in folds} == {6}


def test_too_few_rows_name_the_key():
    with pytest.raises(UserError, match=r"splits\.cv_splits: 60 training days are too few"):
        tuning_splits(daily_samples(60), 20, 1)
    with pytest.raises(UserError, match=r"splits\.ticker_folds: 4 folds need 4 tickers"):
        new_tickers(chart_samples(tickers=6), 4, 0)
    with pytest.raises(UserError, match=r"Raise windows\.history"):
        unseen(chart_samples(days=150), 4, 0.6, 2, 0)
