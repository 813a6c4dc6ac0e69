"""Why a label can be predicted while the return cannot."""

import numpy as np
import pandas as pd

# A t-statistic that is worth a mention. No verdict rests on it.
_CLEAR = 2.5


def likely_causes(rows: pd.DataFrame, bars: pd.DataFrame) -> list[str]:
    """`rows` are a variant's test days, and `bars` its series', by date."""
    today, calls, move = bars.loc[rows["end"]].reset_index(), rows["predicted"], rows["next_return"]
    reach, body = np.log(today["high"] / today["low"]), np.log(today["close"] / today["open"]).abs()
    to_middle = np.log((today["high"] + today["low"]) / 2 / today["close"])
    overnight = np.log(bars["open"] * bars["adj_close"] / bars["close"]).shift(-1) - np.log(bars["adj_close"])
    gap = overnight.fillna(bars["log_return"].shift(-1)).loc[rows["end"]].reset_index(drop=True)
    causes = {
        "bars whose range runs past their close: the high and low already cover the next day, as in Yahoo's "
        "currencies": body.median() < 0.1 * reach.median() and _t(to_middle, move) > 2 * _CLEAR,
        f"the tick: prices move in steps of {rows['tick'].mean():.1%}, and rounding undoes part of each": (
            rows["tick"].mean() > bars["log_return"].std() / 4
        ),
        "days without a move: it tells when the price will stand still, which never counts as a rise": (
            _t(calls, move != 0) > _CLEAR
        ),
        "bounce: the close lands on the bid or the ask, and the move back is over before an order can fill": (
            _t(calls, gap) > _CLEAR and bars["log_return"].autocorr() < -0.05
        ),
        "volatility: it tells when the move will be large, not which way it will go": (
            _t(calls, (move.abs() / rows["sigma"]).rank()) > _CLEAR
        ),
    }
    return [cause for cause, applies in causes.items() if applies]


def _t(first: pd.Series, second: pd.Series) -> float:
    with np.errstate(invalid="ignore", divide="ignore"):
        return float(first.astype(float).corr(second.astype(float)) * np.sqrt(len(first)))
