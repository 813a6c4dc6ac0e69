"""XGBoost for many rows."""

from typing import Self

import numpy as np
import xgboost

_ROWS_BINNED = 10_000


class Trees(xgboost.XGBRegressor):
    """Takes the edges of its bins from a sample of the rows. Finding them in all is half the time of a fit."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:  # type: ignore[override]
        settings = {"max_bin": self.max_bin, "nthread": self.n_jobs}
        edges = xgboost.QuantileDMatrix(X[:: len(X) // _ROWS_BINNED + 1], **settings)  # type: ignore[arg-type]
        rows = xgboost.QuantileDMatrix(X, y, ref=edges, **settings)  # type: ignore[arg-type]
        self.booster_ = xgboost.train(self.get_xgb_params(), rows, self.get_num_boosting_rounds())
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:  # type: ignore[override]
        return self.booster_.inplace_predict(X)
