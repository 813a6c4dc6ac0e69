"""What each series does next."""

from typing import Any

import pandas as pd

from learnable import pipeline
from learnable.config.study import Variant
from learnable.data.frames import COLUMNS
from learnable.errors import UserError, listing
from learnable.tables import rows_where
from learnable.workflow.finished import FinishedStudy


def forecast(finished: FinishedStudy, prices: pd.DataFrame) -> pd.DataFrame:
    prices, (facts, tables) = prices.reindex(columns=COLUMNS).astype({"ticker": str}), finished.study
    chosen = rows_where(tables["scores"], protocol=facts.protocol, best=True).set_index("ticker")
    given = list(prices["ticker"].unique())
    # A lone file is often named by its vendor, not by its ticker.
    pairs = (
        {given[0]: chosen.index[0]} if len(given) == len(chosen) == 1 else {t: t for t in given if t in chosen.index}
    )
    if not pairs:
        raise UserError(f"these prices hold {listing(given)}, and the study has models for {listing(chosen.index)}.")
    rows = []
    for ticker, trained_on in pairs.items():
        variant = Variant(*chosen.loc[trained_on, list(Variant._fields)])
        judgement = finished.judgement(variant, ticker=trained_on)
        if ticker != trained_on:
            judgement["verdict"] += f" (for {trained_on})"
        rows.append(_one_series(finished, variant, trained_on, rows_where(prices, ticker=ticker)) | judgement)
    return pd.DataFrame(rows)


def _one_series(finished: FinishedStudy, variant: Variant, trained_on: str, bars: pd.DataFrame) -> dict[str, Any]:
    ticker, day = bars.iloc[-1][["ticker", "date"]]
    # If the file ends inside the study, the later labels were not known on its last day.
    known = rows_where(finished.samples, ticker=trained_on).query("label_end <= @day")
    if known.empty:
        raise UserError(f"these prices end on {day:%Y-%m-%d}, before the study's first day.")
    today = pd.DataFrame({"ticker": [ticker], "end": day, "label_end": day, "label": 0})
    made = pipeline.forecast(finished.recipes, variant, (known, finished.history), (today, bars)).iloc[0]
    prediction = "up" if made["predicted"] else "not up"
    return {"ticker": ticker, "as_of": day, "prediction": prediction, "score": made["score"]}
