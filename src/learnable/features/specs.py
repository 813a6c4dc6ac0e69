"""What the stage that computes a feature set is told."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from learnable.core.samples import Samples
from learnable.usercode.loading import Code

if TYPE_CHECKING:
    from learnable.features.formulas.listing import Formula

# Gives a frame with a row for each sample.
type ComputeFeatures = Callable[[Samples], pd.DataFrame]
# Yields (formulas, samples), for some of the formulas at a time.
type Calculator = Callable[[Sequence[Formula]], Iterator[np.ndarray]]


class FeatureSet(NamedTuple):
    """A function of the user's."""

    name: str
    function: Code
    # The files that it may open.
    reads: tuple[str, ...] = ()
    # In a ranking, whether it takes all the tickers at once.
    panel: bool = False


def one_column(compute: ComputeFeatures, column: str, samples: Samples) -> pd.DataFrame:
    """Returns only this column of a feature set."""
    return compute(samples)[[column]]
