"""How a direction study describes itself."""

import pandas as pd

from learnable.core.tables import Table, rows_where
from learnable.core.wording import percent
from learnable.features.volatility import has_range
from learnable.stats.metrics import AUC, BALANCED_ACCURACY, SPREAD_OF_CALLS
from learnable.tasks.common.naming import is_shown, key_of
from learnable.tasks.common.summary import marked_names, overview_table
from learnable.tasks.direction.labels import KINDS, Kind
from learnable.tasks.direction.settings import Backtest, Label
from learnable.usercode.docstrings import first_line

_FILLS = {"next_open": "the next open", "close": "the very close that the prediction uses, which flatters it"}


def question(label: Label, bars: dict[str, pd.DataFrame]) -> str:
    """Returns what the label asks of these series."""
    estimators = {"Garman-Klass" if has_range(own) else "close-to-close" for own in bars.values()}
    sigma = f"the {label.window}-day {' or '.join(sorted(estimators))} daily volatility"
    period = "the next day"
    if label.horizon > 1:
        sigma += f", scaled to {label.horizon} days"
        period = f"the next {label.horizon} days"
    described = first_line(label.function).rstrip(".") if label.function else ""
    asked = KINDS[label.kind].question.format(
        period=period,
        sigma=sigma,
        threshold=f"{label.k:g} times {sigma}" if label.k else "zero",
        take_profit=label.take_profit,
        stop_loss=label.stop_loss,
        described=f" ({described})" if described else "",
    )
    return f"Does the past tell {asked}?"


def about(label: Label, backtest: Backtest) -> dict[str, str]:
    """Returns the paragraphs that open the page's sections."""
    class_0, class_1 = KINDS[label.kind].classes
    trading = ["Each variant is long after it predicts class 1, and holds cash at no interest otherwise."]
    if label.horizon > 1:
        trading.append(f"Each call moves one part in {label.horizon} of the money, until its label is settled.")
    trading.append(f"A trade fills at {_FILLS[backtest.fill]}.")
    trading.append(f"It costs {backtest.cost_bps:g} basis points, or half a tick if that is more.")
    return {
        "data": f"Each sample is one day, as known at its close. Class 1 is “{class_1}” and class 0 is “{class_0}”.",
        "protocols": "A training day is used only if its label is settled outside the test period.",
        "trading": " ".join(trading),
    }


def compared_note(kind: Kind) -> str:
    """Returns what the spread is, if the label has one."""
    return "The spread is the mean return after a call of 1, less that after a 0. " if kind.is_return else ""


def overview(scores: pd.DataFrame, headline: int) -> Table:
    """Returns the terminal's table: the best variants under the verdict's protocol."""
    key = key_of(scores.iloc[headline])
    rows = rows_where(scores.assign(variant=marked_names(scores)), protocol=key["protocol"])
    shown = rows[is_shown(rows, key, BALANCED_ACCURACY.name)]
    cells = shown[["ticker", "variant"] if rows["ticker"].nunique() > 1 else ["variant"]]
    cells["CV AUC"] = shown["cv_auc"].map(AUC.show)
    cells["test AUC"] = shown["auc"].map(AUC.show)
    cells["balanced"] = shown["balanced_accuracy"].map(percent)
    cells["calls of 1"] = shown["positive_share"].map(percent)
    if "spread" in shown:
        cells["spread"] = shown["spread"].map(SPREAD_OF_CALLS.show)
    cells["verdict"] = shown["verdict"]
    note = f"Under {key['protocol']}. Balanced is the mean of the two classes' hit rates."
    return overview_table(cells.loc[:, (cells != "n/a").any()], len(rows), note)
