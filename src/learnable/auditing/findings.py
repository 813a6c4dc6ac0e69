"""What an audit adds to its task's findings."""

import math

import numpy as np
import pandas as pd

from learnable.auditing.case import Case, Counts
from learnable.auditing.checks import BLIND, LAST_DATES, ON_FIRSTS
from learnable.auditing.columns import NOT_ASKED_FOR, Choice
from learnable.auditing.levels import Forecast
from learnable.core.checks import LEARNABLE, NOT_SHOWN, SUSPECT, Check
from learnable.core.errors import listing
from learnable.core.metrics import Metric
from learnable.core.tables import StudyTables, rows_where
from learnable.core.wording import counted
from learnable.stats.alpha import BEFORE_COSTS
from learnable.stats.judge import Judgement

CANNOT_KNOW = (
    "An audit cannot know whether the model saw these dates in training, or was chosen by them. If it did or was, the "
    "verdict means nothing. Give the last day of training with `--trained-until`."
)
CANNOT_KNOW_OF_CHOICE = (
    "An audit cannot know whether the model was chosen by these dates. If so, count its rivals as tries."
)
_MOST_TRIES = 1_000_000
# Of each kind of fault.
_MOST_NAMED = 3
_IF_MISDATED = "If each date names the day predicted, use `--dated predicted`"


def tries_survived(judgement: Judgement) -> int:
    """Returns among how many independent tries, itself included, a column would be learnable."""
    candidate = judgement.candidate
    p_value = candidate.deciding.inference.p_value
    # More tries or fewer would change nothing about these.
    loses_to_costs = candidate.returns and not candidate.returns.after_costs.value > 0
    has_another_cause = judgement.verdict == NOT_SHOWN and candidate.passes(candidate.deciding)
    if judgement.verdict == SUSPECT or has_another_cause or loses_to_costs or np.isnan(p_value):
        return 0
    return min(math.ceil(candidate.alpha / max(p_value, 1e-300)) - 1, _MOST_TRIES)


def faults(case: Case, study: StudyTables, judgements: list[Judgement]) -> list[str]:
    """Returns what seems wrong with the scores, bar what the headline's own Checks say."""
    scores = study.frame("scores")
    found = _of_other_columns(judgements, study) + _of_timing(case)
    of_forecasts = [_of_forecast(name, forecast, scores, case) for name, forecast in case.forecasts.items()]
    found += [finding for finding in of_forecasts if finding][:_MOST_NAMED]
    return found + _upside_down(scores, study.facts.metric)


def closing(case: Case, study: StudyTables) -> list[str]:
    """Returns what was judged and assumed, and what no audit can know."""
    may_be_misdated = case.dates_are_in_doubt and not case.dates_are_vouched_for
    return [
        *_of_columns(case.choice, may_be_misdated),
        *([] if study.facts.verdict == SUSPECT else [survival(study.frame("scores"))]),
        _matching(case.counts, case.unpriced),
        f"Assumed: {'; '.join(case.assumed)}.",
        CANNOT_KNOW_OF_CHOICE if case.is_training_declared else CANNOT_KNOW,
    ]


def _of_other_columns(judgements: list[Judgement], study: StudyTables) -> list[str]:
    """Returns the audit's own failed Checks of the columns that are not in the headline."""
    failed: dict[Check, str] = {}
    for judgement in judgements:
        name = judgement.candidate.outcome.key["features"]
        for check in judgement.checks:
            if (
                not check.passed
                and check.name in (BLIND, LAST_DATES, ON_FIRSTS.name)
                and check not in study.facts.checks
            ):
                failed.setdefault(check, f"`{name}` is suspect: {check.details()}")
    return list(failed.values())[:_MOST_NAMED]


