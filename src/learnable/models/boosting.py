"""XGBoost for many rows."""

from typing import Self

import numpy as np
import xgboost

_ROWS_BINNED = 10_000


class Trees(xgboost.XGBRegressor):
    """Takes the edges of its bins from a sample of the rows. Finding them in all is half the time of a fit."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:  # type: ignore[override]
        self.booster_ = None
        if self._needs_xgboosts_own_fit():
            return super().fit(X, y)  # type: ignore[return-value]
        step = len(X) // _ROWS_BINNED + 1
        sample = X[::step]
        settings = {"max_bin": self.max_bin, "nthread": self.n_jobs}
        with xgboost.config_context(verbosity=self.verbosity):
            edges = xgboost.QuantileDMatrix(sample, **settings)  # type: ignore[arg-type]
            rows = xgboost.QuantileDMatrix(X, y, ref=edges, **settings)  # type: ignore[arg-type]
            self.booster_ = xgboost.train(self.get_xgb_params(), rows, self.get_num_boosting_rounds())
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:  # type: ignore[override]
        if self.booster_ is None:
            return super().predict(X)
        return self.booster_.inplace_predict(X)

    def _needs_xgboosts_own_fit(self) -> bool:
        """Returns whether a parameter is set that the short cut would not pass on, or that rules out binning first."""
        not_passed_on = [self.callbacks, self.early_stopping_rounds, self.feature_types, self.feature_weights]
        return (
            any(value is not None for value in not_passed_on)
            or not np.isnan(self.missing)
            or callable(self.objective)
            or self.booster == "gblinear"
            or self.tree_method not in (None, "auto", "hist")
        )
