"""The top level of a config. docs/configuration.md describes every setting."""

from typing import Annotated

from pydantic import BeforeValidator, Field, SerializeAsAny

from learnable.config.fields import BadKey, Name, Section, as_list, defaults
from learnable.config.sections import Model, OwnFeatures, OwnSelector, Plots, Statistics, Yahoo
from learnable.config.study import Study
from learnable.tasks.built_in import TASKS


def _study_of_its_task(given: object) -> Study:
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

    def own_models(self) -> list[str]:
        """Returns the names of the models that are the user's. The other entries only set a built-in's parameters."""
        return [name for name, model in self.models.items() if model.estimator is not None]
