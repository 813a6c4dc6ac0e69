"""What a study of many signals adds to its report: which are near copies, which are new, and how a grid lies."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from learnable.core.errors import listing
from learnable.core.tables import Format, StudyTables, Table, rows_where
from learnable.core.wording import counted
from learnable.features.formulas.listing import Formula
from learnable.models.built_in import BEST_PAST
from learnable.stats.judge import Judgement
from learnable.stats.outcomes import Outcome
from learnable.stats.sketches import directions_of
from learnable.tasks.common.tear_sheet import luck_tables, t_of

SECTION = "search"
# From this correlation of their results, with either sign, two signals are near copies.
NEAR_COPY = 0.8
# From this correlation with a known signal, a signal is not new.
LIKE_A_KNOWN_ONE = 0.5
# A peak stands alone if the points next to it have less than this share of its t.
_LONE_PEAK = 0.5
_FAMILIES_SHOWN = 20

_TWO_DECIMALS = "{:.2f}".format
_FAMILY_FORMATS = {
    "features": Format("the best of the family"),
    "formula": Format("its formula"),
    "t": Format("t", _TWO_DECIMALS),
    "verdict": Format("verdict"),
    "members": Format("members"),
    "closest_known": Format("closest known signal"),
    "known_correlation": Format("correlation", _TWO_DECIMALS),
    "new": Format("new"),
}
_FAMILIES_NOTE = (
    f"Signals whose results correlate by {NEAR_COPY} or more, with either sign, are near copies and form one family. "
    f"One is new if it correlates by less than {LIKE_A_KNOWN_ONE} with momentum, reversal and low volatility. "
    f"The best {_FAMILIES_SHOWN} are listed, and tables/search.csv has every signal with its family."
)


def with_search(
    study: StudyTables, searched: Sequence[Judgement], formulas: Sequence[Formula], known: Sequence[Outcome]
) -> StudyTables:
    """Returns the study with the tables and findings of its search.

    searched: the signals that came many at once, of the headline's series and under its protocol.
    known: the outcomes of the known signals there. They are no tries.
    """
    by_name = {formula.name: formula for formula in formulas}
    table = _search_table(searched, by_name, known)
    sizes = table["family"].value_counts()
    families = table[table["family"] == table["features"]].drop(columns=["family", "family_correlation"])
    families = families.assign(members=families["features"].map(sizes))
    formats = {name: form for name, form in _FAMILY_FORMATS.items() if name in families}
    if (table["formula"].eq("") | table["formula"].eq(table["features"])).all():
        del formats["formula"]
    tables = {
        "search": Table(table),
        "families": Table(families.head(_FAMILIES_SHOWN), SECTION, "Families of near copies", _FAMILIES_NOTE, formats),
    }
    if "best_by_luck" not in study.tables:
        tables |= luck_tables(searched)
    points = _grid_points(table, by_name)
    if len(points):
        tables["formula_grids"] = Table(points)
    study = study._replace(tables=study.tables | tables)
    findings = [
        _headlines_formula(study, by_name),
        _against_luck(study, table),
        _families(families),
        _peak(points),
        _mining(study, table),
    ]
    return study._replace(facts=study.facts._replace(findings=[*filter(None, findings), *study.facts.findings]))


def _search_table(
    searched: Sequence[Judgement], formulas: Mapping[str, Formula], known: Sequence[Outcome]
) -> pd.DataFrame:
    """Returns a row for each signal, from the highest t down."""
    t_values = np.array([t_of(one.candidate) for one in searched])
    best_first = np.argsort(-t_values, kind="stable").tolist()
    candidates = [searched[position].candidate for position in best_first]
    names = np.array([one.outcome.key["features"] for one in candidates], object)
    metric = candidates[0].deciding.metric
    directions = directions_of(np.array([one.outcome.sketch(metric) for one in candidates]))
    leaders = families_of(directions)
    table = pd.DataFrame(
        {
            "features": names,
            "formula": [formulas[name].text if name in formulas else "" for name in names],
            candidates[0].score.metric.name: [one.score.value for one in candidates],
            "t": t_values[best_first],
            "verdict": [searched[position].verdict for position in best_first],
            "family": names[leaders],
            "family_correlation": np.vecdot(directions, directions[leaders]).round(2).astype(float),
        }
    )
    known = [outcome for outcome in known if outcome.sketch(metric).any()]
    if not known:
        return table
    likeness = directions @ directions_of(np.array([outcome.sketch(metric) for outcome in known])).T
    closest = np.abs(likeness).argmax(axis=1)
    correlations = likeness[np.arange(len(table)), closest].astype(float)
    has_results = directions.any(axis=1)
    return table.assign(
        closest_known=np.where(has_results, [known[position].key["features"] for position in closest], ""),
        known_correlation=np.where(has_results, correlations.round(2), np.nan),
        new=has_results & (np.abs(correlations) < LIKE_A_KNOWN_ONE),
    )


def families_of(directions: np.ndarray) -> np.ndarray:
    """Returns the position of each row's leader. From the first on, a row with none leads its near copies."""
    leaders = np.full(len(directions), -1)
    for position, direction in enumerate(directions):
        if leaders[position] < 0:
            later = leaders[position:]
            later[(later < 0) & (np.abs(directions[position:] @ direction) >= NEAR_COPY)] = position
            leaders[position] = position
    return leaders


