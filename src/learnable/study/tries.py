"""What makes a try the same as an earlier one."""

import hashlib
from collections.abc import Iterable

import numpy as np
import pandas as pd

from learnable.study.ledger import Try
from learnable.study.moves import MANY, week_of
from learnable.study.specs import Trial

_ROWS_DIGESTED = 5000
# By the sign of a week's move: 0, 1 and -1.
_LETTERS = np.array(["n", "u", "d"])


def tries(
    trials: list[Trial | None], samples: pd.DataFrame, moves: dict[str, pd.Series], predictions: Iterable[pd.DataFrame]
) -> list[Try]:
    """Returns a try for each series of each variant that has a trial. The predictions are in the trials' order."""
    found = []
    for trial, made in zip(trials, predictions, strict=True):
        if trial is None or made.empty:
            continue
        by_series = [(MANY, made)] if MANY in moves else made.groupby(samples["ticker"].to_numpy()[made["sample"]])
        for series, rows in by_series:
            found.append(_one_try(trial, series, rows, samples["end"].to_numpy()[rows["sample"]], moves[series]))
    return found


def _one_try(trial: Trial, series: str, predictions: pd.DataFrame, days: np.ndarray, moves: pd.Series) -> Try:
    span = np.array([days.min(), days.max()], "datetime64[D]")
    first_week, last_week = week_of(span)
    signs = moves.reindex(range(first_week, last_week + 1), fill_value=0).to_numpy(int)
    weeks = "".join(_LETTERS[signs])
    some = predictions.iloc[:: len(predictions) // _ROWS_DIGESTED + 1]
    orders = [some["label"].rank()]
    if trial.is_own:
        # The user's code counts by the order that it gives the test rows, whatever it is called.
        orders.append(some["score"].fillna(some.get("predicted", 0)).rank())
    content = f"{trial.definition}{span}{weeks}".encode() + np.array(orders, float).tobytes()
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
    )
