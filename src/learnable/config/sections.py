"""The sections at the top level of a config, bar the studies."""

from typing import Annotated, Literal

from pydantic import Field

from learnable.config.fields import Count, Many, OwnCode, Parameter, Section


class OwnFeatures(Section):
    function: OwnCode
    params: dict[str, Parameter] = Field(default={})
    reads: Many[str] = Field(default=[])
    # In a ranking, whether it takes all the tickers at once.
    panel: bool = False


class OwnSelector(Section):
    estimator: OwnCode
    params: dict[str, Parameter] = Field(default={})


class Model(Section):
    estimator: OwnCode | None = None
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
    session: OwnCode | None = None
