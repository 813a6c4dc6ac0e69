"""Jumps that no holder earned: wrong units, unapplied splits and reused tickers."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.notes import Note
from learnable.core.panel import PRICE_FIELDS
from learnable.data.arrays import codes_of, pick_rows, run_starts
from learnable.data.frames import Loaded, blank, count_by_ticker
from learnable.data.ticks import tick_sizes

IMPOSSIBLE_RATIO = 20
WRONG_UNIT_DAYS = 5
SPIKE_RATIO = 2
# A move that is kept gets a note only if it is larger than this.
NOTED_RATIO = 1.4
# A move is undone when no more than this share of it is left.
UNDONE_SHARE = 0.2
_RATIOS = np.array([5 / 4, 4 / 3, 3 / 2, 2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 30, 50, 100])
# In log price, so a split is negative and a reverse split positive.
SPLIT_MOVES = np.log(np.concatenate([1 / _RATIOS, _RATIOS[_RATIOS <= IMPOSSIBLE_RATIO]]))
# In log price: the least move that may be a split, and how far it may be from a split's ratio.
_LEAST_SPLIT = 0.15
_WIDEST_MISS = 0.06
_NOTED_MISS = 0.04
# The days before a split that show what is usual for the series.
USUAL_DAYS = 21
MIN_USUAL_DAYS = 5
# A share at two cents goes to three with no split.
MIN_SPLIT_TICKS = 20


class _Recent(NamedTuple):
    """The bars up to and including a day that may have had a split."""

    high: np.ndarray
    low: np.ndarray
    close: np.ndarray
    volume: np.ndarray | None


def remove_false_jumps(prices: pd.DataFrame) -> Loaded:
    """Returns the prices without the jumps that are surely false, and notes of the rest. They are `check_prices`'s."""
    prices = prices.copy(deep=False)
    codes = codes_of(prices["ticker"])
    returns = _log_returns(prices)

    wrong_unit = pd.Series(_in_wrong_unit(returns, codes), prices.index)
    notes = blank(prices, wrong_unit, PRICE_FIELDS, f"spike of over {IMPOSSIBLE_RATIO} times that reverses")
    notes += _take_out_splits(prices)
    if notes:
        del returns
        returns = _log_returns(prices)

    reused = _of_a_later_company(returns, codes)
    check = f"rise of over {IMPOSSIBLE_RATIO} times that stays, as of a reused ticker"
    notes += count_by_ticker(prices[reused], check, "series ended there")
    returns[reused] = np.nan
    notes += _note_odd_moves(prices, returns)
    del returns
    if reused.any():
        prices = pick_rows(prices, ~reused)
    return Loaded(prices, notes)


def _log_returns(prices: pd.DataFrame) -> np.ndarray:
    """Returns each row's log return since the last valid close of its series, or NaN."""
    closes = prices["adj_close"].to_numpy()
    codes = codes_of(prices["ticker"])
    ratios = np.empty(len(closes))
    np.divide(closes[1:], closes[:-1], out=ratios[1:])
    ratios[run_starts(codes)] = np.nan

    # The close after some missing ones is measured against the close before them.
    is_missing = np.isnan(closes)
    starts = run_starts(is_missing)
    is_inner_gap = is_missing[starts[1:-1]]
    before = starts[1:-1][is_inner_gap] - 1
    after = starts[2:][is_inner_gap]
    ratios[after] = np.where(codes[before] == codes[after], closes[after] / closes[before], np.nan)
    return np.log(ratios, out=ratios)


def _rows_beyond(moves: np.ndarray, size: float) -> np.ndarray:
    """Returns the positions of the moves that are larger than `size`, up or down."""
    return np.flatnonzero((moves > size) | (moves < -size))


