"""What a task provides.

Each method imports the code behind it when it is called. So planning a run stays quick, and a job's result depends
only on the modules that it really used. A task's folder also holds start.yaml, which `learnable init` writes.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from learnable.config.study import Study

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from learnable.config.sections import Statistics
    from learnable.core.panel import Panel
    from learnable.core.samples import Samples
    from learnable.core.tables import StudyTables
    from learnable.data.frames import Loaded
    from learnable.data.yahoo.download import Download
    from learnable.data.yahoo.stored import Downloaded
    from learnable.features.formulas.listing import Formula
    from learnable.features.specs import Calculator, ComputeFeatures, FeatureSet
    from learnable.models.prepare import Prepared
    from learnable.models.specs import Kind, Selection
    from learnable.report.figures.gallery import Drawing
    from learnable.splits.folds import Fold
    from learnable.tasks.examination import Examination, Measurer, Predictions
    from learnable.tasks.finished import Finished


class Needs(NamedTuple):
    """The settings that each stage may read. It is given no others, so no other can change its result."""

    download: Sequence[str]
    prices: Sequence[str]
    samples: Sequence[str]
    own_features: Sequence[str]
    prepare: Sequence[str]
    score: Sequence[str]
    # None, if the task takes no formulas.
    formulas: Sequence[str] | None = None


class Cost(NamedTuple):
    """Of one job, by the study's `size`."""

    base_mb: float
    mb_a_unit: float
    seconds_a_unit: float


class Task[SomeStudy: Study](ABC):
    settings: ClassVar[type[Study]]
    needs: ClassVar[Needs]
    # What to ask a cluster for: by rule, or by model for its fits.
    costs: ClassVar[Mapping[str, Cost]]
    # The kind of model that it fits.
    kind: ClassVar[Kind] = "classifier"
    # Among how many jobs the folds of one fit are shared out, to run side by side.
    shards: ClassVar[int] = 1
    # Whether all models use the same prepared folds, which are then a job of their own.
    shares_selection: ClassVar[bool] = False
    # Whether each ticker gets a verdict of its own.
    each_series: ClassVar[bool] = False
    # Tables that only this task has, and that lie in the study's own folder.
    own_files: ClassVar[Sequence[str]] = ()

    def __init__(self, study: SomeStudy) -> None:
        self.study = study

    def only(self, settings: Sequence[str]) -> Self:
        """Returns the task with no other settings than these, as one stage gets it."""
        return type(self)(self.study.only(settings))

    @staticmethod
    @abstractmethod
    def feature_sets() -> dict[str, str]:
        """Returns the names of its built-in feature sets, and what each is."""

    @abstractmethod
    def built_in_features(self, name: str) -> ComputeFeatures:
        """Returns the function of a built-in feature set, or of a table under `extra`."""

    # The stages, in order.

    @abstractmethod
    def download(self, download: Download, max_unknown: float) -> list[str]:
        """Fetches what the study needs from Yahoo, and returns those tickers."""

    @abstractmethod
    def prices(self, downloaded: Downloaded | None) -> Loaded:
        """Returns the study's prices, cleaned."""

    @staticmethod
    @abstractmethod
    def panel(prices: pd.DataFrame) -> Panel:
        """Returns cleaned prices as a panel, and refuses more than the task can take."""

    @abstractmethod
    def samples(self, panel: Panel, downloaded: Downloaded | None) -> Samples:
        """Returns the labelled samples."""

    @abstractmethod
    def own_features(self, spec: FeatureSet, samples: Samples) -> pd.DataFrame:
        """Returns the features that a user's function gives each sample, and refuses one that looks ahead."""

    def calculator(self, samples: Samples) -> Calculator:
        """Returns what computes formulas for the samples."""
        raise NotImplementedError

    def formula_features(self, formulas: Sequence[Formula], samples: Samples) -> pd.DataFrame:
        """Returns formulas as a feature set, with a row for each sample."""
        raise NotImplementedError

    def require_size(self, samples: Samples, columns: int) -> None:
        """Refuses a feature set of so many formulas, if it would not fit in memory."""
        raise NotImplementedError

    def measurer(self, samples: Samples, folds: Mapping[str, list[Fold]], traits: Mapping[str, np.ndarray]) -> Measurer:
        """Returns what measures a signal, so that `examine` can do without its values."""
        raise NotImplementedError

    @abstractmethod
    def prepare(self, features: pd.DataFrame, samples: pd.DataFrame, fold: Fold, spec: Selection) -> Prepared:
        """Returns one fold and its tuning splits, ready for a model."""

    def has_placebo(self) -> bool:
        """Returns whether the label may be partly known in advance, so that chance must be measured."""
        return False

    def placebo_samples(self, real: Samples, rng: np.random.Generator) -> Samples:
        """Returns the samples, made anew from the same bars in shuffled order. It needs the settings of `samples`."""
        raise NotImplementedError

    @abstractmethod
    def examine(self, predictions: Predictions, statistics: Statistics) -> Examination:
        """Returns the predictions set against what happened, ready for the judge."""

    @staticmethod
    @abstractmethod
    def drawings(study: StudyTables) -> list[Drawing]:
        """Returns the figures to draw."""

    @abstractmethod
    def forecast(self, finished: Finished, prices: pd.DataFrame) -> pd.DataFrame:
        """Returns what a finished study's chosen variant predicts from the last of these prices."""


# A task, whichever kind of study it holds.
type AnyTask = Task[Any]
