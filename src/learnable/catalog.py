"""The registry: every built-in name, and the function behind it.

Functions are named as text, so that planning a run imports none of them.
A name that ends in `_K` takes a whole number, as in `complex_15`.
"""

import re
from typing import NamedTuple

FEATURES = {
    "charts": {
        "modulus_K": "learnable.features.dft:modulus",
        "complex_K": "learnable.features.dft:complex_parts",
        "raw": "learnable.features.dft:raw",
        "volatility": "learnable.features.baselines:volatility",
        "price_level": "learnable.features.baselines:price_level",
        "distinct_prices": "learnable.features.baselines:distinct_prices",
        "return_stats": "learnable.features.returns:return_stats",
        "log_returns": "learnable.features.returns:log_returns",
        "returns_modulus_K": "learnable.features.returns:returns_modulus",
        "returns_complex_K": "learnable.features.returns:returns_complex",
    },
    "direction": {"technical": "learnable.features.technical:technical"},
}
BENCHMARK = "raw"

SELECTORS = {
    "all": "learnable.models.selectors:keep_all",
    "kbest_K": "learnable.models.selectors:kbest",
    "pca_K": "learnable.models.selectors:pca",
    "rfecv": "learnable.models.selectors:rfecv",
}


class Model(NamedTuple):
    target: str
    needs_scaling: bool = True
    # A faster equivalent of fitting each grid point in turn.
    grid_runner: str | None = None
    has_importance: bool = True


MODELS = {
    "xgboost": Model("learnable.models.estimators:xgboost", needs_scaling=False),
    "xgboost_shallow": Model("learnable.models.estimators:xgboost_shallow", needs_scaling=False),
    "knn": Model("learnable.models.estimators:knn"),
    "logistic": Model("learnable.models.estimators:logistic"),
    "minirocket": Model("learnable.models.estimators:minirocket", needs_scaling=False, has_importance=False),
    "linear_svm": Model("learnable.models.estimators:linear_svm"),
    "rbf_svm": Model("learnable.models.estimators:rbf_svm", grid_runner="learnable.models.kernels:share_kernels"),
}

PROTOCOLS = {
    "charts": {
        "random": "learnable.protocols.charts:random_rows",
        "new_tickers": "learnable.protocols.charts:new_tickers",
        "unseen": "learnable.protocols.charts:unseen",
        "matched": "learnable.protocols.matching:matched",
    },
    "direction": {
        "holdout": "learnable.protocols.direction:holdout",
        "walk_forward": "learnable.protocols.direction:walk_forward",
    },
}
# These test on dates that training saw, so they never get a verdict.
IN_PERIOD = ("random", "new_tickers")


def split_name(name: str) -> tuple[str, int | None]:
    """`complex_15` gives ("complex_K", 15), and `raw` gives ("raw", None)."""
    match = re.fullmatch(r"(.+)_([1-9][0-9]*)", name)
    return (f"{match[1]}_K", int(match[2])) if match else (name, None)
