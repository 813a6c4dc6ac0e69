"""The class of each ticker's latest window."""

import numpy as np
import pandas as pd

from learnable import pipeline
from learnable.config.study import Variant
from learnable.core.errors import UserError
from learnable.data.calendar import on_calendar
from learnable.features.windows import Windows, is_usable
from learnable.splits.tickers import first_test_day
from learnable.stats.metrics import BALANCED_ACCURACY
from learnable.tasks.charts.samples import History, to_panel
from learnable.workflow.finished import FinishedStudy

SAME_MARKET_SHARE = 0.8


def forecast(finished: FinishedStudy, prices: pd.DataFrame) -> pd.DataFrame:
    variant, history = choose_before_the_test(finished), finished.history
    windows, tickers, day = latest_windows(finished, prices, needs_market="return_stats" in variant.parts)
    latest = pd.DataFrame({"ticker": tickers, "end": day, "label": 0})
    made = pipeline.forecast(finished.recipes, variant, (finished.samples, history), (latest, History(windows, [])))
    table = {"ticker": tickers, "as_of": day, "prediction": np.take(history.class_names, made["predicted"])}
    seen = np.where(tickers.isin(finished.samples["ticker"]), "yes", "no")
    return pd.DataFrame(table | {"score": made["score"], **finished.judgement(variant), "in_training": seen})


def choose_before_the_test(finished: FinishedStudy) -> Variant:
    """The study's own out-of-time protocol, run on the windows that end before its first test day."""
    recipes, protocol, windows = finished.recipes, finished.study.facts.protocol, finished.history.windows
    candidates = [v for v in recipes.variants if v.protocol == protocol and v.role != "sweep"]
    candidates = [v for v in candidates if v.role != "baseline"] or candidates
    if len(candidates) == 1:
        return candidates[0]
    early = (finished.samples["end"] < first_test_day(finished.samples, recipes.study.splits.later_share)).to_numpy()
    samples = finished.samples[early].reset_index(drop=True)
    history = History(Windows(windows.prices[early], windows.start[early], windows.market), [])
    protocol = "matched" if protocol == "matched" else "unseen"
    trials = [variant._replace(protocol=protocol, role="sweep") for variant in candidates]
    try:
        splits = {protocol: pipeline.folds(recipes.folds(protocol), samples)}
        made = [fit.predictions for fit in pipeline.fit_variants(recipes, trials, samples, history, splits).values()]
    except UserError as error:
        problem = f"no variant can be chosen from the windows before the test dates: {error.problem}"
        raise UserError(problem, "List one variant.") from None
    scores = [BALANCED_ACCURACY.estimate(rows, np.arange(len(rows))).value for rows in made]
    return candidates[int(np.argmax(np.nan_to_num(scores)))]


def latest_windows(
    finished: FinishedStudy, prices: pd.DataFrame, needs_market: bool
) -> tuple[Windows, pd.Index, pd.Timestamp]:
    length = finished.history.windows.prices.shape[1]
    panel, tickers, calendar = to_panel(on_calendar(prices, finished.samples["ticker"].unique(), length).frame)
    if len(calendar) < length or not (usable := is_usable(panel)).any():
        raise UserError(f"no ticker has a moving price on each of the last {length} dates of these prices.")
    market = _market_panel(finished, panel, tickers, calendar) if needs_market else panel
    return Windows(panel[usable], np.zeros(usable.sum(), int), market), tickers[usable], calendar[-1]


def _market_panel(
    finished: FinishedStudy, panel: np.ndarray, tickers: pd.Index, calendar: pd.DatetimeIndex
) -> np.ndarray:
    """The market that the model was trained against. A user's shortlist would be a different one."""
    stored = finished.read("prices", "prices")
    trading = stored.loc[stored["date"] == stored["date"].max(), "ticker"]
    if trading.isin(tickers).mean() >= SAME_MARKET_SHARE:
        return panel
    market, _, dates = to_panel(stored[stored["date"].isin(calendar)])
    if len(dates) < len(calendar) or not is_usable(market).any():
        raise UserError(
            "return_stats compares each ticker with the study's market, whose prices do not cover these dates.",
            f"Give prices for at least {SAME_MARKET_SHARE:.0%} of the study's {len(trading):,} tickers.",
        )
    return market
