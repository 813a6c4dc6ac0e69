"""The protocols that a config can name."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from learnable.config.fields import Section
from learnable.core.variants import ALL_DATES
from learnable.splits import combinatorial, matching, rankings, series, tickers
from learnable.splits.folds import Fold
from learnable.splits.settings import RankingSplits, SeriesSplits, WindowSplits


class Protocol[Splits: Section](NamedTuple):
    name: str
    # It serves every task whose `splits` are of this class.
    settings: type[Splits]
    # From those settings and the seed: its function from the samples' table to folds. Pass each setting by its own
    # name, and only those that it needs, since a change to any other then refits nothing and is no new try.
    bind: Callable[[Splits, int], partial[list[Fold]]]
    meaning: str
    # Only a test on later dates than all of the training allows a verdict.
    out_of_time: bool = True


_WALK_FORWARD = "Tests the last days, and tunes and trains again at intervals through them, on the past only."
_ALL_DATES = "Nothing is fitted, so every date is a test date."

# In the order of the tables.
PROTOCOLS: list[Protocol[Any]] = [
    Protocol(
        "random",
        WindowSplits,
        lambda splits, seed: partial(tickers.random_rows, random_share=splits.random_share, seed=seed),
        "Tests a random share of the windows. Training sees the same tickers and dates, so it gets no verdict.",
        out_of_time=False,
    ),
    Protocol(
        "new_tickers",
        WindowSplits,
        lambda splits, seed: partial(tickers.new_tickers, ticker_folds=splits.ticker_folds, seed=seed),
        "Tests whole tickers that training never saw, but on the same dates, so it gets no verdict.",
        out_of_time=False,
    ),
    Protocol(
        "unseen",
        WindowSplits,
        lambda splits, seed: partial(
            tickers.unseen,
            ticker_folds=splits.ticker_folds,
            later_share=splits.later_share,
            date_folds=splits.date_folds,
            seed=seed,
        ),
        "Tests whole tickers that training never saw, on days after all of its own.",
    ),
    Protocol(
        "matched",
        WindowSplits,
        lambda splits, seed: partial(
            matching.matched,
            ticker_folds=splits.ticker_folds,
            later_share=splits.later_share,
            date_folds=splits.date_folds,
            price_tolerance=splits.price_tolerance,
            seed=seed,
        ),
        "As unseen, with each window paired to one of the other class that has the same dates and share price.",
    ),
    Protocol(
        "holdout",
        SeriesSplits,
        lambda splits, seed: partial(series.holdout, test_share=splits.test_share, gap=splits.gap),
        "Tunes and trains once on the earlier days, and tests on the rest.",
    ),
    Protocol(
        "walk_forward",
        SeriesSplits,
        lambda splits, seed: partial(
            series.walk_forward, test_share=splits.test_share, gap=splits.gap, refit_days=splits.refit_days
        ),
        _WALK_FORWARD,
    ),
    Protocol(
        "walk_forward",
        RankingSplits,
        lambda splits, seed: partial(
            rankings.walk_forward,
            test_start=splits.test_start,
            test_share=splits.test_share,
            refit_days=splits.refit_days,
        ),
        _WALK_FORWARD,
    ),
    Protocol(
        "cpcv",
        SeriesSplits,
        lambda splits, seed: partial(
            combinatorial.cpcv, groups=splits.groups, test_groups=splits.test_groups, embargo=splits.embargo
        ),
        "Tests every choice of a few runs of days on a fit to the rest. It trains on later dates, so gets no verdict.",
        out_of_time=False,
    ),
    Protocol(ALL_DATES, SeriesSplits, lambda splits, seed: partial(series.all_dates), _ALL_DATES),
    Protocol(ALL_DATES, RankingSplits, lambda splits, seed: partial(rankings.all_dates), _ALL_DATES),
]


def protocols_of(settings: type[Section]) -> dict[str, Protocol[Any]]:
    """Returns, by name, the protocols of a task whose `splits` are of this class."""
    return {protocol.name: protocol for protocol in PROTOCOLS if protocol.settings is settings}
