"""The user's features of each window."""

import pandas as pd

from learnable.core.samples import Samples
from learnable.features.guard import checked_windows
from learnable.features.missing import first_missing
from learnable.features.own import OwnFunction
from learnable.features.specs import FeatureSet
from learnable.features.windows import windows_of


def own_features(spec: FeatureSet, samples: Samples, length: int) -> pd.DataFrame:
    """Returns the function's values, and refuses one that mixes windows or leaves any without a number."""
    function = OwnFunction(f"features.{spec.name}", spec.function, spec.reads)
    table = checked_windows(function, windows_of(samples, length))
    if missing := first_missing(table, samples.table):
        raise function.error(f"{missing}. Return a number for each window.")
    return table
