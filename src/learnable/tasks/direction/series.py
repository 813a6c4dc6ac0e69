"""Goes through a direction study's samples one series at a time."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import pandas as pd

from learnable.core.samples import Samples


class Series(NamedTuple):
    ticker: str
    # By date: its prices, the file's further columns, and the tables under `extra`.
    bars: pd.DataFrame
    # The dates of its samples, by their rows in the samples' table.
    days: pd.Series


def each_series(samples: Samples) -> Iterator[Series]:
    """Yields each series that has samples."""
    for column, days in samples.table.groupby("column")["end"]:
        yield Series(samples.panel.tickers[column], samples.panel.bars(column), days)


def on_sample_days(table: pd.DataFrame, series: Series) -> pd.DataFrame:
    """Returns the rows of a table by date that are the series' samples."""
    return table.loc[series.days].set_axis(series.days.index)


def by_series(
    function: Callable[[pd.DataFrame], pd.DataFrame | Mapping[str, pd.Series]], samples: Samples
) -> pd.DataFrame:
    """Returns a built-in feature set, with a row for each sample. The function takes one series' bars."""
    parts = [on_sample_days(pd.DataFrame(function(series.bars)), series) for series in each_series(samples)]
    return pd.concat(parts).sort_index()
