"""The Check that a charts study adds to the judge's own."""

from functools import partial

import numpy as np
import pandas as pd

from learnable.core.checks import SUSPECT, Check
from learnable.core.samples import Samples
from learnable.core.wording import points
from learnable.stats.checks import edge_holds
from learnable.stats.evidence import Candidate, Checker
from learnable.stats.metrics import edge_within_groups

# The windows of each period are cut by their return into at most so many groups, of at least so many windows.
MOST_GROUPS = 10
FEWEST_WINDOWS = 4


def edge_checks(samples: Samples, length: int) -> list[Checker]:
    """Returns the Checks of a study with windows of this length. Classes as they were known need none."""
    if not samples.ticker_classes:
        return []
    first_prices = samples.panel.closes[samples.rows - length + 1, samples.columns]
    windows = samples.table[["period"]].assign(growth=samples.table["price"] / first_prices)
    return [partial(holds_among_like_returns, windows)]


def holds_among_like_returns(windows: pd.DataFrame, candidate: Candidate) -> Check:
    """Returns whether the edge is more than seeing that a price rose, which is part of why its company ended large."""
    rows = candidate.outcome.rows
    groups = _like_returns(windows.iloc[rows["sample"]])
    left = edge_within_groups(rows["label"].to_numpy(), rows["predicted"].to_numpy(), groups)
    whole = candidate.score.value - candidate.score.metric.chance
    return Check(
        name="Holds without hindsight",
        passed=edge_holds(whole, left, candidate.outcome.dependence),
        figure=f"its edge of {points(whole)} is {points(left.value)} among windows of like return",
        reason="The classes have no dates, so they may owe something to each window's own rise or fall.",
        remedy="give the labels as they were known, with a column of dates",
        verdict=SUSPECT,
    )


def _like_returns(windows: pd.DataFrame) -> np.ndarray:
    """Returns a number for each window, which it shares with those of the same dates and about the same growth."""
    by_period = windows.groupby("period")["growth"]
    count = by_period.transform("size")
    groups = (count // FEWEST_WINDOWS).clip(1, MOST_GROUPS)
    group = (by_period.rank(method="first").astype(int) - 1) * groups // count
    return (windows["period"] * MOST_GROUPS + group).to_numpy()
