"""Recognises, by its values, a column that is a price or a return."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.auditing.equality import AGREE, FEWEST_ROWS, are_equal, rounding
from learnable.auditing.levels import prices_around
from learnable.core.panel import PRICE_FIELDS
from learnable.core.wording import counted

PRICE, RETURN, SIGN = "price", "return", "sign"
ROWS_JUDGED = 400
# In trading days: the returns that are looked for.
_LENGTHS = (*range(1, 64), 90, 100, 120, 126, 180, 200, 250, 252)
# Of the returns whose signs agree best with a column, so many are compared with it in full.
_RETURNS_COMPARED = 8


class Known(NamedTuple):
    """Something that the prices give: a price on day `end`, or a return from day `start`. Day 0 is the row's date."""

    kind: str
    start: int
    end: int

    def in_words(self) -> str:
        """Returns what it is, as in "the price 5 trading days on"."""
        if self.kind == PRICE and not self.end:
            return "the price of its date"
        if self.kind == PRICE:
            return f"the price {counted(abs(self.end), 'trading day')} {'on' if self.end > 0 else 'earlier'}"
        words = f"the {self.end - self.start}-day return {'after' if self.end > 0 else 'up to'} its date"
        return f"the sign of {words}" if self.kind == SIGN else words


def prices_and_returns(values: pd.DataFrame, prices: pd.DataFrame, rows: np.ndarray) -> dict[str, Known]:
    """Returns what each column is that equals a price or a return. `rows` are those of `values` in the prices."""
    known_levels, levels = _stacked(_levels(prices, rows))
    known_returns, returns = _stacked(_returns(prices, rows))
    columns = np.ascontiguousarray(values.to_numpy(float).T)
    same_signs = _shares_of_same_sign(columns, returns)
    found = {}
    for name, numbers, same_sign in zip(values, columns, same_signs, strict=True):
        if np.isfinite(numbers).sum() < FEWEST_ROWS:
            continue
        known = _as_price(numbers, known_levels, levels) or _as_return(numbers, same_sign, known_returns, returns)
        if known:
            found[str(name)] = known
    return found


def _stacked(candidates: Iterator[tuple[Known, np.ndarray]]) -> tuple[list[Known], np.ndarray]:
    """Returns what each candidate is, and their values with a row for each."""
    known, values = zip(*candidates, strict=True)
    return list(known), np.array(values)


def _by_day(prices: pd.DataFrame, field: str, rows: np.ndarray, days: Sequence[int]) -> dict[int, np.ndarray]:
    """Returns, for each of these days, the price so many days after each row."""
    return dict(zip(days, prices_around(prices, field, rows, days).T, strict=True))


def _levels(prices: pd.DataFrame, rows: np.ndarray) -> Iterator[tuple[Known, np.ndarray]]:
    """Yields the prices that a column may be, the likelier first."""
    for field in prices.columns.intersection(PRICE_FIELDS):
        days = [0, 1, -1]
        if "close" in field:
            days += [*_LENGTHS[1:], *range(-2, -22, -1)]
        for day, level in _by_day(prices, field, rows, days).items():
            yield Known(PRICE, 0, day), level


def _returns(prices: pd.DataFrame, rows: np.ndarray) -> Iterator[tuple[Known, np.ndarray]]:
    """Yields the returns that a column may be, the shorter first."""
    days = sorted({day for length in (0, *_LENGTHS) for day in (length, length + 1, -length, -length - 1)})
    fields = prices.columns.intersection(["adj_close", "close", "open"])
    levels = {field: _by_day(prices, field, rows, days) for field in fields}
    for length in _LENGTHS:
        for level in levels.values():
            # It starts on the date or the day after, or ends on the date or the day before.
            for start in (0, 1, -length, -length - 1):
                yield Known(RETURN, start, start + length), level[start + length] / level[start] - 1
        if "open" in levels and "close" in levels:
            yield Known(RETURN, 0, length), levels["close"][length] / levels["open"][1] - 1


def _as_price(numbers: np.ndarray, known: list[Known], levels: np.ndarray) -> Known | None:
    """Returns the price that the numbers equal, if any."""
    # Above the error of a float32, and of rounding to four digits.
    allowed = np.minimum(rounding(numbers), 2e-3 * np.abs(numbers)) + 1e-4 * np.abs(numbers)
    has_both = np.isfinite(levels) & np.isfinite(numbers)
    agrees = has_both & (np.abs(levels - numbers) <= allowed)
    if not agrees.any():
        return None
    shares = _shares(agrees.sum(axis=1), has_both.sum(axis=1))
    return known[shares.argmax()] if shares.max() >= AGREE else None


def _as_return(numbers: np.ndarray, same_sign: np.ndarray, known: list[Known], returns: np.ndarray) -> Known | None:
    """Returns the return that the numbers equal, if any: simple or log, a fraction or in percent, or only its sign."""
    if same_sign.max() < AGREE:
        return None
    is_a_class = len(np.unique(numbers[np.isfinite(numbers)])) <= 3
    has_both_calls = 0.1 < _says_up(numbers).mean() < 0.9
    for place in np.argsort(-same_sign, kind="stable")[:_RETURNS_COMPARED]:
        if same_sign[place] < AGREE:
            break
        if is_a_class and has_both_calls and same_sign[place] > 0.98:
            return known[place]._replace(kind=SIGN)
        simple = returns[place]
        forms = (simple, np.log1p(simple), 100 * simple, 100 * np.log1p(simple), simple + 1)
        if any(are_equal(numbers, form) for form in forms):
            return known[place]
    return None


def _says_up(numbers: np.ndarray) -> np.ndarray:
    """Returns which numbers stand for a rise. Those of a column that is positive throughout may be ratios of prices."""
    has_no_loss = not (numbers <= 0).any()
    return numbers > (1 if has_no_loss else 0)


def _shares_of_same_sign(columns: np.ndarray, returns: np.ndarray) -> np.ndarray:
    """Returns a (columns, returns) array of how often a column has a return's sign, on the rows where prices moved."""

    def count_both(of_columns: np.ndarray, of_returns: np.ndarray) -> np.ndarray:
        return (of_columns.astype(np.float32) @ of_returns.astype(np.float32).T).astype(int)

    has_value = np.isfinite(columns)
    says_up = np.array([_says_up(numbers) for numbers in columns])
    rose = np.isfinite(returns) & (returns > 0)
    fell = np.isfinite(returns) & (returns < 0)
    same = count_both(has_value & says_up, rose) + count_both(has_value & ~says_up, fell)
    return _shares(same, count_both(has_value, rose | fell))


def _shares(hits: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Returns the hits' share of the rows, or 0 where the rows are too few to tell."""
    return np.where(rows >= FEWEST_ROWS, hits / rows.clip(1), 0)
