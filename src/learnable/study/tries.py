"""What makes a try the same as an earlier one, and its data the same as another's."""

import hashlib
from collections.abc import Iterator

import numpy as np
import pandas as pd

from learnable.study.ledger import Try
from learnable.study.specs import Trial

MANY = "many tickers"
_ROWS_DIGESTED = 5000


def _week(dates: np.ndarray) -> np.ndarray:
    return (dates.astype("datetime64[D]").astype(int) + 3) // 7


def weekly_moves(prices: pd.DataFrame, each_series: bool) -> dict[str, pd.Series]:
    """The sign of each week's return, for each series or for most of them. It survives renaming and readjusting."""
    codes, weeks = prices["ticker"].cat.codes.to_numpy(), _week(prices["date"].to_numpy())
    last = np.flatnonzero(np.diff(codes, append=-1) | np.diff(weeks, append=0))
    change = np.diff(prices["adj_close"].to_numpy()[last], prepend=np.nan)
    signs = pd.Series(np.sign(np.nan_to_num(change)) * (np.diff(codes[last], prepend=-1) == 0), weeks[last])
    if each_series:
        return {str(ticker): own for ticker, own in signs.groupby(prices["ticker"].to_numpy()[last])}
    return {MANY: np.sign(signs.groupby(level=0).sum())}


def tries_of(
    trial: Trial, predictions: pd.DataFrame, samples: pd.DataFrame, moves: dict[str, pd.Series]
) -> Iterator[Try]:
    """One for each series. A user's code counts by the order that it gives the test rows, whatever it is called."""
    tested, days = predictions["sample"].to_numpy(), samples["end"].to_numpy()
    by_series = (
        {MANY: np.arange(len(tested))}
        if MANY in moves
        else predictions.groupby(samples["ticker"].to_numpy()[tested]).indices
    )
    for series, rows in by_series.items():
        if not len(rows):
            continue
        span = np.array([days[tested[rows]].min(), days[tested[rows]].max()], "datetime64[D]")
        first, last = _week(span)
        signs = moves[series].reindex(range(first, last + 1), fill_value=0).to_numpy(int)
        weeks = "".join(np.array(list("nud"))[signs])
        some = predictions.iloc[rows[:: len(rows) // _ROWS_DIGESTED + 1]]
        order = some["score"].fillna(some.get("predicted", 0))
        parts = [some["label"].rank(), *([order.rank()] if trial.is_own else [])]
        content = f"{trial.definition}{span}{weeks}".encode() + np.array(parts, float).tobytes()
        name = f"t{hashlib.sha256(content).hexdigest()[:20]}"
        variant, dates = " / ".join(filter(None, trial.variant[:3])), map(str, span)
        yield Try(
            name,
            trial.task,
            series,
            trial.study,
            variant,
            trial.variant.protocol,
            next(dates),
            next(dates),
            int(first),
            weeks,
        )
