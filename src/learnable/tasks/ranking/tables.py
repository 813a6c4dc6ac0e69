"""The tables of a ranking."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np
import pandas as pd

from learnable.config.sections import Statistics
from learnable.core.tables import Table
from learnable.core.threads import side_by_side
from learnable.core.variants import NO_MODEL, VARIANT
from learnable.features.signals import KNOWN_SIGNALS
from learnable.models.built_in import BEST_PAST
from learnable.portfolio.track_record import trading_columns
from learnable.stats.alpha import selection
from learnable.stats.judge import Judgement
from learnable.stats.metrics import RANK_IC, SPREAD_OF_QUANTILES
from learnable.tasks.common.comparisons import compare, comparisons_table, highest
from learnable.tasks.common.naming import in_detail
from learnable.tasks.common.tables import (
    overfitting_table,
    params_text,
    scores_table,
    stacked,
    timing_table,
    verdict_columns,
    with_interval,
)
from learnable.tasks.ranking.checks import HINDSIGHT
from learnable.tasks.ranking.outcomes import RankingOutcome

_NOVELTY_NOTE = (
    "The scores with momentum, reversal and low volatility taken out of each date's ranks, and the correlation "
    "with each. A known signal itself leaves nothing."
)


def ranking_tables(
    every_outcome: Sequence[RankingOutcome], scores: pd.DataFrame, headline: int, statistics: Statistics
) -> dict[str, Table]:
    """Returns the tables by name, in the order of the page."""
    outcomes = in_detail(every_outcome, scores, [headline], RANK_IC.name)
    # Each is kept, so that the tables below find them.
    side_by_side(attrgetter("details"), outcomes, sum(outcome.scored.samples for outcome in outcomes))
    known_signals = scores[(scores["model"] == NO_MODEL) & scores["features"].isin(list(KNOWN_SIGNALS))]
    by_date = stacked((outcome.key, _curves(outcome)) for outcome in outcomes)
    left_out = pd.DataFrame({**outcome.key, **outcome.sample_counts} for outcome in every_outcome)
    quantiles_note = f"The mean return over {outcomes[0].scored.dates.label.horizon} days in each, lowest score first."
    refits_note = "Its first test date, and what the grid search picked on earlier ones."
    decay_note = "The rank IC at other delays and horizons, on a sample of the dates."
    return {
        # On the page, they are among the variants.
        "baselines": Table(known_signals, is_main=True),
        "comparisons": comparisons_table(_comparisons(outcomes, statistics)),
        "overfitting": overfitting_table(every_outcome, RANK_IC),
        "left_out": Table(left_out, "data", "Test samples left out", "Those that count, and then the others by cause."),
        "refits": Table(_refits(outcomes), "protocols", "Each fit", refits_note),
        "novelty": Table(_novelty(outcomes), "results", "Is it new?", _NOVELTY_NOTE),
        "years": Table(_years(by_date), "results", "Scores by year", "Means over each year's dates."),
        "decay": Table(_decay(outcomes), "results", "Decay", decay_note),
        "quantiles": Table(_quantiles(outcomes), "trading", "Returns by quantile", quantiles_note),
        "dates": Table(by_date),
        "timings": timing_table(outcomes),
        "scores": scores_table(scores),
    }


def ranking_scores(outcomes: Sequence[RankingOutcome], judgements: Sequence[Judgement]) -> pd.DataFrame:
    """Returns scores.csv."""
    rows = []
    for outcome, judgement in zip(outcomes, judgements, strict=True):
        row = {
            **outcome.key,
            "n_test": outcome.sample_counts["n_test"],
            "n_dates": len(outcome.rows),
            **with_interval(judgement.candidate.score),
            **with_interval(judgement.candidate.further[SPREAD_OF_QUANTILES.name]),
            "spread_net": outcome.rows["spread_net"].mean(),
            "turnover": outcome.rows["turnover"].mean(),
            "break_even_bps": outcome.break_even_bps,
        }
        rows.append(row)
    table = pd.DataFrame(rows).assign(**verdict_columns(judgements))
    is_all_tied = [not one.sample_counts["n_test"] and one.sample_counts["all_tied"] > 0 for one in outcomes]
    table.loc[is_all_tied, "reason"] = "no date on which its values differ"
    rests_on_hindsight = [one.deciding is not None and one.deciding.name == HINDSIGHT for one in judgements]
    table.loc[rests_on_hindsight, "reason"] = "no edge left without the hindsight of later splits or of a later list"
    table["beta"] = [selection(outcome.rows).beta if len(outcome.rows) else np.nan for outcome in outcomes]
    table = table.join(trading_columns((one.record for one in outcomes), judgements[0].candidate.confidence))
    return table[[*table.columns.drop("role"), "role"]]


def _curves(outcome: RankingOutcome) -> dict[str, np.ndarray]:
    """Returns each date's results, and the sum of the returns so far."""
    columns = {name: outcome.rows[name].to_numpy() for name in ("date", "rank_ic", "spread", "turnover")}
    # Each date's book takes the share of the money that lets the overlapping ones add up to all of it.
    days_since_last = outcome.rows["sample"].diff().bfill().fillna(1).to_numpy()
    share = np.minimum(days_since_last / outcome.scored.dates.label.horizon, 1)
    columns["gross_return"] = np.cumsum(share * outcome.rows["spread_gross"].to_numpy())
    columns["net_return"] = np.cumsum(share * outcome.rows["spread_net"].to_numpy())
    return columns


