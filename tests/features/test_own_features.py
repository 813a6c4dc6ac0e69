import numpy as np
import pytest
from harness import series

from learnable.errors import UserError
from learnable.features.own import OwnFeature
from learnable.loading import Code
from learnable.specs import FeatureSet

BARS = series().assign(volume=1.0).set_index("date").drop(columns="ticker")
DAYS = BARS.index[63:-1].to_series()


def own(tmp_path, body):
    (tmp_path / "mine.py").write_text(f"import numpy as np, pandas as pd\ndef f(x):\n    {body}\n")
    return OwnFeature(FeatureSet("idea", Code(f"{tmp_path}/mine.py:f"), compute=None, own=True))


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
        feature.of_bars(BARS, DAYS)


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
    ],
)
def test_past_only_columns_pass(tmp_path, fair):
    table = own(tmp_path, f"return {fair}").of_bars(BARS, DAYS)
    assert table.index.equals(BARS.index)
    assert table.iloc[-1].notna().all()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return x - x.mean(axis=0)", "depends on other windows"),
        ("return np.roll(x[:, :1], -1)", "depends on other windows"),
        ("return np.random.rand(len(x))", "Seed its randomness"),
        ("return x[:5]", "returned 5 rows"),
        ("return x[:, 0] * np.nan", "idea is NaN"),
        ("return x.nope", r"AttributeError.*mine\.py, line 3: return x\.nope"),
        ("return ['a'] * len(x)", "table of numbers"),
    ],
)
def test_faulty_chart_features(tmp_path, body, message):
    with pytest.raises(UserError, match=message):
        own(tmp_path, body).of_windows(np.random.default_rng(0).uniform(1, 2, (200, 10)))
