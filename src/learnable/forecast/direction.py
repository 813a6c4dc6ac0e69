"""Tomorrow's direction for each series."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from learnable.config.variants import Variant
from learnable.data.frames import COLUMNS
from learnable.errors import UserError, listing
from learnable.features.build import direction_features
from learnable.forecast.finished import FinishedStudy
from learnable.models.pipelines import prepare_direction
from learnable.models.screening import screen_fold
from learnable.models.tuning import tune_and_fit
from learnable.plan.specs import make_recipe
from learnable.protocols.folds import Fold
from learnable.tables import rows_where


def forecast(finished: FinishedStudy, prices: pd.DataFrame) -> pd.DataFrame:
    prices = prices.reindex(columns=COLUMNS).astype({"ticker": str})
    chosen = rows_where(finished.tables["scores"], protocol=finished.facts["protocol"], best=True).set_index("ticker")
    given = list(prices["ticker"].unique())
    # A lone file is often named by its vendor, not by its ticker.
    pairs = (
        {given[0]: chosen.index[0]} if len(given) == len(chosen) == 1 else {t: t for t in given if t in chosen.index}
    )
    if not pairs:
        raise UserError(f"these prices hold {listing(given)}, and the study has models for {listing(chosen.index)}.")
    days = pd.read_parquet(Path(finished.output("samples", "history"), "days.parquet"))
    rows = []
    for ticker, trained_on in pairs.items():
        variant = Variant(*chosen.loc[trained_on, list(Variant._fields)])
        judgement = finished.judgement(variant, ticker=trained_on)
        if ticker != trained_on:
            judgement["verdict"] += f" (for {trained_on})"
        rows.append(_one_series(finished, variant, days, trained_on, rows_where(prices, ticker=ticker)) | judgement)
    return pd.DataFrame(rows)


def _one_series(
    finished: FinishedStudy, variant: Variant, days: pd.DataFrame, trained_on: str, bars: pd.DataFrame
) -> dict[str, Any]:
    recipe = make_recipe(variant, finished.study, finished.settings)
    today = bars.tail(1).rename(columns={"date": "end"})[["ticker", "end"]].assign(label=0)
    ticker, day = today.iloc[0][["ticker", "end"]]
    latest = direction_features(recipe["features"], bars, today)
    if latest.isna().any(axis=None):
        raise UserError(
            f"{listing(latest.columns[latest.isna().any()], 5)} cannot be computed for {ticker} on {day:%Y-%m-%d}. "
            f"Give more than these {len(bars)} days, each with a valid open, high, low and close."
        )
    # If the file ends inside the study, the later labels were not known on its last day.
    known = rows_where(finished.samples, ticker=trained_on).query("end < @day")
    if known.empty:
        raise UserError(f"these prices end on {day:%Y-%m-%d}, before the study's first day.")
    features = pd.concat([direction_features(recipe["features"], days, known), latest], ignore_index=True)
    fold = Fold(np.arange(len(known)), np.array([len(known)]))
    kept = screen_fold(features, fold, recipe["screening"]).kept
    prepared = prepare_direction(features[kept], pd.concat([known, today]), fold, recipe)
    made = tune_and_fit(prepared, recipe["model"], recipe["seed"]).predictions.iloc[0]
    prediction = "up" if made["predicted"] else "not up"
    return {"ticker": ticker, "as_of": day, "prediction": prediction, "score": made["score"]}
