"""A ranking's findings in plain words, derived from its tables by rule."""

from collections.abc import Sequence

import pandas as pd

from learnable.config.books import EQUAL
from learnable.core.checks import BY_INTEREST, LABEL_ONLY, NOT_SHOWN, SUSPECT
from learnable.core.errors import listing
from learnable.core.metrics import Metric
from learnable.core.tables import Table, rows_where
from learnable.core.wording import counted, percent
from learnable.stats.alpha import AFTER_COSTS, BEFORE_COSTS
from learnable.stats.judge import Judgement
from learnable.stats.metrics import RANK_IC, SPREAD_OF_QUANTILES
from learnable.tasks.common.fill_findings import blocked_finding
from learnable.tasks.common.findings import (
    ALPHA_NOTE,
    detectable_alpha_finding,
    leak_finding,
    other_verdicts,
    overfitting_finding,
)
from learnable.tasks.common.naming import is_shown, key_of, variant_names, with_protocols
from learnable.tasks.common.summary import VERDICT_IN_WORDS, overview_table
from learnable.tasks.ranking.books import Books
from learnable.tasks.ranking.checks import ranking_of
from learnable.tasks.ranking.outcomes import RankingOutcome
from learnable.tasks.ranking.settings import Backtest, Label

SPREAD_NOTE = "The spread is the top quantile's mean return less the bottom one's."
_LIKE_LOW_VOLATILITY = 0.3


def question(label: Label) -> str:
    """Returns what the label asks."""
    bought = {0: "at the same close", 1: "at the next close"}.get(label.delay, f"{label.delay} closes later")
    held = counted(label.horizon, "day")
    return f"Does the past tell which stocks will return the most over {held}, if bought {bought}?"


def about(backtest: Backtest, every: int) -> dict[str, str]:
    """Returns the paragraphs that open the page's sections."""
    return {
        "data": f"Each sample is one ticker on one date, with a date every {counted(every, 'trading day')}. "
        "A stock that vanishes is never dropped: it is sold at its last known price.",
        "protocols": "Each test date is ranked alone, and the scores are means over those dates.",
        "trading": "The verdict rests on the book in the tear sheet. The one shown here "
        f"is for the spread. It is long the top one of {backtest.quantiles} quantiles and short the bottom one, "
        f"in equal weights, until its label is settled. A purchase or sale costs {backtest.cost_bps:g} basis "
        "points, or half a tick if that is more. Borrowing costs nothing.",
    }


def book_in_words(backtest: Backtest) -> str:
    """Returns what the book that decides holds."""
    if backtest.is_by_rank:
        return "every stock by the rank of its score, 1 long and 1 short"
    top = f"{backtest.top:,}" if backtest.top else f"one of {backtest.quantiles} quantiles"
    short = "" if backtest.side == "long_only" else " and short the bottom"
    weights = "in equal weights" if backtest.weights in (None, EQUAL) else f"weighted by {backtest.weights}"
    return f"long the top{short} {top}, {weights}"


def alpha_note(backtest: Backtest) -> str:
    """Returns what the alpha is, for the table of the variants."""
    if backtest.is_by_rank:
        return ALPHA_NOTE
    return f"Alpha is yearly, for a book that is {book_in_words(backtest)}. Gross is before costs, and decides. "


def _of_the_rules(books: Books, backtest: Backtest) -> list[str]:
    """Returns what was done to the scores, what their alpha is against, and how those tables were read."""
    rules = books.rules
    found = [] if backtest.is_by_rank else [f"The book that is judged is {book_in_words(backtest)}."]
    if rules.neutral_to:
        found.append(f"Each date's scores are neutral to {listing(rules.neutral_to)}.")
    if rules.factors:
        names = rules.factors.others.names
        if rules.factors.market:
            names = ["market", *names]
        found.append(f"The alpha is against its own stocks and the factors ({listing(names)}).")
    if books.lacks_factors.any():
        found.append(f"Left out: {counted(int(books.lacks_factors.sum()), 'date')} that the factors do not cover.")
    return found + [f"In {note.table}, {note.check}." for note in rules.notes()]


def headline_row(scores: pd.DataFrame, leading: Sequence[str]) -> int:
    """Returns the position of the strongest row with the most interesting verdict. Each p-value allows for all."""
    ordered = scores.sort_values([f"{BEFORE_COSTS}_p_value", "rank_ic"], ascending=[True, False])
    if leading:
        ordered = ordered[ordered["features"].isin(leading)]
    return ordered["verdict"].map(BY_INTEREST.index).idxmin()


def answer(scores: pd.DataFrame, headline: int, leading: Sequence[str]) -> str:
    """Returns the verdict as one sentence."""
    if leading:
        subject = "The strongest prediction" if len(leading) > 1 else "The prediction"
    else:
        subject = "The strongest variant" if len(scores) > 1 else "The only variant"
    verdict = VERDICT_IN_WORDS[scores["verdict"][headline]]
    if scores["verdict"][headline] == LABEL_ONLY:
        verdict = "ranks the stocks better than luck, but is not shown to earn anything"
    names = with_protocols(variant_names(scores), scores)
    return f"{subject}, {names[headline]}, {verdict}."


