"""Formulas on the samples of a ranking."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from learnable.core.panel import Panel
from learnable.core.samples import Samples
from learnable.data.groups import read_groups
from learnable.features.formulas.listing import Formula
from learnable.features.formulas.market import Market
from learnable.features.specs import Calculator
from learnable.stats.cross_sections import rank_within
from learnable.tasks.ranking.features import require_size
from learnable.tasks.ranking.settings import Ranking
from learnable.tasks.ranking.universe import eligible_on, members_of


def calculator(samples: Samples, study: Ranking) -> Calculator:
    """Returns what computes formulas for these samples."""
    panel = samples.panel
    market = Market(panel, partial(_universe, panel, study), partial(_groups, panel, study))
    return partial(market.values, rows=samples.rows, columns=samples.columns)


def _universe(panel: Panel, study: Ranking) -> np.ndarray:
    """Returns who could be ranked on each day, not only on those that have samples."""
    every_row = np.arange(len(panel.times))
    return eligible_on(panel, every_row, members_of(study, panel.tickers), study.universe.most_liquid).cells


def _groups(panel: Panel, study: Ranking) -> np.ndarray:
    assert study.groups is not None
    return read_groups(study.groups, study, panel.tickers).on(panel.times, panel.tickers)


def formula_features(formulas: Sequence[Formula], samples: Samples, study: Ranking) -> pd.DataFrame:
    """Returns a column for each formula. As in any feature set, several are ranked within each date."""
    require_size(samples, len(formulas))
    names = [formula.name for formula in formulas]
    computed = calculator(samples, study)(formulas)
    if len(formulas) == 1:
        return pd.DataFrame(next(computed).T, columns=names)
    table = np.empty((len(samples.table), len(formulas)), np.float32)
    done = 0
    for values in computed:
        table[:, done : done + len(values)] = rank_within(samples.rows, values.T)
        done += len(values)
    return pd.DataFrame(table, columns=names, copy=False)
