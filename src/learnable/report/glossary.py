"""What the built-in names mean, for a reader who has not seen the config."""

from learnable import catalog
from learnable.tables import StudyTables

PROTOCOLS = {
    "random": "Tests a random share of the windows. Training sees the same tickers and dates, so it gets no verdict.",
    "new_tickers": "Tests whole tickers that training never saw, but on the same dates, so it gets no verdict.",
    "unseen": "Tests whole tickers that training never saw, on days after all of its own.",
    "matched": "As unseen, with each window paired to one of the other class that has the same dates and share price.",
    "holdout": "Tunes and trains once on the earlier days, and tests on the rest.",
    "walk_forward": "Tests the last days, and tunes and trains again at intervals through them, on the past only.",
}
_NAMES = {
    "modulus_K": "the sizes of the first K terms of the chart's discrete Fourier transform (DFT): which waves it holds",
    "complex_K": "the real and imaginary parts of the first K DFT terms: the waves and their timing",
    "raw": "the scaled prices themselves; the benchmark for the DFT",
    "volatility": "the standard deviation of the window's daily log returns",
    "price_level": "the window's last price",
    "distinct_prices": "how many different prices the window holds; cheap shares move in whole cents and visit fewer",
    "return_stats": "volatility, moments, autocorrelations and ties to other stocks, as percentiles of the market",
    "log_returns": "the window's daily log returns",
    "returns_modulus_K": "the sizes of the first K DFT terms of the log returns",
    "returns_complex_K": "the real and imaginary parts of the first K DFT terms of the log returns",
    "technical": "the day's range, volatility, recent returns and their signs, and trend signals",
    "all": "keeps every feature",
    "kbest_K": "keeps the K features with the most mutual information with the label",
    "pca_K": "replaces the features with their first K principal components",
    "rfecv": "drops the weakest feature in turn, by a linear SVM, and keeps the best-scoring number",
    "xgboost": "gradient-boosted trees",
    "xgboost_shallow": "gradient-boosted trees of depth 3",
    "knn": "a vote of the nearest training samples",
    "logistic": "logistic regression",
    "minirocket": "many fixed convolutions of the series, then a ridge classifier",
    "linear_svm": "a support vector machine with a straight boundary",
    "rbf_svm": "a support vector machine with a curved boundary",
}


def glossary(study: StudyTables) -> dict[str, str]:
    scores = study.tables["scores"]
    names = [part for name in scores["features"] for part in name.split("+")] + list(scores["model"])
    names += list(scores["selector"]) if set(scores["selector"]) != {"all"} else []
    families = {name: name if name in _NAMES else catalog.split_name(name)[0] for name in names}
    return {
        family if family in _NAMES else name: _NAMES.get(family, "defined in the config")
        for name, family in families.items()
    }
