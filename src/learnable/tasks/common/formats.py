"""How the page shows each column of a table. It goes by the words in the column's name."""

from collections.abc import Callable

import pandas as pd

from learnable.core.metrics import Metric
from learnable.core.tables import Format, Table
from learnable.core.wording import percent

_HEADERS = {
    "n_test": "test_n",
    "n_train": "training_n",
    "n_dates": "dates",
    "p_adjusted": "adjusted_p",
    "deflated_probability": "deflated_Sharpe_(probability)",
    "deflated_sharpe": "Sharpe_over_luck's_best",
    "alpha_gross": "gross_alpha",
    "alpha_gross_p_adjusted": "its_adjusted_p",
}
_WORDS = {"auc": "AUC", "cv": "CV", "vif": "VIF", "ic": "IC", "f1": "F1", "n": "rows", "std": "std. dev."}
_SHARES = {
    "accuracy",
    "precision",
    "recall",
    "f1",
    "share",
    "turnover",
    "probability",
    "(probability)",
    "return",
    "drawdown",
    "alpha",
    "placebo",
    "lead",
}
_RETURNS = {"spread", "quantile"}


def format_of(column: str, metric: Metric) -> Format:
    """Returns a column's header and the form of its numbers. `metric` is the study's score."""
    words = _HEADERS.get(column, column).split("_")
    header = " ".join(_WORDS.get(word, word) for word in words)
    return Format(header, _show(set(words), metric))


def _show(words: set[str], metric: Metric) -> Callable[[float], str]:
    if "p" in words:
        return _p_value
    if words & _RETURNS:
        return "{:.2%}".format
    if words & {"difference", "edge"}:
        # These are in the unit of the score.
        return _points if "%" in metric.form else "{:+.3f}".format
    if words & _SHARES:
        return percent
    if words & {"mean", "std", "min", "max"}:
        return "{:.2%}".format
    if words & {"auc", "coefficient", "correlation", "ic"}:
        return "{:.3f}".format
    return "{:,.2f}".format


def _p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def _points(value: float) -> str:
    return f"{100 * value:+.1f} pts"


def unvarying_columns(scores: pd.DataFrame) -> set[str]:
    """Returns the columns that say the same for the whole study, and so are left off the page."""
    columns = {name for name in ("ticker", "selector", "model") if name in scores and scores[name].nunique() == 1}
    if (scores["reason"] == "").all():
        columns.add("reason")
    return columns


def formatted(tables: dict[str, Table], scores: pd.DataFrame, metric: Metric) -> dict[str, Table]:
    """Returns the tables with a format for each column that the page shows."""
    hidden = unvarying_columns(scores)
    with_formats = {}
    for name, table in tables.items():
        if table.formats and name != "scores":
            with_formats[name] = table
            continue
        columns = [column for column in table.frame if column not in hidden]
        # Only tickers that have one class throughout are counted by class.
        if "class" in columns and table.frame["class"].isna().all():
            columns.remove("class")
        with_formats[name] = table._replace(formats={column: format_of(column, metric) for column in columns})
    return with_formats
