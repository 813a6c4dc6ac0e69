"""The tables of a direction study."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from learnable.config.sections import Statistics
from learnable.core.errors import UserError, listing
from learnable.data.frames import PRICE_FIELDS
from learnable.features.volatility import has_range
from learnable.splits import PROTOCOLS
from learnable.splits.folds import Fold
from learnable.stats.comparisons import compare
from learnable.stats.dependence import Days
from learnable.stats.metrics import BALANCED_ACCURACY, SPREAD
from learnable.stats.outcomes import Outcome, importance_table, keyed, timing_table, with_sample_columns
from learnable.stats.overfitting import overfitting_table
from learnable.stats.scoring import INTERVALS, METRICS, period_table, score_row, score_table
from learnable.stats.verdicts import SUSPECT, Criteria
from learnable.tables import Evidence, Facts, StudyTables
from learnable.tasks.direction.diagnostics import diagnostic_tables, pesaran_timmermann_p
from learnable.tasks.direction.exploration import class_balance, return_statistics
from learnable.tasks.direction.findings import direction_findings, overview
from learnable.tasks.direction.labels import KINDS, question
from learnable.tasks.direction.settings import Direction
from learnable.tasks.direction.trading import trading_tables
from learnable.usercode.docstrings import first_line
from learnable.wording import extent

BEYOND_BELIEF = 0.65
_FILLS = {"next_open": "the next open", "close": "the very close that the prediction uses, which flatters it"}


def direction_outcomes(evidence: Evidence, study: Direction, statistics: Statistics) -> list[Outcome]:
    """One for each series of each fit, ordered by series and then as the fits are."""
    samples, outcomes = evidence.samples, []
    columns = samples[["ticker", "end", "label_end", "next_return", "earned", "tick", "sigma", "previous_label"]]
    columns = columns.assign(first_day=samples["end"], period=samples["end"].dt.to_period("Q"))
    for variant, fit in evidence.fits:
        if fit.predictions.empty:
            raise UserError(f"{variant.features} has no value on any test day.", setting="signals")
        for ticker, rows in with_sample_columns(fit.predictions, columns).groupby("ticker"):
            days = Days.spaced(rows, study.label.horizon, statistics, study.seed, KINDS[study.label.kind].may_drift)
            folds = [fit.folds[fold] for fold in rows["fold"].unique()]
            outcomes.append(Outcome({"ticker": ticker, **variant._asdict()}, rows.reset_index(drop=True), folds, days))
    return sorted(outcomes, key=lambda outcome: outcome.key["ticker"])


def best_of(peers: list[Outcome]) -> Outcome:
    """By the first fold's search, since later ones train on days of the test period. With none, by the p-value."""
    if not (fitted := [outcome for outcome in peers if outcome.folds[0].grid]):
        return min(peers, key=lambda outcome: np.nan_to_num(outcome.test(BALANCED_ACCURACY, 0.95).p_value, nan=2))
    scored = [outcome for outcome in fitted if not np.isnan(outcome.folds[0].best.cv_auc)]
    return max(scored or fitted, key=lambda outcome: round(outcome.folds[0].best.merit, 12))


