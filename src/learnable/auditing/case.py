"""From the user's two tables to the samples of a study."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from learnable import pipeline
from learnable.auditing.lead_lag import LeadLag, lead_lag
from learnable.auditing.levels import Forecast, as_forecast
from learnable.auditing.matching import Scores, match, read_scores
from learnable.auditing.study import Audit, Options, study_of
from learnable.config.study import Study, is_yahoo
from learnable.data.frames import DELISTING_RETURN, Loaded
from learnable.data.sources import read_source
from learnable.errors import UserError, listing
from learnable.wording import counted

# With this many tickers on a usual date, they are ranked.
MANY_TICKERS = 10
MAX_COLUMNS = 1000
_JUDGED = {"ranking": "the tickers are ranked against each other", "direction": "each series is judged alone"}


class Case(NamedTuple):
    # The study's settings, with no data left in them.
    study: dict[str, Any]
    lags: LeadLag
    # Of the columns that forecast the price itself.
    forecasts: dict[str, Forecast]
    counts: dict[str, int]
    assumed: list[str]
    # How many scores' horizons overlap.
    overlap: int
    # Whether every date is the first of a month, as a figure for that whole month often is.
    on_firsts: bool


@contextmanager
def _blaming(table: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{table}: {str(error).removeprefix(f'{table}: ')}") from None


def _read(asked: Options) -> tuple[Scores, Loaded, str, pd.Series]:
    """The scores, the cleaned prices of their tickers, the task, and how many other prices each date has."""
    with _blaming("prices"):
        if is_yahoo(asked.prices):
            raise UserError("an audit reads files. Give the prices.parquet of a study that has downloaded them.")
        prices, notes = read_source(Study(task="", prices=asked.prices, **asked.price_settings.habits()), None)
    if "open" not in prices and "close" in prices and prices["close"].equals(prices["adj_close"]):
        prices = prices.drop(columns="close")
    with _blaming("scores"):
        tickers = pd.Index(prices["ticker"].unique().astype(str)).sort_values()
        scores = read_scores(asked.scores, asked.score_settings, tickers)
        if len(scores.names) > MAX_COLUMNS:
            raise UserError(f"{len(scores.names):,} columns pass the limit of {MAX_COLUMNS:,}. Count some as `tries`.")
        if not (scored := prices["ticker"].isin(scores.table["ticker"].unique())).any():
            raise scores.mismatch(0, prices)
    a_date = round(scores.table["date"].value_counts().median())
    task = asked.task or ("ranking" if a_date >= MANY_TICKERS or asked.members is not None else "direction")
    scores.assumed.insert(0, f"{_JUDGED[task]}, with {counted(a_date, 'ticker')} on a usual date")
    others, kept = prices.loc[~scored, "date"].value_counts().sort_index(), {"", *scores.table["ticker"].cat.categories}
    prices = prices if scored.all() else prices[scored]
    study = {"task": task, "prices": Loaded(prices, [note for note in notes if note.ticker in kept])}
    with _blaming("prices"):
        return scores, pipeline.prices(Audit(asked.seed, study).prices, None), task, others


def make_case(asked: Options) -> tuple[Case, pipeline.Sampled]:
    scores, (prices, notes), task, unscored = _read(asked)
    assumed, is_known = scores.assumed, asked.dated != "predicted"
    with _blaming("scores"):
        matched = match(scores, prices, task == "ranking")
        horizon = asked.horizon or matched.spacing
        matched = matched if is_known else match(scores, prices, task == "ranking", horizon)
    dates, overlap = matched.dates(), math.ceil(horizon / matched.spacing)
    in_span = prices["date"].between(dates[0], dates[-1]).sum() + unscored.loc[dates[0] : dates[-1]].sum()
    counts = {"scored": len(scores.table), "no_price": len(scores.table) - len(matched.rows)}
    counts |= {"no_score": in_span - len(matched.rows), "on_another_scale": 0}
    on_firsts = len(dates) > 2 and matched.spacing > 1 and bool((scores.table["date"].dt.day == 1).all())
    del scores

    spaced = ", as the dates are spaced" * (not asked.horizon)
    assumed.append(f"the horizon is {counted(horizon, 'trading day')}{spaced}")
    assumed.append("a score is known at the close " + ("of its date" if is_known else "a horizon before its date"))
    assumed.append("higher means up" + ", and above its own mean so far calls a rise" * (task == "direction"))
    assumed += ["only members count"] * (asked.members is not None)
    forecasts = {}
    for name in matched.values if asked.values != "scores" else []:
        if made := as_forecast(matched.values[name].to_numpy(), prices, matched.rows, horizon, bool(asked.values)):
            matched.values[name], forecasts[name] = made
            counts["on_another_scale"] += forecasts[name].on_another_scale
    if forecasts:
        assumed.append(f"the values in {listing(forecasts, 3)} are prices, which count by the return that they imply")

    lags = lead_lag(matched, prices, horizon, task == "ranking")
    table = matched.values.set_axis(np.arange(matched.values.shape[1]).astype(str), axis=1)
    table = table.assign(**{key: prices[key].array.take(matched.rows) for key in ("date", "ticker")})
    del matched
    if task == "ranking":
        prices = prices.filter(["date", "ticker", "close", "adj_close", DELISTING_RETURN])
    recipes = Audit(asked.seed, study_of(asked, task, horizon, dates, table))
    data = pipeline.samples(recipes.samples, Loaded(prices, notes), None)
    return Case(
        study_of(asked, task, horizon, dates, table[:0].copy()), lags, forecasts, counts, assumed, overlap, on_firsts
    ), data
