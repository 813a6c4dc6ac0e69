"""The tables and findings of a backtest."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from learnable.auditing import findings
from learnable.auditing.backtests.brought import Brought
from learnable.auditing.backtests.checks import outcome_of
from learnable.auditing.backtests.outcomes import BacktestOutcome
from learnable.auditing.backtests.yardstick import Yardstick
from learnable.core.checks import BY_INTEREST, SUSPECT
from learnable.core.tables import StudyTables, Table
from learnable.core.wording import counted, percent
from learnable.data.groups import Groups
from learnable.data.growth import times_of
from learnable.portfolio.sharpe import deflate, shape_of, years_needed
from learnable.portfolio.track_record import trading_columns
from learnable.stats.alpha import BEFORE_COSTS
from learnable.stats.judge import Judgement
from learnable.stats.regression import with_neighbours
from learnable.stats.rows import correlation
from learnable.tasks.common.findings import other_verdicts, overfitting_finding
from learnable.tasks.common.naming import is_shown, key_of
from learnable.tasks.common.summary import VERDICT_IN_WORDS, Story, overview_table, summarise
from learnable.tasks.common.tables import overfitting_table, scores_table, verdict_columns, with_interval
from learnable.tasks.common.tear_sheet import Held, luck_tables, tear_sheet

_OUT_OF_STEP = 0.4
_COMPARED = ["p_adjusted", "beta", "sharpe", "annual_return", "max_drawdown", "deflated_probability"]
_NOTE = "The deflated Sharpe ratio is the probability that the true ratio is above the best that luck would give."
_CANNOT_KNOW = (
    "An audit cannot know how many backtests this one was picked from, nor whether it was fitted to these dates."
)
_IF_FITTED = " If it was, give the last day of fitting with `--trained-until`."


def report(
    brought: Brought,
    yardstick: Yardstick,
    judgements: list[Judgement],
    groups: Groups | None,
    is_training_declared: bool,
) -> StudyTables:
    """Returns the tables and findings, which open on the strongest try with the most interesting verdict."""
    outcomes = [outcome_of(judgement.candidate) for judgement in judgements]
    scores = _scores(brought, outcomes, judgements)
    t_values = pd.Series(
        one.candidate.deciding.value / (one.candidate.deciding.inference.error or np.inf) for one in judgements
    )
    strongest_first = scores.assign(t=t_values).sort_values(["p_value", "t", "alpha"], ascending=[True, False, False])
    headline = strongest_first["verdict"].map(BY_INTEREST.index).idxmin()
    best = scores.iloc[headline]
    outcome = outcomes[headline]
    candidate = judgements[headline].candidate
    name = best["features"]

    what = f"{name}. {brought.in_words()}" if len(scores) > 1 else brought.in_words()
    tables = brought.tables(name)
    tables |= tear_sheet(outcome.record(), what, candidate.confidence, _held(brought, name, groups))
    tables |= luck_tables(judgements)
    tables |= {"overfitting": overfitting_table(outcomes, candidate.deciding.metric), "scores": scores_table(scores)}
    survivors = brought.priced.universe.survivors if brought.priced and brought.weights(name) else ""
    said = [
        _out_of_step(outcome),
        _performance(best),
        *brought.findings(best),
        *_of_luck(best, candidate.tries),
        overfitting_finding(tables["overfitting"].frame.sort_values("variants", ascending=False)),
        f"These are SURVIVORS: {survivors}, so the result may not hold for the stocks that failed."
        if survivors
        else "",
        *other_verdicts(scores.assign(name=scores["features"]), headline),
        "" if best["verdict"] == SUSPECT else findings.survival(scores),
        f"Assumed: {'; '.join([*brought.assumed, *yardstick.assumed])}.",
        _CANNOT_KNOW + ("" if is_training_declared else _IF_FITTED),
    ]
    subject = f"The strongest of {len(scores):,} backtests" if len(scores) > 1 else "The backtest"
    story = Story(
        question=f"Does this backtest beat {yardstick.in_words} by more than luck?",
        answer=f"{subject}, {name}, {VERDICT_IN_WORDS[best['verdict']]}.",
        findings=said,
        extent=f"{best['start']:%Y-%m-%d} to {best['end']:%Y-%m-%d}: {outcome.dependence.amount}",
        tickers=1,
        about={"data": "", "protocols": ""},
        overview=_overview(scores, headline, candidate.score.metric.name),
        compared=["alpha", *_COMPARED] if brought.is_traded_here else _COMPARED,
        compared_note=_NOTE,
        marks=["SURVIVORS"] if survivors else [],
    )
    return summarise(story, tables, judgements, headline)


def _scores(brought: Brought, outcomes: Sequence[BacktestOutcome], judgements: Sequence[Judgement]) -> pd.DataFrame:
    candidate = judgements[0].candidate
    table = pd.DataFrame(
        {
            **outcome.key,
            "start": outcome.part.span.ends[0],
            "end": outcome.part.span.ends[-1],
            "n_test": len(outcome.rows),
            **with_interval(judgement.candidate.score),
            "beta": outcome.beta,
        }
        for outcome, judgement in zip(outcomes, judgements, strict=True)
    )
    table = table.assign(start=times_of(table["start"].to_numpy()), end=times_of(table["end"].to_numpy()))
    verdicts = verdict_columns(judgements).drop(columns="p_bonferroni")
    table = table.assign(**verdicts.drop(columns="detectable_edge"))
    table["detectable_alpha"] = [judgement.detectable for judgement in judgements]
    table = table.join(trading_columns(map(BacktestOutcome.record, outcomes), candidate.confidence))
    shapes = pd.DataFrame(shape_of(outcome.record().excess, outcome.part.span.periods_a_year) for outcome in outcomes)
    shapes = shapes.join(table[["sharpe", "sharpe_low"]])
    table["deflated_probability"] = deflate(shapes, candidate.tries)["deflated_probability"]
    table["years"] = [outcome.part.span.years for outcome in outcomes]
    table["years_needed"] = years_needed(shapes, candidate.alpha).where(table["sharpe_low"].notna())
    table = table.join(pd.DataFrame(map(brought.columns, outcomes)))
    table["tries_survived"] = [findings.tries_survived(judgement) for judgement in judgements]
    return table[[*table.columns.drop("role"), "role"]]


def _held(brought: Brought, name: str, groups: Groups | None) -> Held | None:
    """Returns what a try held, if that is known. With no groups, each of a few tickers is a group of its own."""
    weights = brought.weights(name)
    if not weights or not brought.priced:
        return None
    panel = brought.priced.panel
    times = panel.times[weights.first : weights.first + len(weights.values)]
    if groups:
        return Held(times, weights.values, groups.on(times, panel.tickers), groups.names)
    if len(panel.tickers) == 1 or brought.priced.auditor.across_tickers:
        return Held(times, weights.values)
    own_groups = np.broadcast_to(np.arange(len(panel.tickers)), weights.values.shape)
    return Held(times, weights.values, own_groups, list(panel.tickers))


def _out_of_step(outcome: BacktestOutcome) -> str:
    """Returns a finding if it follows its market's next or last period far more than the same one."""
    market = outcome.part.span.benchmark
    if market is None or outcome.dependence.shortage:
        return ""
    neighbours = with_neighbours(market, (range(-1, 0), range(1), range(1, 2)))
    following, same, last = np.abs(correlation(neighbours.T, outcome.gross_excess[None]))
    if max(following, last) < max(_OUT_OF_STEP, 2 * same):
        return ""
    which = "next" if following > last else "last"
    return (
        f"It follows the market's {which} period, and hardly the same one, so its beta and alpha are wrong. One table "
        "may date each week or month by its first day, as Yahoo does. Date it by its last."
    )


