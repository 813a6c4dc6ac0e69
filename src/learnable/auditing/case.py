"""From the user's two tables to the samples of a study."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from learnable import pipeline
from learnable.auditing.columns import Choice, choose_columns
from learnable.auditing.lead_lag import LeadLag, lead_lag
from learnable.auditing.levels import Forecast, as_forecast
from learnable.auditing.matching import Matched, match, mismatch, unpriced_tickers
from learnable.auditing.scores import Scores, keeping, read_scores
from learnable.auditing.study import Audit, Options, study_of
from learnable.config.study import Study, is_yahoo
from learnable.core.errors import UserError, blaming, listing
from learnable.core.wording import counted
from learnable.data.files.members import read_members
from learnable.data.frames import DELISTING_RETURN, Loaded, Note, of_table
from learnable.data.sources import read_source, refuse_for_other_tickers

# With this many tickers on a usual date, they are ranked.
MANY_TICKERS = 10
MAX_COLUMNS = 1000
_JUDGED = {"ranking": "the tickers are ranked against each other", "direction": "each series is judged alone"}


class Case(NamedTuple):
    # The study's settings, with no scores or prices left in them.
    study: dict[str, Any]
    choice: Choice
    lags: LeadLag
    # Of the columns that forecast the price itself.
    forecasts: dict[str, Forecast]
    counts: dict[str, int]
    # The scores' tickers that have no prices.
    unpriced: list[str]
    assumed: list[str]
    # How many scores' horizons overlap.
    overlap: int
    # Whether every date is the first of a month, as a figure for that whole month often is.
    on_firsts: bool
    # Whether each date is taken as the day on which its score was known, with no second date to bear that out.
    dates_are_in_doubt: bool


def _read(asked: Options) -> tuple[Scores, Loaded, str, pd.Series]:
    """Returns the scores, the cleaned prices of their tickers, the task, and how many other prices each date has."""
    with blaming("prices"):
        if is_yahoo(asked.prices):
            raise UserError("an audit reads files.", "Give the prices.parquet of a study that has downloaded them.")
        prices, notes = read_source(Study(task="", prices=asked.prices, **asked.price_settings.habits()), None)
    if "open" not in prices and "close" in prices and prices["close"].equals(prices["adj_close"]):
        prices = prices.drop(columns="close")
    with blaming("scores"):
        scores = read_scores(asked.scores, asked.score_settings, prices, asked.horizon)
        if len(asked.use or scores.names) > MAX_COLUMNS:
            problem = f"{len(scores.names):,} columns pass the limit of {MAX_COLUMNS:,}."
            raise UserError(problem, "Keep fewer, and count the rest among the other tries.")
        scores = keeping(scores, list(scores.names))
        is_scored = prices["ticker"].isin(scores.table["ticker"].unique())
        if not is_scored.any():
            refuse_for_other_tickers(notes, asked.price_settings, "they have none of the scores' tickers.")
            raise mismatch(scores, prices, 0)
    a_date = round(scores.table["date"].value_counts().median())
    task = asked.task or ("ranking" if a_date >= MANY_TICKERS or asked.members is not None else "direction")
    scores.assumed.insert(0, f"{_JUDGED[task]}, with {counted(a_date, 'ticker')} on a usual date")
    others = prices.loc[~is_scored, "date"].value_counts().sort_index()
    kept = {"", *scores.table["ticker"].cat.categories}
    notes = [note for note in notes if note.ticker in kept] + of_table("scores", scores.notes)
    study = {"task": task, "prices": Loaded(prices if is_scored.all() else prices[is_scored], notes)}
    del prices
    with blaming("prices"):
        return scores, pipeline.prices(Audit(asked.seed, study).prices, None), task, others


def _read_members(asked: Options, prices: pd.DataFrame) -> Loaded | None:
    """The scores' settings reach the members too, unless those have their own."""
    if asked.members is None:
        return None
    habits = asked.member_settings.falling_back_on(asked.score_settings)
    notes: list[Note] = []
    with blaming("members"):
        spells = read_members(asked.members, **habits, tickers=prices["ticker"].cat.categories, notes=notes)
    return Loaded(spells, of_table("members", notes))