def direction_tables(evidence: Evidence, study: Direction, statistics: Statistics) -> StudyTables:
    samples, history, folds, _, absent, suspects, leading = evidence
    days = {ticker: series.bars[PRICE_FIELDS].join(series.derived) for ticker, series in history.items()}
    outcomes, is_return = direction_outcomes(evidence, study, statistics), KINDS[study.label.kind].is_return
    groups = [list(peers) for _, peers in groupby(outcomes, lambda one: (one.key["ticker"], one.key["protocol"]))]
    baselines, comparisons, chosen = [], [], []
    for peers in groups:
        best = best_of([peer for peer in peers if peer.key["features"] in leading] or peers)
        trivial = [best.trivial_rule("always_up", 1), best.trivial_rule("same_as_today", best.rows["previous_label"])]
        baselines += trivial
        chosen.append(best.key)
        paired = compare(peers + trivial, best, BALANCED_ACCURACY, statistics)
        comparisons.append(keyed({"ticker": best.key["ticker"]}, paired))
    criteria = Criteria(BALANCED_ACCURACY, SPREAD, BEYOND_BELIEF) if is_return else Criteria(BALANCED_ACCURACY)
    scores = score_table(outcomes, criteria, statistics, absent).assign(
        cv_auc=[outcome.folds[0].best.cv_auc for outcome in outcomes],
        cv_accuracy=[outcome.folds[0].best.cv_accuracy for outcome in outcomes],
        best=[outcome.key in chosen for outcome in outcomes],
        pesaran_timmermann_p=[pesaran_timmermann_p(outcome.rows) for outcome in outcomes],
    )
    scores.loc[scores["features"].isin(suspects), "verdict"] = SUSPECT
    baseline_rows = pd.DataFrame(score_row(outcome, statistics.confidence) for outcome in baselines)
    studied = pd.concat(days, names=["ticker"]).reset_index().query("in_study")
    protocol = max(reversed(folds), key=lambda name: PROTOCOLS[name].out_of_time)
    tables = {
        "scores": scores,
        "baselines": baseline_rows[["ticker", "features", "protocol", *METRICS, *INTERVALS[:2], "p_value"]],
        "comparisons": pd.concat(comparisons, ignore_index=True),
        "sweep": pd.DataFrame(columns=["encoding", "terms", "model", "protocol", *METRICS]),
        "timings": timing_table(outcomes),
        "periods": period_table(outcomes),
        "classes": class_balance(samples, np.concatenate([fold.test for fold in folds[protocol]])),
        "return_statistics": return_statistics(studied),
        "daily": studied[["ticker", "date", "adj_close", "log_return", "sigma"]],
        "protocol_map": pd.DataFrame(_spans(samples, folds)),
        "importance": importance_table(outcomes),
        "overfitting": overfitting_table(outcomes, BALANCED_ACCURACY),
        **(trading_tables(groups, days, study, statistics, scores["tries"].max()) if is_return else {}),
        **diagnostic_tables(outcomes),
    }
    conclusion, findings = direction_findings(tables, outcomes, days, protocol, statistics, leading)
    ranged = {ticker: has_range(bars) for ticker, bars in days.items()}
    if closes_only := [ticker for ticker in ranged if not ranged[ticker]]:
        findings.append(
            f"There is no daily range for {listing(closes_only)}, so features that need one are left out, volatility "
            "is that of the closes, and trades fill at the next close where there is no open."
        )
    facts = Facts(
        question=question(study.label, set(ranged.values()), first_line(study.label.function or "")),
        conclusion=conclusion,
        findings=findings,
        metric=BALANCED_ACCURACY,
        extent=extent(samples, "end", "day"),
        tickers=samples["ticker"].nunique(),
        alpha=statistics.alpha,
        confidence=statistics.confidence,
        about=_about(study),
        overview=overview(scores, protocol),
        own=study.backtest,
    )
    return StudyTables(facts, tables)


def _about(study: Direction) -> dict[str, str]:
    zero, one = KINDS[study.label.kind].classes
    parts = f" Each call moves one part in {study.label.horizon} of the money, until its label is settled."
    return {
        "data": f"Each sample is one day, as known at its close. Class 1 is “{one}” and class 0 is “{zero}”.",
        "protocols": "A training day is used only if its label is settled outside the test period.",
        "trading": "Each variant is long after it predicts class 1, and holds cash at no interest otherwise."
        f"{parts * (study.label.horizon > 1)} A trade fills at {_FILLS[study.backtest.fill]}. It costs "
        f"{study.backtest.cost_bps:g} basis points, or half a tick if that is more.",
    }


def _spans(samples: pd.DataFrame, folds: dict[str, list[Fold]]) -> Iterator[dict[str, Any]]:
    tickers, days = samples["ticker"].to_numpy(), samples["end"].to_numpy()
    for protocol, protocol_folds in folds.items():
        for number, fold in enumerate(protocol_folds):
            for role, rows in fold._asdict().items():
                for run in filter(len, np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)):
                    span = {"role": role, "start": days[run[0]], "end": days[run[-1]], "days": len(run)}
                    yield {"ticker": tickers[run[0]], "protocol": protocol, "fold": number, **span}
