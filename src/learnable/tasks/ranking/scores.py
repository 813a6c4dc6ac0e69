"""Gets a study's scores ready to be tested: by date and ticker, with the dates and books that they share."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pandas as pd

from learnable.config.sections import Statistics
from learnable.core.samples import Samples
from learnable.core.variants import Variant, signal_variant
from learnable.models.fits import Fit
from learnable.portfolio.fills import closing_fills
from learnable.portfolio.returns import Holdings
from learnable.splits.folds import Fold
from learnable.stats.dependence import Bootstrap
from learnable.tasks.common.book_rules import BookRules, read_book_rules
from learnable.tasks.examination import Signal
from learnable.tasks.ranking.books import Books
from learnable.tasks.ranking.neutral import Traits
from learnable.tasks.ranking.outcomes import Measures, Scored, measure
from learnable.tasks.ranking.settings import Ranking
from learnable.tasks.ranking.steps import Steps
from learnable.tasks.ranking.tested_dates import TestedDates, placed


def rules_of(study: Ranking, tickers: pd.Index) -> BookRules:
    """Returns how the study's scores become a portfolio."""
    return read_book_rules(study.backtest, study.neutral_to, study.groups, study.factors, study, tickers)


class StudyScores:
    """Holds the dates, books and steps of each protocol. `traits` has each sample's value of the signals they need."""

    def __init__(
        self,
        samples: Samples,
        folds: Mapping[str, list[Fold]],
        traits: Mapping[str, np.ndarray],
        study: Ranking,
        statistics: Statistics,
    ) -> None:
        self._samples = samples
        self._folds = folds
        self._cells = (samples.rows, samples.columns)
        holdings = Holdings.of(samples.panel)
        bootstrap = Bootstrap(statistics.block_days, statistics.resamples, study.seed)
        fills = closing_fills(holdings)
        rules = rules_of(study, samples.panel.tickers)
        self._shared: dict[str, tuple[TestedDates, Books, Steps]] = {}
        for protocol, own_folds in folds.items():
            rows = np.unique(np.concatenate([pd.unique(samples.rows[fold.test]) for fold in own_folds]))
            dates = TestedDates(holdings, rows, study.label, study.backtest.quantiles, bootstrap, statistics.confidence)
            signals = {name: partial(self._placed, values, rows) for name, values in traits.items()}
            books = Books(dates, fills, study.backtest.cost_bps, rules, Traits(holdings, rows, rules, signals))
            self._shared[protocol] = (dates, books, Steps(dates, books))

    def _placed(self, values: np.ndarray, dates: np.ndarray, samples: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Returns the values of these samples as (dates, tickers). `dates` are rows of the panel."""
        rows, columns = self._cells
        return placed(values, rows[samples], columns[samples], dates, self._samples.panel)

    def _scored(self, variant: Variant, raw_scores: Callable[[np.ndarray], np.ndarray]) -> Scored:
        dates, books, steps = self._shared[variant.protocol]
        scores = partial(books.prepared, partial(raw_scores, dates.rows))
        return Scored(
            variant, dates, books, steps, scores, sum(len(fold.test) for fold in self._folds[variant.protocol])
        )

    def of_fit(self, variant: Variant, fit: Fit) -> Scored:
        """Returns the scores of a model, or of a signal that is listed by itself."""
        made = fit.predictions
        scored = self._scored(
            variant, partial(self._placed, made["score"].to_numpy(), samples=made["sample"].to_numpy())
        )
        test_starts = [self._samples.table["end"].iloc[fold.test[0]] for fold in self._folds[variant.protocol]]
        return scored._replace(folds=fit.folds, test_starts=test_starts)

    def of_signal(self, variant: Variant, signal: Signal) -> Scored:
        """Returns the scores of one signal among many."""
        assert signal.measures is None or isinstance(signal.measures, Measures)
        scored = self._scored(variant, lambda dates: self._placed(signal.values(), dates))
        return scored._replace(is_one_of_many=True, measures=signal.measures)

    def measures(self, values: np.ndarray) -> dict[str, Measures]:
        """Returns what is measured of a signal under each protocol, from its value for each sample."""
        signal = Signal(lambda: values)
        return {name: measure(self.of_signal(signal_variant("", name), signal)) for name in self._shared}
