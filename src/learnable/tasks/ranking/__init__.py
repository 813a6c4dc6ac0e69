"""Which stocks will beat which: many tickers on each date, labelled by their returns."""

from learnable.config.study import READING
from learnable.features import SIGNALS
from learnable.models import REGRESSORS
from learnable.registry import Entry
from learnable.tasks.ranking.settings import Ranking
from learnable.tasks.task import Cost, Step, Task

_HERE = "learnable.tasks.ranking."
_UNIVERSE = ("universe", "tickers", "date_order", "timezone", "encoding")

TASK = Task(
    settings=Ranking,
    feature_sets={
        "alpha158": Entry(
            "learnable.features.alpha158:alpha158",
            "qlib's Alpha158: the day's candle, and rolling statistics of price and volume over 5 to 60 days",
        ),
        **SIGNALS,
    },
    download=Step(_HERE + "universe:download_members", _UNIVERSE),
    prices=Step(_HERE + "samples:calendar_prices", READING),
    samples=Step(_HERE + "samples:make_samples", (*_UNIVERSE, "label", "every", "dates", "start", "end", "extra")),
    features=Step(_HERE + "features:compute_features"),
    prepare=Step(_HERE + "fitting:prepare_fold"),
    learn=_HERE + "fitting:tune_and_fit",
    models=REGRESSORS,
    estimators="regressor",
    signal="learnable.models.signals:scores_of_signal",
    shards=4,
    tables=Step(_HERE + "tables:ranking_tables", ("label", "backtest", "seed")),
    figures=_HERE + "figures:drawings",
    forecast=_HERE + "forecast:forecast",
    costs={
        "folds": Cost(300, 400, 5),
        "features": Cost(500, 1800, 30),
        "refit": Cost(400, 2200, 300),
        "fit": Cost(400, 300, 5),
        "score": Cost(600, 600, 20),
    },
)
