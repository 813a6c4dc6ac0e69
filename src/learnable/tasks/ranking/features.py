"""The features of each ticker on each date."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.core.panel import Panel
from learnable.features.guard import CUTS, DayGuard
from learnable.features.own import OwnFunction, own_feature_of_days
from learnable.features.specs import FeatureSet
from learnable.stats.cross_sections import rank_within
from learnable.tasks.ranking.samples import History

MAX_VALUES = 2_000_000_000
# One function serves every ticker, so the guard needs only some: those with the most gaps, and others by lot.
TICKERS_GUARDED = 12
_PANEL_CELLS_GUARDED = 20_000_000


def compute_features(spec: FeatureSet, samples: pd.DataFrame, history: History) -> pd.DataFrame:
    """Several columns are ranked within each date here, once for all models. One is left as it is, to be a signal."""
    panel = history.panel
    day = samples["day"].to_numpy()
    place = samples["place"].to_numpy()
    if spec.own and not spec.panel:
        table = _ticker_by_ticker(own_feature_of_days(spec), panel, samples)
    elif spec.own:
        table = _at(_of_panel(own_feature_of_days(spec), panel, samples), day, place)
    elif spec.name == "alpha158":
        _require_size(len(samples) * 157)
        table = spec.function(panel, day, place)
    else:
        table = _at(spec.function(panel.frames()), day, place)
    if table.shape[1] == 1:
        return table
    return pd.DataFrame(rank_within(day, table.to_numpy()), columns=table.columns, copy=False)


def _require_size(values: int) -> None:
    if values > MAX_VALUES:
        raise UserError(
            f"a feature set of {values:,} values passes the limit of {MAX_VALUES:,}.",
            "Raise `every`, or set universe.most_liquid.",
            setting="every",
        )


def _at(columns: Mapping[str, pd.DataFrame], day: np.ndarray, place: np.ndarray) -> pd.DataFrame:
    _require_size(len(day) * len(columns))
    return pd.DataFrame({name: frame.to_numpy()[day, place] for name, frame in columns.items()}, copy=False)


def _ticker_by_ticker(function: OwnFunction, panel: Panel, samples: pd.DataFrame) -> pd.DataFrame:
    rows = samples.groupby("place").indices
    places, priced = np.random.default_rng(0).permutation(list(rows)), ~np.isnan(panel.fields["adj_close"])
    gaps = np.sum(
        [((np.isnan(values) | (values == 0)) & priced).sum(axis=0) for values in panel.fields.values()], axis=0
    )
    # A ticker that lacks a field throughout shows no more than one that never does.
    gaps = np.where(gaps < priced.sum(axis=0) / 2, gaps, 0)
    most_gaps = places[np.argsort(-gaps[places], kind="stable")[: TICKERS_GUARDED // 2]]
    frames = []
    for number, place in enumerate(dict.fromkeys([*most_gaps, *places])):
        function.subject, bars, days = panel.tickers[place], panel.bars(place), samples["end"].iloc[rows[place]]
        guard = DayGuard(function, function.by_day, CUTS // 2)
        table = guard.checked(bars, days) if number < TICKERS_GUARDED else function.by_day(bars)
        _require_size(len(samples) * table.shape[1])
        frames.append(table.iloc[bars.index.get_indexer(days)].set_axis(rows[place]))
    return pd.concat(frames).sort_index()


def _of_panel(function: OwnFunction, panel: Panel, samples: pd.DataFrame) -> dict[str, pd.DataFrame]:
    def compute(frames: pd.DataFrame) -> pd.DataFrame:
        result = function.call(frames)
        if isinstance(result, pd.DataFrame) and result.columns.nlevels == 2:
            result = {name: result[name] for name in result.columns.unique(0)}
        columns = result if isinstance(result, dict) and result else {function.name: result}
        for frame in columns.values():
            if not isinstance(frame, pd.DataFrame) or not (
                frame.index.isin(frames.index).all() and frame.columns.isin(panel.tickers).all()
            ):
                raise function.error("the function must return a frame of dates by tickers, or a dict of them by name.")
        table = pd.concat({str(n): f.reindex(frames.index, columns=panel.tickers) for n, f in columns.items()}, axis=1)
        return function.numbers(table)

    frames = pd.concat(panel.frames(), axis=1)
    cuts = int(np.clip(_PANEL_CELLS_GUARDED // frames.size, 2, CUTS))
    table = DayGuard(function, compute, cuts).checked(frames, samples["end"].drop_duplicates())
    return {name: table[name] for name in table.columns.unique(0)}
