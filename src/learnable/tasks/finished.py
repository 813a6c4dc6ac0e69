"""What a task's forecast may ask of a study that has run."""

from typing import Protocol

import pandas as pd

from learnable.core.samples import Samples
from learnable.core.tables import StudyTables
from learnable.core.variants import Variant
from learnable.models.fits import Fit


class Finished(Protocol):
    study: StudyTables
    samples: Samples
    variants: list[Variant]

    def stored_prices(self) -> pd.DataFrame:
        """Returns the cleaned prices that it ran on."""

    def fit_again(self, variants: list[Variant], samples: Samples) -> dict[Variant, Fit]:
        """Returns the fits of these variants on other samples, each under its own protocol."""

    def predict(self, variant: Variant, known: Samples, latest: Samples) -> pd.DataFrame:
        """Returns the predictions for the latest samples, from a fit on the known ones. `sample` counts the latest."""
