"""Every setting and its default. docs/configuration.md describes them."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from learnable.config.fields import (
    Count,
    Day,
    FeatureSets,
    Many,
    Name,
    Parameter,
    Section,
    Share,
    Target,
    Text,
    as_list,
    defaults,
)
from learnable.data.files.names import known_encoding, known_timezone
from learnable.data.tickers import normal_ticker


class Universe(Section):
    size: Annotated[int, Field(ge=2)] = 3000
    groups: Annotated[int, Field(ge=2)] = 3


class Windows(Section):
    history: Count = 750
    length: Annotated[int, Field(ge=10)] = 100
    shift: Count = 50


class Sweep(Section):
    encodings: Many[str] = Field(default=["complex", "modulus"])
    terms: Many[Count] = Field(default=list(range(5, 100, 5)))


class ChartSplits(Section):
    random_share: Share = 0.25
    ticker_folds: Annotated[int, Field(ge=2)] = 4
    later_share: Share = 0.6
    date_folds: Count = 2
    price_tolerance: Share = 0.05


class DirectionLabel(Section):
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


class DirectionSplits(Section):
    test_share: Share = 0.3
    cv_splits: Annotated[int, Field(ge=2)] = 20
    gap: Count = 1
    refit_days: Annotated[int, Field(ge=5)] = 252


class Backtest(Section):
    cost_bps: Annotated[float, Field(ge=0, lt=10_000)] = 5.0


ClassName = Annotated[Text, BeforeValidator(lambda value: str(value) if type(value) is int else value)]


class ChartLabel(Section):
    column: Text | None = None
    positive: ClassName | None = None
    negative: ClassName | None = None


class ExtraVariant(Section):
    features: FeatureSets
    selector: str = "all"
    model: str


class Columns(Section):
    date: Text | None = None
    ticker: Text | None = None
    open: Text | None = None
    high: Text | None = None
    low: Text | None = None
    close: Text | None = None
    adj_close: Text | None = None
    volume: Text | None = None
    market_cap: Text | None = None


class BaseStudy(Section):
    tickers: Many[Annotated[Text, AfterValidator(normal_ticker)]] = Field(default=[])
    columns: Columns = defaults()
    date_order: Literal["day_first", "month_first"] | None = None
    decimal: Literal[".", ","] | None = None
    timezone: Annotated[Text, AfterValidator(known_timezone)] | None = None
    encoding: Annotated[Text, AfterValidator(known_encoding)] | None = None
    snapshot: Annotated[str, BeforeValidator(str)] | None = None
    end: Day | None = None
    extra_variants: Annotated[list[ExtraVariant], BeforeValidator(as_list)] = Field(default=[])
    scaler: Literal["standard", "robust"] = "standard"


class Charts(BaseStudy):
    task: Literal["charts"] = "charts"
    prices: Text = "simulated"
    labels: Text = "simulated"
    label: ChartLabel = defaults()
    universe: Universe = defaults()
    windows: Windows = defaults()
    features: Many[FeatureSets] = Field(
        default=["complex_5", "complex_15", "complex_30", "modulus_5", "modulus_15", "modulus_30", "raw"]
    )
    baselines: Many[str] = Field(default=["distinct_prices", "price_level", "volatility"])
    sweep: Annotated[Sweep, BeforeValidator(lambda given: {"terms": []} if given in (None, []) else given)] = defaults()
    selectors: Many[str] = Field(default=["all"])
    models: Many[str] = Field(default=["xgboost"])
    protocols: Many[str] = Field(default=["matched", "new_tickers", "random", "unseen"])
    splits: ChartSplits = defaults()


class Direction(BaseStudy):
    task: Literal["direction"] = "direction"
    prices: Text = "sample"
    start: Day | None = None
    label: DirectionLabel = defaults()
    features: Many[FeatureSets] = Field(default=["technical"])
    technical: Technical = defaults()
    screening: Screening = defaults()
    selectors: Many[str] = Field(default=["all", "kbest_9", "pca_4", "rfecv"])
    models: Many[str] = Field(default=["linear_svm", "rbf_svm"])
    protocols: Many[str] = Field(default=["holdout"])
    splits: DirectionSplits = defaults()
    backtest: Backtest = defaults()


Study = Charts | Direction


class OwnFeatures(Section):
    function: Target
    params: dict[str, Parameter] = Field(default={})
    reads: Many[str] = Field(default=[])


class OwnSelector(Section):
    estimator: Target
    params: dict[str, Parameter] = Field(default={})


class Model(Section):
    estimator: Target | None = None
    params: dict[str, Parameter] = Field(default={})
    grid: dict[str, Many[Parameter]] = Field(default={})


class Statistics(Section):
    alpha: Annotated[float, Field(gt=0, lt=0.5)] = 0.05
    confidence: Annotated[float, Field(ge=0.5, lt=1)] = 0.95
    resamples: Annotated[int, Field(ge=200, le=20_000)] = 2000
    block_days: Count = 10


class Plots(Section):
    dpi: Annotated[int, Field(ge=50, le=600)] = 170
    formats: Many[Literal["pdf", "svg"]] = Field(default=["pdf"])


class Yahoo(Section):
    pause: Annotated[float, Field(ge=0)] = 0.5
    backoff: Annotated[float, Field(ge=0)] = 5
    retries: Annotated[int, Field(ge=0)] = 8
    max_unknown: Annotated[float, Field(ge=0, lt=1)] = 0.1
    session: Target | None = None


class Settings(Section):
    run: Annotated[list[str], BeforeValidator(as_list)]
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    studies: dict[Name, Annotated[Study, Field(discriminator="task")]]
    features: dict[Name, OwnFeatures] = Field(default={})
    selectors: dict[Name, OwnSelector] = Field(default={})
    models: dict[Name, Model] = Field(default={})
    statistics: Statistics = defaults()
    plots: Plots = defaults()
    yahoo: Yahoo = defaults()
