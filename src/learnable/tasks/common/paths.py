"""Where a protocol tests each sample several times, the first of each make one path through the dates, and so on."""

import numpy as np
import pandas as pd

from learnable.core.metrics import Metric
from learnable.core.tables import Table
from learnable.core.variants import Variant
from learnable.models.fits import Fit
from learnable.tasks.common.naming import variant_names


def _has_paths(fit: Fit) -> bool:
    samples = fit.predictions["sample"].to_numpy()
    return bool(len(samples) and np.bincount(samples).max() > 1)


def first_path(fit: Fit) -> Fit:
    """Returns the fit with only the first prediction of each sample."""
    if not _has_paths(fit):
        return fit
    return fit._replace(predictions=fit.predictions.drop_duplicates("sample"))


def path_table(fits: dict[Variant, Fit], samples: pd.DataFrame, metric: Metric) -> Table:
    """Returns the score of each path. It has no rows if no protocol has several."""
    rows = []
    for variant, fit in fits.items():
        if not _has_paths(fit):
            continue
        made = fit.predictions.join(samples["ticker"], on="sample")
        path_numbers = made.groupby("sample").cumcount() + 1
        for (ticker, path), own in made.groupby(["ticker", path_numbers]):
            value = metric.estimate(own, np.arange(len(own))).value
            rows.append({"ticker": ticker, **variant._asdict(), "path": path, metric.name: value})
    note = "Each path tests every day once. The other tables show the first."
    return Table(pd.DataFrame(rows), "results", "Scores by path", note)


def paths_finding(paths: pd.DataFrame, metric: Metric) -> str:
    """Returns the range of the paths' scores, for the variant and series with the best mean."""
    names = variant_names(paths)
    if paths["ticker"].nunique() > 1:
        names = names + " on " + paths["ticker"]
    scores = paths.groupby([names, "protocol"])[metric.name].agg(["mean", "min", "max", "size"]).fillna(0)
    name, protocol = scores["mean"].idxmax()
    best = scores.loc[(name, protocol)]
    return (
        f"Under {protocol}, which also trains on later dates and so gives no verdict, {name} scores from "
        f"{metric.show(best['min'])} to {metric.show(best['max'])} over {best['size']:.0f} paths."
    )
