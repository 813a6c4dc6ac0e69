"""What a task provides. Its functions are named as text, so that planning a run imports none of them.

Its folder also holds start.yaml, the study that `learnable init` writes.
"""

from collections.abc import Collection, Mapping
from typing import Any, Literal, NamedTuple

from learnable.config.study import READING, Study
from learnable.models import CLASSIFIERS
from learnable.registry import Entry
from learnable.usercode.loading import Code


class Step(NamedTuple):
    target: str
    # The function's `study` has only these settings, so no other can change its result.
    keys: tuple[str, ...] = ()

    def bind(self, study: Study, **args: Any) -> Code:
        return Code(self.target, args | ({"study": study.only(self.keys)} if self.keys else {}))


class Cost(NamedTuple):
    """Of one job, by the study's `size`."""

    base_mb: float
    mb_a_unit: float
    seconds_a_unit: float


class Task(NamedTuple):
    settings: type[Study]
    feature_sets: Mapping[str, Entry]
    # (prices, receipt) -> Samples
    samples: Step
    # (feature set, samples, history) -> a frame with a row for each sample
    features: Step
    # (features, samples, fold, selection) -> Prepared
    prepare: Step
    # (evidence, statistics) -> StudyTables
    tables: Step
    # (study tables) -> a list of drawings
    figures: str
    # (finished study, prices) -> the table that `learnable predict` prints
    forecast: str
    # By rule, or by model for its fits.
    costs: Mapping[str, Cost]
    # (receipt) -> Loaded, cleaned
    prices: Step = Step("learnable.data.sources:clean_source", READING)
    # (download, share that may be unknown) -> the tickers fetched
    download: Step = Step("learnable.data.sources:download_listed", ("tickers",))
    # (prepared, fitting) -> (predictions, FoldFit), and the built-in models that it takes
    learn: str = "learnable.models.tuning:tune_and_fit"
    models: Collection[str] = CLASSIFIERS
    estimators: Literal["classifier", "regressor"] = "classifier"
    # Among how many jobs the folds of one fit are shared out, to run side by side.
    shards: int = 1
    # (features, samples, fold, selection) -> a signal's predictions
    signal: str = "learnable.models.signals:classes_of_signal"
    # Whether all models use the same prepared folds, which are then a job of their own.
    shares_selection: bool = False
    # Whether each ticker gets a verdict of its own.
    each_series: bool = False
