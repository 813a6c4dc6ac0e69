"""The stages of a charts study."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar

from learnable.config.study import READING
from learnable.tasks.charts.settings import Charts
from learnable.tasks.task import Cost, Needs, Task

if TYPE_CHECKING:
    import pandas as pd

    from learnable.config.sections import Statistics
    from learnable.core.panel import Panel
    from learnable.core.samples import Samples
    from learnable.core.tables import StudyTables
    from learnable.data.frames import Loaded
    from learnable.data.yahoo.download import Download
    from learnable.data.yahoo.stored import Downloaded
    from learnable.features.specs import ComputeFeatures, FeatureSet
    from learnable.models.prepare import Prepared
    from learnable.models.specs import Selection
    from learnable.report.figures.gallery import Drawing
    from learnable.splits.folds import Fold
    from learnable.tasks.examination import Examination, Predictions
    from learnable.tasks.finished import Finished

_CLASSES = ("labels", "label", "universe", *(key for key in READING if key != "prices"))


class ChartsTask(Task[Charts]):
    settings = Charts
    needs = Needs(
        download=(*_CLASSES, "prices"),
        prices=(*_CLASSES, "prices", "windows.history", "windows.length", "end"),
        samples=(*_CLASSES, "windows"),
        own_features=("windows.length",),
        prepare=(),
        score=("windows", "sweep", "seed"),
    )
    costs: ClassVar[Mapping[str, Cost]] = {
        "folds": Cost(200, 15, 1),
        "features": Cost(300, 40, 5),
        "fit": Cost(300, 50, 15),
        "minirocket": Cost(400, 200, 30),
        "tries": Cost(400, 60, 3),
        "score": Cost(400, 60, 3),
    }
    own_files = ("sweep",)

    @staticmethod
    def feature_sets() -> dict[str, str]:
        from learnable.tasks.charts.feature_sets import MEANINGS

        return MEANINGS

    def built_in_features(self, name: str) -> ComputeFeatures:
        from learnable.tasks.charts.feature_sets import built_in_features

        return built_in_features(name, self.study.windows.length)

    def download(self, download: Download, max_unknown: float) -> list[str]:
        from learnable.tasks.charts.classes import download_classes

        return download_classes(download, max_unknown, self.study)

    def prices(self, downloaded: Downloaded | None) -> Loaded:
        from learnable.tasks.charts.prices import calendar_prices

        return calendar_prices(downloaded, self.study)

    @staticmethod
    def panel(prices: pd.DataFrame) -> Panel:
        from learnable.data.panels import to_panel

        return to_panel(prices, only=["adj_close"])

    def samples(self, panel: Panel, downloaded: Downloaded | None) -> Samples:
        from learnable.tasks.charts.samples import study_samples

        return study_samples(panel, downloaded, self.study)

    def own_features(self, spec: FeatureSet, samples: Samples) -> pd.DataFrame:
        from learnable.tasks.charts.own_features import own_features

        return own_features(spec, samples, self.study.windows.length)

    def prepare(self, features: pd.DataFrame, samples: pd.DataFrame, fold: Fold, spec: Selection) -> Prepared:
        from learnable.tasks.charts.fitting import prepare_fold

        return prepare_fold(features, samples, fold, spec)

    def examine(self, predictions: Predictions, statistics: Statistics) -> Examination:
        from learnable.tasks.charts.examination import ChartsExamination

        return ChartsExamination(predictions, self.study, statistics)

    @staticmethod
    def drawings(study: StudyTables) -> list[Drawing]:
        from learnable.tasks.charts.figures import drawings

        return drawings(study)

    def forecast(self, finished: Finished, prices: pd.DataFrame) -> pd.DataFrame:
        from learnable.tasks.charts.forecast import forecast

        return forecast(finished, prices, self.study)
