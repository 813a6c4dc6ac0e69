import numpy as np
import pandas as pd
import pytest

from learnable.data.calendar import numbered

STAMPS = {
    "days": pd.bdate_range("2020-01-01", periods=50),
    "days around 1970": pd.date_range("1969-12-20", periods=30),
    "days over three centuries": pd.DatetimeIndex(["1800-01-02", "2000-01-03", "2199-12-31"]),
    "minutes": pd.date_range("2020-01-02 09:30", periods=2000, freq="min"),
    "closes at different hours": pd.DatetimeIndex(["2020-11-25 16:00", "2020-11-27 13:00", "2020-11-30 16:00"]),
    "none": pd.DatetimeIndex([]),
}


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
@pytest.mark.parametrize("kind", STAMPS)
def test_stamps_are_numbered_in_order(kind, unit):
    stamps = np.random.default_rng(0).permutation(STAMPS[kind].as_unit(unit).repeat(3))
    positions, distinct = numbered(pd.Series(stamps))
    assert (positions.dtype, distinct.dtype) == (np.int32, stamps.dtype)
    np.testing.assert_array_equal(distinct, np.unique(stamps))
    np.testing.assert_array_equal(distinct[positions], stamps)


def test_one_time_of_day_after_many_whole_days():
    stamps = STAMPS["days"].repeat(2000).append(pd.DatetimeIndex(["2020-01-01 12:00"]))
    positions, distinct = numbered(pd.Series(stamps))
    assert (positions[-1], len(distinct)) == (1, 51)


def test_stamps_with_a_zone_are_given_in_utc():
    positions, distinct = numbered(
        pd.Series(pd.DatetimeIndex(["2020-01-02 10:00", "2020-01-02 09:00"], tz="Asia/Tokyo"))
    )
    assert positions.tolist() == [1, 0]
    assert pd.DatetimeIndex(distinct).hour.tolist() == [0, 1]
