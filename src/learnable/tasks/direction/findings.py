"""A direction study's findings in plain words, derived from its tables by rule."""

from collections.abc import Sequence

import pandas as pd

from learnable.core.checks import BY_INTEREST, LABEL_ONLY, LEARNABLE, SUSPECT
from learnable.core.errors import listing
from learnable.core.tables import Table, rows_where
from learnable.core.variants import NO_MODEL
from learnable.core.wording import percent, points
from learnable.features.volatility import has_range
from learnable.stats.alpha import BEFORE_COSTS
from learnable.stats.judge import Judgement
from learnable.tasks.common.class_findings import gap_finding, limit_of_detection, one_class_finding
from learnable.tasks.common.fill_findings import blocked_finding, copied_finding
from learnable.tasks.common.findings import detectable_alpha_finding, leak_finding, other_verdicts, overfitting_finding
from learnable.tasks.common.naming import key_of, variant_names
from learnable.tasks.common.summary import VERDICT_IN_WORDS
from learnable.tasks.direction.causes import likely_cause
from learnable.tasks.direction.outcomes import Trading
from learnable.tasks.direction.screened import screening_findings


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


def answer(scores: pd.DataFrame, headline: int, leading: Sequence[str]) -> str:
    """Returns the verdict as one sentence."""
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
    in_words = VERDICT_IN_WORDS[best["verdict"]]
    if best["verdict"] == LABEL_ONLY and BEFORE_COSTS not in best:
        in_words = 'predicts the label, but is not shown to beat "same as now"'
    verdict = f"{subject}, {best['name']}, {in_words}."
    series = rows["ticker"].nunique()
    if series == 1:
        return verdict[0].upper() + verdict[1:]
    passed = rows_where(_contenders(scores, best["protocol"], leading), verdict=LEARNABLE)["ticker"].unique()
    names = f" ({listing(passed)})" if len(passed) else ""
    return f"{len(passed)} of {series} series are learnable{names}; {verdict}"


def direction_findings(
    tables: dict[str, Table],
    headline: int,
    judgement: Judgement,
    bars: dict[str, pd.DataFrame],
    trading: Trading | None,
) -> list[str]:
    """Returns what the answer and the Checks leave unsaid. `judgement` is the headline's."""
    scores = _named(tables["scores"].frame)
    best = scores.iloc[headline]
    traded = ""
    # What a leak would have earned is no finding.
    if "backtest" in tables and best["verdict"] != SUSPECT:
        traded = _traded(rows_where(tables["backtest"].frame, **key_of(best)).iloc[0])
    overfitting = rows_where(tables["overfitting"].frame, ticker=best["ticker"], protocol=best["protocol"])
    return [
        traded,
        *(_of_the_return(best, judgement.candidate.outcome.rows, trading) if trading else [limit_of_detection(best)]),
        leak_finding(judgement.deciding),
        *other_verdicts(scores, headline),
        *(screening_findings(tables["screening"].frame) if "screening" in tables else []),
        overfitting_finding(overfitting),
        one_class_finding(rows_where(scores, protocol=best["protocol"])),
        gap_finding(best),
        _closes_only(bars),
    ]


def _of_the_return(best: pd.Series, rows: pd.DataFrame, trading: Trading) -> list[str]:
    """Returns the findings of a forecast of returns. `rows` are the headline's test days."""
    bars = trading.bars[best["ticker"]]
    fills = trading.fills[best["ticker"]]
    days = bars.index.searchsorted(rows["end"])
    findings = [
        detectable_alpha_finding(best, f"{points(best['detectable_edge'])} over chance in calling a rise"),
        _why_no_return(best, rows, trading),
        blocked_finding(fills.is_blocked[days].mean()),
    ]
    if trading.backtest.fill == "next_open":
        findings.append(copied_finding(fills.is_copied[days].mean()))
    if "spread" not in best:
        move = "a rise" if trading.side > 0 else "a fall"
        findings.append(f"Class 1 of your label goes with {move} in price, so it is judged as a forecast of returns.")
    return findings


def _why_no_return(best: pd.Series, rows: pd.DataFrame, trading: Trading) -> str:
    """Returns the likely cause of a score that passes while the return does not."""
    is_suspect_with_no_return = best["verdict"] == SUSPECT and not best[f"{BEFORE_COSTS}_low"] > 0
    if best["verdict"] != LABEL_ONLY and not is_suspect_with_no_return:
        return ""
    if trading.side < 0:
        rows = rows.assign(predicted=1 - rows["predicted"], label=1 - rows["label"])
    if cause := likely_cause(rows, trading.bars[best["ticker"]], trading.fills[best["ticker"]]):
        return f"The likely cause of its score is {cause}."
    if best["verdict"] == LABEL_ONLY:
        return "None of the usual causes explains its score. The edge may be too small for these returns to bear out."
    return ""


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
        f"Long or flat, it {verb} holding after costs: {percent(backtest['total_return'])} against "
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
