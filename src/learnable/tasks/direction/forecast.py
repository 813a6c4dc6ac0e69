"""What each series does next."""

from dataclasses import replace

import numpy as np
import pandas as pd

from learnable.core.errors import UserError, listing
from learnable.core.panel import Panel
from learnable.core.samples import Samples
from learnable.core.tables import rows_where
from learnable.core.variants import Variant
from learnable.data.extra import on_own_calendars, read_extra
from learnable.data.panels import to_panel
from learnable.tasks.common.naming import beside_a_forecast, key_of
from learnable.tasks.direction.labels import KINDS
from learnable.tasks.direction.settings import Direction
from learnable.tasks.finished import Finished


def forecast(finished: Finished, prices: pd.DataFrame, study: Direction) -> pd.DataFrame:
    """Returns a row for each series that the study has a model for."""
    scores = finished.study.frame("scores")
    chosen = rows_where(scores, protocol=finished.study.facts.protocol, best=True).set_index("ticker", drop=False)
    given_names = _given_names(list(prices["ticker"].unique()), list(chosen.index))
    studied_names = {given: studied for studied, given in given_names.items()}
    known = prices[prices["ticker"].isin(list(studied_names))]
    panel = to_panel(known.assign(ticker=known["ticker"].astype(str).map(studied_names)))
    panel = on_own_calendars(panel, read_extra(study, panel))
    rows = []
    for column, ticker in enumerate(panel.tickers):
        best = chosen.loc[ticker]
        today = _last_day(panel, column)
        made = _predict(finished, Variant(*best[list(Variant._fields)]), today)
        trust = beside_a_forecast(finished.study, key_of(best))
        if given_names[ticker] != ticker:
            trust["verdict"] += f" (for {ticker})"
        prediction = KINDS[study.label.kind].classes[int(made["predicted"])]
        day = today.table["end"].item()
        rows.append(
            {"ticker": given_names[ticker], "as_of": day, "prediction": prediction, "score": made["score"], **trust}
        )
    return pd.DataFrame(rows)


def _given_names(given: list[str], studied: list[str]) -> dict[str, str]:
    """Returns what the new prices call each studied series that they have."""
    # A lone file is often named by its vendor, not by its ticker.
    if len(given) == len(studied) == 1:
        return {studied[0]: given[0]}
    names = {ticker: ticker for ticker in given if ticker in studied}
    if not names:
        raise UserError(f"these prices hold {listing(given)}, and the study has models for {listing(studied)}.")
    return names


def _last_day(panel: Panel, column: int) -> Samples:
    """Returns a series' last day as a sample. Its label is not known, and is not used."""
    row = np.flatnonzero(panel.present[:, column])[-1]
    day = panel.times[row]
    table = {"ticker": [panel.tickers[column]], "end": day, "label_end": day, "label": 0, "row": row, "column": column}
    return Samples(pd.DataFrame(table), panel)


def _predict(finished: Finished, variant: Variant, today: Samples) -> pd.Series:
    ticker, day = today.table.loc[0, ["ticker", "end"]]
    own = rows_where(finished.samples.table, ticker=ticker)
    # If the file ends inside the study, the later labels were not known on its last day.
    known = own[own["label_end"] <= day]
    if known.empty:
        raise UserError(f"these prices end on {day:%Y-%m-%d}, before the study's first day.")
    made = finished.predict(variant, replace(finished.samples, table=known), today)
    if made.empty:
        raise UserError(f"{variant.features} has no value for {ticker} on {day:%Y-%m-%d}.")
    return made.iloc[0]
