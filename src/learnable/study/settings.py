"""The top level of a config. docs/make_settings.py writes docs/settings.md from the settings' descriptions."""

from typing import Annotated

from pydantic import BeforeValidator, Field, SerializeAsAny

from learnable.config.features import OwnFeatures
from learnable.config.fields import BadKey, Name, Section, as_list, defaults
from learnable.config.sections import Model, OwnSelector, Plots, Statistics, Yahoo
from learnable.config.study import Study
from learnable.features.formulas.listing import Formula
from learnable.tasks.built_in import TASKS


def _study_of_its_task(given: object) -> Study:
    if not isinstance(given, dict) or given.get("task") not in list(TASKS):
        raise BadKey("task", f"set it to {' or '.join(TASKS)}.")
    return TASKS[given["task"]].settings.model_validate(given)


class Settings(Section):
    run: Annotated[list[str], BeforeValidator(as_list)] = Field(description="The names of the studies to run.")
    seed: Annotated[int, Field(ge=0, lt=2**32)] = Field(
        default=0,
        description="The seed of all that is random: the simulated market, the splits, the models and the bootstrap.",
    )
    studies: dict[Name, Annotated[SerializeAsAny[Study], BeforeValidator(_study_of_its_task)]] = Field(
        description="The studies, by name. One under a new name takes the defaults of its `task`, and runs only if "
        "`run` lists it."
    )
    features: dict[Name, OwnFeatures] = Field(default={}, description="Your own feature sets, by name.")
    selectors: dict[Name, OwnSelector] = Field(default={}, description="Your own selectors, by name.")
    models: dict[Name, Model] = Field(
        default={}, description="Your own models by name, and the parameters of built-in ones."
    )
    statistics: Statistics = defaults()
    plots: Plots = defaults()
    yahoo: Yahoo = defaults()
    # By feature set, for those that the run uses. They are filled in when the settings are loaded.
    formulas: dict[str, list[Formula]] = Field(default={}, exclude=True)

    def own_models(self) -> list[str]:
        """Returns the names of the models that are the user's. The other entries only set a built-in's parameters."""
        return [name for name, model in self.models.items() if model.estimator is not None]
