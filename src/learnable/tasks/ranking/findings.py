"""A ranking study's findings in plain words, derived from its tables by rule."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from learnable.core.wording import counted
from learnable.report.findings import WHAT_TO_CHECK, other_verdicts, overfitting_finding, tries_finding
from learnable.stats.outcomes import VARIANT
from learnable.stats.verdicts import BY_INTEREST, LABEL_ONLY, LEARNABLE, NOT_SHOWN, SUSPECT
from learnable.tables import Conclusion, rows_where
from learnable.tasks.ranking.scoring import RANK_IC, SPREAD
from learnable.tasks.ranking.settings import Ranking
from learnable.wording import variant_names, with_interval

_IS = {
    LEARNABLE: "is learnable",
    SUSPECT: "is suspect",
    LABEL_ONLY: "ranks the stocks, but the return is not shown to follow",
    NOT_SHOWN: "is not shown to be learnable",
}
_LIKE_LOW_VOLATILITY = 0.3
LATER_SPLITS = (
    "no edge left once the level of the adjusted price is taken out, and later splits set that level. Use ratios of "
    "prices, or prices as they were traded"
)


def question(study: Ranking) -> str:
    held, delay = counted(study.label.horizon, "day"), study.label.delay
    bought = {0: "at the same close", 1: "at the next close"}.get(delay, f"{delay} closes later")
    return f"Does the past tell which stocks will return the most over {held}, if bought {bought}?"


def about(study: Ranking, every: int) -> dict[str, str]:
    return {
        "data": f"Each sample is one ticker on one date, with a date every {counted(every, 'trading day')}. "
        "A stock that vanishes is never dropped: it is sold at its last known price.",
        "protocols": "The rank IC is the mean over dates of the rank correlation of score and return. The spread is "
        f"the mean return of the top one of {study.backtest.quantiles} quantiles less that of the bottom one.",
        "trading": "Each date's book is long the top quantile and short the bottom one, in equal weights, until its "
        f"label is settled. A purchase or sale costs {study.backtest.cost_bps:g} basis points, and borrowing nothing.",
    }


def leader(scores: pd.DataFrame, leading: Sequence[str] = ()) -> Any:
    """Returns the headline's row, of the `leading` features if any. Any may be, as each p-value allows for all."""
    ordered = scores.assign(name=variant_names(scores)).sort_values(["p_value", "rank_ic"], ascending=[True, False])
    if leading:
        ordered = ordered[ordered["features"].isin(leading)]
    return ordered.loc[ordered["verdict"].map(BY_INTEREST.index).idxmin()]


def ranking_findings(
    tables: dict[str, pd.DataFrame], survivors: str, study: Ranking, confidence: float, leading: Sequence[str]
) -> tuple[Conclusion, list[str]]:
    scores, best = tables["scores"], leader(tables["scores"], leading)
    where = best[[*VARIANT, "protocol"]].to_dict()
    subject = "The strongest variant" if len(scores) > 1 else "The only variant"
    if leading:
        subject = "The strongest prediction" if len(leading) > 1 else "The prediction"
    lead = (
        f"{subject}, {best['name']}, {_IS[best['verdict']]}. On "
        f"{best['n_dates']:,} test dates its rank IC is {with_interval(best, RANK_IC, confidence)}, and its spread "
        f"{with_interval(best, SPREAD, confidence)}."
    )
    if best["reason"]:
        lead += f" There is {best['reason']}."
    elif best["verdict"] == NOT_SHOWN:
        lead += f" This much data could have detected a rank IC of {RANK_IC.show(best['detectable_edge'])}."
    first = [lead, _traded(best, study), tries_finding(best)]
    if survivors:
        first.append(f"These are SURVIVORS: {survivors}, so the result may not hold for the stocks that failed.")
    decay = rows_where(tables["decay"], **where)
    findings = [
        *first,
        WHAT_TO_CHECK * (best["verdict"] == SUSPECT and best["reason"] != LATER_SPLITS),
        _is_it_new(best, rows_where(tables["novelty"], **where).iloc[0], confidence),
        _without_delay(decay) if study.label.delay == 0 else "",
        *other_verdicts(scores.assign(name=variant_names(scores)).drop(best.name)),
        overfitting_finding(tables["overfitting"]),
        _coverage(tables["members"]),
    ]
    return Conclusion(best["verdict"], best["protocol"], " ".join(filter(None, first))), findings


def _traded(best: Any, study: Ranking) -> str:
    if pd.isna(best["spread_net"]):
        return ""
    even = f"; it breaks even at {best['break_even_bps']:.1f} basis points a trade" * bool(best["break_even_bps"] > 0)
    held = counted(study.label.horizon, "day").removeprefix("1 ")
    return (
        f"Long and short, it {'made' if best['spread_net'] > 0 else 'lost'} {SPREAD.show(abs(best['spread_net']))} "
        f"each {held} after costs, replacing {best['turnover']:.0%} of its stocks{even}."
    )


def _is_it_new(best: Any, left: Any, confidence: float) -> str:
    ties = (
        left.filter(like="_correlation").astype(float).dropna().rename(lambda name: name.removesuffix("_correlation"))
    )
    cause = ""
    if best["verdict"] == LABEL_ONLY and ties.get("low_volatility", 0) > _LIKE_LOW_VOLATILITY:
        cause = "The likely cause is volatility: a calm stock has a higher median return at the same mean. "
    if pd.isna(left["rank_ic"]) or ties.empty:
        return cause.strip()
    closest = ties.abs().idxmax()
    return (
        f"{cause}Is it new? With momentum, reversal and low volatility taken out, its rank IC is "
        f"{with_interval(left, RANK_IC, confidence)} and its spread {with_interval(left, SPREAD, confidence)}. Of "
        f"those, it is most like {closest} (correlation {ties[closest]:.2f})."
    )


def _without_delay(decay: pd.DataFrame) -> str:
    now, later = (rows_where(decay, by="delay", delay=days)["rank_ic"].iloc[0] for days in (0, 1))
    return (
        "With no delay it buys at the very close that it uses, where the bounce between bid and ask counts as skill. "
        f"A day later, a rank IC of {RANK_IC.show(now)} becomes {RANK_IC.show(later)}."
    )


def _coverage(members: pd.DataFrame) -> str:
    if members.empty:
        return ""
    worst = members.loc[(members["with_prices"] / members["members"].clip(lower=1)).idxmin()]
    text = f"In {worst['year']}, its worst year, {worst['with_prices']:,} of {worst['members']:,} members have prices."
    return text * bool(worst["with_prices"] < worst["members"])


def overview(scores: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    table = {
        "variant": variant_names(scores),
        "rank IC": scores["rank_ic"].map(RANK_IC.show),
        "spread": scores["spread"].map(SPREAD.show),
        "after costs": scores["spread_net"].map(SPREAD.show),
        "turnover": scores["turnover"].map("{:.0%}".format).replace("nan%", "n/a"),
        "verdict": scores["verdict"],
    }
    return pd.DataFrame(table), "The spread is the top quantile's mean return less the bottom one's."
