"""Jumps that no holder earned: wrong units, unapplied splits and reused tickers."""

import numpy as np
import pandas as pd

from learnable.data.frames import PRICE_FIELDS, Loaded, Note, blank, continues, count_by_ticker
from learnable.data.ticks import tick_sizes

IMPOSSIBLE_RATIO = 20
WRONG_UNIT_DAYS = 5
SPIKE_RATIO = 2
_RATIOS = np.array([5 / 4, 4 / 3, 3 / 2, 2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 30, 50, 100])
# In log price, so a split is negative and a reverse split positive.
SPLIT_MOVES = np.log(np.concatenate([1 / _RATIOS, _RATIOS[_RATIOS <= IMPOSSIBLE_RATIO]]))
USUAL_DAYS, MIN_USUAL_DAYS = 21, 5
# A share at two cents goes to three with no split.
MIN_SPLIT_TICKS = 20


def remove_false_jumps(prices: pd.DataFrame) -> Loaded:
    """`prices` has been through `check_prices`."""
    prices = prices.copy(deep=False)
    moves = _moves(prices)
    wrong_unit = _in_wrong_unit(prices, moves.to_numpy())
    notes = blank(prices, wrong_unit, PRICE_FIELDS, f"spike of over {IMPOSSIBLE_RATIO} times that reverses")
    notes += _take_out_splits(prices)
    if notes:
        changed = prices["ticker"].isin([note.ticker for note in notes])
        moves[changed] = _moves(prices[changed])
    reused = moves > np.log(IMPOSSIBLE_RATIO)
    if reused.any():
        reused = reused.groupby(prices["ticker"], observed=True).cummax()
        check = f"rise of over {IMPOSSIBLE_RATIO} times that stays, as of a reused ticker"
        notes += count_by_ticker(prices[reused], check, "series ended there")
        prices, moves = prices[~reused].reset_index(drop=True), moves[~reused].reset_index(drop=True)
    return Loaded(prices, notes + _note_odd_moves(prices, moves))


def _moves(prices: pd.DataFrame) -> pd.Series:
    """Log returns since each series' last valid close."""
    valid = prices if prices["adj_close"].notna().all() else prices[["ticker", "adj_close"]].dropna()
    closes, moves = valid["adj_close"].to_numpy(), np.ones(len(valid))
    np.log(np.divide(closes[1:], closes[:-1], out=moves[1:]), out=moves[1:])
    moves[~continues(valid)] = np.nan
    return pd.Series(moves, valid.index, copy=False).reindex(prices.index)


def _in_wrong_unit(prices: pd.DataFrame, moves: np.ndarray) -> pd.Series:
    """Short spells such as pence among pounds."""
    codes, wrong, back = prices["ticker"].cat.codes.to_numpy(), np.zeros(len(prices), bool), -1
    for row in np.flatnonzero(np.abs(moves) > np.log(IMPOSSIBLE_RATIO)).tolist():
        spell = slice(row, row + WRONG_UNIT_DAYS + 1)
        away = np.abs(np.nancumsum(moves[spell][codes[spell] == codes[row]]))
        returned = away < 0.2 * away[0]
        if row > back and returned.any():
            back = row + int(returned.argmax())
            wrong[row:back] = True
    return pd.Series(wrong, prices.index)


def _take_out_splits(prices: pd.DataFrame) -> list[Note]:
    """Changes `adj_close` from each split on, so no earlier row depends on it."""
    if not {"open", "high", "low", "close"} <= set(prices):
        return []
    ticker, moves = prices["ticker"], _moves(prices)
    adjusted = ((prices["adj_close"] - prices["close"]).abs() > 0).groupby(ticker, observed=True).transform("any")
    gaps = (moves - np.log(prices["close"] / prices["open"]))[~adjusted]
    gaps = gaps[_from_split(gaps) < 0.06]
    bars = {
        field: prices[field].to_numpy() for field in prices.columns.intersection(["high", "low", "close", "volume"])
    }
    codes, splits = ticker.cat.codes.to_numpy(), pd.Series(0.0, prices.index)
    for row, gap in gaps.items():
        recent = slice(max(row - USUAL_DAYS, int(np.searchsorted(codes, codes[row]))), row + 1)
        splits[row] = _split_move(gap, moves[row], {field: values[recent] for field, values in bars.items()})
    if splits.any():
        prices["adj_close"] = prices["adj_close"] * np.exp(-splits.groupby(ticker, observed=True).cumsum())
    return count_by_ticker(prices[splits != 0], "unapplied split", "ratio taken out of adj_close")


def _split_move(gap: float, move: float, bars: dict[str, np.ndarray]) -> float:
    """The split that the last of these bars bears out, or 0. `gap` is the move up to its open."""
    split = float(SPLIT_MOVES[np.abs(SPLIT_MOVES - gap).argmin()])
    closes, ranges = bars["close"], np.log(bars["high"] / bars["low"])
    swings = np.fmax(ranges[1:-1], np.abs(np.diff(np.log(closes[:-1]))))
    swings = swings[np.isfinite(swings)]
    if len(swings) < MIN_USUAL_DAYS or closes[-1] * abs(np.expm1(-move)) < MIN_SPLIT_TICKS * tick_sizes(closes)[-1]:
        return 0.0
    usual = max(float(np.median(swings)), 0.005)
    volume = bars.get("volume", np.zeros(1))
    traded = volume[:-1][volume[:-1] > 0]
    # Volume may be as traded or adjusted, so it may grow by the ratio or not at all.
    surge = volume[-1] / np.median(traded) / max(np.exp(-split), 1) if len(traded) else np.nan
    # Real news often moves a price by a quarter, and hardly ever halves it overnight: small ratios need more proof.
    if abs(split) > np.log(1.9):
        fits = abs(gap - split) < np.clip(2 * usual, 0.03, 0.06) and abs(split) > 6 * usual and not surge > 4
        calm = 5 * usual
    elif abs(split) > np.log(1.4):
        fits = abs(gap - split) < np.clip(usual, 0.015, 0.03) and abs(split) > 8 * usual and not surge > 2.5
        calm = 3.5 * usual
    else:
        fits = abs(gap - split) < min(usual, 0.015) and abs(split) > 8 * usual and surge < 2
        calm = 2.5 * usual
    return split if fits and ranges[-1] < calm and abs(move - split) < calm else 0.0


def _from_split(moves: pd.Series) -> pd.Series:
    """How far each move is from the nearest split ratio, or null if it is nowhere near."""
    large = moves[moves.abs() > 0.15]
    return pd.Series(np.abs(large.to_numpy()[:, None] - SPLIT_MOVES).min(axis=1), large.index).reindex(moves.index)


def _note_odd_moves(prices: pd.DataFrame, moves: pd.Series) -> list[Note]:
    large = moves[moves.abs() > np.log(1.4)]
    undone = (large + moves.reindex(large.index + 1).to_numpy()).abs() < 0.2 * large.abs()
    spikes = large.index[(large.abs() > np.log(SPIKE_RATIO)) & undone]
    like_splits = large.index[_from_split(large) < 0.04].difference(spikes.union(spikes + 1))
    return [
        *count_by_ticker(prices.loc[spikes], "spike that reverses", "kept"),
        *count_by_ticker(prices.loc[like_splits], "jump like an unapplied split", "kept"),
    ]
