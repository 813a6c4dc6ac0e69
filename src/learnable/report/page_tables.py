"""Turns a study's tables into rows of rounded, sortable cells."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from learnable.config.study import NO_MODEL
from learnable.core.wording import percent
from learnable.tables import MAIN_TABLES, StudyTables
from learnable.wording import variant_names

MAX_ROWS = 400


class Cell(NamedTuple):
    text: str
    number: float | None = None


class Table(NamedTuple):
    title: str
    note: str
    header: list[str]
    rows: list[list[Cell]]
    left_out: int
    file: str


# name: (section, title, how to read it). Tables that only feed a figure are not here.
CATALOGUE = {
    "classes": ("data", "Class balance", "How the samples divide between the two classes."),
    "quality": ("data", "What was dropped or flagged", "A run's data_quality.csv has their tickers and dates."),
    "return_statistics": (
        "exploration",
        "Return statistics",
        "Daily log returns. A small normality p-value (Jarque-Bera) says that they are skewed or fat-tailed.",
    ),
    "screening": ("features", "What screening kept", "Your own columns are screened only on request."),
    "adf": ("features", "Stationarity (ADF)", "On training days. A small p-value says stationary; others are dropped."),
    "vif": (
        "features",
        "Collinearity (VIF)",
        "On training days. The feature with the highest factor is dropped until all are under the limit.",
    ),
    "choices": ("features", "Chosen parameters and features", "What the grid search picked, on training days only."),
    "grid": ("features", "Every grid point", "Mean scores over the tuning splits of the first fit."),
    "scree": ("features", "Variance by component", "The values behind the scree plot."),
    "baselines": (
        "results",
        "Trivial baselines",
        "What can be had with next to no information, on the same test rows.",
    ),
    "comparisons": (
        "results",
        "Paired comparisons",
        "The variant's score less the reference's, on the same test rows, with Holm's correction.",
    ),
    "classification_report": (
        "results",
        "Classification reports",
        "Precision is n/a for a class that the model never predicts.",
    ),
    "confusion": ("results", "Confusion counts", "Test days by true and predicted class."),
    "sweep": ("results", "The term sweep", "These points have no verdict: the best of many is partly luck."),
    "periods": ("results", "Scores by test period", "One row for each variant and period."),
    "importance": (
        "results",
        "Permutation importance",
        "The fall in test AUC when a feature is shuffled, once a fold.",
    ),
    "backtest": (
        "trading",
        "Backtest",
        "Sharpe ratios are yearly. The deflated one subtracts the best that luck would give among all the tries; "
        "its probability should pass 95%. Break-even is the cost a trade at which the gain, or the gain over buy and "
        "hold, is gone. The information coefficient is the rank correlation of score and next return.",
    ),
    "overfitting": (
        "results",
        "Probability of backtest overfitting",
        "How often the variant that is best on half of the test periods is below the median on the other half.",
    ),
    "members": ("data", "Members with prices", "The mean over each year's dates."),
    "left_out": ("data", "Test samples left out", "Those that count, and then the others by cause."),
    "matching": ("data", "Scores and prices that did not meet", "Prices count from the first score to the last."),
    "lead_lag": ("results", "Scores and returns, day by day", "Day 0 ends at the close of the score's date."),
    "refits": ("protocols", "Each fit", "Its first test date, and what the grid search picked on earlier ones."),
    "novelty": (
        "results",
        "Is it new?",
        "The scores with momentum, reversal and low volatility taken out of each date's ranks, and the correlation "
        "with each. A known signal itself leaves nothing.",
    ),
    "years": ("results", "Scores by year", "Means over each year's dates."),
    "decay": ("results", "Decay", "The rank IC at other delays and horizons, on a sample of the dates."),
    "quantiles": ("trading", "Returns by quantile", "The mean label in each, lowest score first."),
    "coverage": ("data", "What the other tables cover", "The share of the samples that have a value."),
    "paths": ("results", "Scores by path", "Each path tests every day once. The other tables show the first."),
    "timings": ("results", "Fit times", "CPU seconds for one fold, tuning included."),
    "scores": ("results", "Every metric", "All the columns of scores.csv."),
}
_ACRONYMS = {"auc": "AUC", "cv": "CV", "vif": "VIF", "ic": "IC", "f1": "F1", "n": "rows", "std": "std. dev."}
_ORDER = {"n_test": "test_n", "n_train": "training_n", "n_dates": "dates", "p_adjusted": "adjusted_p"}


def _p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def _formatter(column: str, values: pd.Series) -> Callable[[Any], str]:
    words = set(column.split("_"))
    if values.dtype.kind == "M":
        return "{:%Y-%m-%d}".format
    if values.dtype.kind == "b":
        return lambda value: "yes" if value else "no"
    if values.dtype.kind in "iu":
        return lambda value: f"{int(value):,}"
    if values.dtype.kind != "f":
        return str
    if "p" in words:
        return _p_value
    if words & {"spread", "quantile"}:
        return "{:.2%}".format
    if words & {"difference", "edge"}:
        return lambda value: f"{100 * value:+.1f} pts"
    if words & {"accuracy", "precision", "recall", "f1", "share", "turnover", "probability", "return", "drawdown"}:
        return percent
    if words & {"mean", "std", "min", "max"}:
        return "{:.2%}".format
    return "{:.3f}".format if words & {"auc", "coefficient", "correlation", "ic"} else "{:,.2f}".format


def _cells(column: str, values: pd.Series) -> list[Cell]:
    show, numeric = _formatter(column, values), values.dtype.kind in "iuf"
    return [
        Cell("n/a" if numeric else "", -np.inf if numeric else None)
        if pd.isna(value)
        else Cell(show(value), float(value) if numeric else None)
        for value in values
    ]


def _table(title: str, note: str, file: str, frame: pd.DataFrame, **ready: list[Cell]) -> Table:
    shown = frame.head(MAX_ROWS)
    columns = [ready.get(str(name), [])[:MAX_ROWS] or _cells(str(name), values) for name, values in shown.items()]
    header = [
        " ".join(_ACRONYMS.get(word, word) for word in _ORDER.get(name, name).split("_")) for name in frame.columns
    ]
    return Table(title, note, header, [list(row) for row in zip(*columns, strict=True)], len(frame) - len(shown), file)


def _without_constants(frame: pd.DataFrame, study: StudyTables) -> pd.DataFrame:
    """Columns that say the same for the whole study are stated once, above the tables."""
    scores = study.tables["scores"]
    constant = [name for name in ("ticker", "selector", "model") if name in scores and scores[name].nunique() == 1]
    constant += ["reason"] if (scores["reason"] == "").all() else []
    constant += ["class"] if "class" in frame and frame["class"].isna().all() else []
    return frame.drop(columns=constant, errors="ignore")


def detail_tables(study: StudyTables, section: str) -> list[Table]:
    return [
        _table(
            title,
            note,
            f"{name}.csv" if name in MAIN_TABLES else f"tables/{name}.csv",
            _without_constants(study.tables[name], study),
        )
        for name, (own_section, title, note) in CATALOGUE.items()
        if own_section == section and len(study.tables.get(name, [])) > (name == "grid") * len(study.tables["scores"])
    ]


def comparison_table(study: StudyTables) -> Table:
    scores, metric = study.tables["scores"], study.facts.metric
    scores = scores.sort_values("protocol", key=lambda name: name != study.facts.protocol, kind="stable")
    marks = scores["role"].map({"baseline": " (baseline)", "benchmark": " (benchmark)"}).fillna("")
    if "best" in scores and not scores["best"].all():
        marks = marks.mask(scores["best"] & (scores["model"] != NO_MODEL), " (best by CV)")
    names = ["ticker", "variant", "protocol", "verdict", metric.name, "p_adjusted", "spread", "spread_net", "turnover"]
    names += ["auc", "cv_auc", "accuracy", "positive_share", "detectable_edge", "n_test"]
    frame = scores.assign(variant=variant_names(scores) + marks).filter(names).dropna(axis=1, how="all")

    def with_interval(column: str, form: str) -> list[Cell]:
        def show(value: float) -> str:
            return form.format(value).removesuffix("%")

        bounds = zip(_cells(column, scores[column]), scores[f"{column}_low"], scores[f"{column}_high"], strict=True)
        return [
            cell if pd.isna(low) else cell._replace(text=f"{cell.text} ({show(low)} to {show(high)})")
            for cell, low, high in bounds
        ]

    note = (
        f"Brackets hold {study.facts.confidence:.0%} intervals. A row is learnable when it tests on later dates and "
        f"its p-value, adjusted for all the tries, is under {study.facts.alpha:g}. "
        + ("So must that of its spread be: how much more its favourites then return. " if "spread" in scores else "")
        + ("Positive share is how often it predicts class 1. " if "positive_share" in scores else "")
        + "Detectable edge is the least gain over chance that this data would usually reveal."
    )
    forms = {"auc": "{:.2f}", "spread": "{:.2%}", metric.name: metric.form}
    ready = {name: with_interval(name, form) for name, form in forms.items() if name in frame}
    if "%" not in metric.form and "detectable_edge" in frame:
        ready["detectable_edge"] = _cells(metric.name, frame["detectable_edge"])
    return _table("All variants", note, "scores.csv", _without_constants(frame, study), **ready)
