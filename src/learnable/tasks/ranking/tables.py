"""The tables of a ranking study."""

import json
import math
from typing import Any

import numpy as np
import pandas as pd

from learnable.config.settings import Statistics
from learnable.config.study import NO_MODEL
from learnable.features.signals import FORMULAS
from learnable.stats.backtest import BASIS_POINT
from learnable.stats.comparisons import compare, highest
from learnable.stats.cross_sections import correlations, ranks
from learnable.stats.dependence import Days
from learnable.stats.outcomes import VARIANT, Outcome, keyed, timing_table
from learnable.stats.overfitting import overfitting_table
from learnable.stats.verdicts import SUSPECT, Criteria, verdict_table
from learnable.tables import Evidence, Facts, StudyTables
from learnable.tasks.ranking.findings import about, overview, question, ranking_findings
from learnable.tasks.ranking.samples import MIN_TICKERS, History
from learnable.tasks.ranking.scoring import RANK_IC, SPREAD, date_by_date, without
from learnable.tasks.ranking.settings import Ranking
from learnable.wording import extent

BEYOND_BELIEF = 0.25
FEWEST_DATES = 24
DELAYS, HORIZONS = (0, 1, 2, 5, 10, 21), (1, 5, 10, 21, 63)
# The decay is drawn from about this many prices, on dates spread evenly.
_DECAY_CELLS, _DECAY_DATES = 200_000, 40


class _Tested:
    """One protocol's test dates, with what all its variants share."""

    def __init__(self, evidence: Evidence, protocol: str, study: Ranking, statistics: Statistics) -> None:
        self.history: History = evidence.history
        self.study, self.statistics = study, statistics
        self._day, self._place = (evidence.samples[column].to_numpy() for column in ("day", "place"))
        self.days = pd.unique(self._day[evidence.folds[protocol][0].test[0] :])
        self.samples = sum(len(fold.test) for fold in evidence.folds[protocol])
        self.labels = self.history.returns(self.days, study.label.delay, study.label.horizon)
        self.every = round(np.median(np.diff(self.days))) if len(self.days) > 1 else 1
        self.overlap = math.ceil(study.label.horizon / self.every)
        # Dates whose labels mostly overlap add little, so the slower tables leave most of them out.
        self.some = np.arange(0, len(self.days), max(self.overlap // 3, 1))
        self.known = {name: formula(self.history.worth, self.days[self.some]) for name, formula in FORMULAS.items()}

    def scores(self, predictions: pd.DataFrame) -> np.ndarray:
        scores, rows = np.full(self.labels.shape, np.nan), predictions["sample"].to_numpy()
        position = np.zeros(self.days[-1] + 1, np.int32)
        position[self.days] = np.arange(len(self.days))
        scores[position[self._day[rows]], self._place[rows]] = predictions["score"]
        return scores

    def outcome(self, key: dict[str, str], dates: pd.DataFrame, days: np.ndarray, folds: Any = ()) -> Outcome:
        rows = dates.assign(sample=days, date=self.history.panel.calendar[days]).dropna(subset="rank_ic")
        errors = Days.spaced(rows, self.study.label.horizon, self.statistics, self.study.seed, False, FEWEST_DATES)
        return Outcome(key, rows.reset_index(drop=True), list(folds), errors)

    def novelty(self, key: dict[str, str], scores: np.ndarray) -> dict[str, Any]:
        some = self._having(scores, self.some)
        own, at = ranks(scores[some]), self.some.searchsorted(some)
        known = np.array([ranks(values[at] + 0 * own) for values in self.known.values()])
        dates = date_by_date(without(own, known), self.labels[some], self.study.backtest.quantiles)
        left = self.outcome(key, dates, self.days[some])
        ties = {f"{name}_correlation": _mean(correlations(own, r)) for name, r in zip(self.known, known, strict=True)}
        return key | _with_intervals(left, self.statistics.confidence) | ties

    def decay(self, key: dict[str, str], scores: np.ndarray) -> list[dict[str, Any]]:
        dated, label = self._having(scores, np.arange(len(scores))), self.study.label
        some = dated[:: len(dated) // max(_DECAY_CELLS // scores.shape[1], _DECAY_DATES) + 1]
        own, rows = ranks(scores[some]), []
        spans = [("delay", delay, label.horizon) for delay in DELAYS] + [("next day", 0, 1)]
        for kind, delay, horizon in spans + [("horizon", label.delay, horizon) for horizon in HORIZONS]:
            earned = ranks(self.history.returns(self.days[some], delay, horizon) + 0 * own)
            rows.append(
                key | {"by": kind, "delay": delay, "horizon": horizon, "rank_ic": _mean(correlations(own, earned))}
            )
        return rows

    @staticmethod
    def _having(scores: np.ndarray, dates: np.ndarray) -> np.ndarray:
        return dates[~np.isnan(scores[dates]).all(axis=1)]


def _mean(values: np.ndarray) -> float:
    return pd.Series(values).mean()


def _with_intervals(outcome: Outcome, confidence: float) -> dict[str, float]:
    row: dict[str, float] = {}
    for metric in (RANK_IC, SPREAD):
        test, name = outcome.test(metric, confidence), metric.name
        row |= {name: outcome.estimate(metric).value, f"{name}_low": test.low, f"{name}_high": test.high}
    return row


def _left_out(tested: _Tested, scores: np.ndarray, dates: pd.DataFrame) -> dict[str, int]:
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
    tested = {protocol: _Tested(evidence, protocol, study, statistics) for protocol in evidence.folds}
    outcomes, rows, novelty, decay, left_out, dated, choices = [], [], [], [], [], [], []
    for variant, fit in evidence.fits:
        key, own = variant._asdict(), tested[variant.protocol]
        scores = own.scores(fit.predictions)
        dates = date_by_date(scores, own.labels, study.backtest.quantiles, own.overlap)
        outcomes.append(outcome := own.outcome(key, dates, own.days, fit.folds))
        left_out.append(key | _left_out(own, scores, dates))
        traded, curve = _trading(outcome, study)
        counts = {"n_test": left_out[-1]["n_test"], "n_dates": len(outcome.rows)}
        rows.append(key | counts | _with_intervals(outcome, statistics.confidence) | traded)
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
    # A delay can step over a leak of the very next day.
    knows_next_day = decays.loc[decays["by"] == "next day", "rank_ic"].to_numpy() > BEYOND_BELIEF
    table.loc[knows_next_day | table["features"].isin(evidence.suspects), "verdict"] = SUSPECT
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
    conclusion, findings = ranking_findings(tables, evidence.history.survivors, study, statistics.confidence)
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
