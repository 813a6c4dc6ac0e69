"""A column that is judged as it is, with no model."""

import numpy as np
import pandas as pd

from learnable.core.errors import UserError, listing
from learnable.models.fits import FoldFit, GridPoint
from learnable.models.specs import Fitting, Selection
from learnable.splits.folds import Fold

UNFITTED = FoldFit(GridPoint({}, np.nan, np.nan, np.nan), [], [], 0, np.nan, np.nan, 0.0, 0.0, {}, {})


def scores_of_signal(features: pd.DataFrame, samples: pd.DataFrame, fold: Fold, spec: Selection) -> pd.DataFrame:
    """The test rows on which it has a value."""
    if features.shape[1] != 1:
        raise UserError(
            f"{'+'.join(spec.parts)} has the columns {listing(features.columns)}, and a signal is one column.",
            "Name one of a table under `extra`, or list it under `features`.",
            setting="signals",
        )
    values = features.iloc[:, 0].to_numpy()
    test = fold.test[~np.isnan(values[fold.test])]
    return pd.DataFrame({"sample": test, "label": samples["label"].to_numpy()[test], "score": values[test]}, copy=False)


def classes_of_signal(features: pd.DataFrame, samples: pd.DataFrame, fold: Fold, spec: Selection) -> pd.DataFrame:
    """Class 1 where it is above its own mean so far."""
    made, values = scores_of_signal(features, samples, fold, spec), features.iloc[np.union1d(*fold), 0]
    return made.assign(predicted=(values > values.expanding().mean()).loc[made["sample"]].to_numpy(int))


def as_it_is(predictions: pd.DataFrame, spec: Fitting) -> tuple[pd.DataFrame, FoldFit]:
    return predictions, UNFITTED
