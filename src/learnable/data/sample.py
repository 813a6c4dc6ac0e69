"""Real prices that need no download: the NASDAQ Composite, as shipped with the `arch` package."""

from arch.data import nasdaq

from learnable.data.frames import Loaded


def sample_prices() -> Loaded:
    """Returns its daily bars from 2011 to 2018."""
    bars = nasdaq.load().loc["2011":"2018"].reset_index()
    bars.columns = bars.columns.str.lower().str.replace(" ", "_")
    return Loaded(bars.assign(ticker="NASDAQ"), [])
