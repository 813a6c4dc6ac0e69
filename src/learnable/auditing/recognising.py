"""Recognises, by its values, a column that is a price, a return, or the difference of two others."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.auditing.levels import shifted
from learnable.core.wording import counted
from learnable.data.frames import PRICE_FIELDS

PRICE, RETURN, SIGN = "price", "return", "sign"
ROWS_JUDGED = 400
_LENGTHS = (*range(1, 64), 90, 100, 120, 126, 180, 200, 250, 252)
_FEWEST_ROWS = 10
# The share of rows that must agree. The rest may have dividends or splits that only one side allows for.
_AGREE = 0.9
_MOST_COLUMNS_PAIRED = 40


class Known(NamedTuple):
    """Something that the prices give: a price on day `end`, or a return from day `start`. Day 0 is the row's date."""

    kind: str
    start: int
    end: int

    def in_words(self) -> str:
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
    found = {}
    for name, column in values.items():
        numbers = column.to_numpy()
        if np.isfinite(numbers).sum() < _FEWEST_ROWS:
            continue
        known = _as_price(numbers, known_levels, levels) or _as_return(numbers, known_returns, returns)
        if known:
            found[str(name)] = known
    return found


def _stacked(candidates: Iterator[tuple[Known, np.ndarray]]) -> tuple[list[Known], np.ndarray]:
    """Returns what each candidate is, and their values with a row for each."""
    known, values = zip(*candidates, strict=True)
    return list(known), np.array(values)


def _levels(prices: pd.DataFrame, rows: np.ndarray) -> Iterator[tuple[Known, np.ndarray]]:
    for field in prices.columns.intersection(PRICE_FIELDS):
        days = (0, 1, -1, *_LENGTHS[1:], *range(-2, -22, -1)) if "close" in field else (0, 1, -1)
        for day in days:
            yield Known(PRICE, 0, day), shifted(prices, field, rows, day)


def _returns(prices: pd.DataFrame, rows: np.ndarray) -> Iterator[tuple[Known, np.ndarray]]:
    fields = prices.columns.intersection(["adj_close", "close", "open"])
    on = {(field, day): shifted(prices, field, rows, day) for field in fields for day in _days_needed()}
    for length in _LENGTHS:
        for field in fields:
            for start in (0, 1, -length, -length - 1):
                yield Known(RETURN, start, start + length), on[field, start + length] / on[field, start] - 1
        if {"open", "close"} <= set(fields):
            yield Known(RETURN, 0, length), on["close", length] / on["open", 1] - 1


def _days_needed() -> set[int]:
    return {day for length in (0, *_LENGTHS) for day in (length, length + 1, -length, -length - 1)}


def _as_price(numbers: np.ndarray, known: list[Known], levels: np.ndarray) -> Known | None:
    # Above the error of a float32, and of rounding to four digits.
    allowed = np.minimum(_rounding(numbers), 2e-3 * np.abs(numbers)) + 1e-4 * np.abs(numbers)
    shares = _share(np.abs(levels - numbers) <= allowed, levels + numbers)
    return known[shares.argmax()] if shares.max() >= _AGREE else None


def _as_return(numbers: np.ndarray, known: list[Known], returns: np.ndarray) -> Known | None:
    """It may be simple or logarithmic, a fraction or in percent, or only say whether the price rose."""
    moved = np.where(returns == 0, np.nan, returns)
    rose = numbers > (1 if np.nanmin(numbers) > 0 else 0)
    same_sign = _share((moved > 0) == rose, moved + numbers)
    is_a_class = len(np.unique(numbers[np.isfinite(numbers)])) <= 3
    for place in np.argsort(-same_sign, kind="stable")[:8]:
        if same_sign[place] < _AGREE:
            break
        if is_a_class and same_sign[place] > 0.98 and 0.1 < rose.mean() < 0.9:
            return known[place]._replace(kind=SIGN)
        simple = returns[place]
        for form in (simple, np.log1p(simple), 100 * simple, 100 * np.log1p(simple), simple + 1):
            if _are_equal(numbers, form):
                return known[place]
    return None


def differences(values: pd.DataFrame, outcomes: list[str]) -> Iterator[tuple[str, str, str]]:
    """Yields each column that is the difference of two others, and those. Among many, one must be an outcome."""
    columns = {str(name): column.to_numpy() for name, column in values.items()}
    if len(columns) <= _MOST_COLUMNS_PAIRED:
        pairs = list(combinations(columns, 2))
    else:
        pairs = [(outcome, other) for outcome in outcomes[:5] for other in columns if other != outcome]
    names, sizes = list(columns), np.abs(values.to_numpy().T)
    rounding = {name: _rounding(numbers) for name, numbers in columns.items()}
    first_rows = np.argsort(np.isnan(sizes).sum(axis=0), kind="stable")[:_FEWEST_ROWS]
    for first, second in pairs:
        for gap in _gaps(columns[first], columns[second]):
            # A few rows rule out nearly every column.
            with np.errstate(invalid="ignore"):
                is_near = (np.abs(sizes[:, first_rows] - gap[first_rows]) <= 0.3 * gap[first_rows]).mean(axis=1) >= 0.5
            for name in (names[place] for place in np.flatnonzero(is_near)):
                slack = rounding[first] + rounding[second]
                if name not in (first, second) and _are_equal(np.abs(columns[name]), gap, slack):
                    yield name, first, second


def _gaps(first: np.ndarray, second: np.ndarray) -> list[np.ndarray]:
    """Returns the size of the difference: plain, squared, and relative to either, as a fraction or in percent."""
    gap = np.abs(first - second)
    with np.errstate(invalid="ignore", divide="ignore"):
        relative = [gap / np.abs(first), gap / np.abs(second)]
    return [gap, gap**2, *relative, *(100 * share for share in relative)]


def _are_equal(numbers: np.ndarray, other: np.ndarray, slack: float = 0) -> bool:
    """Returns whether they differ by no more than rounding, and by little against how much they vary."""
    both = np.isfinite(numbers) & np.isfinite(other)
    if both.sum() < _FEWEST_ROWS:
        return False
    numbers, other = numbers[both], other[both]
    usual = np.median(np.abs(other - np.median(other)))
    allowed = min(_rounding(numbers) + slack, 0.25 * usual) + 0.02 * usual
    return bool(usual > 0 and (np.abs(numbers - other) <= allowed).mean() >= _AGREE)


def _rounding(numbers: np.ndarray) -> float:
    """Returns half a unit of the last decimal that the numbers are written with."""
    numbers = numbers[np.isfinite(numbers)]
    for decimals in range(8):
        if np.allclose(numbers, numbers.round(decimals), rtol=1e-12, atol=0):
            return 0.5 * 10.0**-decimals
    return 0.0


def _share(agrees: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Returns, for each candidate, the share that agree of the rows where its `sums` have a value."""
    has_both = np.isfinite(sums)
    rows = has_both.sum(axis=1)
    return np.where(rows >= _FEWEST_ROWS, (agrees & has_both).sum(axis=1) / rows.clip(1), 0)
