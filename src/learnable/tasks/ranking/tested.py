"""One protocol's test dates, and the further looks that each variant gets on them."""

import math
from typing import Any

import numpy as np
import pandas as pd

from learnable.config.sections import Statistics
from learnable.features.signals import FORMULAS
from learnable.stats.cross_sections import correlations, ranks
from learnable.stats.dependence import Days
from learnable.stats.outcomes import Outcome
from learnable.tables import Evidence
from learnable.tasks.ranking.samples import History
from learnable.tasks.ranking.scoring import RANK_IC, SPREAD, date_by_date, without
from learnable.tasks.ranking.settings import Ranking

FEWEST_DATES = 24
DELAYS, HORIZONS = (0, 1, 2, 5, 10, 21), (1, 5, 10, 21, 63)
# The decay is drawn from about this many prices, on dates spread evenly.
_DECAY_CELLS, _DECAY_DATES = 200_000, 40
# The correlation with cheapness from which a verdict must also hold without it.
_LEANS = 0.2


class Tested:
    """Holds what all of a protocol's variants share."""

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
        left, ties = self._without(key, scores, list(self.known.values()))
        return key | left | {f"{name}_correlation": tie for name, tie in zip(self.known, ties, strict=True)}

    def rests_on_later_splits(self, key: dict[str, str], scores: np.ndarray) -> bool:
        """Adjusting lowers the past prices of stocks that go on to split, and those are the ones that rose."""
        adjusted, traded = (self.history.panel.values(name)[self.days[self.some]] for name in ("adj_close", "close"))
        left, ties = self._without(key, scores, [-adjusted, (traded / adjusted).round(4)])
        return any(tie > _LEANS for tie in ties) and not (left["rank_ic_low"] > 0 and left["spread_low"] > 0)

    def _without(
        self, key: dict[str, str], scores: np.ndarray, others: list[np.ndarray]
    ) -> tuple[dict[str, float], list[float]]:
        """The scores' results with the others taken out, and their correlation with each."""
        some = self._having(scores, self.some)
        own, at = ranks(scores[some]), self.some.searchsorted(some)
        known = np.array([ranks(values[at] + 0 * own) for values in others])
        dates = date_by_date(without(own, known), self.labels[some], self.study.backtest.quantiles)
        left = with_intervals(self.outcome(key, dates, self.days[some]), self.statistics.confidence)
        return left, [_mean(correlations(own, other)) for other in known]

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


def with_intervals(outcome: Outcome, confidence: float) -> dict[str, float]:
    row: dict[str, float] = {}
    for metric in (RANK_IC, SPREAD):
        test, name = outcome.test(metric, confidence), metric.name
        row |= {name: outcome.estimate(metric).value, f"{name}_low": test.low, f"{name}_high": test.high}
    return row
