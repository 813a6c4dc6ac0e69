"""Says which column to map, judging by what the columns hold."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from learnable.core.errors import UserError
from learnable.data.files.cells import Cells, as_text
from learnable.data.files.dates import is_date
from learnable.data.files.numbers import decimal_mark, to_numbers
from learnable.data.files.vocabulary import Vocabulary, plain, price_vocabulary, quoted

_ROWS_JUDGED = 200
_OTHER_QUANTITY = re.compile(
    r"(?i)%|change|chg|percent|pct|return|vol|turnover|umsatz|shares|shrout|count|year|rank|index|unnamed|"
    r"dividend|split|weight|open|high|low|employees|revenue|成交|(\b|_)(id|no|ret|qty)\b"
)
_SIZE = re.compile(r"(?i)cap|kap|size|value|wert|市值|時価")
_LEAST_UNNAMED_SIZE = 1e6
_SAME_LEVEL = 1.15
_PRICES_IN_A_BAR = 3


class NoSuchColumn(UserError):
    """A table lacks a column that it needs, and none of its others could be that one."""


def missing_columns(
    header: Sequence[str], body: pa.Table, vocabulary: Vocabulary, lacking: list[str], date: int | None = None
) -> UserError:
    """Returns the error for the `lacking` fields, which offers the columns that could be them."""
    vocabulary.require_mapped(header, lacking)
    spare = {
        name: as_text(body[n][:_ROWS_JUDGED])
        for n, name in enumerate(header)
        if name and n != date and not vocabulary.field(name) and header.count(name) == 1
    }
    problem = f"no {' or '.join(lacking)} column is among the headers {quoted(header)}."
    offers: dict[str, str] = {}
    others = ""
    for field in lacking:
        fitting = [name for name, cells in spare.items() if _could_be(field, name, cells, "date" in lacking)]
        if field == "close":
            fitting = _likeliest_closes({name: _numbers(spare[name]) for name in fitting})
        if not fitting:
            return NoSuchColumn(f"{problem} None looks like a {field} either.", "Export the file with such a column.")
        del spare[fitting[0]]
        offers[field] = fitting[0]
        if len(fitting) > 1:
            others += f" The {field} could also be {quoted(fitting[1:])}."
    return UserError(problem, "Say which it is, as in ", vocabulary.option(**offers), f".{others}")


def _likeliest_closes(columns: dict[str, np.ndarray]) -> list[str]:
    """Returns the headers, likeliest first. A bar's prices lie together, and a volume lies apart from them."""
    levels = {name: np.median(numbers) for name, numbers in columns.items()}
    for level in levels.values():
        bar = [name for name in columns if level / _SAME_LEVEL <= levels[name] <= level * _SAME_LEVEL]
        if len(bar) < _PRICES_IN_A_BAR or len({len(columns[name]) for name in bar}) > 1:
            continue
        prices = np.array([columns[name] for name in bar])
        extremes = (prices == prices.max(axis=0)).all(axis=1) | (prices == prices.min(axis=0)).all(axis=1)
        # Nearly every vendor puts the open before the close.
        return [name for name, is_extreme in zip(bar, extremes, strict=True) if not is_extreme][::-1] or bar
    return sorted(columns, key=lambda name: _roughness(columns[name]) > np.log(_SAME_LEVEL))


def _roughness(numbers: np.ndarray) -> float:
    """Returns the usual change from row to row, which is far larger for a volume than for a price."""
    positive = numbers[numbers > 0]
    changes = np.diff(np.log(positive))
    steps = np.abs(changes)
    return float(np.median(steps)) if len(steps) else 0.0


def _could_be(field: str, name: str, cells: Cells, lacks_a_date: bool) -> bool:
    """Returns whether a column's header and first cells fit a date, a ticker, a close or a market cap."""
    texts = [text for text in cells.to_pylist() if text]
    numbers = _numbers(cells)
    # Prices and volumes may pass for serial dates, but only dates run in order, a day or more apart.
    steps = np.diff(numbers)
    ordered = bool(((steps >= 1).all() or (steps <= -1).all()) and (numbers % 1 == 0).all())
    dated = lacks_a_date and ordered and sum(map(is_date, texts)) > len(texts) / 2
    if field == "date":
        return dated
    if field == "ticker":
        symbols = {text for text in texts if re.fullmatch(r"(?!-?\d*\.\d+$)[\w.^=/&-]{1,12}", text)}
        return len(symbols) > len(texts) * 0.8 and not _SIZE.search(name) and not _OTHER_QUANTITY.search(name)
    if not len(numbers) or (numbers < 0).any() or _OTHER_QUANTITY.search(name) or (dated and len(numbers) > 1):
        return False
    if field == "close":
        return not re.search("cap|kap", plain(name))
    is_price = price_vocabulary({}).field(name) or re.search("price|sale|kurs", plain(name))
    return not is_price and bool(_SIZE.search(name) or np.median(numbers) >= _LEAST_UNNAMED_SIZE)


def _numbers(cells: Cells) -> np.ndarray:
    """Returns the cells' numbers, or none if any cell is text."""
    try:
        numbers = to_numbers(cells, decimal_mark([cells], ".", None), "")
    except UserError:
        return np.array([])
    return numbers[~np.isnan(numbers)]
