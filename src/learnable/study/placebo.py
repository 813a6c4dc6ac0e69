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
from learnable.splits.folds import Fold
from learnable.study import stages
from learnable.study.specs import Following, PlaceboTest, Shuffling

SHUFFLES = 5
_COLUMNS = {"shuffle": "int64", "ticker": "str", "label": "int64", "predicted": "int64"}


def shuffles(spec: Shuffling, samples: Samples) -> Iterator[Samples]:
    """Yields the study's samples, made anew from shuffled bars. A shuffle that gives no usable label is left out."""
    for number in range(SHUFFLES):
        try:
            yield spec.task.placebo_samples(samples, np.random.default_rng([spec.seed, number]))
        except UserError:
            continue


def placebo(spec: PlaceboTest, real: Samples, fit: Fit, shuffled: Sequence[Samples]) -> pd.DataFrame:
    """Returns one variant's test rows in every shuffle that it can be fitted on."""
    first_samples = fit.predictions.groupby("fold")["sample"].first()
    accounts: dict[str, list[FoldFit]] = {}
    for number, ticker in zip(first_samples.index, real.table["ticker"].iloc[first_samples], strict=True):
        accounts.setdefault(ticker, []).append(fit.folds[number])
    frames = [pd.DataFrame(columns=list(_COLUMNS)).astype(_COLUMNS)]
    for number, samples in enumerate(shuffled):
        try:
            made = _predictions(spec, samples, accounts)
        except UserError:
            continue
        frames += [one.assign(shuffle=number).join(samples.table["ticker"], on="sample") for one in made]
    return pd.concat([frame[list(_COLUMNS)] for frame in frames], ignore_index=True)


def _predictions(spec: PlaceboTest, samples: Samples, accounts: dict[str, list[FoldFit]]) -> list[pd.DataFrame]:
    """Returns the predictions of one shuffle. `accounts` has the real fits of each series, in order."""
    parts = [stages.features(featuring, samples) for featuring in spec.features]
    folds = stages.folds(spec.splitting, samples.table)
    if isinstance(spec.predicting, Following):
        return [stages.follow(spec.predicting, parts[0], samples.table, folds).predictions]

    from learnable.models.tuning import fit_at

    preparing, fitting = spec.predicting
    made = []
    for fold, account in _with_accounts(folds, samples.table["ticker"], accounts):
        as_chosen = preparing._replace(selection=preparing.selection._replace(screened=tuple(account.screened)))
        (prepared,) = stages.prepare(as_chosen, parts, samples.table, [fold])
        made.append(fit_at(prepared, fitting, account.best))
    return made


def _with_accounts(
    folds: list[Fold], tickers: pd.Series, accounts: dict[str, list[FoldFit]]
) -> Iterator[tuple[Fold, FoldFit]]:
    """Yields each fold with the real fit that stands in the same place among its series' folds."""
    by_ticker: dict[str, list[Fold]] = {}
    for fold in folds:
        by_ticker.setdefault(tickers.iat[fold.test[0]], []).append(fold)
    for ticker, own in by_ticker.items():
        yield from zip(own, accounts.get(ticker, []), strict=False)
