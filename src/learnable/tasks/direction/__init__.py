"""One sample for each day of each series, labelled by what its price does next."""

from learnable.features import SIGNALS
from learnable.registry import Entry
from learnable.tasks.direction.settings import Direction
from learnable.tasks.task import Cost, Step, Task

_HERE = "learnable.tasks.direction."
_TUNING = ("splits.cv_splits", "splits.gap")

TASK = Task(
    settings=Direction,
    feature_sets={
        "technical": Entry(
            "learnable.features.technical:technical",
            "the day's range, volatility, recent returns and their signs, and trend signals",
        ),
        **SIGNALS,
    },
    samples=Step(
        _HERE + "samples:make_samples", ("label", "start", "end", "extra", "technical", "splits.test_share", *_TUNING)
    ),
    features=Step(_HERE + "fitting:compute_features"),
    prepare=Step(_HERE + "fitting:prepare_fold", ("screening", *_TUNING)),
    shares_selection=True,
    each_series=True,
    tables=Step(_HERE + "tables:direction_tables", ("label", "backtest", "seed")),
    figures=_HERE + "figures:drawings",
    forecast=_HERE + "forecast:forecast",
    costs={"select": Cost(300, 5, 120), "fit": Cost(800, 2, 600), "score": Cost(400, 60, 5)},
)
