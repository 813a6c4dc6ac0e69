"""Short names for variants, and which of many are shown."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from learnable.core.checks import BY_INTEREST
from learnable.core.tables import StudyTables, rows_where
from learnable.core.variants import NO_MODEL, VARIANT
from learnable.core.wording import counted
from learnable.stats.alpha import BEFORE_COSTS
from learnable.tasks.examination import VariantOutcome

# Figures and the first table show this many variants. The rest are in the tables.
MOST_SHOWN = 10


def variant_names(table: pd.DataFrame, among: pd.DataFrame | None = None) -> pd.Series:
    """Returns a short name for each row, from only the parts that differ `among` a study's variants."""
    if among is None:
        among = table
    fitted = among[among["model"] != NO_MODEL]
    parts = [part for part in ("selector", "model") if fitted[part].nunique() > 1]
    if not parts and fitted["features"].isin(among.loc[among["model"] == NO_MODEL, "features"]).any():
        parts = ["model"]
    # A selector's name, such as "all", means little alone, and a signal has no other name than its own.
    if among["features"].nunique() > 1 or "model" not in parts or len(fitted) < len(among):
        parts.insert(0, "features")
    names = table[parts[0]]
    for part in parts[1:]:
        names = names + " / " + table[part]
    return names.where(table["model"] != NO_MODEL, table["features"]).astype("str")


def with_protocols(names: pd.Series, scores: pd.DataFrame) -> pd.Series:
    """Returns the names of the scores' rows, each with its protocol if there are several."""
    if scores["protocol"].nunique() > 1:
        return names + " under " + scores["protocol"]
    return names


def key_of(row: pd.Series) -> dict[str, str]:
    """Returns what tells a row of the scores from the others."""
    return row.filter(["ticker", *VARIANT, "protocol"]).to_dict()


def deciding_p_values(scores: pd.DataFrame) -> pd.Series:
    """Returns each row's p-value in the test that decides: that of its return if it has one, and else its score's."""
    return scores.get(f"{BEFORE_COSTS}_p_value", scores["p_value"])


def is_shown(scores: pd.DataFrame, headline: Mapping[str, str], score: str) -> pd.Series:
    """Returns which rows of the scores are of the ten best variants, under any protocol.

    The headline's comes first. The others go by their verdict, their p-value and their `score`, under its protocol.
    """
    names = [column for column in headline if column != "protocol"]
    rows = rows_where(scores, protocol=headline["protocol"])
    is_other = (rows[names] != [headline[name] for name in names]).any(axis=1)
    interest = rows["verdict"].map(BY_INTEREST.index)
    best = rows.iloc[np.lexsort([-rows[score], deciding_p_values(rows), interest, is_other])[:MOST_SHOWN]]
    return _is_among(scores, best[names])


def in_detail[SomeOutcome: VariantOutcome](
    outcomes: Sequence[SomeOutcome], scores: pd.DataFrame, headlines: Iterable[int], score: str
) -> list[SomeOutcome]:
    """Returns the outcomes that the tables of details hold: all but those among many that no figure shows.

    `headlines` has a row of the scores for each series.
    """
    if not any(outcome.is_one_of_many for outcome in outcomes):
        return list(outcomes)
    shown = set()
    for headline in headlines:
        key = key_of(scores.iloc[headline])
        own = rows_where(scores, ticker=key["ticker"]) if "ticker" in key else scores
        shown.update(own.index[is_shown(own, key, score)])
    return [one for row, one in enumerate(outcomes) if row in shown or not one.is_one_of_many]


def only_shown(study: StudyTables) -> StudyTables:
    """Returns the study with only its ten best variants in the tables that have one row or more for each."""
    scores = study.frame("scores")
    shown = scores[is_shown(scores, study.facts.headline, study.facts.metric.name)]
    if len(shown) == len(scores):
        return study
    tables = dict(study.tables)
    for name, table in study.tables.items():
        if set(VARIANT) <= set(table.frame):
            names = list(table.frame.columns.intersection(["ticker", *VARIANT]))
            # A trivial rule has no model, and stays.
            is_kept = _is_among(table.frame, shown[names]) | (table.frame["model"] == "")
            tables[name] = table._replace(frame=table.frame[is_kept])
    return study._replace(tables=tables)


def _is_among(rows: pd.DataFrame, wanted: pd.DataFrame) -> pd.Series:
    """Returns which rows equal one of the wanted ones, in the columns that those have."""
    # The rows may be millions, and their features alone rule out most.
    is_among = rows["features"].isin(wanted["features"])
    candidates = pd.MultiIndex.from_frame(rows.loc[is_among, list(wanted)])
    is_among[is_among] = candidates.isin(pd.MultiIndex.from_frame(wanted))
    return is_among


def extent(first: pd.Timestamp, last: pd.Timestamp, tickers: int, samples: int, unit: str) -> str:
    """Returns how much data a study has, in words."""
    return f"{first:%Y-%m-%d} to {last:%Y-%m-%d}: {counted(tickers, 'ticker')}, {counted(samples, unit)}"


def beside_a_forecast(study: StudyTables, key: Mapping[str, str]) -> dict[str, str]:
    """Returns the columns that say how far a prediction of this variant can be trusted."""
    scores = study.frame("scores")
    row = rows_where(scores.assign(variant=variant_names(scores)), **key).iloc[0]
    metric = study.facts.metric
    return {"variant": row["variant"], "verdict": row["verdict"], "tested": metric.show(row[metric.name])}
