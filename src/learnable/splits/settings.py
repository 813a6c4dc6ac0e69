"""A study's `splits`. A task has one of these, and can use every protocol that takes it."""

from typing import Annotated

from pydantic import Field

from learnable.config.fields import Count, Day, Section, Share


class WindowSplits(Section):
    random_share: Share = Field(default=0.25, description="The share of the windows that `random` tests.")
    ticker_folds: Annotated[int, Field(ge=2)] = Field(
        default=4,
        description="The number of groups of tickers. `new_tickers`, `unseen` and `matched` test each group in turn.",
    )
    later_share: Share = Field(
        default=0.6,
        description="The share of the windows' dates, counted from the last, that `unseen` and `matched` test.",
    )
    date_folds: Count = Field(
        default=2,
        description="The number of runs into which those test dates are cut. Each run is tested on a fit to earlier "
        "windows.",
    )
    price_tolerance: Share = Field(
        default=0.05,
        description="How far the last prices of two windows may differ for `matched` to pair them: 0.1 is 10%.",
    )


class SeriesSplits(Section):
    test_share: Share = Field(
        default=0.3,
        description="The share of each series' days, counted from the last, that `holdout` and `walk_forward` test.",
    )
    cv_splits: Annotated[int, Field(ge=2)] = Field(
        default=20,
        description="The number of splits of the training days on which a grid is searched. Each trains on earlier "
        "days and scores on the next ones.",
    )
    gap: Count = Field(
        default=1,
        description="The days left out of training just before a test, under `holdout` and `walk_forward` and in the "
        "tuning splits. Days whose labels are not yet settled are always left out.",
    )
    refit_days: Annotated[int, Field(ge=5)] = Field(
        default=252, description="The trading days between two fits of `walk_forward`."
    )
    groups: Annotated[int, Field(ge=3, le=12)] = Field(
        default=6, description="The number of runs into which `cpcv` cuts the days."
    )
    test_groups: Count = Field(
        default=2, description="How many of those runs each fold of `cpcv` tests. It must be less than `splits.groups`."
    )
    embargo: Annotated[int, Field(ge=0)] = Field(
        default=5,
        description="The days that `cpcv` leaves out of training after the last label of each test run is settled.",
    )


class RankingSplits(Section):
    test_start: Day | None = Field(
        default=None, description="The first test date. If it is set, `splits.test_share` is not used."
    )
    test_share: Share = Field(
        default=0.5, description="The share of the ranked dates, counted from the last, that are tested."
    )
    refit_days: Annotated[int, Field(ge=5)] = Field(
        default=252, description="The trading days between two fits of `walk_forward`."
    )
