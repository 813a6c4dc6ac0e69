"""What each series does next."""

import pandas as pd

from learnable import pipeline
from learnable.config.study import Variant
from learnable.core.errors import UserError, listing
from learnable.data.extra import read_extra
from learnable.tables import rows_where
from learnable.tasks.direction.labels import KINDS
from learnable.tasks.direction.samples import Series, each_series
from learnable.tasks.direction.settings import Direction
from learnable.workflow.finished import FinishedStudy


def forecast(finished: FinishedStudy, prices: pd.DataFrame) -> pd.DataFrame:
    (facts, tables), study = finished.study, finished.recipes.study
    assert isinstance(study, Direction)
    chosen = rows_where(tables["scores"], protocol=facts.protocol, best=True).set_index("ticker")
    given = list(prices["ticker"].unique())
    # A lone file is often named by its vendor, not by its ticker.
    pairs = (
        {given[0]: chosen.index[0]} if len(given) == len(chosen) == 1 else {t: t for t in given if t in chosen.index}
    )
    if not pairs:
        raise UserError(f"these prices hold {listing(given)}, and the study has models for {listing(chosen.index)}.")
    rows, known = [], prices[prices["ticker"].isin(list(pairs))]
    names = {trained_on: ticker for ticker, trained_on in pairs.items()}
    known = known.assign(ticker=known["ticker"].astype(str).map(pairs))
    for trained_on, bars in each_series(known, read_extra(study, known)):
        ticker = names[trained_on]
        variant = Variant(*chosen.loc[trained_on, list(Variant._fields)])
        judgement = finished.judgement(variant, ticker=trained_on)
        if ticker != trained_on:
            judgement["verdict"] += f" (for {trained_on})"
        made = _one_series(finished, variant, trained_on, bars)
        prediction = KINDS[study.label.kind].classes[int(made["predicted"])]
        rows.append(
            {"ticker": ticker, "as_of": bars.index[-1], "prediction": prediction, "score": made["score"]} | judgement
        )
    return pd.DataFrame(rows)


def _one_series(finished: FinishedStudy, variant: Variant, ticker: str, bars: pd.DataFrame) -> pd.Series:
    day = bars.index[-1]
    # If the file ends inside the study, the later labels were not known on its last day.
    known = rows_where(finished.samples, ticker=ticker).query("label_end <= @day")
    if known.empty:
        raise UserError(f"these prices end on {day:%Y-%m-%d}, before the study's first day.")
    today = pd.DataFrame({"ticker": [ticker], "end": day, "label_end": day, "label": 0})
    made = pipeline.forecast(finished.recipes, variant, (known, finished.history), (today, {ticker: Series(bars)}))
    if made.empty:
        raise UserError(f"{variant.features} has no value for {ticker} on {day:%Y-%m-%d}.")
    return made.iloc[0]
