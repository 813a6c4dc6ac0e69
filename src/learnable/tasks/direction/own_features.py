"""The user's features of each day."""

import pandas as pd

from learnable.core.samples import Samples
from learnable.features.guard import DayGuard
from learnable.features.own import own_feature_of_days
from learnable.features.specs import FeatureSet
from learnable.tasks.direction.series import each_series, on_sample_days


def own_features(spec: FeatureSet, samples: Samples) -> pd.DataFrame:
    """Returns the function's values, with a row for each sample. The guard watches it on every series."""
    function = own_feature_of_days(spec)
    parts = []
    for series in each_series(samples):
        function.subject = series.ticker
        if samples.is_placebo:
            table = function.by_day(series.bars)
        else:
            table = DayGuard(function, function.by_day).checked(series.bars, series.days)
        parts.append(on_sample_days(table, series))
    return pd.concat(parts).sort_index()
