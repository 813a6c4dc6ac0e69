"""The sections at the top level of a config, bar the studies and the features."""

from typing import Annotated, Literal

from pydantic import Field

from learnable.config.fields import Count, Many, OwnCode, Parameter, Section


class OwnSelector(Section):
    estimator: OwnCode = Field(description="The class of a scikit-learn transformer.")
    params: dict[str, Parameter] = Field(default={}, description="Keyword arguments for the class.")


class Model(Section):
    estimator: OwnCode | None = Field(
        default=None,
        description="The class of a scikit-learn classifier, or for a ranking a regressor. Leave it out to change a "
        "built-in model.",
    )
    params: dict[str, Parameter] = Field(
        default={}, description="The parameters that are fixed, such as `{max_depth: 3}`."
    )
    grid: dict[str, Many[Parameter]] = Field(
        default={},
        description="The values to search for each parameter, such as `{C: [0.1, 1]}`. An empty list takes a "
        "parameter out of the search.",
    )


class Statistics(Section):
    alpha: Annotated[float, Field(gt=0, lt=0.5)] = Field(
        default=0.05,
        description="A test passes if its adjusted p-value is under this. It is the risk that you accept of a pass "
        "where there is nothing to find.",
    )
    confidence: Annotated[float, Field(ge=0.5, lt=1)] = Field(
        default=0.95, description="The level of the intervals: 0.9 gives 90% intervals."
    )
    resamples: Annotated[int, Field(ge=200, le=20_000)] = Field(
        default=2000,
        description="How many times the bootstrap draws the test dates anew. A charts study has no bootstrap.",
    )
    block_days: Count = Field(
        default=10,
        description="The mean length of the bootstrap's blocks, in trading days. Where labels overlap, a block is at "
        "least twice the horizon.",
    )


class Plots(Section):
    dpi: Annotated[int, Field(ge=50, le=600)] = Field(default=170, description="The dots per inch of the PNG figures.")
    formats: Many[Literal["pdf", "svg"]] = Field(
        default=["pdf"], description="Every figure is written as a PNG, and also in these formats."
    )


class Yahoo(Section):
    pause: Annotated[float, Field(ge=0)] = Field(default=0.5, description="The seconds to wait before each ticker.")
    backoff: Annotated[float, Field(ge=0)] = Field(
        default=5,
        description="The seconds to wait after a failed request. In an outage the wait doubles each time, up to ten "
        "minutes.",
    )
    retries: Annotated[int, Field(ge=0)] = Field(
        default=8, description="How many more times a request is made in an outage, before the run stops."
    )
    max_unknown: Annotated[float, Field(ge=0, lt=1)] = Field(
        default=0.1,
        description="The share of a universe's tickers that Yahoo may not know before the run stops. A direction "
        "study allows none.",
    )
    session: OwnCode | None = Field(
        default=None, description="A function that returns a `curl_cffi` session, such as one that uses a proxy."
    )
