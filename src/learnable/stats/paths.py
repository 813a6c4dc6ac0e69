"""Where a protocol tests each sample several times, the first of each make one path through the dates, and so on."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from learnable.config.study import Variant
from learnable.models.fits import Fit
from learnable.stats.metrics import Metric
from learnable.wording import variant_names


def has_paths(fit: Fit) -> bool:
    samples = fit.predictions["sample"].to_numpy()
    return bool(len(samples) and np.bincount(samples).max() > 1)


def first_path(fit: Fit) -> Fit:
    return fit._replace(predictions=fit.predictions.drop_duplicates("sample")) if has_paths(fit) else fit


def path_table(fits: Iterable[tuple[Variant, Fit]], samples: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    rows = []
    for variant, fit in fits:
        if has_paths(fit):
            made = fit.predictions.join(samples["ticker"], on="sample")
            for (ticker, path), own in made.groupby(["ticker", made.groupby("sample").cumcount() + 1]):
                value = metric.estimate(own.reset_index(drop=True), np.arange(len(own))).value
                rows.append({"ticker": ticker, **variant._asdict(), "path": path, metric.name: value})
    return pd.DataFrame(rows)


def paths_finding(paths: pd.DataFrame, metric: Metric) -> str:
    """Of the variant and series with the best mean."""
    names = variant_names(paths) + (" on " + paths["ticker"] if paths["ticker"].nunique() > 1 else "")
    scores = paths.groupby([names, "protocol"])[metric.name].agg(["mean", "min", "max", "size"]).fillna(0)
    (name, protocol), best = scores["mean"].idxmax(), scores.loc[scores["mean"].idxmax()]
    return (
        f"Under {protocol}, which also trains on later dates and so gives no verdict, {name} scores from "
        f"{metric.show(best['min'])} to {metric.show(best['max'])} over {best['size']:.0f} paths."
    )
