"""The tables of a ranking study."""

import json

import numpy as np
import pandas as pd

from learnable.config.sections import Statistics
from learnable.config.study import NO_MODEL
from learnable.stats.backtest import BASIS_POINT
from learnable.stats.comparisons import compare, highest
from learnable.stats.outcomes import VARIANT, Outcome, keyed, timing_table
from learnable.stats.overfitting import overfitting_table
from learnable.stats.verdicts import LEARNABLE, SUSPECT, Criteria, verdict_table
from learnable.tables import Evidence, Facts, StudyTables
from learnable.tasks.ranking.findings import LATER_SPLITS, about, overview, question, ranking_findings
from learnable.tasks.ranking.samples import MIN_TICKERS
from learnable.tasks.ranking.scoring import RANK_IC, SPREAD, date_by_date
from learnable.tasks.ranking.settings import Ranking
from learnable.tasks.ranking.tested import Tested, with_intervals
from learnable.wording import extent

BEYOND_BELIEF = 0.25


def _left_out(tested: Tested, scores: np.ndarray, dates: pd.DataFrame) -> dict[str, int]:
    scored = ~np.isnan(scores)
    bought = (scored & ~np.isnan(tested.labels)).sum(axis=1)
    few = bought < MIN_TICKERS
    return {
        "n_test": bought[dates["rank_ic"].notna()].sum(),
        "no_score": tested.samples - scored.sum(),
        "not_bought": scored.sum() - bought.sum(),
        "too_few_tickers": bought[few].sum(),
        "all_tied": bought[~few & dates["rank_ic"].isna()].sum(),
    }


def _trading(outcome: Outcome, study: Ranking) -> tuple[dict[str, float], pd.DataFrame]:
    """A full change of both sides buys and sells each once: four trades."""
    rows, turnover = outcome.rows, outcome.rows["turnover"].mean()
    net = rows["spread"] - 4 * rows["turnover"] * study.backtest.cost_bps * BASIS_POINT
    break_even = max(rows["spread"].mean(), 0) / (4 * turnover) / BASIS_POINT if turnover else np.nan
    # Each date's book takes the share of the money that lets the overlapping ones add up to all of it.
    share = (rows["sample"].diff().bfill().fillna(1) / study.label.horizon).clip(upper=1)
    curve = rows[["date", "rank_ic", "spread", "turnover"]].assign(
        gross_return=(share * rows["spread"]).cumsum(), net_return=(share * net).cumsum()
    )
    return {"spread_net": net.mean(), "turnover": turnover, "break_even_bps": break_even}, curve


def ranking_tables(evidence: Evidence, study: Ranking, statistics: Statistics) -> StudyTables:
    tested = {protocol: Tested(evidence, protocol, study, statistics) for protocol in evidence.folds}
    fits = list(evidence.fits)
    outcomes, rows, novelty, decay, left_out, dated, choices = [], [], [], [], [], [], []
    for variant, fit in fits:
        key, own = variant._asdict(), tested[variant.protocol]
        scores = own.scores(fit.predictions)
        dates = date_by_date(scores, own.labels, study.backtest.quantiles, own.overlap)
        outcomes.append(outcome := own.outcome(key, dates, own.days, fit.folds))
        left_out.append(key | _left_out(own, scores, dates))
        traded, curve = _trading(outcome, study)
        counts = {"n_test": left_out[-1]["n_test"], "n_dates": len(outcome.rows)}
        rows.append(key | counts | with_intervals(outcome, statistics.confidence) | traded)
        dated.append(keyed(key, curve))
        novelty.append(own.novelty(key, scores))
        decay += own.decay(key, scores)
        for fold, held in zip(evidence.folds[variant.protocol], fit.folds, strict=True):
            chosen = {"n_train": held.n_train, "params": json.dumps(held.best.params, sort_keys=True, default=repr)}
            choices += [key | {"test_start": evidence.samples["end"].iloc[fold.test[0]]} | chosen] * (
                variant.model != NO_MODEL
            )
    verdicts = verdict_table(outcomes, Criteria(RANK_IC, SPREAD, BEYOND_BELIEF), statistics, evidence.absent)
    table, decays = pd.DataFrame(rows).assign(**verdicts), pd.DataFrame(decay)
    all_tied = [not row["n_test"] and row["all_tied"] > 0 for row in left_out]
    table.loc[all_tied, "reason"] = "no date on which its values differ"
    for row in table.index[table["verdict"] == LEARNABLE]:
        own = tested[fits[row][0].protocol]
        if own.rests_on_later_splits(outcomes[row].key, own.scores(fits[row][1].predictions)):
            table.loc[row, ["verdict", "reason"]] = SUSPECT, LATER_SPLITS
    too_good = (table["verdict"] == LEARNABLE) & (table["rank_ic"] > BEYOND_BELIEF)
    # A delay can step over a leak of the very next day.
    knows_next_day = decays.loc[decays["by"] == "next day", "rank_ic"].to_numpy() > BEYOND_BELIEF
    table.loc[too_good | knows_next_day | table["features"].isin(evidence.suspects), "verdict"] = SUSPECT
    table = table[[*table.columns.drop("role"), "role"]]
    by_date = pd.concat(dated, ignore_index=True)
    years = by_date.groupby([*VARIANT, "protocol", by_date["date"].dt.year.astype(str).rename("year")], sort=False)
    peers = [[outcome for outcome in outcomes if outcome.key["protocol"] == protocol] for protocol in tested]
    tables = {
        "scores": table,
        "baselines": table[table["model"] == NO_MODEL],
        "comparisons": pd.concat(compare(some, highest(some, RANK_IC), RANK_IC, statistics) for some in peers),
        "sweep": pd.DataFrame(columns=["encoding", "terms", "model", "protocol"]),
        "timings": timing_table(outcomes),
        "dates": by_date,
        "years": years[["rank_ic", "spread"]].mean().reset_index(),
        "quantiles": pd.DataFrame(o.key | o.rows.filter(like="quantile_").mean().to_dict() for o in outcomes),
        "novelty": pd.DataFrame(novelty),
        "decay": decays,
        "left_out": pd.DataFrame(left_out),
        "refits": pd.DataFrame(choices, columns=[*outcomes[0].key, "test_start", "n_train", "params"]),
        "members": evidence.history.coverage,
        "overfitting": overfitting_table(outcomes, RANK_IC),
    }
    conclusion, findings = ranking_findings(
        tables, evidence.history.survivors, study, statistics.confidence, evidence.leading
    )
    facts = Facts(
        question=question(study),
        conclusion=conclusion,
        findings=findings,
        metric=RANK_IC,
        extent=extent(evidence.samples, "end", "sample"),
        tickers=evidence.samples["ticker"].nunique(),
        alpha=statistics.alpha,
        confidence=statistics.confidence,
        about=about(study, own.every),
        overview=overview(table),
        own=study,
        marks=["SURVIVORS"] * bool(evidence.history.survivors),
    )
    return StudyTables(facts, tables)
