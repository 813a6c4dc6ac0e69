"""What the stage that computes a feature set is told."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import pandas as pd

from learnable.core.samples import Samples
from learnable.usercode.loading import Code

# Gives a frame with a row for each sample.
ComputeFeatures: TypeAlias = Callable[[Samples], pd.DataFrame]


class FeatureSet(NamedTuple):
    """A function of the user's."""

    name: str
    function: Code
    # The files that it may open.
    reads: tuple[str, ...] = ()
    # In a ranking, whether it takes all the tickers at once.
    panel: bool = False
