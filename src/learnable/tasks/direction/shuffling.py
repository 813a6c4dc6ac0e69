"""The same bars in shuffled order, in which nothing can be predicted. They are the market of a placebo."""

from dataclasses import replace

import numpy as np

from learnable.core.panel import PRICE_FIELDS, Panel

# A further column with this autocorrelation is a level, like a price, unless it has as few values as a flag.
_LIKE_A_LEVEL = 0.9
_FLAG_VALUES = 20


def shuffled(panel: Panel, rng: np.random.Generator) -> Panel:
    """Returns the panel with each series' bars in a random order. Its dates and its missing values stay in place."""
    fields = {name: values.copy() for name, values in panel.fields.items()}
    for column in range(len(panel.tickers)):
        # One key for each bar, so that all of a bar's values move together.
        keys = rng.random(len(panel.times))
        for name, values in _shuffled_prices(panel, column, keys).items():
            fields[name][:, column] = values
        for name in [name for name in fields if name not in PRICE_FIELDS]:
            values = fields[name][:, column]
            rows = np.flatnonzero(np.isfinite(values))
            values[rows] = _shuffled_column(values[rows], keys[rows])
    return replace(panel, fields=fields)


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
