"""What makes a try the same as an earlier one."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from learnable.core.variants import Variant, signal_variant
from learnable.stats.evidence import Evidence
from learnable.stats.outcomes import Outcome
from learnable.stats.sketches import from_text, to_text
from learnable.study.ledger import RecordTries, Try, others_like
from learnable.study.moves import MANY, week_of
from learnable.study.specs import Trial

_ROWS_DIGESTED = 5000
# By the sign of a week's move: 0, 1 and -1.
_LETTERS = np.array(["n", "u", "d"])
# From a series and its first and last week, a letter for each week.
type _Weeks = Callable[[str, int, int], str]


def among_all_tries(evidence: Evidence, own: list[Try], record: RecordTries, other_tries: int) -> Evidence:
    """Records these tries, and returns their evidence with the others that were made on the same data."""
    earlier = [from_text(one.sketches) for one in others_like(own, record(own))]
    return replace(evidence, earlier=earlier, other_tries=other_tries)


def study_tries(
    trials: list[Trial | None],
    samples: pd.DataFrame,
    moves: dict[str, pd.Series],
    predictions: Iterable[pd.DataFrame],
    evidence: Evidence,
) -> list[Try]:
    """Returns a try for each series of each variant that has a trial. The predictions are in the trials' order."""
    outcomes = {_series_and_variant(outcome): outcome for outcome in evidence.outcomes}
    weeks = _weeks_of(moves)
    found = []
    for trial, made in zip(trials, predictions, strict=True):
        if trial is None or made.empty:
            continue
        by_series = [(MANY, made)] if MANY in moves else made.groupby(samples["ticker"].to_numpy()[made["sample"]])
        for series, rows in by_series:
            days = samples["end"].to_numpy()[rows["sample"]]
            sketches = to_text(evidence.sketches(outcomes[series, trial.variant]))
            found.append(_one_try(trial, series, days, weeks, _orders(rows, trial.is_own), sketches))
    return found


def audit_tries(task: str, terms: str, moves: dict[str, pd.Series], evidence: Evidence) -> list[Try]:
    """Returns a try for each series of each column of an audit."""
    trial = Trial("audit", task, signal_variant(""), terms, is_own=True)
    return tries_by_errors(((trial, outcome) for outcome in evidence.outcomes), moves, evidence)


def tries_by_errors(
    trials: Iterable[tuple[Trial, Outcome]], moves: dict[str, pd.Series], evidence: Evidence
) -> list[Try]:
    """Returns a try for each outcome. It is known by its errors, and not by its name."""
    weeks = _weeks_of(moves)
    found = []
    for trial, outcome in trials:
        if outcome.row_ids is None or not len(outcome.row_ids):
            continue
        series, variant = _series_and_variant(outcome)
        days = outcome.row_ids.astype("datetime64[D]")
        sketches = to_text(evidence.sketches(outcome))
        found.append(_one_try(trial._replace(variant=variant), series, days, weeks, sketches.encode(), sketches))
    return found


def _series_and_variant(outcome: Outcome) -> tuple[str, Variant]:
    return outcome.key.get("ticker", MANY), Variant(*(outcome.key[field] for field in Variant._fields))


def _orders(predictions: pd.DataFrame, is_own: bool) -> bytes:
    some = predictions.iloc[:: len(predictions) // _ROWS_DIGESTED + 1]
    orders = [some["label"].rank()]
    if is_own:
        # The user's code counts by the order that it gives the test rows, whatever it is called.
        orders.append(some["score"].fillna(some.get("predicted", 0)).rank())
    return np.array(orders, float).tobytes()


def _weeks_of(moves: dict[str, pd.Series]) -> _Weeks:
    """Returns the function that spells a series' moves. Many tries ask it for the same weeks."""

    @cache
    def letters(series: str, first_week: int, last_week: int) -> str:
        signs = moves[series].reindex(range(first_week, last_week + 1), fill_value=0).to_numpy(int)
        return "".join(_LETTERS[signs].tolist())

    return letters


def _one_try(trial: Trial, series: str, days: np.ndarray, weeks_of: _Weeks, results: bytes, sketches: str) -> Try:
    """Returns the try on these test days. `results` tells it from others of the same definition."""
    span = np.array([days.min(), days.max()], "datetime64[D]")
    first_week, last_week = week_of(span)
    weeks = weeks_of(series, first_week, last_week)
    content = f"{trial.definition}{span}{weeks}".encode() + results
    variant = trial.variant
    return Try(
        id=f"t{hashlib.sha256(content).hexdigest()[:20]}",
        task=trial.task,
        series=series,
        study=trial.study,
        variant=" / ".join(filter(None, [variant.features, variant.selector, variant.model])),
        protocol=variant.protocol,
        test_start=str(span[0]),
        test_end=str(span[1]),
        first_week=int(first_week),
        weeks=weeks,
        sketches=sketches,
    )