def _of_timing(case: Case) -> list[str]:
    lags = case.lags
    findings = []
    misdated = lags.seems_misdated(case.overlap).difference(list(case.forecasts), sort=False)
    if case.dates_are_in_doubt and len(misdated):
        findings.append(
            f"The values of {listing(misdated, _MOST_NAMED)} go with the return that ends on their own date (rank "
            f"correlation {lags.spans.loc[misdated[0], 'last']:.2f}), and hardly with the one before or after. "
            f"{_IF_MISDATED}. If they are made from that return, the dates are right, and that option would leak it."
        )
    leaking = [name for name, later in lags.later_returns().items() if later.is_beyond_belief]
    early = lags.has_its_edge_on_the_next_day().difference(leaking)
    # A series is bought at the next open, so it misses only the night.
    steps_over_next_day = case.auditor.across_tickers and case.terms.delay > 0
    if steps_over_next_day and len(early):
        findings.append(
            f"The edge of {listing(early, _MOST_NAMED)} lies in the very next day (rank correlation "
            f"{lags.daily.loc[early[0], 1]:.3f}), which the delay steps over. Bounce between bid and ask looks like "
            "that. Use `--delay 0` only if you can trade at the close that the score is made from."
        )
    return findings


def _of_forecast(name: str, forecast: Forecast, scores: pd.DataFrame, case: Case) -> str:
    """Returns what is wrong with a forecast of the price itself, if anything."""
    if forecast.is_astray():
        return (
            f"`{name}` lies {forecast.to_last:.2%} from the last price, where a usual move is "
            f"{forecast.no_change:.2%}. That gap swamps the return that it implies. If only one of the two is "
            "adjusted for dividends, give the prices that the forecast was made from."
        )
    is_late = forecast.to_earlier < forecast.to_last
    verdicts = set(rows_where(scores, features=name)["verdict"])
    # An honest forecast is near the last price too, so one that is shown to know more is no copy.
    knows_more = SUSPECT in verdicts or (LEARNABLE in verdicts and not is_late)
    if knows_more or not forecast.copies():
        return ""
    price = "the last price before its date" if is_late else "the last price"
    advice = "It counts by the return that it implies, as with `--values prices`"
    if is_late and case.dates_are_in_doubt:
        advice = _IF_MISDATED
    return (
        f"`{name}` is little more than a copy of {price}: it lies {min(forecast.to_earlier, forecast.to_last):.2%} "
        f"from that, and {forecast.to_target:.2%} from the price to come, where no change at all misses by "
        f"{forecast.no_change:.2%}. {advice}."
    )


def _upside_down(scores: pd.DataFrame, metric: Metric) -> list[str]:
    """Returns a finding if every column is clearly worse than chance, and loses."""
    is_below = (scores[f"{metric.name}_high"] < metric.chance) & (scores[BEFORE_COSTS] < 0)
    below = scores.loc[is_below, "features"].unique()
    if len(below) < scores["features"].nunique():
        return []
    names = listing(below, _MOST_NAMED)
    return [f"Below chance: {names}. If a low value was meant to mean up, as a rank of 1 does, negate it."]


def _of_columns(choice: Choice, may_be_misdated: bool) -> list[str]:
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


def survival(scores: pd.DataFrame) -> str:
    """Returns how many tries the strongest column would survive, in words."""
    best = scores.loc[scores["tries_survived"].idxmax()]
    most = best["tries_survived"]
    if not most:
        return f"{'None would be' if len(scores) > 1 else 'It would not be'} learnable even as the only try."
    name = best["features"] if len(scores) > 1 else "It"
    tries = "a million tries or more" if most == _MOST_TRIES else counted(most, "try", "tries")
    return f"{name} would survive {tries}. Count those made elsewhere with `--tries`."


def _matching(counts: Counts, unpriced: list[str]) -> str:
    text = (
        f"Of {counts.scored:,} rows of scores, {counts.no_price:,} match no price. Between the first and the "
        f"last of them, {counts.no_score:,} prices have no score."
    )
    if unpriced:
        text += f" The prices lack {counted(len(unpriced), 'ticker')}: {listing(unpriced, 30)}."
    if counts.on_another_scale:
        text += (
            f" Left out: {counted(counts.on_another_scale, 'forecast')} too far from the price to be on its scale, "
            "as when only one of the two is adjusted for splits."
        )
    return text
