"""Small studies whose scores are kept in stored/frozen/. A change to them must be meant."""

from harness import SMALL

from learnable.config.load import merge

FROZEN = merge(
    SMALL,
    {
        "studies": {
            "market_cap": {
                "prices": "simulated",
                "labels": "simulated",
                "features": ["complex_5", "raw"],
                "sweep": {"encodings": ["complex"], "terms": [5, 25, 30]},
                "protocols": ["random", "unseen", "matched"],
                "extra_variants": [{"features": "modulus_5+volatility", "selector": "pca_3", "model": "logistic"}],
            },
            "direction": {
                "prices": "sample",
                "selectors": ["kbest_4", "pca_4", "rfecv"],
                "models": ["linear_svm", "rbf_svm"],
                "protocols": ["holdout", "walk_forward"],
                "splits": {"refit_days": 300},
            },
        },
        "models": {"logistic": {"grid": {"C": [0.01, 1]}}},
    },
)
