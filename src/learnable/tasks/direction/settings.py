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
    kind: Literal["return", "barrier", "volatility", "own"] = "return"
    horizon: Annotated[int, Field(ge=1, le=1000)] = 1
    k: float = 0.125
    window: Count = 21
    take_profit: Annotated[float, Field(gt=0)] = 1.0
    stop_loss: Annotated[float, Field(gt=0)] = 1.0
    function: OwnCode | None = None
    params: dict[str, Parameter] = Field(default={})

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
    lags: Many[Annotated[int, Field(ge=0)]] = Field(default=[0, 1, 2, 3, 4])
    periods: Many[Annotated[int, Field(ge=2)]] = Field(default=[5, 21, 63])

    @property
    def lookback(self) -> int:
        """How many earlier closes a day's features need."""
        return max([0, *self.periods, *(lag + 1 for lag in self.lags)])


class Screening(Section):
    adf_level: Share | None = 0.05
    vif_limit: Annotated[float, Field(gt=1)] | None = 5.0
    # Whether the columns of the user's functions and `extra` tables are screened too.
    own: bool = False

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
    cost_bps: Annotated[float, Field(ge=0, lt=10_000)] = 5.0
    fill: Literal["next_open", "close"] = "next_open"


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
