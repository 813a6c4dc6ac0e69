"""Today's ranking."""

import numpy as np
import pandas as pd

from learnable import pipeline
from learnable.config.study import Variant
from learnable.core.errors import UserError
from learnable.data.calendar import on_calendar
from learnable.data.extra import read_extra
from learnable.tasks.ranking.findings import leader
from learnable.tasks.ranking.samples import MIN_TICKERS, in_universe, rows_of, to_panel
from learnable.tasks.ranking.settings import Ranking
from learnable.tasks.ranking.universe import members_of
from learnable.workflow.finished import FinishedStudy


def forecast(finished: FinishedStudy, prices: pd.DataFrame) -> pd.DataFrame:
    study, variant = finished.recipes.study, Variant(*leader(finished.study.tables["scores"])[list(Variant._fields)])
    assert isinstance(study, Ranking)
    prices = on_calendar(prices, prices["ticker"].cat.categories, 0).frame
    panel = to_panel(prices, read_extra(study, prices))
    last, day = np.array([len(panel.calendar) - 1]), panel.calendar[-1]
    today = rows_of(panel, last, in_universe(panel, last, members_of(study, panel.tickers), study)[0], 0)
    # If the file ends inside the study, the later labels were not known on its last day.
    known = finished.samples.query("label_end <= @day")
    if len(today) < MIN_TICKERS or known.empty:
        raise UserError(
            f"on {day:%Y-%m-%d}, these prices have under {MIN_TICKERS} tickers to rank, or no earlier samples."
        )
    latest = (today, finished.history._replace(panel=panel))
    made = pipeline.forecast(finished.recipes, variant, (known, finished.history), latest)
    made = made.sort_values("score", ascending=False, kind="stable")
    table = {"rank": made["score"].rank(method="min", ascending=False).astype(int)}
    table |= {"ticker": today["ticker"].to_numpy()[made["sample"] - len(known)], "as_of": day, "score": made["score"]}
    return pd.DataFrame(table | finished.judgement(variant))
