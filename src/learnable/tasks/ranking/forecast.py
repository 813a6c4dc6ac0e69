"""Today's ranking."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.core.samples import Samples
from learnable.core.variants import NO_MODEL, Variant
from learnable.data.extra import on_one_calendar, read_extra
from learnable.portfolio.returns import Holdings
from learnable.tasks.common.naming import beside_a_forecast
from learnable.tasks.finished import Finished
from learnable.tasks.ranking.neutral import Traits
from learnable.tasks.ranking.prices import on_common_days, ranking_panel
from learnable.tasks.ranking.samples import sample_table
from learnable.tasks.ranking.scores import rules_of
from learnable.tasks.ranking.settings import MIN_TICKERS, Ranking
from learnable.tasks.ranking.tested_dates import placed
from learnable.tasks.ranking.universe import eligible_on, members_of


def forecast(finished: Finished, prices: pd.DataFrame, study: Ranking) -> pd.DataFrame:
    """Returns the tickers of the last day, as the headline's variant ranks them."""
    headline = finished.study.facts.headline
    panel = ranking_panel(on_common_days(prices).frame)
    panel = on_one_calendar(panel, read_extra(study, panel))
    day = panel.times[-1]
    last_row = np.array([len(panel.times) - 1])
    eligible = eligible_on(panel, last_row, members_of(study, panel.tickers), study.universe.most_liquid)
    today = sample_table(panel, last_row, eligible.cells, days_to_label_end=0)
    studied = finished.samples.table
    # If the file ends inside the study, the later labels were not known on its last day.
    known = studied[studied["label_end"] <= day]
    if len(today) < MIN_TICKERS or known.empty:
        raise UserError(
            f"on {day:%Y-%m-%d}, these prices have under {MIN_TICKERS} tickers to rank, or no earlier samples."
        )

    def predict(variant: Variant) -> pd.DataFrame:
        return finished.predict(variant, replace(finished.samples, table=known), Samples(today, panel))

    def in_a_row(made: pd.DataFrame) -> np.ndarray:
        cells = today.iloc[made["sample"]]
        return placed(made["score"].to_numpy(), cells["row"].to_numpy(), cells["column"].to_numpy(), last_row, panel)

    def signal(variant: Variant) -> np.ndarray:
        return in_a_row(predict(variant))

    variant = Variant(**headline, role="variant")
    made = predict(variant)
    if study.neutral_to:
        signals = {name: partial(signal, variant._replace(features=name, model=NO_MODEL)) for name in study.traits()}
        traits = Traits(Holdings.of(panel), last_row, rules_of(study, panel.tickers), signals)
        made["score"] = traits.neutral(in_a_row(made))[0, today["column"].to_numpy()[made["sample"]]]
        made = made.dropna(subset="score")
    made = made.sort_values("score", ascending=False, kind="stable")
    return pd.DataFrame(
        {
            "rank": made["score"].rank(method="min", ascending=False).astype(int),
            "ticker": today["ticker"].to_numpy()[made["sample"]],
            "as_of": day,
            "score": made["score"],
            **beside_a_forecast(finished.study, headline),
        }
    )
