"""The feature sets that a direction study can name."""

from functools import partial

from learnable.core.variants import meanings
from learnable.features.signals import KNOWN_SIGNALS, signal_or_extra
from learnable.features.specs import ComputeFeatures
from learnable.features.technical import technical
from learnable.tasks.direction.series import by_series
from learnable.tasks.direction.settings import Direction

MEANINGS = {
    "technical": "the day's range, volatility, recent returns and their signs, and trend signals",
    **meanings(KNOWN_SIGNALS),
}


def built_in_features(name: str, study: Direction) -> ComputeFeatures:
    """Returns the function of a feature set, or of a table under `extra`."""
    if name == "technical":
        settings = study.technical
        of_bars = partial(technical, lags=settings.lags, periods=settings.periods, window=study.label.window)
        return partial(by_series, of_bars)
    return partial(by_series, signal_or_extra(name))
