"""The class of each ticker's latest window."""

from dataclasses import replace

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.core.panel import Panel
from learnable.core.samples import Samples
from learnable.core.variants import Variant
from learnable.data.calendar import on_calendar
from learnable.data.panels import to_panel
from learnable.features.windows import is_usable
from learnable.splits.tickers import first_test_day
from learnable.stats.metrics import BALANCED_ACCURACY
from learnable.tasks.charts.settings import Charts
from learnable.tasks.common.naming import beside_a_forecast
from learnable.tasks.finished import Finished

SAME_MARKET_SHARE = 0.8


def forecast(finished: Finished, prices: pd.DataFrame, study: Charts) -> pd.DataFrame:
    """Returns a row for each ticker that has a whole window at the end of these prices."""
    variant = choose_before_the_test(finished, study)
    latest = latest_windows(finished, prices, study.windows.length, needs_market="return_stats" in variant.parts)
    made = finished.predict(variant, finished.samples, latest)
    tickers = latest.table["ticker"]
    return pd.DataFrame(
        {
            "ticker": tickers,
            "as_of": latest.table["end"],
            "prediction": np.take(finished.samples.class_names, made["predicted"]),
            "score": made["score"],
            **beside_a_forecast(finished.study, variant._asdict()),
            "in_training": np.where(tickers.isin(finished.samples.table["ticker"]), "yes", "no"),
        }
    )


def choose_before_the_test(finished: Finished, study: Charts) -> Variant:
    """Returns the variant that scores best out of time on the windows that end before the study's first test day."""
    protocol = finished.study.facts.protocol
    listed = [variant for variant in finished.variants if variant.protocol == protocol and variant.role != "sweep"]
    candidates = [variant for variant in listed if variant.role != "baseline"] or listed
    if len(candidates) == 1:
        return candidates[0]
    table = finished.samples.table
    early = table[table["end"] < first_test_day(table, study.splits.later_share)].reset_index(drop=True)
    out_of_time = "matched" if protocol == "matched" else "unseen"
    # A sweep point is spared the measuring of its importance.
    trials = [variant._replace(protocol=out_of_time, role="sweep") for variant in candidates]
    try:
        fits = finished.fit_again(trials, replace(finished.samples, table=early))
    except UserError as error:
        problem = f"no variant can be chosen from the windows before the test dates: {error.problem}"
        raise UserError(problem, "List one variant.") from None
    made = [fit.predictions for fit in fits.values()]
    scores = [BALANCED_ACCURACY.estimate(rows, np.arange(len(rows))).value for rows in made]
    return candidates[int(np.argmax(np.nan_to_num(scores)))]


def latest_windows(finished: Finished, prices: pd.DataFrame, length: int, needs_market: bool) -> Samples:
    """Returns a sample for each ticker that has a moving price on each of the last `length` days."""
    studied = finished.samples.table["ticker"].unique()
    panel = to_panel(on_calendar(prices, studied, length).frame, only=["adj_close"])
    if len(panel.times) < length or not is_usable(panel.closes.T).any():
        raise UserError(f"no ticker has a moving price on each of the last {length} dates of these prices.")
    columns = np.flatnonzero(is_usable(panel.closes.T))
    table = {"ticker": panel.tickers[columns], "end": panel.times[-1], "label": 0, "row": length - 1, "column": columns}
    market = _trained_market(finished, panel) if needs_market else None
    return Samples(pd.DataFrame(table), panel, market=market)


def _trained_market(finished: Finished, panel: Panel) -> np.ndarray | None:
    """Returns the closes of the market that the model was trained against, if the panel is only a shortlist."""
    stored = finished.stored_prices()
    still_trading = stored.loc[stored["date"] == stored["date"].max(), "ticker"]
    if still_trading.isin(panel.tickers).mean() >= SAME_MARKET_SHARE:
        return None
    market = to_panel(stored[stored["date"].isin(panel.times)], only=["adj_close"])
    if len(market.times) < len(panel.times) or not is_usable(market.closes.T).any():
        raise UserError(
            "return_stats compares each ticker with the study's market, whose prices do not cover these dates.",
            f"Give prices for at least {SAME_MARKET_SHARE:.0%} of the study's {len(still_trading):,} tickers.",
        )
    return market.closes
