"""What a list that was made later, or a price that was adjusted later, gives away about each stock.

A list of today's stocks holds those that grew and lacks those that failed. So on it, the ones that were once small,
thin, cheap or fallen all went on to do well. Adjusting does the like: it lowers the past prices of stocks that went on
to split, and those are the ones that rose.
"""

import numpy as np
import pandas as pd

from learnable.data.files.vocabulary import is_a_market_cap
from learnable.features.signals import QUARTER, YEAR
from learnable.tasks.ranking.tested_dates import TestedDates

LOW_ADJUSTED_PRICE = "cheap"
MUCH_ADJUSTED = "much adjusted"
FALLEN = "fallen"
VOLATILE = "volatile"


def telltale_traits(dates: TestedDates, is_list_made_later: bool) -> dict[str, np.ndarray]:
    """Returns each trait as (sampled dates, tickers). It is high for the stocks that hindsight favours."""
    panel = dates.panel
    rows = dates.rows[dates.sampled]
    adjusted = panel.closes[rows]
    traits = {LOW_ADJUSTED_PRICE: -adjusted, MUCH_ADJUSTED: (panel.values("close")[rows] / adjusted).round(4)}
    if not is_list_made_later:
        return traits
    values = dates.holdings.values
    traits[VOLATILE] = -dates.known_signals["low_volatility"]
    traits[FALLEN] = -adjusted / np.fmax.accumulate(values, axis=0)[rows]
    traits["lately fallen"] = -adjusted / values[(rows - YEAR).clip(0)]
    if "volume" in panel.fields:
        traded = pd.DataFrame(panel.fields.get("close", panel.closes) * panel.fields["volume"])
        traits["thinly traded"] = -traded.rolling(QUARTER, min_periods=1).mean().to_numpy()[rows]
    for field in filter(is_a_market_cap, panel.fields):
        traits["small"] = -panel.fields[field][rows]
    return traits
