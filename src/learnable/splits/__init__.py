"""Protocols: which samples train, and which test."""

from typing import NamedTuple

from learnable.splits.settings import PanelSplits, SeriesSplits, WindowSplits


class Protocol(NamedTuple):
    # A function from samples to a list of folds.
    target: str
    settings: type
    # The function's keyword arguments: keys of `splits`, or `seed`.
    keys: str
    meaning: str
    # Only a test on later dates than all of the training allows a verdict.
    out_of_time: bool = True


ALL_DATES = "all_dates"
PROTOCOLS = {
    "random": Protocol(
        "learnable.splits.tickers:random_rows",
        WindowSplits,
        "random_share seed",
        "Tests a random share of the windows. Training sees the same tickers and dates, so it gets no verdict.",
        out_of_time=False,
    ),
    "new_tickers": Protocol(
        "learnable.splits.tickers:new_tickers",
        WindowSplits,
        "ticker_folds seed",
        "Tests whole tickers that training never saw, but on the same dates, so it gets no verdict.",
        out_of_time=False,
    ),
    "unseen": Protocol(
        "learnable.splits.tickers:unseen",
        WindowSplits,
        "ticker_folds later_share date_folds seed",
        "Tests whole tickers that training never saw, on days after all of its own.",
    ),
    "matched": Protocol(
        "learnable.splits.matching:matched",
        WindowSplits,
        "ticker_folds later_share date_folds price_tolerance seed",
        "As unseen, with each window paired to one of the other class that has the same dates and share price.",
    ),
    "holdout": Protocol(
        "learnable.splits.days:holdout",
        SeriesSplits,
        "test_share gap",
        "Tunes and trains once on the earlier days, and tests on the rest.",
    ),
    "walk_forward": Protocol(
        "learnable.splits.days:walk_forward",
        SeriesSplits,
        "test_share gap refit_days",
        "Tests the last days, and tunes and trains again at intervals through them, on the past only.",
    ),
    "cpcv": Protocol(
        "learnable.splits.combinatorial:cpcv",
        SeriesSplits,
        "groups test_groups embargo",
        "Tests every choice of a few runs of days on a fit to the rest. It trains on later dates, so gets no verdict.",
        out_of_time=False,
    ),
    ALL_DATES: Protocol(
        "learnable.splits.days:all_dates", object, "", "Nothing is fitted, so every date is a test date."
    ),
}
# A panel's tickers share their dates, so it is split by other functions under the same names.
_OF_PANELS = {
    name: PROTOCOLS[name]._replace(target=f"learnable.splits.panel:{name}", settings=PanelSplits, keys=keys)
    for name, keys in {"walk_forward": "test_start test_share refit_days", ALL_DATES: ""}.items()
}


def protocols_for(splits: object) -> dict[str, Protocol]:
    """Those that a study with these settings can use."""
    known = [*PROTOCOLS.items(), *_OF_PANELS.items()]
    return {name: protocol for name, protocol in known if isinstance(splits, protocol.settings)}