def ranking_findings(tables: dict[str, Table], headline: int, judgement: Judgement, backtest: Backtest) -> list[str]:
    """Returns what the answer and the Checks leave unsaid."""
    scores = tables["scores"].frame
    scores = scores.assign(name=variant_names(scores))
    best = scores.iloc[headline]
    outcome = ranking_of(judgement.candidate)
    label = outcome.scored.dates.label
    findings = [
        *_of_the_rules(outcome.scored.books, backtest),
        _traded(best, label.horizon),
        _limit_of_detection(best),
        _why_no_return(best, outcome),
        blocked_finding(outcome.scored.books.blocked_share),
    ]
    if survivors := outcome.survivors:
        findings.append(f"These are SURVIVORS: {survivors}, so the result may not hold for the stocks that failed.")
    findings.append(leak_finding(judgement.deciding))
    findings.append(
        _novelty(rows_where(tables["novelty"].frame, **key_of(best)).iloc[0], judgement.candidate.confidence)
    )
    if label.delay == 0:
        findings.append(_without_delay(rows_where(tables["decay"].frame, by="delay", **key_of(best))))
    return [
        *findings,
        *other_verdicts(scores, headline),
        overfitting_finding(tables["overfitting"].frame),
        _coverage(tables["members"].frame),
    ]


def _limit_of_detection(best: pd.Series) -> str:
    if best["verdict"] == NOT_SHOWN and best["reason"] and not best["reason"].startswith("too little data"):
        return f"There is {best['reason']}."
    return detectable_alpha_finding(best, f"a rank IC of {RANK_IC.show(best['detectable_edge'])}")


def _why_no_return(best: pd.Series, outcome: RankingOutcome) -> str:
    """Returns the cause of a rank IC that earns nothing, if it favours calm stocks and most of it goes without that."""
    likeness = outcome.details.novelty.correlations["low_volatility"]
    if best["verdict"] != LABEL_ONLY or not likeness > _LIKE_LOW_VOLATILITY:
        return ""
    left = outcome.scored.dates.without_low_volatility(outcome.scored.scores()).results["rank_ic"]
    if left >= best["rank_ic"] / 2:
        return ""
    return "The likely cause is volatility: a calm stock has a higher median return at the same mean."


def _traded(best: pd.Series, horizon: int) -> str:
    if pd.isna(best["spread_net"]) or best["verdict"] == SUSPECT:
        return ""
    verb = "made" if best["spread_net"] > 0 else "lost"
    period = "day" if horizon == 1 else f"{horizon} days"
    text = (
        f"Its top quantile against its bottom one {verb} {SPREAD_OF_QUANTILES.show(abs(best['spread_net']))} "
        f"each {period} after costs, replacing {best['turnover']:.0%} of its stocks"
    )
    if best["break_even_bps"] > 0:
        text += f"; it breaks even at {best['break_even_bps']:.1f} basis points a trade"
    return f"{text}."


def _novelty(left: pd.Series, confidence: float) -> str:
    """Returns how like the known signals it is. `left` is its row of the novelty table."""

    def in_words(metric: Metric) -> str:
        name = metric.name
        return metric.show_interval(left[name], left[f"{name}_low"], left[f"{name}_high"], confidence)

    correlations = left.filter(like="_correlation").astype(float).dropna()
    correlations.index = correlations.index.str.removesuffix("_correlation")
    if correlations.empty or pd.isna(left["rank_ic"]):
        return ""
    closest = correlations.abs().idxmax()
    if pd.isna(left["rank_ic_low"]):
        what_is_left = "too few dates are left to test"
    else:
        what_is_left = f"its rank IC is {in_words(RANK_IC)} and its spread {in_words(SPREAD_OF_QUANTILES)}"
    return (
        f"Is it new? With momentum, reversal and low volatility taken out, {what_is_left}. "
        f"Of those, it is most like {closest} (correlation {correlations[closest]:.2f})."
    )


def _without_delay(by_delay: pd.DataFrame) -> str:
    rank_ics = by_delay.set_index("delay")["rank_ic"]
    return (
        "With no delay it buys at the very close that it uses, where the bounce between bid and ask counts as skill. "
        f"A day later, a rank IC of {RANK_IC.show(rank_ics[0])} becomes {RANK_IC.show(rank_ics[1])}."
    )


def _coverage(members: pd.DataFrame) -> str:
    if members.empty:
        return ""
    worst = members.loc[(members["with_prices"] / members["members"].clip(lower=1)).idxmin()]
    if worst["with_prices"] >= worst["members"]:
        return ""
    return f"In {worst['year']}, its worst year, {worst['with_prices']:,} of {worst['members']:,} members have prices."


def overview(scores: pd.DataFrame, headline: int) -> Table:
    """Returns the terminal's table of the best variants."""
    shown = scores[is_shown(scores, key_of(scores.iloc[headline]), RANK_IC.name)]
    cells = {
        "variant": with_protocols(variant_names(scores), scores)[shown.index],
        "rank IC": shown["rank_ic"].map(RANK_IC.show),
        "spread": shown["spread"].map(SPREAD_OF_QUANTILES.show),
        "alpha": shown[BEFORE_COSTS].map(percent),
        "after costs": shown[AFTER_COSTS].map(percent),
        "turnover": shown["turnover"].map("{:.0%}".format).replace("nan%", "n/a"),
        "verdict": shown["verdict"],
    }
    return overview_table(pd.DataFrame(cells), len(scores), f"{SPREAD_NOTE} Alpha is yearly.")