def _comparisons(outcomes: Sequence[RankingOutcome], statistics: Statistics) -> list[pd.DataFrame]:
    by_protocol: dict[str, list[RankingOutcome]] = {}
    for outcome in outcomes:
        by_protocol.setdefault(outcome.key["protocol"], []).append(outcome)
    return [compare(peers, highest(peers, RANK_IC), RANK_IC, statistics) for peers in by_protocol.values()]


def _refits(outcomes: Sequence[RankingOutcome]) -> pd.DataFrame:
    fits = [
        (outcome.key, start, fold)
        for outcome in outcomes
        if outcome.key["model"] != NO_MODEL
        for start, fold in zip(outcome.scored.test_starts, outcome.folds, strict=True)
    ]
    rows = [(*key.values(), start, fold.n_train, params_text(fold.best.params)) for key, start, fold in fits]
    table = pd.DataFrame(rows, columns=[*outcomes[0].key, "test_start", "n_train", "params"])
    picks = ["; ".join(fold.chosen) if key["model"] == BEST_PAST else "" for key, _, fold in fits]
    return table.assign(picked=picks) if any(picks) else table


def _novelty(outcomes: Sequence[RankingOutcome]) -> pd.DataFrame:
    rows = []
    for outcome in outcomes:
        correlations = {f"{name}_correlation": value for name, value in outcome.details.novelty.correlations.items()}
        rows.append({**outcome.key, **outcome.details.novelty.results, **correlations})
    return pd.DataFrame(rows)


def _years(by_date: pd.DataFrame) -> pd.DataFrame:
    years = by_date["date"].dt.year.rename("year")
    means = by_date.groupby([*VARIANT, "protocol", years], sort=False)[["rank_ic", "spread"]].mean()
    return means.reset_index().astype({"year": str})


def _decay(outcomes: Sequence[RankingOutcome]) -> pd.DataFrame:
    return pd.DataFrame(
        {**outcome.key, **span._asdict(), "rank_ic": rank_ic}
        for outcome in outcomes
        for span, rank_ic in outcome.details.decay.items()
    )


def _quantiles(outcomes: Sequence[RankingOutcome]) -> pd.DataFrame:
    names = outcomes[0].rows.filter(like="quantile_").columns
    return pd.DataFrame({**outcome.key, **{name: outcome.rows[name].mean() for name in names}} for outcome in outcomes)
