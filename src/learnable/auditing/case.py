"""From the user's two tables to scores that lie in a panel."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.auditing.columns import Choice, choose_columns
from learnable.auditing.lead_lag import LeadLag, lead_lag
from learnable.auditing.levels import Forecast, as_forecast
from learnable.auditing.matching import Matched, match, unpriced_tickers
from learnable.auditing.options import Options
from learnable.auditing.reading import Tables
from learnable.auditing.scores import Scores, keeping
from learnable.core.errors import blaming, listing
from learnable.core.notes import Note
from learnable.core.panel import Panel
from learnable.core.wording import counted
from learnable.data.files.vocabulary import is_a_market_cap
from learnable.data.panels import ticker_columns
from learnable.study.moves import weekly_moves
from learnable.tasks.auditor import Auditor, OutsideScores, Terms
from learnable.tasks.common.book_rules import read_book_rules


class Counts(NamedTuple):
    """Of rows."""

    scored: int
    no_price: int
    no_score: int
    on_another_scale: int


class Case(NamedTuple):
    """What is to be judged, and what was found on the way."""

    auditor: Auditor
    scores: OutsideScores
    terms: Terms
    # What was dropped or flagged in reading and cleaning.
    notes: list[Note]
    choice: Choice
    lags: LeadLag
    # Of the columns that forecast the price itself.
    forecasts: dict[str, Forecast]
    counts: Counts
    # The scores' tickers that have no prices.
    unpriced: list[str]
    assumed: list[str]
    # How many scores' horizons overlap.
    overlap: int
    # Whether every date is the first of a month, as a figure for that whole month often is, and none is vouched for.
    may_hold_their_month: bool
    # Whether each date is taken as the day on which its score was known, with no second date to bear that out.
    dates_are_in_doubt: bool
    dates_are_vouched_for: bool
    is_training_declared: bool
    # What tells these prices from others, in the record of tries.
    moves: dict[str, pd.Series]


def make_case(asked: Options, tables: Tables) -> Case:
    """Returns the columns to judge, each score at the close at which it was known."""
    auditor, scores, prices, members, notes, unscored_prices = tables
    # They may be as large as the panel that is still to be made.
    del tables
    one_calendar = auditor.across_tickers
    has_two_dates = bool(scores.target_header)
    # Beside the day predicted, the other date is the day known, and to move it back would leak.
    is_known = asked.dated != "predicted" or has_two_dates
    with blaming("scores"):
        matched = match(scores, prices, one_calendar)
        # Columns that the scores are to be neutral to, or weighted by, are no tries.
        traits = matched._replace(values=matched.values[_traits_among(scores.names, asked)])
        tried = scores.names.difference(
            traits.values.columns.difference([name.lower() for name in asked.use]), sort=False
        )
        if 0 < len(tried) < len(scores.names):
            scores = keeping(scores, list(tried))
            matched = match(scores, prices, one_calendar)
        choice = choose_columns(matched, prices, asked.use, names_day_predicted=not is_known)
        if choice.left_out:
            scores = keeping(scores, choice.judged)
            matched = match(scores, prices, one_calendar)
        horizon, horizon_source = _horizon(asked, scores, choice, matched.spacing)
        if not is_known:
            matched = match(scores, prices, one_calendar, horizon)
    with_a_price = len(matched.rows)
    if asked.trained_until:
        matched = matched.after(asked.trained_until)
    forecasts = _turn_prices_into_returns(matched, prices, horizon, asked.values)

    assumed = [
        *scores.assumed,
        f"the horizon is {counted(horizon, 'trading day')}{horizon_source}",
        f"a score is known at the close {'of its date' if is_known else 'a horizon before its date'}",
        auditor.reading,
    ]
    if asked.trained_until:
        in_training = counted(with_a_price - len(matched.rows), "score")
        assumed.append(f"training ended on {asked.trained_until}, which leaves out {in_training}")
    if members:
        assumed.append("only members count")
    if forecasts:
        assumed.append(f"the values in {listing(forecasts, 3)} are prices, which count by the return that they imply")
    dates = matched.dates()
    prices_in_span = prices["date"].between(dates[0], dates[-1]).sum() + unscored_prices.loc[dates[0] : dates[-1]].sum()
    counts = Counts(
        scored=len(scores.table),
        no_price=len(scores.table) - with_a_price,
        no_score=prices_in_span - len(matched.rows),
        on_another_scale=sum(forecast.on_another_scale for forecast in forecasts.values()),
    )
    on_firsts = len(dates) > 2 and matched.spacing > 1 and bool((scores.table["date"].dt.day == 1).all())
    unpriced = unpriced_tickers(scores, prices)
    # The table may be as large as the panel that is still to be made.
    del scores
    columns = ticker_columns(prices)[0][matched.rows]
    lags = lead_lag(matched, prices, horizon, one_calendar)
    panel = _with_traits(auditor.panel(prices, asked.traits), traits, prices)
    rules = read_book_rules(
        asked.book, asked.neutral_to, asked.groups, asked.factors, asked.score_settings, panel.tickers
    )
    return Case(
        auditor=auditor,
        lags=lags,
        scores=OutsideScores(panel, matched.values, matched.days, columns),
        terms=Terms(horizon, asked.delay, asked.cost, asked.seed, members, choice.leading, rules),
        notes=notes,
        choice=choice,
        forecasts=forecasts,
        counts=counts,
        unpriced=unpriced,
        assumed=assumed,
        overlap=math.ceil(horizon / matched.spacing),
        may_hold_their_month=on_firsts and not asked.dated,
        dates_are_in_doubt=is_known and not has_two_dates,
        dates_are_vouched_for=asked.dated is not None,
        is_training_declared=asked.trained_until is not None,
        moves=weekly_moves(prices, each_series=not one_calendar),
    )


def _traits_among(names: pd.Index, asked: Options) -> list[str]:
    """Returns the columns that `neutral_to` and `weights` name."""
    return [name for name in names if name in asked.traits or ("size" in asked.traits and is_a_market_cap(name))]


def _with_traits(panel: Panel, traits: Matched, prices: pd.DataFrame) -> Panel:
    """Returns the panel with each of those columns as a field."""
    fields = {}
    for name in traits.values:
        fields[name] = np.full(panel.closes.shape, np.nan)
        fields[name][traits.days, ticker_columns(prices)[0][traits.rows]] = traits.values[name]
    return panel.with_fields(fields)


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


def _turn_prices_into_returns(
    matched: Matched, prices: pd.DataFrame, horizon: int, values: str | None
) -> dict[str, Forecast]:
    """Puts the returns that they imply in place of the forecasts of price, and returns what those were like."""
    forecasts: dict[str, Forecast] = {}
    if values == "scores":
        return forecasts
    for name in matched.values:
        column: np.ndarray = matched.values[name].to_numpy()
        if made := as_forecast(column, prices, matched.rows, horizon, values == "prices"):
            matched.values[name], forecasts[name] = made
    return forecasts
