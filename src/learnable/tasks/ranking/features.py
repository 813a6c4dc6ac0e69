"""The features of each ticker on each date."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.core.panel import Panel
from learnable.core.samples import Samples
from learnable.stats.cross_sections import rank_within

MAX_VALUES = 2_000_000_000


def of_cells(
    function: Callable[[Panel, np.ndarray, np.ndarray], pd.DataFrame], most_columns: int, samples: Samples
) -> pd.DataFrame:
    """Returns a feature set whose function computes only the cells of the panel that it is asked for."""
    require_size(samples, most_columns)
    return ranked_by_date(function(samples.panel, samples.rows, samples.columns), samples)


def of_frames(
    function: Callable[[dict[str, pd.DataFrame]], Mapping[str, pd.DataFrame]], samples: Samples
) -> pd.DataFrame:
    """Returns a feature set whose function takes and gives frames of dates by tickers."""
    return ranked_by_date(at_samples(function(samples.panel.frames()), samples), samples)


def at_samples(frames: Mapping[str, pd.DataFrame], samples: Samples) -> pd.DataFrame:
    """Returns a column for each frame of dates by tickers, with a row for each sample."""
    require_size(samples, len(frames))
    cells = (samples.rows, samples.columns)
    return pd.DataFrame({name: frame.to_numpy()[cells] for name, frame in frames.items()}, copy=False)


def ranked_by_date(table: pd.DataFrame, samples: Samples) -> pd.DataFrame:
    """Returns several columns ranked within each date, once for all models. One stays as it is, to be a signal."""
    if table.shape[1] == 1:
        return table
    return pd.DataFrame(rank_within(samples.rows, table.to_numpy()), columns=table.columns, copy=False)


def require_size(samples: Samples, columns: int) -> None:
    """Refuses a feature set that would not fit in memory."""
    values = len(samples.table) * columns
    if values > MAX_VALUES:
        raise UserError(
            f"a feature set of {values:,} values passes the limit of {MAX_VALUES:,}.",
            "Raise `every`, or set universe.most_liquid.",
            setting="every",
        )
