"""How a direction study describes itself."""

import pandas as pd

from learnable.core.tables import Table, rows_where
from learnable.core.wording import percent
from learnable.features.volatility import has_range
from learnable.stats.alpha import AFTER_COSTS, BEFORE_COSTS
from learnable.stats.metrics import AUC, BALANCED_ACCURACY
from learnable.tasks.common.findings import ALPHA_COLUMNS
from learnable.tasks.common.naming import is_shown, key_of
from learnable.tasks.common.summary import marked_names, overview_table
from learnable.tasks.direction.labels import KINDS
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
    trading = [
        "The verdict rests on a position that goes from short to long with the score's rank. The backtest here is "
        "simpler: each variant is long after it predicts class 1, and holds cash at no interest otherwise."
    ]
    if label.horizon > 1:
        trading.append(f"Each call moves one part in {label.horizon} of the money, until its label is settled.")
    trading.append(f"A trade fills at {_FILLS[backtest.fill]}.")
    trading.append(f"It costs {backtest.cost_bps:g} basis points, or half a tick if that is more.")
    return {
        "data": f"Each sample is one day, as known at its close. Class 1 is “{class_1}” and class 0 is “{class_0}”.",
        "protocols": "A training day is used only if its label is settled outside the test period.",
        "trading": " ".join(trading),
    }


def compared(is_traded: bool) -> list[str]:
    """Returns the columns of the scores that say most about each verdict."""
    return ["placebo", *ALPHA_COLUMNS] if is_traded else ["placebo", "p_adjusted", "lead"]


def overview(scores: pd.DataFrame, headline: int) -> Table:
    """Returns the terminal's table: the best variants under the verdict's protocol."""
    key = key_of(scores.iloc[headline])
    rows = rows_where(scores.assign(variant=marked_names(scores)), protocol=key["protocol"])
    shown = rows[is_shown(rows, key, BALANCED_ACCURACY.name)]
    cells = shown[["ticker", "variant"] if rows["ticker"].nunique() > 1 else ["variant"]]
    cells["CV AUC"] = shown["cv_auc"].map(AUC.show)
    cells["test AUC"] = shown["auc"].map(AUC.show)
    cells["balanced"] = shown["balanced_accuracy"].map(percent)
    for header, column in {"placebo": "placebo", "alpha": BEFORE_COSTS, "after costs": AFTER_COSTS}.items():
        if column in shown:
            cells[header] = shown[column].map(percent)
    cells["verdict"] = shown["verdict"]
    note = f"Under {key['protocol']}. Balanced is the mean of the two classes' hit rates."
    return overview_table(cells.loc[:, (cells != "n/a").any()], len(rows), note)
