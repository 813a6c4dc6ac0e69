"""The tables of a direction study."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from learnable.config.settings import Statistics
from learnable.splits.folds import Fold
from learnable.stats.comparisons import compare
from learnable.stats.dependence import Days
from learnable.stats.metrics import BALANCED_ACCURACY, SPREAD
from learnable.stats.outcomes import Outcome, importance_table, keyed, timing_table, with_sample_columns
from learnable.stats.scoring import INTERVALS, METRICS, period_table, score_row, score_table
from learnable.stats.verdicts import Criteria
from learnable.tables import Evidence, Facts, StudyTables
from learnable.tasks.direction.causes import likely_causes
from learnable.tasks.direction.diagnostics import diagnostic_tables, pesaran_timmermann_p
from learnable.tasks.direction.exploration import class_balance, return_statistics
from learnable.tasks.direction.findings import direction_findings, overview
from learnable.tasks.direction.settings import Direction
from learnable.tasks.direction.trading import trading_tables
from learnable.wording import extent

BEYOND_BELIEF = 0.65
_FILLS = {"next_open": "the next open", "close": "the very close that the prediction uses, which flatters it"}


def direction_outcomes(evidence: Evidence, statistics: Statistics, seed: int) -> list[Outcome]:
    """One for each series of each fit, ordered by series and then as the fits are."""
    samples = evidence.samples
    columns = samples[["ticker", "end", "label_end", "next_return", "earned", "tick", "sigma", "previous_label"]]
    columns = columns.assign(first_day=samples["end"], period=samples["end"].dt.to_period("Q"))
    dependence: dict[tuple[str, str], Days] = {}
    outcomes = []
    for variant, fit in evidence.fits:
        for ticker, rows in with_sample_columns(fit.predictions, columns).groupby("ticker"):
            peers = (ticker, variant.protocol)
            if peers not in dependence:
                dependence[peers] = Days(
                    len(rows), statistics.block_days, statistics.resamples, seed, rows["label"].to_numpy()
                )
            folds = [fit.folds[fold] for fold in rows["fold"].unique()]
            outcomes.append(Outcome({"ticker": ticker, **variant._asdict()}, rows, folds, dependence[peers]))
    return sorted(outcomes, key=lambda outcome: outcome.key["ticker"])


def best_by_cv(peers: list[Outcome]) -> Outcome:
    """Only the first fold's search counts: later ones train on days of the test period."""
    scored = [outcome for outcome in peers if not np.isnan(outcome.folds[0].best.cv_auc)]
    return max(scored or peers, key=lambda outcome: round(outcome.folds[0].best.merit, 12))


def direction_tables(evidence: Evidence, study: Direction, statistics: Statistics) -> StudyTables:
    samples, days, folds, _, absent = evidence
    outcomes, cost_bps = direction_outcomes(evidence, statistics, study.seed), study.backtest.cost_bps
    baselines, comparisons, chosen = [], [], []
    for (ticker, _), group in groupby(outcomes, lambda outcome: (outcome.key["ticker"], outcome.key["protocol"])):
        peers = list(group)
        trivial, best = _trivial_baselines(peers[0]), best_by_cv(peers)
        baselines += trivial
        chosen.append(best.key)
        comparisons.append(keyed({"ticker": ticker}, compare(peers + trivial, best, BALANCED_ACCURACY, statistics)))
    scores = score_table(outcomes, Criteria(BALANCED_ACCURACY, SPREAD, BEYOND_BELIEF), statistics, absent).assign(
        cv_auc=[outcome.folds[0].best.cv_auc for outcome in outcomes],
        cv_accuracy=[outcome.folds[0].best.cv_accuracy for outcome in outcomes],
        best=[outcome.key in chosen for outcome in outcomes],
        pesaran_timmermann_p=[pesaran_timmermann_p(outcome.rows) for outcome in outcomes],
    )
    baseline_rows = pd.DataFrame(score_row(outcome, statistics.confidence) for outcome in baselines)
    studied = days[days["in_study"]]
    tested = np.concatenate([fold.test for protocol_folds in folds.values() for fold in protocol_folds])
    tables = {
        "scores": scores,
        "baselines": baseline_rows[["ticker", "features", "protocol", *METRICS, *INTERVALS[:2], "p_value"]],
        "comparisons": pd.concat(comparisons, ignore_index=True),
        "sweep": pd.DataFrame(columns=["encoding", "terms", "model", "protocol", *METRICS]),
        "timings": timing_table(outcomes),
        "periods": period_table(outcomes),
        "classes": class_balance(samples, tested),
        "return_statistics": return_statistics(studied),
        "daily": studied[["ticker", "date", "adj_close", "log_return", "sigma"]],
        "protocol_map": pd.DataFrame(_spans(samples, folds)),
        "importance": importance_table(outcomes),
        **trading_tables(outcomes, days, study, statistics, scores["tries"].max()),
        **diagnostic_tables(outcomes),
    }
    about = {
        "data": "Each sample is one day, as known at its close. It is class 1 when the next day's log return exceeds "
        f"{study.label.k:g} times the daily volatility.",
        "protocols": "Every choice, from screening to the best variant, is made on earlier days than it is tested on.",
        "trading": "Each variant is long after it predicts class 1, and holds cash at no interest otherwise. A trade "
        f"fills at {_FILLS[study.backtest.fill]}. It costs {cost_bps:g} basis points, or half a tick if that is more.",
    }

    def causes(row: Any) -> list[str]:
        bars = days[days["ticker"] == row["ticker"]].set_index("date")
        return likely_causes(outcomes[row.name].rows, bars)

    conclusion, findings = direction_findings(tables, study, statistics.confidence, causes)
    facts = Facts(
        question=f"Does the past tell whether the next day's log return will exceed {study.label.k:g} times the "
        f"{study.label.window}-day Garman-Klass daily volatility?",
        conclusion=conclusion,
        findings=findings,
        metric=BALANCED_ACCURACY,
        extent=extent(samples, "end", "day"),
        tickers=samples["ticker"].nunique(),
        alpha=statistics.alpha,
        confidence=statistics.confidence,
        about=about,
        overview=overview(scores, conclusion.protocol),
        own=study,
    )
    return StudyTables(facts, tables)


def _trivial_baselines(like: Outcome) -> list[Outcome]:
    return [like.trivial_rule("always_up", 1), like.trivial_rule("same_as_today", like.rows["previous_label"])]


def _spans(samples: pd.DataFrame, folds: dict[str, list[Fold]]) -> Iterator[dict[str, Any]]:
    for protocol, protocol_folds in folds.items():
        for number, fold in enumerate(protocol_folds):
            for role, rows in fold._asdict().items():
                first, last = samples.iloc[rows[0]], samples.iloc[rows[-1]]
                span = {"role": role, "start": first["end"], "end": last["end"], "days": len(rows)}
                yield {"ticker": first["ticker"], "protocol": protocol, "fold": number, **span}
