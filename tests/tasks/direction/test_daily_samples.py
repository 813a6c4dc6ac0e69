import numpy as np
import pandas as pd
import pytest
from harness import day_samples, series

from learnable.core.errors import UserError
from learnable.data.frames import notes_table
from learnable.study.data_findings import set_aside_findings


def samples_of(prices, **keys):
    return day_samples(prices, splits={"cv_splits": 3}, **keys)


def test_the_label_is_tomorrows_move_against_todays_threshold():
    close = np.array([100, 100, 103, 103.1, 99, 102] * 10)
    bars = pd.DataFrame({"open": close, "high": close * 1.02, "low": close, "close": close, "adj_close": close})
    bars = bars.assign(date=pd.date_range("2020-01-01", periods=60), ticker="X")
    samples = samples_of(bars, label={"k": 0.125, "window": 2}, technical={"lags": [0], "periods": []}).table
    # The threshold is 0.175%, so the rise of 0.1% is a 0. The last day has no next day.
    assert dict(zip(samples["end"].dt.day[:4], samples["label"][:4], strict=True)) == {2: 1, 3: 0, 4: 0, 5: 1}
    assert samples["end"].tolist() == bars["date"][1:-1].tolist()
    assert samples["label_end"].tolist() == bars["date"][2:].tolist()


def test_a_threshold_that_empties_a_class_is_named():
    with pytest.raises(UserError, match=r"label\.k: .* one class is empty"):
        samples_of(series(), label={"k": 50})


@pytest.mark.parametrize(
    ("new", "cause"),
    [
        (series(40), "no usable day after the warm-up"),
        (series(85), "too few days to train and tune on"),
        (series().assign(adj_close=1.0), "one class only"),
    ],
)
def test_a_series_that_cannot_be_studied_is_set_aside_and_named(new, cause):
    new = new.assign(ticker="NEW")
    samples = samples_of(pd.concat([series(), new]))
    assert set(samples.table["ticker"]) == {"ACME"}
    assert set_aside_findings(notes_table(samples.notes)) == [f"Set aside, and not studied ({cause}): NEW."]
    with pytest.raises(UserError):
        samples_of(new)
