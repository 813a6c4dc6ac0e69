import numpy as np
import pandas as pd
import pytest

from learnable.core.panel import Panel
from learnable.features.alpha158 import alpha158

DAYS, WINDOWS, TINY = 130, (5, 10, 20, 30, 60), 1e-12
TICKERS = ["plain", "late", "gaps", "halted", "cents", "split", "closes_only"]


@pytest.fixture(scope="module")
def fields():
    rng, shape = np.random.default_rng(0), (DAYS, len(TICKERS))
    close = 80 * np.exp(rng.normal(0, 0.02, shape).cumsum(axis=0))
    open_ = close * np.exp(rng.normal(0, 0.01, shape))
    high = np.maximum(open_, close) * (1 + rng.uniform(0, 0.01, shape))
    low = np.minimum(open_, close) * (1 - rng.uniform(0, 0.01, shape))
    volume, factor = rng.integers(10**5, 10**6, shape).astype(float), np.ones(shape)
    volume[[20, *range(70, 82)], 3], factor[:, 3], factor[:90, 5] = 0, 0.7, 0.5
    for values in (open_, high, low, close):
        values[70:82, 3] = close[69, 3]
        values[:, 4] = (values[:, 4] / 300).round(2)
        values[:, 5] /= factor[:, 5]
    fields = {"open": open_, "high": high, "low": low, "close": close, "volume": volume, "adj_close": close * factor}
    for name, values in fields.items():
        values[:50, 1] = values[[30, 64, 65, *range(90, 97)], 2] = np.nan
        if "close" not in name:
            values[:, 6] = np.nan
    return fields


def computed(fields):
    days, tickers = fields["adj_close"].shape
    day, place = np.nonzero(~np.isnan(fields["adj_close"]))
    panel = Panel(
        pd.bdate_range("2020-01-01", periods=days), pd.Index(TICKERS[:tickers]), fields, ~np.isnan(fields["adj_close"])
    )
    return alpha158(panel, day, place).set_axis(pd.MultiIndex.from_arrays([panel.tickers[place], day]))


def known(bars):
    """One ticker's, by the published formulas. A window skips missing days."""
    factor = bars["adj_close"] / bars["close"]
    open_, high, low, close = (bars[name] * factor for name in ("open", "high", "low", "close"))
    volume, columns = bars["volume"] / factor, {}
    candle = {
        "KMID": close - open_,
        "KUP": high - np.maximum(open_, close),
        "KLOW": np.minimum(open_, close) - low,
        "KSFT": 2 * close - high - low,
    }
    for name, part in candle.items():
        columns |= {name: part / open_, f"{name}2": part / (high - low + TINY)}
    columns |= {"KLEN": (high - low) / open_, "OPEN0": open_ / close, "HIGH0": high / close, "LOW0": low / close}
    for days in WINDOWS:
        columns |= {f"{name}{days}": values for name, values in known_over(days, high, low, close, volume).items()}
    return pd.DataFrame(columns)[close.notna()]


def known_over(days, high, low, close, volume):
    def last(values):
        return values.replace(np.inf, np.nan).rolling(days, min_periods=1)

    def std(values):
        # pandas's own keeps a trace of the values that have left the window.
        return last(values).apply(lambda x: np.nanstd(x, ddof=1) if np.isfinite(x).sum() > 1 else np.nan, raw=True)

    def correlation(first, second):
        first, second = first + 0 * second, second + 0 * first
        return last(first).corr(second).where((std(first) > 2e-5) & (std(second) > 2e-5))

    def place_of(values):
        return last(values).apply(lambda x: np.nanargmax(x) + 1 + days - len(x), raw=True) / days

    time, growth, count = close.index.to_series() + 0 * close, close / close.shift(), last(close).count()
    slope, weighted = last(close).cov(time) / last(time).var(), (growth - 1).abs() * volume
    top, bottom = last(high).max(), last(low).min()
    up, down = last(growth > 1).sum() / count, last(growth < 1).sum() / count
    columns = {
        "ROC": close.shift(days) / close,
        "MA": last(close).mean() / close,
        "STD": std(close) / close,
        "BETA": slope / close,
        "RSQR": correlation(close, time) ** 2,
        "RESI": (close - last(close).mean() - slope * (time - last(time).mean())) / close,
        "MAX": top / close,
        "MIN": bottom / close,
        "QTLU": last(close).quantile(0.8) / close,
        "QTLD": last(close).quantile(0.2) / close,
        "RANK": last(close).rank(pct=True),
        "RSV": (close - bottom) / (top - bottom + TINY),
        "IMAX": place_of(high),
        "IMIN": place_of(-low),
        "CORR": correlation(close, np.log1p(volume)),
        "CORD": correlation(growth, np.log1p(volume / volume.shift())),
        "CNTP": up,
        "CNTN": down,
        "CNTD": up - down,
        "VMA": last(volume).mean() / (volume + TINY),
        "VSTD": std(volume) / (volume + TINY),
        "WVMA": std(weighted) / (last(weighted).mean() + TINY),
    }
    columns["IMXD"] = columns["IMAX"] - columns["IMIN"]
    for prefix, change in {"": close.diff(), "V": volume.diff()}.items():
        parts = {"SUMP": change.clip(lower=0), "SUMN": (-change).clip(lower=0), "SUMD": change}
        columns |= {prefix + name: last(part).sum() / (last(change.abs()).sum() + TINY) for name, part in parts.items()}
    return columns


@pytest.mark.parametrize("ticker", TICKERS)
def test_every_column_follows_its_formula(fields, ticker):
    expected = known(pd.DataFrame({name: values[:, TICKERS.index(ticker)] for name, values in fields.items()}))
    assert expected.shape[1] == 157
    table = computed(fields).loc[ticker]
    pd.testing.assert_frame_equal(table, expected, check_like=True, check_dtype=False, rtol=1e-6, atol=1e-6)


def test_a_bar_without_a_range_has_no_shape_however_it_is_adjusted():
    rng = np.random.default_rng(0)
    close, adjusted = rng.uniform(10, 5000, (2, DAYS, 1)).round(2)
    table = computed(dict.fromkeys(["open", "high", "low", "close"], close) | {"adj_close": adjusted})
    assert (table.filter(regex="^K") == 0).all(axis=None)


def test_closes_alone_give_the_columns_that_need_no_more(fields):
    table = computed({"adj_close": fields["adj_close"]})
    families = ["ROC", "MA", "STD", "BETA", "RSQR", "RESI", "QTLU", "QTLD", "RANK"]
    families += [stem + side for stem in ("CNT", "SUM") for side in "PND"]
    assert list(table) == [f"{family}{days}" for family in families for days in WINDOWS]
    pd.testing.assert_frame_equal(table, computed(fields)[table.columns])


@pytest.mark.parametrize("days", [1, 51, 75, 100])
def test_later_days_change_nothing(fields, days):
    early = computed({name: values[:days] for name, values in fields.items()})
    pd.testing.assert_frame_equal(early, computed(fields).loc[early.index], rtol=1e-6, atol=1e-9)


def test_the_oldest_of_equal_highs_counts():
    close = np.random.default_rng(0).uniform(10, 20, (DAYS, 1)).round(2)
    table = computed({"high": 0 * close + 20.07, "low": 0 * close + 9.93, "close": close, "adj_close": close})
    assert (table[["IMAX5", "IMIN5"]].iloc[4:] == np.float32(0.2)).all(axis=None)
