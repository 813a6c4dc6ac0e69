"""The prices of a ranking, on one calendar."""

from collections.abc import Collection

import pandas as pd

from learnable.core.errors import UserError
from learnable.core.panel import Panel
from learnable.data.calendar import numbered, on_calendar
from learnable.data.cleaning import clean_prices
from learnable.data.frames import Loaded
from learnable.data.panels import to_panel
from learnable.data.sources import read_source
from learnable.data.yahoo.stored import Downloaded
from learnable.tasks.ranking.settings import Ranking

MAX_CELLS = 200_000_000


def study_prices(downloaded: Downloaded | None, study: Ranking) -> Loaded:
    """Returns the study's prices, cleaned."""
    prices, notes = read_source(study, downloaded, all_required=False)
    prices, faults = clean_prices(prices)
    prices, off_calendar = on_common_days(prices)
    return Loaded(prices, notes + faults + off_calendar)


def on_common_days(prices: pd.DataFrame) -> Loaded:
    """Returns cleaned prices on the days when most of the tickers trade."""
    return on_calendar(prices, prices["ticker"].cat.categories, 0)


def ranking_panel(prices: pd.DataFrame, only: Collection[str] | None = None) -> Panel:
    """Returns the prices as a panel, and refuses one that would not fit in memory."""
    tickers = len(prices["ticker"].cat.categories)
    # Counting the days takes a while, so it is done only if the span leaves room for doubt.
    if tickers * ((prices["date"].max() - prices["date"].min()).days + 1) > MAX_CELLS:
        days = len(numbered(prices["date"])[1])
        if tickers * days > MAX_CELLS:
            raise UserError(
                f"{tickers:,} tickers by {days:,} days pass a ranking's limit of {MAX_CELLS:,} prices.",
                "Keep fewer tickers or years.",
                setting="prices",
            )
    return to_panel(prices, only)
