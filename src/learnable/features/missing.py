"""Features that lack a value."""

import numpy as np
import pandas as pd

from learnable.core.errors import listing

# The columns of `technical` that closes alone cannot give.
NEED_A_RANGE = ("open_to_close", "high_to_low")


def first_missing(features: pd.DataFrame, samples: pd.DataFrame) -> str:
    """Returns, in words, where these rows of features first lack a value; or "" if they lack none."""
    missing = features.isna()
    if not missing.any(axis=None):
        return ""
    rows = np.flatnonzero(missing.any(axis=1))
    first = samples.iloc[rows[0]]
    columns = listing(features.columns[missing.any()], 5)
    text = f"{columns} is NaN or infinite for {first['ticker']} on {first['end']:%Y-%m-%d}"
    if len(rows) > 1:
        text += f", and on {len(rows) - 1:,} more of these rows"
    return text
