import numpy as np
import pandas as pd
import pytest
from harness import SHARED, day_samples, needs_shared, quick, series

from learnable.core.errors import UserError

DAYS = pd.bdate_range("2020-01-01", periods=400)


def labelled(levels, **label):
    """{day: (label, days until it is settled)}, from log prices in percent. Sigma is 1% throughout."""
    close = 100 * np.exp(np.array(levels) / 100)
    bars = pd.DataFrame(dict.fromkeys(["open", "low", "close", "adj_close"], close))
    bars = bars.assign(high=close * np.exp(0.01 * np.sqrt(2)), date=DAYS[: len(close)], ticker="X")
    samples = day_samples(bars, False, label={"window": 2, **label}).table
    day, settled = (DAYS.get_indexer(samples[column]) for column in ("end", "label_end"))
    return dict(zip(day, zip(samples["label"], settled - day, strict=True), strict=True))


def test_a_return_must_pass_k_sigma_root_h():
    found = labelled([0, 0, 0, 0, 0, 1.1, 0.9, -2, 3, 2, 2], kind="return", horizon=4, k=0.5)
    # The threshold is 1%, and the paths end at 1.1, 0.9, -2, 3, 0.9 and 1.1.
    assert found == {1: (1, 4), 2: (0, 4), 3: (0, 4), 4: (1, 4), 5: (0, 4), 6: (1, 4)}


def test_the_first_barrier_settles_it_or_else_the_end_of_the_path():
    levels = [0, 0, 2.1, 0.9, 1.5, 1.4, 1.3, 1.2, 0.6, 0.25, 5, -5]
    # The barriers are at +2% and -1%. Days 8 to 10 reach one too, but lack some of their next four days.
    assert labelled(levels, kind="barrier", horizon=4, take_profit=1, stop_loss=0.5) == {
        1: (1, 1),
        2: (0, 1),
        3: (1, 4),  # neither, and ends at +0.3
        4: (0, 4),  # neither, and ends at -0.9
        5: (0, 4),
        6: (0, 3),  # stopped out, though it ends at +3.7
        7: (1, 3),  # takes profit, though it ends at -6.2
    }


def test_volatility_is_a_root_mean_square_against_its_usual_level():
    moves = [0, *[1, -1] * 130, 1.5, 0, -1.3, 0.2, 0.1, 2, 2]
    found = labelled(np.cumsum(moves), kind="volatility", horizon=2)
    # The usual level is 1, and the next two days give 1.06, 0.92, 0.93, 0.16, 1.42 and 2.
    assert [found[day] for day in range(260, 266)] == [(1, 2), (0, 2), (0, 2), (0, 2), (1, 2), (1, 2)]
    assert (min(found), max(found)) == (253, 265)


def test_the_usual_volatility_is_the_median_of_the_252_days_to_today():
    moves = np.random.default_rng(0).normal(size=400) * np.linspace(1, 2, 400)
    size = {day: np.sqrt(np.mean(moves[day - 4 : day + 1] ** 2)) for day in range(5, 400)}
    usual = {day: np.median([size[day - back] for back in range(252)]) for day in range(256, 395)}
    expected = {day: (int(size[day + 5] > level), 5) for day, level in usual.items()}
    assert labelled(moves.cumsum(), kind="volatility", horizon=5) == expected


def higher(bars, days):
    later = bars["adj_close"].shift(-days)
    return (later > bars["adj_close"]).astype(float).where(later.notna())


def test_an_own_label_may_look_as_far_as_its_horizon_and_no_further():
    prices = series()
    result = quick(prices, label={"function": higher, "horizon": 3, "params": {"days": 3}})
    close = prices["adj_close"].to_numpy()
    assert result.samples["label"].tolist() == (close[66:] > close[63:-3]).tolist()
    assert result.samples["label_end"].tolist() == prices["date"][66:].tolist()
    assert "judged as a forecast of returns" in result.findings and "backtest" not in result.tables
    with pytest.raises(UserError, match=r"label.*ACME.* looks .*ahead"):
        quick(prices, label={"function": higher, "horizon": 3, "params": {"days": 4}})


def test_an_own_label_is_0_1_or_null():
    with pytest.raises(UserError, match=r"it gives 2 on .*A label is 0, 1 or null"):
        quick(series(), label={"function": lambda bars: 2 * higher(bars, 1), "horizon": 1})


def test_too_few_independent_periods_is_said():
    # 500 days, less 63 of warm-up and 21 with no label, leave 125 to test.
    result = quick(series(), label={"horizon": 21})
    assert result.verdict == "not shown"
    assert "these 125 test days hold 5 independent periods, and a test needs 10" in result.findings


def spy(**keys):
    return quick(str(SHARED / "ohlc/SPY.csv"), start="2014-10-01", end="2022-09-30", **keys)


@needs_shared
@pytest.mark.parametrize(("horizon", "ones"), [(1, 990), (5, 1148), (21, 1286)])
def test_spys_return_labels(horizon, ones):
    samples = spy(label={"horizon": horizon}, features=[], signals=["reversal"]).samples
    assert (len(samples), samples["label"].sum()) == (2015, ones)


@needs_shared
def test_spys_barrier_labels():
    samples = spy(label={"kind": "barrier"}, features=[], signals=["reversal"]).samples
    assert (len(samples), samples["label"].sum()) == (2015, 1247)
    assert (samples["next_return"].abs() < samples["sigma"] * np.sqrt(10)).sum() == 790
    days = pd.DatetimeIndex(pd.read_csv(SHARED / "ohlc/SPY.csv")["Date"])
    held = days.get_indexer(samples["label_end"]) - days.get_indexer(samples["end"])
    assert held.mean() == pytest.approx(7.19, abs=0.005)


@needs_shared
def test_spys_volatility_labels():
    result = spy(label={"kind": "volatility"})
    assert (len(result.samples), result.samples["label"].sum(), len(result.predictions)) == (2015, 1053, 605)
    same_as_now = result.scores["balanced_accuracy"] - result.scores["lead"]
    assert same_as_now.item() == pytest.approx(0.784, abs=0.0005)


@needs_shared
def test_spys_clustering_beats_its_placebo_but_not_same_as_now():
    result = quick(str(SHARED / "ohlc/SPY.csv"), label={"kind": "volatility"})
    assert [(check.name, check.passed) for check in result.checks[-2:]] == [
        ("Beats its placebo", True),
        ('Beats "same as now"', False),
    ]
    assert result.verdict == "label only"
