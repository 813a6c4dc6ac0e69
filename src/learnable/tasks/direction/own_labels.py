"""The user's label of each day."""

import pandas as pd

from learnable.features.guard import DayGuard
from learnable.features.own import OwnFunction
from learnable.tasks.direction.labels import Labels
from learnable.tasks.direction.settings import Label
from learnable.usercode.loading import Code


def own_labels(ticker: str, bars: pd.DataFrame, label: Label) -> Labels:
    """Returns the function's labels, and refuses one that looks further ahead than its horizon."""
    function = OwnFunction("label", Code(label.function, label.params))
    function.subject = ticker
    guarded_days = bars.index[len(bars) // 4 :].to_series()
    table = DayGuard(function, function.by_day, horizon=label.horizon).checked(bars, guarded_days)
    if table.shape[1] > 1:
        raise function.error("the function must return one column.")
    values = table.iloc[:, 0]
    odd = values[values.notna() & ~values.isin([0, 1])]
    if len(odd):
        raise function.error(f"it gives {odd.iloc[0]:g} on {odd.index[0]:%Y-%m-%d}. A label is 0, 1 or null.")
    return Labels(values, label.horizon)
