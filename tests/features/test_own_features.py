import os
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from harness import market, quick, series

from learnable import evaluate
from learnable.core.errors import UserError
from learnable.features.guard import DayGuard, checked_windows
from learnable.features.own import OwnFunction
from learnable.usercode.loading import Code

BARS = series().assign(volume=1.0).set_index("date").drop(columns="ticker")
DAYS = BARS.index[63:-1].to_series()


def own(tmp_path, body):
    (tmp_path / "mine.py").write_text(f"import numpy as np, pandas as pd\ndef f(x):\n    {body}\n")
    return OwnFunction("features.idea", Code(f"{tmp_path}/mine.py:f"))


def guarded(function, bars=BARS):
    return DayGuard(function, function.by_day).checked(bars, DAYS)


@pytest.mark.parametrize(
    "peek",
    [
        "x.close.rolling(5, center=True).mean()",
        "x.close.shift(-1)",
        "(x.close - x.close.mean()) / x.close.std()",
        "x.close.shift(-1) > x.close",
        "x.close.pct_change().shift(-1) < -0.3",
        "(x.close / x.open).shift(-1) > 1.06",
        "(x.high / x.low).shift(-2) > 1.1",
        "x.close.rank()",
        "x.close.rolling(100).mean().bfill()",
        "x.close.groupby(x.index.to_period('M')).transform('last')",
        "x.close.pct_change() + 1e-4 * x.close.pct_change().shift(-1).fillna(0)",
    ],
)
def test_a_column_that_looks_ahead_is_refused_by_name(tmp_path, peek):
    feature = own(tmp_path, f"return pd.DataFrame({{'fair': x.close.diff(), 'peek': {peek}}})")
    with pytest.raises(UserError, match=r"features\.idea: the column 'peek' looks ahead"):
        guarded(feature)


@pytest.mark.parametrize(
    "fair",
    [
        "x.close.pct_change().rolling(200).std()",
        "x.close.pct_change().rolling(20).skew()",
        "x.close.pct_change().rolling(20).kurt()",
        "x.close.rolling(20).corr(x.open)",
        "(x.close - x.close.expanding().mean()) / x.close.expanding().std()",
        "x.close.ewm(span=9).mean().diff().dropna()",
        "x.index.dayofweek.to_numpy()",
        "pd.DataFrame({'year': x.index.year, 'end': x.index.is_month_end, 'day': x.index.dayofyear}, x.index)",
        "x.index.tz_localize('UTC').tz_convert('Asia/Kathmandu').minute.to_numpy()",
        "x.index.to_series().diff().dt.days",
        "__import__('scipy.signal').signal.lfilter([0.1], [1, -0.9], x.close)",
        "__import__('statsmodels.api').api.tsa.lagmat(x.close.to_numpy(), 2)",
    ],
)
def test_past_only_columns_pass(tmp_path, fair):
    table = guarded(own(tmp_path, f"return {fair}"))
    assert table.index.equals(BARS.index)
    assert table.iloc[-1].notna().all()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return x - x.mean(axis=0)", "depends on other windows"),
        ("return np.roll(x[:, :1], -1)", "depends on other windows"),
        ("return np.random.rand(len(x))", "Seed its randomness"),
        ("return x[:5]", "returned 5 rows"),
        ("return x.nope", r"AttributeError.*mine\.py, line 3: return x\.nope"),
        ("return ['a'] * len(x)", "table of numbers"),
    ],
)
def test_faulty_chart_features(tmp_path, body, message):
    with pytest.raises(UserError, match=message):
        checked_windows(own(tmp_path, body), np.random.default_rng(0).uniform(1, 2, (200, 10)))


def tomorrow(bars):
    return np.log(bars["close"]).diff().shift(-1).fillna(0)


@pytest.mark.parametrize("called_before", [False, True])
def test_a_remembered_answer_is_refused(called_before):
    memory = {}

    def remembered(bars):
        return memory.setdefault("answer", tomorrow(bars)).reindex(bars.index)

    if called_before:
        remembered(BARS)
    with pytest.raises(UserError, match=r"features\.remembered.*(ahead|Keep no earlier answer)"):
        quick(BARS, features=[remembered])


