"""The user's features of each ticker on each date."""

from functools import partial

import numpy as np
import pandas as pd

from learnable.core.panel import Panel
from learnable.core.samples import Samples
from learnable.features.guard import CUTS, DayGuard
from learnable.features.own import OwnFunction, own_feature_of_days
from learnable.features.specs import FeatureSet
from learnable.tasks.ranking.features import at_samples, ranked_by_date, require_size

# One function serves every ticker, so the guard needs only some: those with the most gaps, and others by lot.
TICKERS_GUARDED = 12
_PANEL_CELLS_GUARDED = 20_000_000


def own_features(spec: FeatureSet, samples: Samples) -> pd.DataFrame:
    """Returns the function's values, with a row for each sample."""
    function = own_feature_of_days(spec)
    if spec.panel:
        return ranked_by_date(at_samples(_all_at_once(function, samples), samples), samples)
    return ranked_by_date(_ticker_by_ticker(function, samples), samples)


def _ticker_by_ticker(function: OwnFunction, samples: Samples) -> pd.DataFrame:
    panel = samples.panel
    own_samples = samples.table.groupby("column").indices
    guard = DayGuard(function, function.by_day, CUTS // 2)
    parts = []
    for number, column in enumerate(_guarded_first(panel, list(own_samples))):
        function.subject = panel.tickers[column]
        bars = panel.bars(column).dropna(subset="adj_close")
        days = samples.table["end"].iloc[own_samples[column]]
        table = guard.checked(bars, days) if number < TICKERS_GUARDED else function.by_day(bars)
        require_size(samples, table.shape[1])
        parts.append(table.iloc[bars.index.get_indexer(days)].set_axis(own_samples[column]))
    return pd.concat(parts).sort_index()


def _guarded_first(panel: Panel, columns: list[int]) -> list[int]:
    """Returns the columns: a few with the most missing or zero values, and then the others in random order."""
    is_priced = ~np.isnan(panel.closes)
    gaps = np.zeros(len(panel.tickers), int)
    for values in panel.fields.values():
        gaps += ((np.isnan(values) | (values == 0)) & is_priced).sum(axis=0)
    # A ticker that lacks a field throughout shows no more than one that never does.
    gaps[gaps >= is_priced.sum(axis=0) / 2] = 0
    shuffled = np.random.default_rng(0).permutation(columns)
    most_gaps = shuffled[np.argsort(-gaps[shuffled], kind="stable")[: TICKERS_GUARDED // 2]]
    return list(dict.fromkeys([*most_gaps, *shuffled]))


def _all_at_once(function: OwnFunction, samples: Samples) -> dict[str, pd.DataFrame]:
    """Returns the function's frames of dates by tickers, by name."""
    fields = pd.concat(samples.panel.frames(), axis=1)
    cuts = int(np.clip(_PANEL_CELLS_GUARDED // fields.size, 2, CUTS))
    guard = DayGuard(function, partial(_call, function, samples.panel.tickers), cuts)
    table = guard.checked(fields, samples.table["end"].drop_duplicates())
    return {name: table[name] for name in table.columns.unique(0)}


def _call(function: OwnFunction, tickers: pd.Index, fields: pd.DataFrame) -> pd.DataFrame:
    """Returns what the function gives as one frame, with a column for each of its names and each ticker."""
    result = function.call(fields)
    if isinstance(result, pd.DataFrame) and result.columns.nlevels == 2:
        result = {name: result[name] for name in result.columns.unique(0)}
    frames = result if isinstance(result, dict) and result else {function.name: result}
    aligned = {}
    for name, frame in frames.items():
        is_a_frame = isinstance(frame, pd.DataFrame)
        if not (is_a_frame and frame.index.isin(fields.index).all() and frame.columns.isin(tickers).all()):
            raise function.error("the function must return a frame of dates by tickers, or a dict of them by name.")
        aligned[str(name)] = frame.reindex(fields.index, columns=tickers)
    return function.numbers(pd.concat(aligned, axis=1))
