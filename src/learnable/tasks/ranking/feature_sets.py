"""The feature sets that a ranking can name."""

from functools import partial

from learnable.core.variants import meanings
from learnable.features.alpha158 import alpha158
from learnable.features.signals import KNOWN_SIGNALS, signal_or_extra
from learnable.features.specs import ComputeFeatures
from learnable.tasks.ranking.features import of_cells, of_frames

MEANINGS = {
    "alpha158": "qlib's Alpha158: the day's candle, and rolling statistics of price and volume over 5 to 60 days",
    **meanings(KNOWN_SIGNALS),
}
# It lacks the one of VWAP.
_ALPHA158_COLUMNS = 157


def built_in_features(name: str) -> ComputeFeatures:
    """Returns the function of a feature set, or of a table under `extra`."""
    if name == "alpha158":
        return partial(of_cells, alpha158, _ALPHA158_COLUMNS)
    return partial(of_frames, signal_or_extra(name))
