"""`learnable.audit`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import pandas as pd
from pydantic import ValidationError
from threadpoolctl import threadpool_limits

from learnable.auditing import checks, findings
from learnable.auditing.backtests.kinds import SCORES, TRADES, choose_kind
from learnable.auditing.backtests.opening import audit_table, audit_trades
from learnable.auditing.case import Case, make_case
from learnable.auditing.options import Options, Values
from learnable.auditing.reading import prepare_tables, read_prices_of
from learnable.auditing.scores import read_scores
from learnable.auditing.wording import AuditWording
from learnable.config.books import Side
from learnable.config.explaining import explained
from learnable.config.sections import Plots
from learnable.core.errors import UserError, blaming, worded_by
from learnable.core.progress import progress_bar
from learnable.core.tables import StudyTables, Table
from learnable.data.files.trades.reading import is_a_trade_list
from learnable.data.frames import quality_table
from learnable.stats.judge import Judgement, judge
from learnable.study.data_findings import with_data_findings
from learnable.study.ledger import FILE, record_and_count
from learnable.study.result import Result
from learnable.study.source_names import source_marks, source_name
from learnable.study.tries import among_all_tries, audit_tries
from learnable.tasks.auditor import Auditor
from learnable.tasks.common.summary import with_table

if TYPE_CHECKING:
    from learnable.report.figures.gallery import Drawing


def audit(
    scores: object,
    prices: object = None,
    horizon: int | None = None,
    *,
    use: str | Sequence[str] = (),
    delay: int = 1,
    members: object = None,
    tries: int | str | Path | None = FILE,
    trained_until: str | date | None = None,
    task: Literal["ranking", "direction"] | None = None,
    dated: Literal["known", "predicted"] | None = None,
    values: Values | None = None,
    unit: Literal["fraction", "percent"] | None = None,
    benchmark: object = None,
    factors: object = None,
    cash: object = None,
    capital: float | None = None,
    groups: object = None,
    neutral_to: str | Sequence[str] = (),
    side: Side | None = None,
    top: int | None = None,
    weights: str | None = None,
    cost_bps: float | None = None,
    seed: int = 0,
    score_settings: Mapping[str, object] | None = None,
    price_settings: Mapping[str, object] | None = None,
    member_settings: Mapping[str, object] | None = None,
    **misspelt: object,
) -> Result:
    """Returns the verdict on predictions or a backtest that were made elsewhere.

    >>> result = audit("predictions.csv", "prices.parquet", horizon=21, tries=40)
    >>> result = audit("returns.csv", benchmark="SPY.csv")

    A table is a file, a folder or a glob, or a pandas, Polars or Arrow table. docs/audit.md has the layouts of
    predictions, and docs/backtests.md those of backtests.

    scores: a table of dates, tickers if there are several, and a column for each try; or a list of trades.
    prices: a table of the prices of those tickers. Predictions and positions need it.
    horizon: the trading days predicted. By default, what the table's outcomes, second date or spacing show.
    use: the columns to judge. By default, all that may be tries.
    delay: the trading days from the date of a score or a position to the trade.
    members: for many tickers, a table of who is in the universe when.
    tries: the file that records each try, so that the verdict allows for the earlier ones. None keeps no record. A
        number counts so many tries that were made elsewhere, on top of those in tries.csv.
    trained_until: the last day that the model saw in training. Only later dates are judged.
    task: "ranking" or "direction". By default, tickers are ranked if a usual date has ten or more.
    dated: "predicted" if each date names the day predicted, and "known" if the day on which the score was known.
    values: what they are: "scores", forecasts of "prices", "positions", "returns", "equity" or "trades". By default
        that is found from the headers and the values, or asked for.
    unit: of returns, "fraction" or "percent". By default, what their size shows.
    benchmark: for a backtest, the prices or returns to measure its alpha against: a table, one of its own columns, or
        "cash". By default, the market of the factors or of the prices.
    factors: for a backtest or a ranking, a table of factor returns such as Kenneth French's.
    cash: the interest to take out of a backtest: a yearly rate such as 0.04, or a table. By default the factors' RF,
        or for returns and equity the US bill rate. Give 0 for long-short returns.
    capital: for trades, or for other values that are amounts of money.
    groups: a table of each ticker's group, such as its sector.
    neutral_to: for a ranking, what to take out of each date's scores: "group", "beta", "size", or any signal or field.
    side, top, weights: for a ranking, the book to judge, such as "long_only", 50 and "equal".
    cost_bps: the cost of a trade in basis points, for predictions and positions. By default it is 5.
    seed: of the bootstrap.
    score_settings, price_settings, member_settings: for what that table cannot settle itself, a dict of `columns`,
        `date_order`, `decimal`, `timezone` or `encoding`.
    misspelt: any other keyword is refused, with the nearest name.

    Raises UserError for bad data or options.
    """
    given = {
        "scores": scores,
        "prices": prices,
        "horizon": horizon,
        "use": use,
        "delay": delay,
        "members": members,
        "tries": tries,
        "trained_until": trained_until,
        "task": task,
        "dated": dated,
        "values": values,
        "unit": unit,
        "benchmark": benchmark,
        "factors": factors,
        "cash": cash,
        "capital": capital,
        "groups": groups,
        "neutral_to": neutral_to,
        "side": side,
        "top": top,
        "weights": weights,
        "cost_bps": cost_bps,
        "seed": seed,
        "score_settings": score_settings or {},
        "price_settings": price_settings or {},
        "member_settings": member_settings or {},
    }
    return audit_with(given | misspelt)


def audit_with(options: Mapping[str, object]) -> Result:
    """Returns the result of an audit with these options, of which none may be left out."""
    with worded_by(AuditWording()):
        try:
            asked = Options.model_validate(options)
        except ValidationError as error:
            raise explained(error) from None
        with threadpool_limits(1):
            return _audit(asked)


def _audit(asked: Options) -> Result:
    """Reads the tables, and takes each kind of values its own way."""
    # A mistake in `tries` should not wait for the reading.
    record_and_count(asked.tries)
    is_of_trades = asked.values == TRADES or (not asked.values and is_a_trade_list(asked.scores, asked.score_settings))
    with progress_bar(2, "Reading", "table") as bar:
        prices = read_prices_of(asked)
        if is_of_trades:
            return audit_trades(asked, prices)
        bar.update()
        with blaming("scores"):
            scores = read_scores(asked.scores, asked.score_settings, prices.frame if prices else None, asked.horizon)
            chosen = choose_kind(scores.table, asked, prices.frame if prices else None)
    if chosen.kind != SCORES:
        return audit_table(scores, chosen, asked, prices)
    if prices is None:
        raise UserError("predictions are set against the prices that followed.", "Give those too.", setting="prices")
    asked.require_all_used(SCORES)
    # They are handed on in a list, so that no name here keeps a large table alive.
    tables = [prepare_tables(asked, scores, prices)]
    del scores, prices
    return _audit_forecasts(asked, make_case(asked, tables.pop()))


def _audit_forecasts(asked: Options, case: Case) -> Result:
    record, other_tries = record_and_count(asked.tries)
    audited = case.auditor.examine(case.scores, case.terms)
    evidence = audited.examination.evidence()
    terms = f"audit: horizon {case.terms.horizon}, delay {case.terms.delay}"
    evidence = among_all_tries(
        evidence, audit_tries(case.auditor.task, terms, case.moves, evidence), record, other_tries
    )
    edge_checks = list(evidence.edge_checks)
    if case.may_hold_their_month:
        edge_checks.append(checks.not_dated_on_firsts)
    if not case.is_training_declared:
        edge_checks.append(checks.holds_on_the_last_dates)
    evidence = replace(
        evidence,
        leak_checks=[*evidence.leak_checks, partial(checks.blind_to_later_returns, case.lags.later_returns())],
        edge_checks=edge_checks,
    )
    judgements = judge(evidence)
    study = audited.examination.report(judgements)
    quality = quality_table([*case.notes, *audited.notes], {})
    study = with_data_findings(study, quality, source_name(asked.prices), source_marks(asked.prices))
    study = _with_audit_findings(study, case, judgements)
    return Result("audit", study, audited.samples, audited.fits, partial(_drawings, case.auditor), Plots().dpi)


def _with_audit_findings(study: StudyTables, case: Case, judgements: list[Judgement]) -> StudyTables:
    """Returns the task's report with what only an audit has to say. The faults that it found come first."""
    scores = study.tables["scores"]
    survived = [findings.tries_survived(judgement) for judgement in judgements]
    study = with_table(study, "scores", scores._replace(frame=scores.frame.assign(tries_survived=survived)))
    lags_note = "Day 0 ends at the close of the score's date."
    study = with_table(
        study, "lead_lag", Table(case.lags.table(), "results", "Scores and returns, day by day", lags_note)
    )
    matching_note = "Prices count from the first score to the last."
    matching = Table(
        pd.DataFrame([case.counts._asdict()]), "data", "Scores and prices that did not meet", matching_note
    )
    study = with_table(study, "matching", matching)
    # Nothing was fitted.
    del study.tables["timings"]
    said = [*findings.faults(case, study, judgements), *study.facts.findings, *findings.closing(case, study)]
    return study._replace(facts=study.facts._replace(findings=said))


def _drawings(auditor: Auditor, study: StudyTables) -> list[Drawing]:
    from learnable.auditing.figures import drawings

    return [*auditor.drawings(study), *drawings(study)]
