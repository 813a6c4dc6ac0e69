"""Why a label can be predicted while the return cannot."""

import numpy as np
import pandas as pd

# A t-statistic that is worth a mention. No verdict rests on it.
_CLEAR = 2.5


def likely_cause(rows: pd.DataFrame, bars: pd.DataFrame) -> str:
    """Returns the first known cause that fits, or nothing. `rows` are a variant's test days, and `bars` its series'."""
    log_return = np.log(bars["adj_close"]).diff()
    calls = rows["predicted"]
    move = rows["next_return"]
    if _range_runs_past_the_close(bars.loc[rows["end"]].reset_index(), move):
        return (
            "bars whose range runs past their close: the high and low already cover the next day, as in Yahoo's "
            "currencies"
        )
    tick = rows["tick"].mean()
    if tick > log_return.std() / 4:
        return f"the tick: prices move in steps of {tick:.1%}, and rounding undoes part of each"
    if _t_statistic(calls, move != 0) > _CLEAR:
        return "days without a move: it tells when the price will stand still, which never counts as a rise"
    overnight = _move_to_next_price(bars).loc[rows["end"]].reset_index(drop=True)
    if _t_statistic(calls, overnight) > _CLEAR and log_return.autocorr() < -0.05:
        return "bounce: the close lands on the bid or the ask, and the move back is over before an order can fill"
    if _t_statistic(calls, (move.abs() / rows["sigma"]).rank()) > _CLEAR:
        return "volatility: it tells when the move will be large, not which way it will go"
    return ""


def _range_runs_past_the_close(bars: pd.DataFrame, next_move: pd.Series) -> bool:
    day_range = np.log(bars["high"] / bars["low"])
    body = np.log(bars["close"] / bars["open"]).abs()
    to_the_middle = np.log((bars["high"] + bars["low"]) / 2 / bars["close"])
    return body.median() < 0.1 * day_range.median() and _t_statistic(to_the_middle, next_move) > 2 * _CLEAR


def _move_to_next_price(bars: pd.DataFrame) -> pd.Series:
    """Returns the log return from each close to the next open, or to the next close where there is no open."""
    close = bars["adj_close"]
    first_price = (bars["open"] * close / bars["close"]).fillna(close)
    return np.log(first_price.shift(-1) / close)


def _t_statistic(first: pd.Series, second: pd.Series) -> float:
    """Returns that of their correlation."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return float(first.astype(float).corr(second.astype(float)) * np.sqrt(len(first)))