def _performance(best: pd.Series) -> str:
    sharpe = f"{best['sharpe']:.2f}"
    if pd.notna(best["sharpe_low"]):
        sharpe += f" ({best['sharpe_low']:.2f} to {best['sharpe_high']:.2f})"
    beta = "" if pd.isna(best["beta"]) else f", a beta of {best['beta']:.2f}"
    earned = f"{percent(best['annual_return'])} a year" if best["years"] >= 1 else percent(best["total_return"])
    drawdown = percent(best["max_drawdown"])
    return f"It earned {earned}, with a Sharpe ratio of {sharpe}{beta} and a worst drawdown of {drawdown}."


def _of_luck(best: pd.Series, tries: int) -> list[str]:
    """Returns how long a record this Sharpe ratio needs, what it is once deflated, and what alpha would have shown."""
    if best["verdict"] == SUSPECT:
        return []
    found = []
    if pd.notna(best["years_needed"]):
        found.append(
            f"As the only try, this Sharpe ratio needs a record of {best['years_needed']:,.1f} years to be told from "
            f"zero, and it has {best['years']:,.1f}."
        )
    if pd.notna(best["deflated_probability"]):
        found.append(
            f"The deflated Sharpe ratio is {best['deflated_probability']:.0%}: the probability that the true ratio is "
            f"above the best that luck would give in {counted(tries, 'try', 'tries')}. It does not take the market out."
        )
    if pd.notna(best["detectable_alpha"]):
        found.append(f"This much data could have detected a yearly alpha of {percent(best['detectable_alpha'])}.")
    return found


def _overview(scores: pd.DataFrame, headline: int, score: str) -> Table:
    shown = scores[is_shown(scores, key_of(scores.iloc[headline]), score)]
    cells = {"backtest": shown["features"], "Sharpe": shown["sharpe"].map("{:.2f}".format)}
    if shown["beta"].notna().any():
        cells["beta"] = shown["beta"].map("{:.2f}".format)
    cells["alpha"] = shown[score].map(percent)
    if score == BEFORE_COSTS:
        cells["after costs"] = shown["alpha"].map(percent)
    cells |= {"drawdown": shown["max_drawdown"].map(percent), "verdict": shown["verdict"]}
    return overview_table(pd.DataFrame(cells), len(scores), "The Sharpe ratio and the alpha are yearly.")
