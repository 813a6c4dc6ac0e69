"""The top level of a config. docs/configuration.md describes every setting."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, SerializeAsAny

from learnable.config.fields import BadKey, Count, Many, Name, Parameter, Section, Target, as_list, defaults
from learnable.config.study import Study
from learnable.tasks import TASKS


class OwnFeatures(Section):
    function: Target
    params: dict[str, Parameter] = Field(default={})
    reads: Many[str] = Field(default=[])
    # In a ranking, whether it takes all the tickers at once.
    panel: bool = False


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


def _study_of_its_task(given: Any) -> Study:
    if not isinstance(given, dict) or given.get("task") not in list(TASKS):
        raise BadKey("task", f"set it to {' or '.join(TASKS)}.")
    return TASKS[given["task"]].settings.model_validate(given)


class Settings(Section):
    run: Annotated[list[str], BeforeValidator(as_list)]
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    studies: dict[Name, Annotated[SerializeAsAny[Study], BeforeValidator(_study_of_its_task)]]
    features: dict[Name, OwnFeatures] = Field(default={})
    selectors: dict[Name, OwnSelector] = Field(default={})
    models: dict[Name, Model] = Field(default={})
    statistics: Statistics = defaults()
    plots: Plots = defaults()
    yahoo: Yahoo = defaults()
