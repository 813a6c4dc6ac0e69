from collections.abc import Collection
from itertools import product
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from learnable.config.fields import (
    BadKey,
    Count,
    FeatureSets,
    Many,
    OwnCode,
    Parameter,
    Section,
    Share,
    Source,
    defaults,
)
from learnable.config.study import ExtraVariant, Forecasting, is_yahoo
from learnable.core.errors import Option, UserError
from learnable.splits.settings import SeriesSplits
from learnable.usercode.loading import Code

_ASSUMED_SERIES = 10


# For each kind of label, its default horizon and the keys that only it has.
_KINDS = {
    "return": (1, ["k"]),
    "barrier": (10, ["take_profit", "stop_loss"]),
    "volatility": (21, []),
    "own": (None, ["function", "params"]),
}


class Label(Section):
    kind: Literal["return", "barrier", "volatility", "own"] = Field(
        default="return",
        description="What is predicted: a rise (`return`), a gain that comes before a loss (`barrier`), more "
        "volatility than usual (`volatility`), or what your function says (`own`).",
    )
    horizon: Annotated[int, Field(ge=1, le=1000)] = Field(
        default=1, description="The trading days that the label looks ahead."
    )
    k: float = Field(
        default=0.125,
        description="For `return`: the label is 1 if the log return exceeds `k * sigma * sqrt(horizon)`, where "
        "sigma is the daily volatility. With 0, any rise counts.",
    )
    window: Count = Field(
        default=21,
        description="The trading days over which sigma is measured, for the label and for the feature set `technical`.",
    )
    take_profit: Annotated[float, Field(gt=0)] = Field(
        default=1.0,
        description="For `barrier`: the gain that gives a 1 if it comes first, in units of `sigma * sqrt(horizon)`.",
    )
    stop_loss: Annotated[float, Field(gt=0)] = Field(
        default=1.0, description="For `barrier`: the loss that gives a 0 if it comes first, in the same units."
    )
    function: OwnCode | None = Field(
        default=None,
        description="For `own`: a function that takes one ticker's bars, and returns 0, 1 or null for each day.",
    )
    params: dict[str, Parameter] = Field(default={}, description="For `own`: keyword arguments for the function.")

    @model_validator(mode="before")
    @classmethod
    def _defaults_of_its_kind(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        kind = given.get("kind") or ("own" if given.get("function") else "return")
        if str(kind) not in _KINDS:
            return given
        if kind == "own" and not (given.get("horizon") and given.get("function")):
            raise ValueError("your own label needs a `function`, and the `horizon` in days that it looks ahead.")
        return {"horizon": _KINDS[kind][0]} | given | {"kind": kind}

    @model_validator(mode="after")
    def _no_key_of_another_kind(self) -> Self:
        changed = set(self.model_dump(exclude_defaults=True, exclude={"function"}))
        if self.function:
            changed.add("function")
        for kind, (_, keys) in _KINDS.items():
            for key in changed.intersection(keys):
                if kind != self.kind:
                    raise BadKey(key, f"a label of the kind `{self.kind}` does not use it. Remove it.")
        return self


class Technical(Section):
    lags: Many[Annotated[int, Field(ge=0)]] = Field(
        default=[0, 1, 2, 3, 4],
        description="The daily returns that `technical` holds, each with its sign: 0 is today's, and 1 is yesterday's.",
    )
    periods: Many[Annotated[int, Field(ge=2)]] = Field(
        default=[5, 21, 63],
        description="For each of these numbers of days, `technical` says whether the close is above the close that "
        "long ago, and above its simple and exponential moving averages.",
    )

    @property
    def lookback(self) -> int:
        """How many earlier closes a day's features need."""
        return max([0, *self.periods, *(lag + 1 for lag in self.lags)])


class Screening(Section):
    adf_level: Share | None = Field(
        default=0.05,
        description="A numeric feature is dropped unless the augmented Dickey-Fuller test finds it stationary at this "
        "level. `null` reports the test and drops nothing by it.",
    )
    vif_limit: Annotated[float, Field(gt=1)] | None = Field(
        default=5.0,
        description="The feature that the others explain best is dropped in turn, until every variance inflation "
        "factor is under this. `null` reports the factors and drops nothing by them.",
    )
    own: bool = Field(
        default=False, description="Whether the columns of your own functions and `extra` tables are screened too."
    )

    @model_validator(mode="before")
    @classmethod
    def _a_threshold_is_a_request(cls, given: object) -> object:
        """Who sets a level or a limit wants screening. Who only switches a test off does not."""
        if not isinstance(given, dict):
            return given
        # `--config` passes a nested null as text.
        requested = any(given.get(key) not in (None, "null", "None") for key in ("adf_level", "vif_limit"))
        return {"own": requested} | given


class Backtest(Section):
    cost_bps: Annotated[float, Field(ge=0, lt=10_000)] = Field(
        default=5.0,
        description="The cost of each purchase and each sale, in basis points. Half a tick is charged if that is more.",
    )
    fill: Literal["next_open", "close"] = Field(
        default="next_open",
        description="The price of a trade: the next day's open, or the close of the prediction's own day. An edge "
        "that needs the very close that it was made from is `suspect`.",
    )


class Direction(Forecasting):
    prices: Source = "sample"
    label: Label = defaults()
    features: Many[FeatureSets] = Field(default=["technical"])
    technical: Technical = defaults()
    screening: Screening = defaults()
    selectors: Many[str] = Field(default=["all", "kbest_9", "pca_4", "rfecv"])
    models: Many[str] = Field(default=["linear_svm", "rbf_svm"])
    protocols: Many[str] = Field(default=["holdout"])
    splits: SeriesSplits = defaults()
    backtest: Backtest = defaults()

    def with_own_features(self, functions: Collection[str]) -> Self:
        """Returns the study with its default selectors kept from the user's columns, which they would cut."""
        built_in = [
            name
            for name in self.features
            if not any(part in functions or self.is_extra(part) for part in name.split("+"))
        ]
        if "selectors" in self.model_fields_set or built_in == self.features:
            return self
        cutting = [selector for selector in self.selectors if selector != "all"]
        selected = [
            ExtraVariant(features=features, selector=selector, model=model)
            for features, selector, model in product(built_in, cutting, self.models)
        ]
        return self.model_copy(update={"selectors": ["all"], "extra_variants": [*self.extra_variants, *selected]})

    def own_code(self) -> dict[str, Code]:
        return {"label.function": Code(self.label.function, self.label.params)} if self.label.function else {}

    def size(self, files: int) -> float:
        """Returns the number of series."""
        return len(self.tickers) or max(files, _ASSUMED_SERIES)

    def check(self) -> None:
        if is_yahoo(self.prices) and not self.tickers:
            raise UserError(
                "list what to fetch from Yahoo,", "as in ", Option("tickers", ["SPY"]), ".", setting="tickers"
            )
        super().check()
