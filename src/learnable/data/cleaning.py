"""All that happens to prices between a source and a study."""

import pandas as pd

from learnable.data.filled import drop_filled_days
from learnable.data.frames import Loaded
from learnable.data.jumps import remove_false_jumps
from learnable.data.quality import check_prices


def clean_prices(prices: pd.DataFrame) -> Loaded:
    """Returns the prices sorted by ticker and date, less what is impossible, filled in or a false jump."""
    notes = []
    # Filled days go before jumps are judged, since they would distort what is usual for a series.
    for stage in (check_prices, drop_filled_days, remove_false_jumps):
        prices, found = stage(prices)
        notes += found
    return Loaded(prices, notes)
