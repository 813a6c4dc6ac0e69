"""The stages of a direction study."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from learnable.config.study import READING
from learnable.tasks.direction.settings import Direction
from learnable.tasks.task import Cost, Needs, Task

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
    from learnable.models.specs import Selection
    from learnable.report.figures.gallery import Drawing
    from learnable.splits.folds import Fold
    from learnable.tasks.examination import Examination, Measurer, Predictions
    from learnable.tasks.finished import Finished

_TUNING = ("splits.cv_splits", "splits.gap")


class DirectionTask(Task[Direction]):
    settings = Direction
    needs = Needs(
        download=("tickers",),
        prices=READING,
        samples=("label", "start", "end", "extra", "technical", "fits_models", "splits.test_share", *_TUNING),
        own_features=(),
        prepare=("screening", *_TUNING),
        score=("label", "start", "end", "backtest", "seed"),
        formulas=(),
    )
    costs: ClassVar[Mapping[str, Cost]] = {
        "select": Cost(300, 5, 120),
        "search": Cost(500, 30, 5),
        "fit": Cost(800, 2, 600),
        "placebo": Cost(800, 20, 120),
        "tries": Cost(400, 60, 5),
        "score": Cost(400, 60, 5),
    }
    shares_selection = True
    each_series = True

    @staticmethod
    def feature_sets() -> dict[str, str]:
        from learnable.tasks.direction.feature_sets import MEANINGS

        return MEANINGS

    def built_in_features(self, name: str) -> ComputeFeatures:
        from learnable.tasks.direction.feature_sets import built_in_features

        return built_in_features(name, self.study)

    def download(self, download: Download, max_unknown: float) -> list[str]:
        # Each series was asked for by name, so none may be unknown.
        download.prices(self.study.tickers, 0)
        return self.study.tickers

    def prices(self, downloaded: Downloaded | None) -> Loaded:
        from learnable.data.cleaning import clean_prices
        from learnable.data.frames import Loaded
        from learnable.data.sources import read_source

        prices, notes = read_source(self.study, downloaded)
        prices, faults = clean_prices(prices)
        return Loaded(prices, notes + faults)

    @staticmethod
    def panel(prices: pd.DataFrame) -> Panel:
        from learnable.tasks.direction.samples import series_panel

        return series_panel(prices)

    def samples(self, panel: Panel, downloaded: Downloaded | None) -> Samples:
        from learnable.tasks.direction.samples import study_samples

        return study_samples(panel, self.study)

    def own_features(self, spec: FeatureSet, samples: Samples) -> pd.DataFrame:
        from learnable.tasks.direction.own_features import own_features

        return own_features(spec, samples)

    def calculator(self, samples: Samples) -> Calculator:
        from learnable.tasks.direction.formulas import calculator

        return calculator(samples)

    def formula_features(self, formulas: Sequence[Formula], samples: Samples) -> pd.DataFrame:
        from learnable.tasks.direction.formulas import formula_features

        return formula_features(formulas, samples)

    def require_size(self, samples: Samples, columns: int) -> None:
        from learnable.tasks.direction.formulas import require_size

        require_size(samples, columns)

    def measurer(self, samples: Samples, folds: Mapping[str, list[Fold]], traits: Mapping[str, np.ndarray]) -> Measurer:
        from learnable.tasks.direction.calls import calls_of_signal

        return partial(calls_of_signal, samples.columns, folds)

    def prepare(self, features: pd.DataFrame, samples: pd.DataFrame, fold: Fold, spec: Selection) -> Prepared:
        from learnable.tasks.direction.fitting import prepare_fold

        return prepare_fold(features, samples, fold, spec, self.study)

    def has_placebo(self) -> bool:
        return self.study.label.kind != "return"

    def placebo_samples(self, real: Samples, rng: np.random.Generator) -> Samples:
        from learnable.tasks.direction.samples import placebo_samples

        return placebo_samples(real, self.study, rng)

    def examine(self, predictions: Predictions, statistics: Statistics) -> Examination:
        from learnable.tasks.direction.examination import DirectionExamination
        from learnable.tasks.direction.labels import Question

        question = Question(self.study.label, self.study.start, self.study.end)
        return DirectionExamination(predictions, question, self.study.backtest, statistics, self.study.seed)

    @staticmethod
    def drawings(study: StudyTables) -> list[Drawing]:
        from learnable.tasks.direction.figures import drawings

        return drawings(study)

    def forecast(self, finished: Finished, prices: pd.DataFrame) -> pd.DataFrame:
        from learnable.tasks.direction.forecast import forecast

        return forecast(finished, prices, self.study)
