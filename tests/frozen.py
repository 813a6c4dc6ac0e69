"""Small studies and audits whose scores are kept in stored/frozen/. A change to them must be meant."""

import io

import numpy as np
import pandas as pd
from harness import ROOT, SMALL, market, series

from learnable import audit
from learnable.study.load import merge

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

RANKING = {
    "run": ["ranking"],
    "studies": {
        "ranking": {
            "task": "ranking",
            "every": 10,
            "features": ["alpha158", "momentum+reversal"],
            "models": ["ridge"],
            "splits": {"refit_days": 400},
        }
    },
    "models": {"ridge": {"grid": {"alpha": [10, 100_000]}}},
    "plots": SMALL["plots"],
}


def _columns(earned):
    """Returns scores that know a little of what is earned, that know nothing, and that know too much."""
    earned = (earned / earned.std()).dropna()
    noise = np.random.default_rng(1).normal(size=(3, len(earned)))
    return pd.DataFrame({"hint": 0.12 * earned + noise[0], "noise": noise[1], "leak": 2 * earned + noise[2]})


def _ranking_audit():
    closes = market(40, 500)[0].pivot(index="date", columns="ticker", values="close")
    earned = closes.shift(-6) / closes.shift(-1) - 1
    return audit(_columns(earned.stack()), closes, horizon=5, tries=3)


def _series_audit():
    bars = series(2500).set_index("date")
    earned = bars["close"].shift(-1) / bars["close"] - 1
    return audit(_columns(earned), bars, tries=3)


AUDITS = {"ranking_audit": _ranking_audit, "series_audit": _series_audit}


def assert_frozen(scores, name):
    frozen = pd.read_csv(ROOT / f"tests/stored/frozen/{name}.csv")
    # Through a CSV file, in which empty text is null.
    scores = pd.read_csv(io.StringIO(scores.to_csv(index=False)))
    # The file keeps ten digits, which is coarser than a millionth for the total return of a leak.
    pd.testing.assert_frame_equal(scores, frozen, rtol=1e-9, atol=1e-6, check_dtype=False)
