"""The one place that gives verdicts. A try gets that of its first failed Check, or `learnable` if none fails."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from learnable.core.checks import LEARNABLE, NOT_SHOWN, Check
from learnable.core.metrics import Metric
from learnable.stats.checks import SCORE_CHECKS, later_dates
from learnable.stats.evidence import Candidate, Checker, Evidence, Measured
from learnable.stats.outcomes import Outcome, against_chance
from learnable.stats.stepdown import step_down

# How often an edge of `detectable_edge` would be found.
POWER = 0.8


class Judgement(NamedTuple):
    candidate: Candidate
    checks: list[Check]
    verdict: str

    @property
    def deciding(self) -> Check | None:
        """The Check that gave the verdict, unless all were passed."""
        return _first_failed(self.checks)

    @property
    def detectable_edge(self) -> float:
        """For a score that is not shown: the edge over chance that this much data would usually reveal. Else NaN."""
        if self.verdict != NOT_SHOWN:
            return np.nan
        score = self.candidate.score
        degrees = score.inference.degrees_of_freedom
        # At worst, the best try is held to alpha / tries.
        level = self.candidate.alpha / self.candidate.tries
        errors_needed = stdtrit(degrees, 1 - level / 2) + stdtrit(degrees, POWER)
        return float(errors_needed * np.maximum(score.inference.error, score.estimate.coin_error))


def judge(evidence: Evidence) -> list[Judgement]:
    """Returns the Checks and the verdict of each try, in the order of the evidence's outcomes."""
    families: dict[str, list[Outcome]] = {}
    for outcome in evidence.outcomes:
        families.setdefault(outcome.in_period, []).append(outcome)
    candidates = {
        candidate.outcome: candidate for family in families.values() for candidate in _candidates(family, evidence)
    }
    return [_judge_one(candidates[outcome], evidence) for outcome in evidence.outcomes]


def _judge_one(candidate: Candidate, evidence: Evidence) -> Judgement:
    checks = _made([later_dates, *evidence.leak_checks, *SCORE_CHECKS], candidate)
    if _first_failed(checks) is None:
        checks += _made(evidence.edge_checks, candidate)
    failed = _first_failed(checks)
    return Judgement(candidate, checks, LEARNABLE if failed is None else failed.verdict)


def _made(checkers: Iterable[Checker], candidate: Candidate) -> list[Check]:
    """Returns the Checks that apply to the try."""
    checks = [checker(candidate) for checker in checkers]
    return [check for check in checks if check is not None]


def _first_failed(checks: list[Check]) -> Check | None:
    return next((check for check in checks if not check.passed), None)


def _candidates(family: list[Outcome], evidence: Evidence) -> list[Candidate]:
    """Returns a family of tries, measured. Each one's p-values allow for all the family."""
    # The other tries were tested on later dates.
    other_tries = 0 if family[0].in_period else evidence.other_tries
    scores = _measured(family, evidence.score, evidence.confidence, other_tries)
    returns: Sequence[Measured | None] = [None] * len(family)
    if evidence.returns:
        returns = _measured(family, evidence.returns, evidence.confidence, other_tries)
    tries = len(family) + other_tries
    return [
        Candidate(outcome, score, earned, tries, evidence.alpha, evidence.confidence)
        for outcome, score, earned in zip(family, scores, returns, strict=True)
    ]


def _measured(family: list[Outcome], metric: Metric, confidence: float, other_tries: int) -> list[Measured]:
    estimates = [outcome.estimate(metric) for outcome in family]
    inferences = against_chance(family, metric, confidence)
    adjusted = step_down(
        np.array([inference.p_value for inference in inferences]),
        [estimate.influence for estimate in estimates],
        [outcome.rows_key for outcome in family],
        other_tries,
    )
    return [
        Measured(metric, estimate, inference, p_adjusted)
        for estimate, inference, p_adjusted in zip(estimates, inferences, adjusted.tolist(), strict=True)
    ]
