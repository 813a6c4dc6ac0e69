"""The class of each ticker's latest window."""

import numpy as np
import pandas as pd

from learnable.config.schema import Charts
from learnable.config.variants import Variant, list_variants
from learnable.data.frames import read_prices
from learnable.errors import UserError
from learnable.features.build import chart_features
from learnable.forecast.finished import FinishedStudy
from learnable.inmemory import fit_charts
from learnable.models.pipelines import prepare_charts
from learnable.models.tuning import tune_and_fit
from learnable.plan.specs import make_recipe
from learnable.protocols.charts import first_test_day
from learnable.protocols.folds import Fold
from learnable.stats.estimates import estimate_balanced_accuracy
from learnable.tasks.calendar import on_calendar
from learnable.tasks.charts import to_panel
from learnable.tasks.windows import Windows, is_usable

SAME_MARKET_SHARE = 0.8


def forecast(finished: FinishedStudy, prices: pd.DataFrame) -> pd.DataFrame:
    samples, windows = finished.samples, Windows.open(finished.output("samples", "history"))
    variant = choose_before_the_test(finished, windows)
    recipe = make_recipe(variant, finished.study, finished.settings)
    latest, tickers, day = latest_windows(finished, prices, needs_market="return_stats" in variant.features.split("+"))
    features = pd.concat([chart_features(recipe["features"], part) for part in (windows, latest)], ignore_index=True)
    rows = pd.concat([samples, pd.DataFrame({"ticker": tickers, "label": 0})], ignore_index=True)
    fold = Fold(np.arange(len(samples)), np.arange(len(samples), len(rows)))
    prepared = prepare_charts(features, rows, fold, recipe)
    made = tune_and_fit(prepared, recipe["model"], recipe["seed"]).predictions
    table = {"ticker": tickers, "as_of": day, "prediction": np.take(finished.facts["class_names"], made["predicted"])}
    seen = np.where(tickers.isin(samples["ticker"]), "yes", "no")
    return pd.DataFrame(table | {"score": made["score"], **finished.judgement(variant), "in_training": seen})


def choose_before_the_test(finished: FinishedStudy, windows: Windows) -> Variant:
    """The study's own out-of-time protocol, run on the windows that end before its first test day."""
    study, protocol = finished.study, finished.facts["protocol"]
    assert isinstance(study, Charts)
    candidates = [v for v in list_variants(study) if v.protocol == protocol and v.role != "sweep"]
    candidates = [v for v in candidates if v.role != "baseline"] or candidates
    if len(candidates) == 1:
        return candidates[0]
    early = (finished.samples["end"] < first_test_day(finished.samples, study.splits.later_share)).to_numpy()
    early_windows = Windows(windows.prices[early], windows.start[early], windows.market)
    trials = [variant._replace(protocol="matched" if protocol == "matched" else "unseen") for variant in candidates]
    try:
        fits = fit_charts(
            finished.samples[early].reset_index(drop=True), early_windows, study, finished.settings, trials
        )
        scores = [estimate_balanced_accuracy(predictions).value for _, predictions, _ in fits]
    except UserError as error:
        raise UserError(f"no variant can be chosen from the windows before the test dates; list one. {error}") from None
    return candidates[int(np.argmax(np.nan_to_num(scores)))]


def latest_windows(
    finished: FinishedStudy, prices: pd.DataFrame, needs_market: bool
) -> tuple[Windows, pd.Index, pd.Timestamp]:
    length = finished.facts["length"]
    panel, tickers, calendar = to_panel(on_calendar(prices, finished.samples["ticker"].unique(), length).frame)
    if len(calendar) < length or not (usable := is_usable(panel)).any():
        raise UserError(f"no ticker has a moving price on each of the last {length} dates of these prices.")
    market = _market_panel(finished, panel, tickers, calendar) if needs_market else panel
    return Windows(panel[usable], np.zeros(usable.sum(), int), market), tickers[usable], calendar[-1]


def _market_panel(
    finished: FinishedStudy, panel: np.ndarray, tickers: pd.Index, calendar: pd.DatetimeIndex
) -> np.ndarray:
    """The market that the model was trained against. A user's shortlist would be a different one."""
    assert isinstance(finished.study, Charts)
    stored = read_prices(finished.output("prices", "prices"), ["adj_close"])
    stored = on_calendar(stored, finished.samples["ticker"].unique(), finished.study.windows.history).frame
    trading = stored.loc[stored["date"] == stored["date"].max(), "ticker"]
    if trading.isin(tickers).mean() >= SAME_MARKET_SHARE:
        return panel
    market, _, dates = to_panel(stored[stored["date"].isin(calendar)])
    if len(dates) < len(calendar) or not is_usable(market).any():
        raise UserError(
            f"return_stats compares each ticker with the study's market, whose prices do not cover these dates. "
            f"Give prices for at least {SAME_MARKET_SHARE:.0%} of the study's {len(trading):,} tickers."
        )
    return market
