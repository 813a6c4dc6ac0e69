"""The prices of a charts study."""

import pandas as pd

from learnable.core.errors import UserError
from learnable.data.calendar import on_calendar, trading_days
from learnable.data.cleaning import clean_prices
from learnable.data.frames import Loaded
from learnable.data.sources import read_source
from learnable.data.yahoo.stored import Downloaded
from learnable.tasks.charts.classes import read_labels, studied_tickers
from learnable.tasks.charts.settings import Charts


def calendar_prices(downloaded: Downloaded | None, study: Charts) -> Loaded:
    """Returns the prices, cleaned, on the last `windows.history` days that the labelled tickers trade on."""
    prices, notes = read_source(study, downloaded, all_required=False)
    if study.end:
        prices = prices[prices["date"] <= pd.Timestamp(study.end)]
    labels = read_labels(study, downloaded, prices["ticker"].unique()).frame
    studied = studied_tickers(labels, study)
    # 0 takes all the days.
    history = study.windows.history or 0
    needed = history or study.windows.length
    last_days = trading_days(prices.loc[prices["ticker"].isin(studied), ["date", "ticker"]])[-history:]
    # Only those days are cleaned, unless some of them turn out to be filled in.
    for first_day in [*last_days[:1], prices["date"].min()]:
        cleaned, faults = clean_prices(prices[prices["date"] >= first_day])
        kept, off_calendar = on_calendar(cleaned, studied, history)
        if kept["date"].nunique() >= needed:
            return Loaded(kept, notes + faults + off_calendar)
    until = f" up to {study.end}" if study.end else ""
    raise UserError(
        f"windows.history is {needed} days, but the prices hold {kept['date'].nunique()}{until} on which most of the "
        "studied tickers trade.",
        "Lower windows.history, or supply more prices.",
    )
