"""A study's `splits`. A task has one of these, and can use every protocol that takes it."""

from typing import Annotated

from pydantic import Field

from learnable.config.fields import Count, Day, Section, Share


class WindowSplits(Section):
    random_share: Share = 0.25
    ticker_folds: Annotated[int, Field(ge=2)] = 4
    later_share: Share = 0.6
    date_folds: Count = 2
    price_tolerance: Share = 0.05


class SeriesSplits(Section):
    test_share: Share = 0.3
    cv_splits: Annotated[int, Field(ge=2)] = 20
    gap: Count = 1
    refit_days: Annotated[int, Field(ge=5)] = 252
    groups: Annotated[int, Field(ge=3, le=12)] = 6
    test_groups: Count = 2
    embargo: Annotated[int, Field(ge=0)] = 5


class RankingSplits(Section):
    test_start: Day | None = None
    test_share: Share = 0.5
    refit_days: Annotated[int, Field(ge=5)] = 252
