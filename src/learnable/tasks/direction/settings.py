from typing import Annotated, Any, Literal

from pydantic import Field

from learnable.config.fields import Count, Day, FeatureSets, Many, Section, Share, Source, defaults
from learnable.config.study import Study, is_yahoo
from learnable.errors import UserError
from learnable.splits.settings import SeriesSplits

_ASSUMED_SERIES = 10


class Label(Section):
    k: float = 0.125
    window: Count = 21


class Technical(Section):
    lags: Many[Annotated[int, Field(ge=0)]] = Field(default=[0, 1, 2, 3, 4])
    periods: Many[Annotated[int, Field(ge=2)]] = Field(default=[5, 21, 63])

    @property
    def lookback(self) -> int:
        """How many earlier closes a day's features need."""
        return max([0, *self.periods, *(lag + 1 for lag in self.lags)])


class Screening(Section):
    adf_level: Share | None = 0.05
    vif_limit: Annotated[float, Field(gt=1)] | None = 5.0


class Backtest(Section):
    cost_bps: Annotated[float, Field(ge=0, lt=10_000)] = 5.0
    fill: Literal["next_open", "close"] = "next_open"


class Direction(Study):
    prices: Source = "sample"
    start: Day | None = None
    label: Label = defaults()
    features: Many[FeatureSets] = Field(default=["technical"])
    technical: Technical = defaults()
    screening: Screening = defaults()
    selectors: Many[str] = Field(default=["all", "kbest_9", "pca_4", "rfecv"])
    models: Many[str] = Field(default=["linear_svm", "rbf_svm"])
    protocols: Many[str] = Field(default=["holdout"])
    splits: SeriesSplits = defaults()
    backtest: Backtest = defaults()

    def feature_args(self, name: str) -> dict[str, Any]:
        return self.technical.model_dump() | {"window": self.label.window}

    def size(self, files: int) -> float:
        """The number of series."""
        return len(self.tickers) or max(files, _ASSUMED_SERIES)

    def check(self) -> None:
        if is_yahoo(self.prices) and not self.tickers:
            raise UserError("tickers: list what to fetch from Yahoo, as in `tickers: [SPY]`.")
        if self.start and self.end and self.start > self.end:
            raise UserError(f"start: {self.start} is after end, {self.end}. Swap them.")
