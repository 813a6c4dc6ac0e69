"""What an audit adds to a study's findings."""

from typing import Any

import numpy as np
import pandas as pd

from learnable.auditing.columns import NOT_ASKED_FOR, Choice
from learnable.auditing.lead_lag import LeadLag
from learnable.auditing.levels import Forecast
from learnable.core.errors import listing
from learnable.core.wording import counted
from learnable.stats.metrics import Metric
from learnable.stats.verdicts import LABEL_ONLY, LEARNABLE, SUSPECT
from learnable.tables import rows_where

CANNOT_KNOW = (
    "An audit cannot know whether the model saw these dates in training, or was chosen by them. If it did or was, the "
    "verdict means nothing."
)
ON_FIRSTS = (
    "Every date is the first of a month, as pandas dates a figure made from that whole month. If these were, move them "
    "to the month's end. If they were known on the first, say so with `--dated known`."
)
_MOST_TRIES = 1_000_000
_IF_MISDATED = "If each date names the day predicted, use `--dated predicted`"


def tries_survived(scores: pd.DataFrame, alpha: float) -> pd.Series:
    """Among how many independent tries, itself included, each row would be learnable."""
    p_value = scores[["p_value", "spread_p_value"]].max(axis=1, skipna=False).fillna(1).clip(lower=1e-300)
    within_a_tick = (scores["verdict"] == LABEL_ONLY) & (scores["spread_p_adjusted"] < alpha)
    most = (np.ceil(alpha / p_value) - 1).clip(0, _MOST_TRIES)
    return most.mask(within_a_tick | (scores["verdict"] == SUSPECT), 0).astype(int)


def survival(scores: pd.DataFrame) -> str:
    best: Any = scores.loc[scores["tries_survived"].idxmax()]
    most, name = best["tries_survived"], best["features"] if len(scores) > 1 else "It"
    if not most:
        return f"{'None would be' if len(scores) > 1 else 'It would not be'} learnable even as the only try."
    tries = "a million tries or more" if most == _MOST_TRIES else "1 try" if most == 1 else f"{most:,} tries"
    return f"{name} would survive {tries}. Count those made elsewhere with `--tries`."


def timing(lags: LeadLag, overlap: int, may_be_misdated: pd.Index, steps_over_next_day: bool) -> list[str]:
    findings = [
        f"`{name}` goes with the return {which} after its date better than any forecast does (rank correlation "
        f"{correlation:.2f}), so it was probably made from later prices."
        for name, (which, correlation) in list(lags.knows_the_future().items())[:3]
    ]
    if len(names := lags.seems_misdated(overlap).intersection(may_be_misdated)):
        findings.append(
            f"The values of {listing(names, 3)} go with the return that ends on their own date (rank correlation "
            f"{lags.spans.loc[names[0], 'last']:.2f}), and hardly with the one before or after. {_IF_MISDATED}. If "
            "they are made from that return, the dates are right, and that option would leak it."
        )
    names = lags.has_its_edge_on_the_next_day().difference(list(lags.knows_the_future()))
    if steps_over_next_day and len(names):
        findings.append(
            f"The edge of {listing(names, 3)} lies in the very next day (rank correlation "
            f"{lags.daily.loc[names[0], 1]:.3f}), which the delay steps over. Bounce between bid and ask looks like "
            "that. Use `--delay 0` only if you can trade at the close that the score is made from."
        )
    return findings


def of_forecasts(forecasts: dict[str, Forecast], scores: pd.DataFrame, may_be_misdated: bool) -> list[str]:
    """An honest forecast is near the last price too, so one that is shown to know more is no copy."""
    findings = []
    for name, forecast in forecasts.items():
        is_late, verdicts = (
            bool(forecast.to_earlier < forecast.to_last),
            set(rows_where(scores, features=name)["verdict"]),
        )
        if forecast.is_astray():
            findings.append(
                f"`{name}` lies {forecast.to_last:.2%} from the last price, where a usual move is "
                f"{forecast.no_change:.2%}. That gap swamps the return that it implies. If only one of the two is "
                "adjusted for dividends, give the prices that the forecast was made from."
            )
        elif forecast.copies() and SUSPECT not in verdicts and (is_late or LEARNABLE not in verdicts):
            advice = (
                _IF_MISDATED
                if is_late and may_be_misdated
                else "It counts by the return that it implies, as with `--values prices`"
            )
            findings.append(
                f"`{name}` is little more than a copy of the last price{' before its date' * is_late}: it lies "
                f"{min(forecast.to_earlier, forecast.to_last):.2%} from that, and {forecast.to_target:.2%} from the "
                f"price to come, where no change at all misses by {forecast.no_change:.2%}. {advice}."
            )
    return findings[:3]


def upside_down(scores: pd.DataFrame, metric: Metric) -> str:
    below = scores.loc[scores[f"{metric.name}_high"] < metric.chance, "features"].unique()
    if not 0 < len(below) == scores["features"].nunique():
        return ""
    return f"Below chance: {listing(below, 3)}. If a low value was meant to mean up, as a rank of 1 does, negate it."


def of_columns(choice: Choice, may_be_misdated: bool) -> list[str]:
    """Returns the findings that say which columns were left out, and why."""
    if not choice.left_out:
        return []
    unasked = [name for name, what in choice.left_out.items() if what == NOT_ASKED_FOR]
    if unasked:
        findings = [f"Not judged, as you asked: {listing(unasked, 30)}."]
    else:
        reasons = listing((f"{name} is {what}" for name, what in choice.left_out.items()), 30)
        findings = [f"Not judged: {reasons}. To choose the columns yourself, name them with `--use`."]
    if not unasked and (unnamed := choice.unnamed_outcomes()):
        findings.append(f"If {listing(unnamed, 5)} was meant as a prediction, it leaks: it equals what came later.")
    on_its_date = [name for name, known in choice.outcomes.items() if known.end == 0]
    if on_its_date and may_be_misdated:
        findings.append(f"`{on_its_date[0]}` is known on its own date. {_IF_MISDATED}.")
    return findings


def matching(counts: dict[str, int], unpriced: list[str]) -> str:
    text = (
        f"Of {counts['scored']:,} rows of scores, {counts['no_price']:,} match no price. Between the first and the "
        f"last of them, {counts['no_score']:,} prices have no score."
    )
    if unpriced:
        text += f" The prices lack {counted(len(unpriced), 'ticker')}: {listing(unpriced, 30)}."
    if counts["on_another_scale"]:
        text += (
            f" Left out: {counted(counts['on_another_scale'], 'forecast')} too far from the price to be on its scale, "
            "as when only one of the two is adjusted for splits."
        )
    return text
