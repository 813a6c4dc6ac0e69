"""From a backtest of any kind to its verdict."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from learnable.auditing.backtests import checks
from learnable.auditing.backtests.brought import Brought
from learnable.auditing.backtests.measuring import yardstick_for
from learnable.auditing.backtests.outcomes import ALPHA, GROSS_ALPHA, NET_ALPHA, BacktestOutcome, backtest_outcome
from learnable.auditing.backtests.priced import in_rows
from learnable.auditing.backtests.reporting import report
from learnable.auditing.backtests.yardstick import FEWEST_PERIODS, Yardstick
from learnable.auditing.checks import holds_on_the_last_dates
from learnable.auditing.options import Options
from learnable.config.sections import Plots
from learnable.core.checks import Check
from learnable.core.errors import UserError, blaming, listing
from learnable.core.tables import StudyTables
from learnable.core.variants import signal_variant
from learnable.core.wording import counted
from learnable.data.factors import Benchmark
from learnable.data.frames import quality_table
from learnable.data.groups import read_groups
from learnable.data.growth import times_of
from learnable.stats.evidence import Candidate, Checker, Evidence, Returns
from learnable.stats.judge import judge
from learnable.stats.periods import period_name
from learnable.study.data_findings import with_data_findings
from learnable.study.ledger import record_and_count
from learnable.study.moves import MANY, weekly_moves
from learnable.study.result import Result
from learnable.study.source_names import source_marks, source_name
from learnable.study.tries import among_all_tries, audit_tries

if TYPE_CHECKING:
    from learnable.report.figures.gallery import Drawing

# In the record of tries, for what comes with no prices of its own. All such tries on the same dates count together.
_TASK = "backtest"


def judge_backtest(brought: Brought, asked: Options, own_benchmark: Benchmark | None = None) -> Result:
    """Returns the verdict on each try. `own_benchmark` is one that the same table holds."""
    record, other_tries = record_and_count(asked.tries)
    yardstick = yardstick_for(brought, asked, own_benchmark)
    groups = None
    if asked.groups is not None and brought.priced:
        groups = read_groups(asked.groups, asked.score_settings, brought.priced.panel.tickers)
    with blaming("scores"):
        outcomes = _outcomes(brought, yardstick)
    evidence = Evidence(
        outcomes,
        score=GROSS_ALPHA if brought.is_traded_here else ALPHA,
        returns=Returns(GROSS_ALPHA, NET_ALPHA) if brought.is_traded_here else None,
        leak_checks=[*brought.leak_checks(), checks.believable],
        edge_checks=_edge_checks(brought, yardstick, asked),
    )
    task = _TASK
    moves = {MANY: pd.Series(dtype=int)}
    if brought.is_traded_here and brought.priced:
        is_one_series = len(brought.priced.panel.tickers) == 1
        task = "direction" if is_one_series else "ranking"
        moves = weekly_moves(brought.priced.prices, each_series=is_one_series)
    own_tries = audit_tries(task, f"backtest: delay {asked.delay}", moves, evidence)
    judgements = judge(among_all_tries(evidence, own_tries, record, other_tries))

    study = report(brought, yardstick, judgements, groups, is_training_declared=asked.trained_until is not None)
    notes = [*brought.notes, *yardstick.notes, *(groups.notes if groups else [])]
    notes += brought.priced.notes if brought.priced else []
    source = source_name(asked.prices if brought.is_traded_here else asked.scores)
    study = with_data_findings(study, quality_table(notes, {}), source, source_marks(asked.prices))
    return Result("audit", study, partial(_returns, outcomes), dict, _drawings, Plots().dpi)


def _outcomes(brought: Brought, yardstick: Yardstick) -> list[BacktestOutcome]:
    """Returns the outcome of each try that has periods to judge, and adds to what is assumed what was left out."""
    tickers = brought.priced.panel.tickers if brought.priced and brought.is_traded_here else []
    series = {"ticker": tickers[0]} if len(tickers) == 1 else {}
    outcomes = []
    too_short = []
    most_cut = 0
    is_compounded = False
    for backtest in brought.backtests(yardstick):
        part = yardstick.judged_part(backtest)
        if part is None:
            too_short.append(backtest)
            continue
        span = part.span
        is_compounded |= (
            len(span.ends) < ((backtest.ends > span.starts[0]) & (backtest.ends <= span.ends[-1])).sum() / 2
        )
        most_cut = max(most_cut, ((backtest.ends <= span.starts[0]) | (backtest.starts >= span.ends[-1])).sum())
        key = series | signal_variant(backtest.name)._asdict()
        outcomes.append(backtest_outcome(key, part, brought.is_traded_here))

    spans = "; ".join(f"{name}: {growth.span()}" for name, growth in yardstick.tables().items())
    if not outcomes:
        raise _nothing_to_judge(too_short[0].ends, spans, yardstick)
    if is_compounded:
        period = period_name(outcomes[0].part.span.periods_a_year)
        brought.assumed.append(
            f"it is judged by whole {period}s, since what it is measured against has no shorter periods"
        )
    if most_cut:
        causes = "the training's, or lie outside" if yardstick.first_day is not None else "outside"
        brought.assumed.append(
            f"up to {counted(most_cut, 'period')} are left out, which are {causes} the other tables ({spans})"
        )
    if too_short:
        brought.assumed.append(
            f"what has under {FEWEST_PERIODS} periods to judge is no try ({listing(one.name for one in too_short)})"
        )
    return outcomes


def _nothing_to_judge(ends: np.ndarray, spans: str, yardstick: Yardstick) -> UserError:
    if len(ends) < FEWEST_PERIODS:
        return UserError(f"it has under {FEWEST_PERIODS} periods.", "Give the whole record.")
    first, last = times_of(ends[[0, -1]])
    problem = f"under {FEWEST_PERIODS} of its periods, from {first:%Y-%m-%d} to {last:%Y-%m-%d}, can be judged."
    if yardstick.first_day is not None and yardstick.first_day >= ends[-FEWEST_PERIODS]:
        return UserError(problem, "Give a record of the dates after training.", setting="trained_until")
    advice = f"The interest and the other tables must cover the same dates ({spans or 'none'})."
    return UserError(problem, advice, " Date weekly or monthly prices by their period's last day.")


def _edge_checks(brought: Brought, yardstick: Yardstick, asked: Options) -> list[Checker]:
    found = brought.edge_checks()
    if brought.priced and brought.priced.universe.hindsight:
        found.append(partial(_holds_without_hindsight, brought))
    if yardstick.lacks_a_market:
        found.append(checks.against_no_market)
    if yardstick.dividend_side:
        found.append(partial(checks.more_than_dividends, yardstick.dividend_side))
    if yardstick.bills:
        found.append(partial(checks.holds_after_borrowing, yardstick.bills, brought.includes_interest))
    if yardstick.held_alike:
        found.append(checks.beats_holding(yardstick.held_alike))
    found += [checks.holds_with_stale_marks, checks.holds_with_the_beta_so_far]
    return found if asked.trained_until else [*found, partial(_holds_on_the_last_dates, brought)]


def _holds_on_the_last_dates(brought: Brought, candidate: Candidate) -> Check | None:
    return holds_on_the_last_dates(candidate) if brought.may_be_fitted(candidate.outcome.key["features"]) else None


def _holds_without_hindsight(brought: Brought, candidate: Candidate) -> Check | None:
    weights = brought.weights(candidate.outcome.key["features"])
    if not (weights and brought.priced and brought.priced.universe.hindsight):
        return None
    return brought.priced.universe.hindsight(in_rows(weights.values, weights.first, brought.priced.panel))


def _returns(outcomes: list[BacktestOutcome]) -> pd.DataFrame:
    """Returns a row for each try and period, with what it earned."""
    frames = [
        pd.DataFrame(
            {
                "features": one.key["features"],
                "end": one.part.span.times,
                "gross_return": one.part.gross,
                "net_return": one.part.net,
            }
        )
        for one in outcomes
    ]
    return pd.concat(frames, ignore_index=True)


def _drawings(study: StudyTables) -> list[Drawing]:
    from learnable.auditing.figures import backtest_drawings

    return backtest_drawings(study)