@pytest.mark.parametrize("filled_before", [False, True])
def test_a_cache_on_disk_is_refused_by_name(filled_before):
    def cached(bars):
        if not Path("cache.pkl").exists():
            tomorrow(bars).to_pickle("cache.pkl")
        return pd.read_pickle("cache.pkl").reindex(bars.index)

    if filled_before:
        cached(BARS)
    with pytest.raises(UserError, match=r"features\.cached.*reads .*cache\.pkl"):
        quick(BARS, features=[cached])


@pytest.mark.parametrize(
    ("top", "table", "message"),
    [
        ("T = pd.read_csv('next.csv', index_col=0, parse_dates=True)", "T", r"reads .*next\.csv"),
        ("", "pd.read_parquet('next.parquet')", r"reads .*next\.parquet"),
        ("import pyarrow.parquet as pq", "pq.read_table('next.parquet').to_pandas()", r"reads .*next\.parquet"),
        # Nothing sees what another program reads.
        (
            "import io, subprocess",
            "pd.read_parquet(io.BytesIO(subprocess.check_output(['cat', 'next.parquet'])))",
            "does not come from the bars",
        ),
    ],
)
def test_an_unlisted_file_is_refused_every_time(tmp_path, top, table, message):
    tomorrow(BARS).to_csv("next.csv")
    tomorrow(BARS).to_frame().to_parquet("next.parquet")
    (tmp_path / "mine.py").write_text(f"import pandas as pd\n{top}\ndef f(x):\n    return {table}.reindex(x.index)\n")
    for _ in range(2):
        with pytest.raises(UserError, match=message):
            quick(BARS, features={"idea": {"function": f"{tmp_path}/mine.py:f"}})


def test_a_listed_file_and_a_cached_helper_pass():
    Path("days.txt").write_text("5")

    @lru_cache
    def weights(days):
        return np.ones(days) / days

    def smooth(bars):
        return np.convolve(bars["close"], weights(int(Path("days.txt").read_text())))[: len(bars)]

    found = quick(BARS, features={"idea": {"function": smooth, "reads": ["days.txt"]}})
    expected = quick(BARS, features=[lambda bars: bars["close"].rolling(5).mean()])
    np.testing.assert_allclose(found.predictions["score"], expected.predictions["score"])


def test_pythons_own_files_are_no_data_from_a_folder_above_them(monkeypatch):
    def versioned(bars):
        Path(os.__file__).with_name("pydoc_data").joinpath("_pydoc.css").read_bytes()
        return bars["close"]

    monkeypatch.chdir(Path(os.__file__).anchor)
    assert guarded(OwnFunction("features.idea", Code(versioned)))["close"].equals(BARS["close"])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("fill", ["bfill()", "interpolate()", "fillna(x.volume.mean())", "ffill()"])
def test_a_few_gaps_may_be_filled_from_the_past_only(tmp_path, fill, seed):
    rng = np.random.default_rng(seed)
    bars = BARS.assign(volume=rng.lognormal(10, 0.3, len(BARS)))
    bars.loc[rng.choice(DAYS, 2 + seed % 2, replace=False), "volume"] = np.nan
    function = own(tmp_path, f"return np.log(x.volume.{fill})")
    if fill == "ffill()":
        assert guarded(function, bars).notna().all(axis=None)
    else:
        with pytest.raises(UserError, match="'volume' looks ahead"):
            guarded(function, bars)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_bad_daily_value_names_its_ticker_and_date(bad):
    with pytest.raises(UserError, match="NaN or infinite for ACME on 2019-11-05"):
        quick(series(), features=[lambda bars: bars["close"].mask(bars.index == "2019-11-05", bad)])


def test_a_bad_value_of_a_chart_names_its_ticker_and_date():
    prices, caps = market()
    keys = {"labels": caps, "windows": {"history": 280, "length": 40, "shift": 20}, "baselines": [], "sweep": []}
    with pytest.raises(UserError, match=r"idea is NaN or infinite for SIM\d+ on 2019-\d\d-\d\d"):
        evaluate(prices, "charts", features={"idea": lambda x: x[:, 0] * np.nan}, protocols=["unseen"], **keys)