def _grid_points(table: pd.DataFrame, formulas: Mapping[str, Formula]) -> pd.DataFrame:
    """Returns the rows that are points of a grid, with a column such as `{n}` for each key."""
    rows = table[[name in formulas and bool(formulas[name].grid) for name in table["features"]]]
    own = [formulas[name] for name in rows["features"]]
    keys = pd.DataFrame(
        [{f"{{{key}}}": value for key, value in one.point.items()} for one in own], rows.index, dtype=object
    )
    return rows.loc[:, :"t"].drop(columns="formula").assign(grid=[one.grid for one in own]).join(keys)


def grid_keys(points: pd.DataFrame) -> list[str]:
    """Returns the columns of the keys that vary among one grid's points, those with the most values first."""
    counts = points.filter(like="{").nunique()
    return list(counts[counts > 1].sort_values(ascending=False, kind="stable").index)


def _headlines_formula(study: StudyTables, formulas: Mapping[str, Formula]) -> str:
    formula = formulas.get(study.facts.headline["features"])
    return f"{formula.name} is {formula.text}" if formula and formula.text != formula.name else ""


def _against_luck(study: StudyTables, table: pd.DataFrame) -> str:
    best = table.iloc[0]
    if "best_by_luck" not in study.tables or np.isnan(best["t"]):
        return ""
    luck = study.frame("best_by_luck")
    middle, high = np.interp([0.5, 0.975], luck["chance_of_less"], luck["t"])
    return (
        f"Of {len(table):,} signals, {best['features']} has the highest t, {best['t']:.1f}. With no skill, the best "
        f"of tries as alike as these would have about {middle:.1f}, and seldom over {high:.1f}."
    )


def _families(families: pd.DataFrame) -> str:
    if families["members"].sum() < 2:
        return ""
    text = f"With near copies put together, they are {counted(len(families), 'family', 'families')}"
    if "new" not in families:
        return f"{text}."
    new = families.loc[families["new"], "features"]
    if new.empty:
        return f"{text}, and none is new beside the known signals."
    return f"{text}. Of those, {len(new):,} are new beside the known signals, first of all {listing(new.head(2))}."


def _peak(points: pd.DataFrame) -> str:
    """Returns how the best point of any grid compares with those that are one step from it."""
    if points.empty or not points["t"].iat[0] > 0:
        return ""
    own = rows_where(points, grid=points["grid"].iat[0])
    parameters = own[grid_keys(own)]
    numeric = [key for key in parameters.columns if all(isinstance(value, int | float) for value in own[key])]
    places = own[numeric].astype(float).rank(method="dense")
    is_alike = (parameters == parameters.iloc[0]).drop(columns=numeric).all(axis=1)
    neighbours = own.loc[is_alike & ((places - places.iloc[0]).abs().sum(axis=1) == 1), "t"].dropna()
    if neighbours.empty:
        return ""
    best = own.iloc[0]
    is_alone = neighbours.median() < _LONE_PEAK * best["t"]
    reading = "It is a lone peak, as luck makes them." if is_alone else "So it is no lone peak."
    return (
        f"On its grid, {best['features']} has a t of {best['t']:.1f}, and the points next to it have a median of "
        f"{neighbours.median():.1f}. {reading}"
    )


def _mining(study: StudyTables, table: pd.DataFrame) -> str:
    """Returns what picking the best so far scored, beside the best with hindsight."""
    headline = study.facts.headline
    where = {key: headline[key] for key in ("ticker", "protocol") if key in headline}
    rows = rows_where(study.frame("scores"), model=BEST_PAST, **where)
    if rows.empty:
        return ""
    metric = study.facts.metric
    row = rows.iloc[0]
    return (
        f"Does mining work here? Picking the best so far of {row['features']} at each refit scores "
        f"{metric.show(row[metric.name])} in {metric.title}, and is {row['verdict']}. The best signal, picked with "
        f"hindsight, scores {metric.show(table[metric.name].max())}."
    )
