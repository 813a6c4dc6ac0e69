"""A direction study's findings in plain words, derived from its tables by rule."""

from collections.abc import Sequence

import pandas as pd

from learnable.config.sections import Statistics
from learnable.core.checks import BY_INTEREST, LABEL_ONLY, LEARNABLE, SUSPECT
from learnable.core.errors import listing
from learnable.core.tables import Table, rows_where
from learnable.core.variants import NO_MODEL
from learnable.core.wording import percent
from learnable.features.volatility import has_range
from learnable.stats.metrics import BALANCED_ACCURACY
from learnable.tasks.common.class_findings import gap_finding, limit_of_detection, one_class_finding
from learnable.tasks.common.comparisons import compare
from learnable.tasks.common.findings import WHAT_TO_CHECK, other_verdicts, overfitting_finding
from learnable.tasks.common.naming import key_of, variant_names
from learnable.tasks.common.summary import VERDICT_IN_WORDS
from learnable.tasks.direction.causes import likely_cause
from learnable.tasks.direction.screened import screening_findings
from learnable.tasks.examination import VariantOutcome


def _named(scores: pd.DataFrame) -> pd.DataFrame:
    """Returns the scores with a `name` for each row."""
    names = variant_names(scores)
    if scores["ticker"].nunique() > 1:
        names = names + " on " + scores["ticker"]
    return scores.assign(name=names)


def _contenders(scores: pd.DataFrame, protocol: str, leading: Sequence[str]) -> pd.DataFrame:
    """Returns the rows that may take the headline: the variant chosen for each series, and the signals."""
    rows = rows_where(scores, protocol=protocol)
    rows = rows[rows["best"] | (rows["model"] == NO_MODEL)]
    if leading:
        rows = rows[rows["features"].isin(leading)]
    return rows.sort_values(["best", "cv_auc"], ascending=False, kind="stable")


def headline_row(scores: pd.DataFrame, protocol: str, leading: Sequence[str]) -> int:
    """Returns the position of the contender with the most interesting verdict."""
    return _contenders(scores, protocol, leading)["verdict"].map(BY_INTEREST.index).idxmin()


def answer(scores: pd.DataFrame, headline: int, leading: Sequence[str], caveat: str) -> str:
    """Returns the verdict as one sentence, which ends on the caveat."""
    scores = _named(scores)
    best = scores.iloc[headline]
    rows = rows_where(scores, protocol=best["protocol"])
    is_alone = rows["ticker"].is_unique
    if leading:
        subject = "the prediction" if len(leading) == 1 else "the best prediction"
    elif best["model"] == NO_MODEL:
        subject = "the signal" if is_alone else "the best signal"
    else:
        subject = "the only variant" if is_alone else "the variant that cross-validation chose"
    verdict = f"{subject}, {best['name']}, {VERDICT_IN_WORDS[best['verdict']]}{caveat}."
    series = rows["ticker"].nunique()
    if series == 1:
        return verdict[0].upper() + verdict[1:]
    passed = rows_where(_contenders(scores, best["protocol"], leading), verdict=LEARNABLE)["ticker"].unique()
    names = f" ({listing(passed)})" if len(passed) else ""
    return f"{len(passed)} of {series} series are learnable{names}; {verdict}"


def direction_findings(
    tables: dict[str, Table],
    headline: int,
    outcome: VariantOutcome,
    bars: dict[str, pd.DataFrame],
) -> list[str]:
    """Returns what the answer and the Checks leave unsaid. `outcome` is the headline's."""
    scores = _named(tables["scores"].frame)
    best = scores.iloc[headline]
    traded = ""
    # What a leak would have earned is no finding.
    if "backtest" in tables and best["verdict"] != SUSPECT:
        traded = _traded(rows_where(tables["backtest"].frame, **key_of(best)).iloc[0])
    overfitting = rows_where(tables["overfitting"].frame, ticker=best["ticker"], protocol=best["protocol"])
    return [
        traded,
        limit_of_detection(best),
        _why_no_return(best, outcome.rows, bars[best["ticker"]]),
        WHAT_TO_CHECK if best["verdict"] == SUSPECT else "",
        *other_verdicts(scores, headline),
        *(screening_findings(tables["screening"].frame) if "screening" in tables else []),
        overfitting_finding(overfitting),
        one_class_finding(rows_where(scores, protocol=best["protocol"])),
        gap_finding(best),
        _closes_only(bars),
    ]


def _why_no_return(best: pd.Series, rows: pd.DataFrame, bars: pd.DataFrame) -> str:
    """Returns the likely cause of a score that passes while the return does not."""
    is_suspect_with_no_return = best["verdict"] == SUSPECT and not best["spread_low"] > 0
    if best["verdict"] != LABEL_ONLY and not is_suspect_with_no_return:
        return ""
    if cause := likely_cause(rows, bars):
        return f"The likely cause of its score is {cause}."
    if best["verdict"] == LABEL_ONLY:
        return "The edge may be too small for these days' returns to bear out."
    return ""


def against_no_change(outcome: VariantOutcome, statistics: Statistics) -> str:
    """Returns a clause on how it does against "same as now". A label that is no return often persists by itself."""
    rule = outcome.trivial_rule("same_as_today", outcome.rows["previous_label"].to_numpy())
    compared = compare([outcome, rule], None, BALANCED_ACCURACY, statistics)
    reading = {
        "better": "beats",
        "worse": "does worse than",
        "cannot be told apart": "is not shown to beat",
        "not tested": "could not be tested against",
    }[compared["outcome"].iloc[0]]
    ours = percent(outcome.estimate(BALANCED_ACCURACY).value)
    theirs = percent(rule.estimate(BALANCED_ACCURACY).value)
    return f'; it {reading} "same as now", with {ours} against {theirs}'


def _traded(backtest: pd.Series) -> str:
    """Returns how trading it did against buy and hold."""
    if backtest["sharpe_over_hold_low"] > 0 or backtest["sharpe_over_hold_high"] < 0:
        reading = "more of a difference than one try's luck explains"
    elif pd.isna(backtest["sharpe_low"]):
        reading = "too few days to compare"
    else:
        reading = "a difference that luck could explain"
    verb = "beat" if backtest["total_return"] > backtest["return_of_holding"] else "did not beat"
    sharpe_of_holding = backtest["sharpe"] - backtest["sharpe_over_hold"]
    return (
        f"Trading it {verb} holding after costs: {percent(backtest['total_return'])} against "
        f"{percent(backtest['return_of_holding'])}. The Sharpe ratios are {backtest['sharpe']:.2f} and "
        f"{sharpe_of_holding:.2f}, {reading}."
    )


def _closes_only(bars: dict[str, pd.DataFrame]) -> str:
    tickers = [ticker for ticker, own in bars.items() if not has_range(own)]
    if not tickers:
        return ""
    return (
        f"There is no daily range for {listing(tickers)}, so features that need one are left out, volatility "
        "is that of the closes, and trades fill at the next close where there is no open."
    )
