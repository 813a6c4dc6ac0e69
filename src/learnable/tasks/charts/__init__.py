"""Windows of many tickers' prices, each labelled with its ticker's class."""

from learnable.config.study import READING
from learnable.registry import Entry
from learnable.tasks.charts.settings import Charts
from learnable.tasks.task import Cost, Step, Task

_HERE, _FEATURES = "learnable.tasks.charts.", "learnable.features."
_CLASSES = (
    "labels",
    "label",
    "universe",
    "tickers",
    "columns",
    "date_order",
    "decimal",
    "timezone",
    "encoding",
    "seed",
)

FEATURE_SETS = {
    name: Entry(_FEATURES + target, meaning)
    for name, target, meaning in [
        ("modulus_K", "dft:modulus", "the sizes of the first K terms of the chart's Fourier transform (DFT)"),
        ("complex_K", "dft:complex_parts", "the first K DFT terms, real and imaginary: the waves and their timing"),
        ("raw", "dft:raw", "the scaled prices themselves; the benchmark for the DFT"),
        ("volatility", "baselines:volatility", "the standard deviation of the window's daily log returns"),
        ("price_level", "baselines:price_level", "the window's last price"),
        ("distinct_prices", "baselines:distinct_prices", "how many different prices it holds; cheap shares hold fewer"),
        ("return_stats", "returns:return_stats", "volatility, moments and ties to other stocks, as percentiles"),
        ("log_returns", "returns:log_returns", "the window's daily log returns"),
        ("returns_modulus_K", "returns:returns_modulus", "the sizes of the first K DFT terms of the log returns"),
        ("returns_complex_K", "returns:returns_complex", "the first K DFT terms of the log returns"),
    ]
}

TASK = Task(
    settings=Charts,
    feature_sets=FEATURE_SETS,
    download=Step(_HERE + "classes:download_classes", (*_CLASSES, "prices")),
    prices=Step(_HERE + "samples:calendar_prices", (*READING, *_CLASSES, "windows.history", "windows.length", "end")),
    samples=Step(_HERE + "samples:study_samples", (*_CLASSES, "windows")),
    features=Step(_HERE + "fitting:compute_features"),
    prepare=Step(_HERE + "fitting:prepare_fold"),
    tables=Step(_HERE + "tables:chart_tables", ("windows", "sweep", "seed")),
    figures=_HERE + "figures:drawings",
    forecast=_HERE + "forecast:forecast",
    costs={
        "folds": Cost(200, 15, 1),
        "features": Cost(300, 40, 5),
        "fit": Cost(300, 50, 15),
        "minirocket": Cost(400, 200, 30),
        "score": Cost(400, 60, 3),
    },
)
