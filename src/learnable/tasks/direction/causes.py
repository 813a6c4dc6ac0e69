"""Why a label can be predicted while the return cannot.

A cause is named only if the calls show its mark, and most of their edge goes once it is taken out.
"""

import numpy as np
import pandas as pd

from learnable.portfolio.fills import Fills
from learnable.stats.ranks import balanced_accuracy, has_both_classes

# A t-statistic that is worth a mention. No verdict rests on it.
_CLEAR = 2.5


def likely_cause(rows: pd.DataFrame, bars: pd.DataFrame, fills: Fills) -> str:
    """Returns the first known cause that fits, or nothing. `rows` are a variant's test days, and `bars` its series'."""
    calls = rows["predicted"]
    move = rows["next_return"]
    days = bars.index.searchsorted(rows["end"])
    edge = _edge(calls, rows["label"])

    def goes_with(labels: pd.Series) -> bool:
        """Returns whether under half of the edge is left, on these other labels of some of the days."""
        return _edge(calls[labels.index], labels) < edge / 2

    earned = rows["earned"]
    goes_by_the_next_price = goes_with((earned > 0)[earned != 0])
    if goes_by_the_next_price and _range_runs_past_the_close(bars.iloc[days].reset_index(), move):
        return (
            "bars whose range runs past their close: the high and low already cover the next day, as in Yahoo's "
            "currencies"
        )
    rises = (move > 0)[move != 0]
    bets_on_a_reversal = _t_statistic(calls, -rows["last_move"]) > _CLEAR
    if bets_on_a_reversal and goes_by_the_next_price and fills.steps.coarse_cells()[days].mean() > 0.5:
        tick = fills.steps.relative_ticks(days).mean()
        return f"the tick: prices move in steps of {tick:.1%}, and rounding undoes part of each"
    if _t_statistic(calls, move != 0) > _CLEAR and goes_with(rises):
        return "days without a move: it tells when the price will stand still, which never counts as a rise"
    if _t_statistic(calls, (move.abs() / rows["sigma"]).rank()) > _CLEAR and goes_with(rises):
        return "volatility: it tells when the move will be large, not which way it will go"
    if bets_on_a_reversal and goes_by_the_next_price:
        return "bounce: it bets against the day's move, and the move back is over before an order can fill"
    return ""


def _edge(calls: pd.Series, labels: pd.Series) -> float:
    """Returns the balanced accuracy less 50%."""
    if not has_both_classes(labels.to_numpy()):
        return np.nan
    return balanced_accuracy(labels.to_numpy(), calls.to_numpy()) - 0.5


def _range_runs_past_the_close(bars: pd.DataFrame, next_move: pd.Series) -> bool:
    day_range = np.log(bars["high"] / bars["low"])
    body = np.log(bars["close"] / bars["open"]).abs()
    to_the_middle = np.log((bars["high"] + bars["low"]) / 2 / bars["close"])
    return body.median() < 0.1 * day_range.median() and _t_statistic(to_the_middle, next_move) > 2 * _CLEAR


def _t_statistic(first: pd.Series, second: pd.Series) -> float:
    """Returns that of their correlation."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return float(first.astype(float).corr(second.astype(float)) * np.sqrt(len(first)))
