"""The same bars in shuffled order, in which nothing can be predicted. They are the market of a placebo."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from learnable.core.panel import PRICE_FIELDS, Panel

# A further column with this autocorrelation is a level, like a price, unless it has as few values as a flag.
_LIKE_A_LEVEL = 0.9
_FLAG_VALUES = 20
_REDRAWS = 60
_HORIZONS_APART = 10
_FEWEST_ROWS_APART = 20


def shuffled(panel: Panel, keys: np.ndarray) -> Panel:
    """Returns the panel with each series' bars in the order of the keys, of which each row has one.

    All of a bar's values move together. The dates and the missing values stay in place.
    """
    fields = {name: values.copy() for name, values in panel.fields.items()}
    for column in range(len(panel.tickers)):
        for name, values in _shuffled_prices(panel, column, keys).items():
            fields[name][:, column] = values
        for name in [name for name in fields if name not in PRICE_FIELDS]:
            values = fields[name][:, column]
            rows = np.flatnonzero(np.isfinite(values))
            values[rows] = _shuffled_column(values[rows], keys[rows])
    return replace(panel, fields=fields)


def with_other_futures(series: Panel, horizon: int, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, Panel]]:
    """Yields some rows, and the series with other bars in the `horizon` after each. All the rest stays as it is.

    The rows lie far apart, so the past of each is nearly the real one. Each time they are other rows.
    """
    count = len(series.times)
    apart = max(_HORIZONS_APART * horizon, _FEWEST_ROWS_APART)
    for offset in np.arange(_REDRAWS) * apart // _REDRAWS:
        rows = np.arange(offset, count - horizon, apart)
        futures = (rows[:, None] + np.arange(1, horizon + 1)).ravel()
        keys = np.arange(count)
        keys[futures] = rng.permutation(futures)
        yield rows, shuffled(series, keys)


def _shuffled_prices(panel: Panel, column: int, keys: np.ndarray) -> dict[str, np.ndarray]:
    """Returns a new path from the same daily returns. Each bar keeps its shape about its close."""
    rows = np.flatnonzero(~np.isnan(panel.closes[:, column]))
    closes = np.full(len(keys), np.nan)
    closes[rows] = np.exp(_with_shuffled_changes(np.log(panel.closes[rows, column]), keys[rows]))
    sources = np.arange(len(keys))
    sources[rows[1:]] = rows[1:][keys[rows[1:]].argsort()]
    prices = {"adj_close": closes}
    for name in panel.fields.keys() & {"open", "high", "low", "close"}:
        prices[name] = closes * (panel.fields[name][sources, column] / panel.values("close")[sources, column])
    return prices


def _shuffled_column(values: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Returns a further column in the order of the keys. Of a level, it is the changes that are shuffled."""
    is_a_level = len(np.unique(values)) > _FLAG_VALUES and np.corrcoef(values[1:], values[:-1])[0, 1] > _LIKE_A_LEVEL
    if not is_a_level:
        return values[keys.argsort()]
    if (values > 0).all():
        return np.exp(_with_shuffled_changes(np.log(values), keys))
    return _with_shuffled_changes(values, keys)


def _with_shuffled_changes(levels: np.ndarray, keys: np.ndarray) -> np.ndarray:
    return np.append(levels[:1], np.diff(levels)[keys[1:].argsort()]).cumsum()