def _in_wrong_unit(returns: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Returns the rows of short spells in another unit, such as pence among pounds."""
    wrong = np.zeros(len(returns), bool)
    last_way_back = -1
    for row in _rows_beyond(returns, np.log(IMPOSSIBLE_RATIO)).tolist():
        spell = slice(row, row + WRONG_UNIT_DAYS + 1)
        own_returns = returns[spell][codes[spell] == codes[row]]
        distance = np.abs(np.nancumsum(own_returns))
        is_back = distance < UNDONE_SHARE * distance[0]
        # The jump that ends one spell begins no other.
        if row > last_way_back and is_back.any():
            last_way_back = row + int(is_back.argmax())
            wrong[row:last_way_back] = True
    return wrong


def _of_a_later_company(returns: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Returns the rows from an impossible rise to the end of its series."""
    later = np.zeros(len(returns), bool)
    for row in np.flatnonzero(returns > np.log(IMPOSSIBLE_RATIO)).tolist():
        later[row : _rows_of_series(codes, row).stop] = True
    return later


def _rows_of_series(codes: np.ndarray, row: int) -> slice:
    """Returns all the rows of this row's ticker."""
    return slice(int(codes.searchsorted(codes[row])), int(codes.searchsorted(codes[row], "right")))


def _take_out_splits(prices: pd.DataFrame) -> list[Note]:
    """Returns notes of the splits that it takes out of `adj_close`. No row before a split changes."""
    if not {"open", "high", "low", "close"} <= set(prices):
        return []
    codes = codes_of(prices["ticker"])
    high = prices["high"].to_numpy()
    low = prices["low"].to_numpy()
    close = prices["close"].to_numpy()
    volume = prices["volume"].to_numpy() if "volume" in prices else None
    is_adjusted = np.abs(prices["adj_close"].to_numpy() - close) > 0
    returns = _log_returns(prices)
    overnight = returns - np.log(close / prices["open"].to_numpy())

    splits = np.zeros(len(prices))
    large = _rows_beyond(overnight, _LEAST_SPLIT)
    for row in large[_distance_to_split(overnight[large]) < _WIDEST_MISS]:
        series = _rows_of_series(codes, row)
        # A vendor that has adjusted any of a series' closes has seen to its splits.
        if is_adjusted[series].any():
            continue
        days = slice(max(row - USUAL_DAYS, series.start), row + 1)
        recent = _Recent(high[days], low[days], close[days], None if volume is None else volume[days])
        splits[row] = _split_move(overnight[row], returns[row], recent)

    if splits.any():
        so_far = pd.Series(splits, prices.index).groupby(codes).cumsum()
        prices["adj_close"] = prices["adj_close"] * np.exp(-so_far)
    return count_by_ticker(prices[splits != 0], "unapplied split", "ratio taken out of adj_close")


def _split_move(overnight: float, move: float, recent: _Recent) -> float:
    """Returns the split that the last bar bears out, or 0. The log returns are up to its open and up to its close."""
    ranges = np.log(recent.high / recent.low)
    log_closes = np.log(recent.close[:-1])
    moves = abs(np.diff(log_closes))
    swings = np.fmax(ranges[1:-1], moves)
    swings = swings[np.isfinite(swings)]
    if len(swings) < MIN_USUAL_DAYS:
        return 0.0
    price_change = recent.close[-1] * abs(np.expm1(-move))
    if price_change < MIN_SPLIT_TICKS * tick_sizes(recent.close)[-1]:
        return 0.0

    split = float(SPLIT_MOVES[np.abs(SPLIT_MOVES - overnight).argmin()])
    miss = abs(overnight - split)
    usual = max(float(np.median(swings)), 0.005)
    surge = _volume_surge(recent.volume, split)
    # Real news often moves a price by a quarter, and hardly ever halves it overnight: small ratios need more proof.
    # An unknown surge is NaN, so it passes `not surge > limit` and fails `surge < limit`.
    if abs(split) > np.log(1.9):
        fits = miss < np.clip(2 * usual, 0.03, 0.06) and abs(split) > 6 * usual and not surge > 4
        calm = 5 * usual
    elif abs(split) > np.log(1.4):
        fits = miss < np.clip(usual, 0.015, 0.03) and abs(split) > 8 * usual and not surge > 2.5
        calm = 3.5 * usual
    else:
        fits = miss < min(usual, 0.015) and abs(split) > 8 * usual and surge < 2
        calm = 2.5 * usual
    is_a_calm_day = ranges[-1] < calm and abs(move - split) < calm
    return split if fits and is_a_calm_day else 0.0


def _volume_surge(volume: np.ndarray | None, split: float) -> float:
    """Returns the last volume over the usual one, beyond what the split explains. NaN if that is not known."""
    if volume is None:
        return np.nan
    earlier = volume[:-1][volume[:-1] > 0]
    if not len(earlier):
        return np.nan
    # Volume may be as traded or adjusted, so it may grow by the ratio or not at all.
    return volume[-1] / np.median(earlier) / max(np.exp(-split), 1)


def _distance_to_split(moves: np.ndarray) -> np.ndarray:
    """Returns how far each log return is from that of the nearest split ratio."""
    return np.abs(moves[:, None] - SPLIT_MOVES).min(axis=1)


def _note_odd_moves(prices: pd.DataFrame, returns: np.ndarray) -> list[Note]:
    """Returns notes of the moves that may be false, and are kept since they may as well be real."""
    rows = _rows_beyond(returns, np.log(NOTED_RATIO))
    moves = returns[rows]
    # The last row has no next one, and a move does not undo itself.
    next_moves = returns.take(rows + 1, mode="clip")
    is_undone = np.abs(moves + next_moves) < UNDONE_SHARE * np.abs(moves)
    spikes = rows[is_undone & (np.abs(moves) > np.log(SPIKE_RATIO))]
    like_splits = np.setdiff1d(rows[_distance_to_split(moves) < _NOTED_MISS], np.union1d(spikes, spikes + 1))
    notes = count_by_ticker(prices.iloc[spikes], "spike that reverses", "kept")
    return notes + count_by_ticker(prices.iloc[like_splits], "jump like an unapplied split", "kept")
