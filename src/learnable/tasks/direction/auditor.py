"""Examines outside scores one series at a time."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from learnable.config.sections import Statistics
from learnable.core.errors import Option, UserError
from learnable.core.panel import Panel
from learnable.core.samples import Samples
from learnable.core.tables import StudyTables
from learnable.core.variants import ALL_DATES, signal_variant
from learnable.data.cleaning import clean_prices
from learnable.data.frames import Loaded
from learnable.models.signals import follow_signal
from learnable.splits.series import all_dates
from learnable.tasks.auditor import Audited, Auditor, OutsideScores, Terms
from learnable.tasks.direction.examination import DirectionExamination
from learnable.tasks.direction.labels import Question
from learnable.tasks.direction.samples import make_samples, series_panel
from learnable.tasks.direction.settings import Backtest, Label
from learnable.tasks.direction.task import DirectionTask
from learnable.tasks.examination import Predictions

if TYPE_CHECKING:
    from learnable.report.figures.gallery import Drawing


class DirectionAuditor(Auditor):
    task = "direction"
    across_tickers = False
    judged = "each series is judged alone"
    reading = "higher means up, and above its own mean so far calls a rise"

    def clean(self, prices: pd.DataFrame) -> Loaded:
        return clean_prices(prices)

    def panel(self, prices: pd.DataFrame, fields: Sequence[str] = ()) -> Panel:
        return series_panel(prices)

    def examine(self, scores: OutsideScores, terms: Terms) -> Audited:
        rules = terms.rules
        of_a_ranking = {"members": terms.members, "neutral_to": rules.neutral_to, "groups": rules.groups}
        for name, given in (of_a_ranking | {"factors": rules.factors} | rules.book.chosen()).items():
            if given:
                advice = ("Leave that out, or set ", Option("task", "ranking"), ".")
                raise UserError(f"of forecasts, only a ranking has {name}.", *advice, setting=name)
        # A series trades at the next open, which is a delay of one day. Any more is a wait before the order.
        wait = max(terms.delay - 1, 0)
        times = scores.panel.times
        last_day = None if wait else times[scores.rows.max()].date()
        question = Question(Label(horizon=terms.horizon, k=0), times[scores.rows.min()].date(), last_day)
        samples = make_samples(scores.panel, question)
        folds = all_dates(samples.table)
        labels = samples.table["label"].to_numpy()
        sources = _score_of_each_sample(scores, samples, wait)
        fits = {}
        for name, column in scores.values.items():
            # The place after the last score stands for none.
            values = np.append(column.to_numpy(float), np.nan)[sources]
            values[np.isinf(values)] = np.nan
            fits[signal_variant(str(name))] = follow_signal(values, labels, folds, has_classes=True)
        backtest = Backtest(cost_bps=terms.cost_bps, fill="next_open" if terms.delay else "close")
        predictions = Predictions(samples, {ALL_DATES: folds}, fits)
        examination = DirectionExamination(predictions, question, backtest, Statistics(), terms.seed, terms.leading)
        return Audited(examination, samples.notes, partial(pd.DataFrame, samples.table), partial(dict, fits))

    def drawings(self, study: StudyTables) -> list[Drawing]:
        return DirectionTask.drawings(study)


def _score_of_each_sample(scores: OutsideScores, samples: Samples, wait: int) -> np.ndarray:
    """Returns the position of the score that was given `wait` bars before each sample, or -1."""
    present = scores.panel.present
    bar_numbers = present.cumsum(axis=0) - 1
    # By a series' own bars, since each has its own calendar.
    positions = np.full((len(present) + wait, present.shape[1]), -1)
    positions[bar_numbers[scores.rows, scores.columns] + wait, scores.columns] = np.arange(len(scores.rows))
    return positions[bar_numbers[samples.rows, samples.columns], samples.columns]
