"""The one place that gives verdicts. A try gets that of its first failed Check, or `learnable` if none fails."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from learnable.core.checks import LABEL_ONLY, LEARNABLE, NOT_SHOWN, Check
from learnable.core.metrics import Metric
from learnable.stats.checks import SCORE_CHECKS, later_dates, left_after_costs
from learnable.stats.evidence import Candidate, Checker, Earned, Evidence, Measured
from learnable.stats.inference import against_placebo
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
    def detectable(self) -> float:
        """If the deciding test fails: the edge that it would usually find in this much data, in its unit. Else NaN."""
        candidate = self.candidate
        if self.verdict not in (NOT_SHOWN, LABEL_ONLY) or candidate.passes(candidate.deciding):
            return np.nan
        _, estimate, inference, _ = candidate.deciding
        degrees = inference.degrees_of_freedom
        # At worst, the best try is held to alpha / tries.
        level = candidate.alpha / candidate.tries
        errors_needed = stdtrit(degrees, 1 - level / 2) + stdtrit(degrees, POWER)
        return float(errors_needed * np.maximum(inference.error, estimate.coin_error))

    @property
    def detectable_edge(self) -> float:
        """The same edge, as the gain over chance in the score that goes with it."""
        return self.detectable * self.candidate.deciding.estimate.score_a_unit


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
    of_leaks = _made([later_dates, *evidence.leak_checks], candidate)
    of_luck = _made(SCORE_CHECKS, candidate)
    checks = of_leaks + of_luck
    if _first_failed(checks) is None:
        checks += _made([*evidence.edge_checks, left_after_costs], candidate)
    elif _first_failed(of_leaks) is None and _passes_but_for_swings(candidate):
        # Hindsight fades towards the end of the data, as training does. That may be the very swing.
        causes = [check for check in _made(evidence.edge_checks, candidate) if check.remedy and not check.passed]
        checks = of_leaks + causes + of_luck
    failed = _first_failed(checks)
    return Judgement(candidate, checks, LEARNABLE if failed is None else failed.verdict)


def _passes_but_for_swings(candidate: Candidate) -> bool:
    _, estimate, inference, _ = candidate.deciding
    errors_needed = -ndtri(candidate.alpha / 2 / candidate.tries)
    return bool(estimate.value - candidate.deciding.metric.chance > errors_needed * inference.without_swings)


def _made(checkers: Iterable[Checker], candidate: Candidate) -> list[Check]:
    """Returns the Checks that apply to the try."""
    checks = [checker(candidate) for checker in checkers]
    return [check for check in checks if check is not None]


def _first_failed(checks: list[Check]) -> Check | None:
    return next((check for check in checks if not check.passed), None)


def _candidates(family: list[Outcome], evidence: Evidence) -> list[Candidate]:
    """Returns a family of tries, measured. Each one's p-values allow for all the family."""
    if family[0].in_period:
        # The other tries were tested on later dates.
        evidence = replace(evidence, earlier=(), other_tries=0)
    scores = _measured(family, evidence.score, evidence)
    further = {metric.name: _measured(family, metric, evidence) for metric in evidence.further}
    returns: Sequence[Earned | None] = [None] * len(family)
    if evidence.returns:
        is_the_score = evidence.returns.before_costs == evidence.score
        before_costs = scores if is_the_score else _measured(family, evidence.returns.before_costs, evidence)
        after_costs = _unadjusted(family, evidence.returns.after_costs, evidence)
        returns = list(map(Earned, before_costs, after_costs, strict=True))
    return [
        Candidate(
            outcome=outcome,
            score=scores[number],
            returns=returns[number],
            further={name: measured[number] for name, measured in further.items()},
            tries=len(family) + len(evidence.earlier) + evidence.other_tries,
            alpha=evidence.alpha,
            confidence=evidence.confidence,
        )
        for number, outcome in enumerate(family)
    ]


def _unadjusted(family: list[Outcome], metric: Metric, evidence: Evidence) -> list[Measured]:
    """Returns one metric of each try, with a test that allows for no other try."""
    measured = []
    for outcome, inference in zip(family, against_chance(family, metric, evidence.confidence), strict=True):
        estimate = outcome.estimate(metric)
        if outcome.placebo and metric == evidence.score:
            inference = against_placebo(inference, estimate.value - outcome.placebo.score, outcome.placebo.shuffles)
        measured.append(Measured(metric, estimate, inference, p_adjusted=np.nan))
    return measured


def _measured(family: list[Outcome], metric: Metric, evidence: Evidence) -> list[Measured]:
    """Returns one metric of each try, with a p-value that allows for all the tries."""
    measured = _unadjusted(family, metric, evidence)
    earlier = [sketches[metric.name] for sketches in evidence.earlier if metric.name in sketches]
    adjusted = step_down(
        p_values=np.array([one.inference.p_value for one in measured]),
        sketches=[outcome.sketch(metric) for outcome in family],
        earlier=earlier,
        whole_tries=evidence.other_tries + len(evidence.earlier) - len(earlier),
    )
    return [one._replace(p_adjusted=p_adjusted) for one, p_adjusted in zip(measured, adjusted.tolist(), strict=True)]
