"""Which of a study's samples the tables under `extra` have a value for."""

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.core.panel import Panel
from learnable.data.extra import ExtraTable

# A sample's column `has_vix` says whether the table `vix` has a value for it.
PREFIX = "has_"
ADVICE = "Give the table for the study's dates and tickers, or narrow start and end to those that it has."


def with_coverage(samples: pd.DataFrame, panel: Panel, tables: list[ExtraTable]) -> pd.DataFrame:
    """Returns the samples with a flag for each table, and for each column that covers fewer than its table does."""
    cells = (samples["row"].to_numpy(), samples["column"].to_numpy())
    flags = {}
    for table in tables:
        has_value = {column: ~np.isnan(panel.fields[column][cells]) for column in table.columns}
        covered = np.logical_or.reduce(list(has_value.values()))
        if not covered.any():
            dates = table.rows["date"]
            problem = f"it covers no sample. Its rows run from {dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}."
            raise UserError(problem, ADVICE, setting=f"extra.{table.name}")
        flags[PREFIX + table.name] = covered
        flags |= {PREFIX + column: held for column, held in has_value.items() if (held != covered).any()}
    return samples.assign(**flags)
