"""The placebo: the same idea, label included, on the same bars in shuffled order.

Nothing can be predicted there, so its score is the true chance level of a label that is partly known in advance.
It is cheap, since each fit reuses the columns and the parameters that the real one chose.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.core.samples import Samples
from learnable.models.fits import Fit, FoldFit
from learnable.models.signals import signal_columns
from learnable.splits.folds import Fold
from learnable.stats.ranks import balanced_accuracy, has_both_classes
from learnable.study import stages
from learnable.study.specs import Following, PlaceboTest, Shuffling

SHUFFLES = 5
_COLUMNS = {"shuffle": "int64", "ticker": "str", "score": "float64"}


def shuffles(spec: Shuffling, samples: Samples) -> Iterator[Samples]:
    """Yields the study's samples, made anew from shuffled bars. A shuffle that gives no usable label is left out."""
    for number in range(SHUFFLES):
        try:
            yield spec.task.placebo_samples(samples, np.random.default_rng([spec.seed, number]))
        except UserError:
            continue


def placebo(spec: PlaceboTest, real: Samples, fit: Fit, shuffled: Sequence[Samples]) -> pd.DataFrame:
    """Returns one variant's `score` for each `ticker`, in every `shuffle` that it can be fitted on.

    For a feature set whose columns are each a signal, `column` says which one it is of. Else that is empty.
    """
    first_samples = fit.predictions.groupby("fold")["sample"].first()
    accounts: dict[str, list[FoldFit]] = {}
    for number, ticker in zip(first_samples.index, real.table["ticker"].iloc[first_samples], strict=True):
        accounts.setdefault(ticker, []).append(fit.folds[number])
    rows: dict[str, list[tuple[int, str, float]]] = {"": []}
    for number, samples in enumerate(shuffled):
        try:
            by_column = _scores(spec, samples, accounts)
        except UserError:
            continue
        for column, scores in by_column.items():
            rows.setdefault(column, []).extend((number, *pair) for pair in scores.items())
    return pd.concat([together(own).assign(column=column) for column, own in rows.items()], ignore_index=True)


def together(rows: list[tuple[int, str, float]]) -> pd.DataFrame:
    """Returns the table of a placebo, from rows of its shuffle, ticker and score."""
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)


def scores_of_signal(values: np.ndarray, samples: Samples, folds: list[Fold]) -> dict[str, float]:
    """Returns the balanced accuracy of a signal's calls, by ticker."""
    made = signal_columns(values, folds, has_classes=True)
    return _by_ticker(made["sample"], made["predicted"], samples)


def _by_ticker(tested: np.ndarray, predicted: np.ndarray, samples: Samples) -> dict[str, float]:
    labels = samples.table["label"].to_numpy()[tested]
    columns = samples.columns[tested]
    scores = {}
    for column in pd.unique(columns):
        own = columns == column
        if has_both_classes(labels[own]):
            scores[samples.panel.tickers[column]] = balanced_accuracy(labels[own], predicted[own])
    return scores


def _scores(spec: PlaceboTest, samples: Samples, accounts: dict[str, list[FoldFit]]) -> dict[str, dict[str, float]]:
    """Returns the scores of one shuffle, by column and ticker. `accounts` has each series' real fits, in order."""
    parts = [stages.features(featuring, samples) for featuring in spec.features]
    folds = stages.folds(spec.splitting, samples.table)
    if isinstance(spec.predicting, Following):
        columns = parts[0] if parts[0].shape[1] > 1 else parts[0].set_axis([""], axis=1)
        return {name: scores_of_signal(values.to_numpy(), samples, folds) for name, values in columns.items()}

    from learnable.models.tuning import fit_at

    preparing, fitting = spec.predicting
    made = []
    for fold, account in _with_accounts(folds, samples.table["ticker"], accounts):
        as_chosen = preparing._replace(selection=preparing.selection._replace(screened=tuple(account.screened)))
        (prepared,) = stages.prepare(as_chosen, parts, samples.table, [fold])
        made.append(fit_at(prepared, fitting, account.best))
    if not made:
        return {}
    tested = pd.concat(made)
    return {"": _by_ticker(tested["sample"].to_numpy(), tested["predicted"].to_numpy(), samples)}


def _with_accounts(
    folds: list[Fold], tickers: pd.Series, accounts: dict[str, list[FoldFit]]
) -> Iterator[tuple[Fold, FoldFit]]:
    """Yields each fold with the real fit that stands in the same place among its series' folds."""
    by_ticker: dict[str, list[Fold]] = {}
    for fold in folds:
        by_ticker.setdefault(tickers.iat[fold.test[0]], []).append(fold)
    for ticker, own in by_ticker.items():
        yield from zip(own, accounts.get(ticker, []), strict=False)
