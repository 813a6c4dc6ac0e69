"""The user's label of each day, and whether it is a question about the return."""

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.core.panel import VALUE_FIELDS
from learnable.features.guard import DayGuard
from learnable.features.own import OwnFunction
from learnable.stats.ranks import rank_correlation
from learnable.tasks.direction.labels import Labels
from learnable.tasks.direction.settings import Label
from learnable.usercode.loading import Code

# A label goes with a return from this rank correlation on, if that is also this many standard errors.
GOES_WITH_THE_RETURN = 0.1
_CLEAR = 2.5
# A label that is this well correlated with that of the mirrored prices asks how large a move is, not which way.
_SAME_IN_A_MIRROR = 0.7


def own_labels(ticker: str, bars: pd.DataFrame, label: Label, is_placebo: bool) -> Labels:
    """Returns the function's labels, and refuses one that looks further ahead than its horizon."""
    function = OwnFunction("label", Code(label.function, label.params))
    function.subject = ticker
    if is_placebo:
        return Labels(_zeros_and_ones(function, function.by_day(bars)), label.horizon)
    guarded_days = bars.index[len(bars) // 4 :].to_series()
    table = DayGuard(function, function.by_day, horizon=label.horizon).checked(bars, guarded_days)
    values = _zeros_and_ones(function, table)
    side = _side(values, bars["adj_close"], label.horizon)
    if side and _is_about_size(function, bars, values):
        side = 0
    return Labels(values, label.horizon, side=side)


def _zeros_and_ones(function: OwnFunction, table: pd.DataFrame) -> pd.Series:
    if table.shape[1] > 1:
        raise function.error("the function must return one column.")
    values = table.iloc[:, 0]
    odd = values[values.notna() & ~values.isin([0, 1])]
    if len(odd):
        raise function.error(f"it gives {odd.iloc[0]:g} on {odd.index[0]:%Y-%m-%d}. A label is 0, 1 or null.")
    return values


def _side(values: pd.Series, close: pd.Series, horizon: int) -> int:
    """Returns 1 if the label goes with a rise, over its horizon or the next day, -1 if with a fall, and else 0."""
    for days in (horizon, 1):
        correlation = rank_correlation(values.to_numpy(), (close.shift(-days) / close).to_numpy())
        if abs(correlation) > max(GOES_WITH_THE_RETURN, _CLEAR * np.sqrt(days / max(values.count(), 1))):
            return int(np.sign(correlation))
    return 0


def _is_about_size(function: OwnFunction, bars: pd.DataFrame, values: pd.Series) -> bool:
    """Returns whether the label is much the same when each rise is made a fall.

    In real markets a storm goes with a fall, but to ask about the storm is not to ask about the return.
    """
    # No further column, since a label that is copied from one would look the same too.
    mirrored = bars[VALUE_FIELDS].reindex(columns=bars.columns)
    for name, source in {"open": "open", "high": "low", "low": "high", "close": "close"}.items():
        mirrored[name] = bars["close"].median() ** 2 / bars[source]
    mirrored["adj_close"] = bars["adj_close"].median() ** 2 / bars["adj_close"]
    try:
        in_the_mirror = function.by_day(mirrored).iloc[:, 0]
    except UserError:
        return False
    return rank_correlation(values.to_numpy(), in_the_mirror.to_numpy()) > _SAME_IN_A_MIRROR