def _horizon(asked: Options, scores: Scores, choice: Choice, spacing: int) -> tuple[int, str]:
    """Returns the trading days predicted, and where that number comes from."""
    if asked.horizon:
        return asked.horizon, ""
    # A target date may also allow for the delay before the trade.
    if scores.lead and (scores.had_steps or scores.lead not in (spacing, spacing + asked.delay)):
        return scores.lead, f", as far as {scores.target_header} lies ahead"
    spans = choice.horizons(spacing)
    if len(set(spans.values())) == 1:
        return min(spans.values()), f", as in {listing(spans, 3)}"
    if spans:
        return spacing, f", as the dates are spaced, while the outcomes span {listing(sorted(set(spans.values())))}"
    return spacing, ", as the dates are spaced"


def _as_returns(matched: Matched, prices: pd.DataFrame, horizon: int, values: str | None) -> dict[str, Forecast]:
    """Turns the forecasts of price into the returns that they imply, in place, and returns what they were like."""
    forecasts = {}
    for name in matched.values if values != "scores" else []:
        if made := as_forecast(matched.values[name].to_numpy(), prices, matched.rows, horizon, bool(values)):
            matched.values[name], forecasts[name] = made
    return forecasts


def make_case(asked: Options) -> tuple[Case, pipeline.Sampled]:
    scores, (prices, notes), task, unscored = _read(asked)
    members = _read_members(asked, prices)
    is_ranking = task == "ranking"
    has_two_dates = bool(scores.target_header)
    # Beside the day predicted, the other date is the day known, and to move it back would leak.
    is_known = asked.dated != "predicted" or has_two_dates
    with blaming("scores"):
        matched = match(scores, prices, is_ranking)
        choice = choose_columns(matched, prices, asked.use, names_day_predicted=not is_known)
        if choice.left_out:
            scores = keeping(scores, choice.judged)
            matched = match(scores, prices, is_ranking)
        horizon, source = _horizon(asked, scores, choice, matched.spacing)
        if not is_known:
            matched = match(scores, prices, is_ranking, horizon)
    dates = matched.dates()
    overlap = math.ceil(horizon / matched.spacing)
    in_span = prices["date"].between(dates[0], dates[-1]).sum() + unscored.loc[dates[0] : dates[-1]].sum()
    counts = {"scored": len(scores.table), "no_price": len(scores.table) - len(matched.rows)}
    counts["no_score"] = in_span - len(matched.rows)
    on_firsts = len(dates) > 2 and matched.spacing > 1 and bool((scores.table["date"].dt.day == 1).all())
    unpriced = unpriced_tickers(scores, prices)
    assumed = scores.assumed
    del scores

    assumed.append(f"the horizon is {counted(horizon, 'trading day')}{source}")
    assumed.append("a score is known at the close " + ("of its date" if is_known else "a horizon before its date"))
    assumed.append("higher means up" if is_ranking else "higher means up, and above its own mean so far calls a rise")
    if members:
        assumed.append("only members count")
    forecasts = _as_returns(matched, prices, horizon, asked.values)
    counts["on_another_scale"] = sum(forecast.on_another_scale for forecast in forecasts.values())
    if forecasts:
        assumed.append(f"the values in {listing(forecasts, 3)} are prices, which count by the return that they imply")

    lags = lead_lag(matched, prices, horizon, is_ranking)
    table = matched.values.set_axis(np.arange(matched.values.shape[1]).astype(str), axis=1)
    table = table.assign(**{key: prices[key].array.take(matched.rows) for key in ("date", "ticker")})
    del matched
    if is_ranking:
        prices = prices.filter(["date", "ticker", "close", "adj_close", DELISTING_RETURN])
    recipes = Audit(asked.seed, study_of(asked, task, horizon, dates, table, members))
    data = pipeline.samples(recipes.samples, Loaded(prices, notes), None)
    study = study_of(asked, task, horizon, dates, table[:0].copy(), members)
    dates_are_in_doubt = is_known and not has_two_dates
    case = Case(study, choice, lags, forecasts, counts, unpriced, assumed, overlap, on_firsts, dates_are_in_doubt)
    return case, data
