"""The stages of a ranking study."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

from learnable.config.study import READING, SPELLING
from learnable.tasks.ranking.settings import Ranking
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

_UNIVERSE = ("universe", "tickers", "date_order", "timezone", "encoding")


class RankingTask(Task[Ranking]):
    settings = Ranking
    needs = Needs(
        download=_UNIVERSE,
        prices=READING,
        samples=(*_UNIVERSE, "label", "every", "dates", "start", "end", "extra"),
        own_features=(),
        prepare=(),
        score=("label", "backtest", "seed", "groups", "neutral_to", "factors", *SPELLING),
        formulas=(*_UNIVERSE, "groups", *SPELLING),
    )
    costs: ClassVar[Mapping[str, Cost]] = {
        "folds": Cost(300, 400, 5),
        "features": Cost(500, 1800, 30),
        "search": Cost(700, 600, 60),
        "refit": Cost(400, 2200, 300),
        "fit": Cost(400, 300, 5),
        "tries": Cost(600, 600, 20),
        "score": Cost(600, 600, 20),
    }
    kind = "regressor"
    shards = 4

    @staticmethod
    def feature_sets() -> dict[str, str]:
        from learnable.tasks.ranking.feature_sets import MEANINGS

        return MEANINGS

    def built_in_features(self, name: str) -> ComputeFeatures:
        from learnable.tasks.ranking.feature_sets import built_in_features

        return built_in_features(name)

    def download(self, download: Download, max_unknown: float) -> list[str]:
        from learnable.tasks.ranking.universe import download_members

        return download_members(download, max_unknown, self.study)

    def prices(self, downloaded: Downloaded | None) -> Loaded:
        from learnable.tasks.ranking.prices import study_prices

        return study_prices(downloaded, self.study)

    @staticmethod
    def panel(prices: pd.DataFrame) -> Panel:
        from learnable.tasks.ranking.prices import ranking_panel

        return ranking_panel(prices)

    def samples(self, panel: Panel, downloaded: Downloaded | None) -> Samples:
        from learnable.tasks.ranking.samples import study_samples

        return study_samples(panel, self.study)

    def own_features(self, spec: FeatureSet, samples: Samples) -> pd.DataFrame:
        from learnable.tasks.ranking.own_features import own_features

        return own_features(spec, samples)

    def calculator(self, samples: Samples) -> Calculator:
        from learnable.tasks.ranking.formulas import calculator

        return calculator(samples, self.study)

    def formula_features(self, formulas: Sequence[Formula], samples: Samples) -> pd.DataFrame:
        from learnable.tasks.ranking.formulas import formula_features

        return formula_features(formulas, samples, self.study)

    def require_size(self, samples: Samples, columns: int) -> None:
        from learnable.tasks.ranking.features import require_size

        require_size(samples, columns)

    def measurer(self, samples: Samples, folds: Mapping[str, list[Fold]], traits: Mapping[str, np.ndarray]) -> Measurer:
        from learnable.config.sections import Statistics
        from learnable.tasks.ranking.scores import StudyScores

        # Nothing is tested yet, so the statistics' settings do not matter.
        return StudyScores(samples, folds, traits, self.study, Statistics()).measures

    def prepare(self, features: pd.DataFrame, samples: pd.DataFrame, fold: Fold, spec: Selection) -> Prepared:
        from learnable.tasks.ranking.fitting import prepare_fold

        return prepare_fold(features, samples, fold, spec)

    def examine(self, predictions: Predictions, statistics: Statistics) -> Examination:
        from learnable.tasks.ranking.examination import examine_predictions

        return examine_predictions(predictions, self.study, statistics)

    @staticmethod
    def drawings(study: StudyTables) -> list[Drawing]:
        from learnable.tasks.ranking.figures import drawings

        return drawings(study)

    def forecast(self, finished: Finished, prices: pd.DataFrame) -> pd.DataFrame:
        from learnable.tasks.ranking.forecast import forecast

        return forecast(finished, prices, self.study)
