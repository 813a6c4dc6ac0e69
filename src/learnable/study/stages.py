"""The stages of a study, up to its fits. The workflow runs each as a job, and `in_process.py` runs them in turn.

source -> prices -> samples -> features -+-> prepare -> fit -> score (scoring.py)
                          \\--> folds ----/
"""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from learnable.config.sections import Yahoo
from learnable.core.samples import Samples
from learnable.data.frames import Loaded, quality_table
from learnable.data.yahoo.stored import Downloaded
from learnable.models.fits import Fit
from learnable.models.specs import Fitting
from learnable.splits.folds import Fold
from learnable.study.moves import weekly_moves
from learnable.study.specs import Downloading, Featuring, Following, Preparing, Splitting
from learnable.tasks.task import AnyTask

if TYPE_CHECKING:
    from learnable.models.prepare import Prepared

_PREDICTIONS = {"sample": "int64", "fold": "int64", "label": "int64", "score": "float64", "predicted": "int64"}


class Sampled(NamedTuple):
    samples: Samples
    # What was dropped or flagged.
    quality: pd.DataFrame
    # What tells this data from other data, in the record of tries.
    moves: dict[str, pd.Series]


def download(spec: Downloading, pace: Yahoo) -> Downloaded:
    """Fills the study's Yahoo snapshot, and returns what it now holds for the study."""
    from learnable.data.yahoo.download import fill_snapshot

    return fill_snapshot(pace, spec.folder, spec.task.download)


def prices(task: AnyTask, downloaded: Downloaded | None) -> Loaded:
    """Returns the study's prices, cleaned."""
    return task.prices(downloaded)


def samples(task: AnyTask, prices: Loaded, downloaded: Downloaded | None) -> Sampled:
    """Returns the labelled samples, in their panel."""
    made = task.samples(task.panel(prices.frame), downloaded)
    quality = quality_table([*prices.notes, *made.notes], made.ticker_classes)
    return Sampled(made, quality, weekly_moves(prices.frame, task.each_series))


def features(spec: Featuring, samples: Samples) -> pd.DataFrame:
    """Returns one feature set, with a row for each sample."""
    return spec.compute(samples)


def folds(spec: Splitting, samples: pd.DataFrame) -> list[Fold]:
    """Returns one protocol's folds."""
    return spec.split(samples)


def prepare(spec: Preparing, parts: list[pd.DataFrame], samples: pd.DataFrame, folds: list[Fold]) -> Iterator[Prepared]:
    """Yields each fold in turn, screened, scaled and selected. `parts` has a frame for each feature set."""
    table = parts[0]
    if len(parts) > 1:
        named = [part.add_prefix(f"{name}: ") for name, part in zip(spec.selection.parts, parts, strict=True)]
        table = pd.concat(named, axis=1)
    return (spec.task.prepare(table, samples, fold, spec.selection) for fold in folds)


def fit(spec: Fitting, folds: Iterable[Prepared], first: int = 0, step: int = 1) -> Fit:
    """Returns a model's predictions for these folds. A shard has every `step`th fold from `first`."""
    from learnable.models.tuning import tune_and_fit

    frames = []
    accounts = []
    for number, prepared in zip(count(first, step), folds):
        predictions, account = tune_and_fit(prepared, spec)
        predictions.insert(1, "fold", number)
        frames.append(predictions)
        accounts.append(account)
    if not frames:
        return Fit(pd.DataFrame(columns=list(_PREDICTIONS)).astype(_PREDICTIONS), [])
    return Fit(pd.concat(frames, ignore_index=True), accounts)


def gather(shards: list[Fit]) -> Fit:
    """Returns the shards of one fit, put together in the order of their folds."""
    predictions = pd.concat([shard.predictions for shard in shards if shard.folds])
    fold_count = sum(len(shard.folds) for shard in shards)
    accounts = [shards[number % len(shards)].folds[number // len(shards)] for number in range(fold_count)]
    return Fit(predictions.sort_values("fold", kind="stable", ignore_index=True), accounts)


def follow(spec: Following, features: pd.DataFrame, samples: pd.DataFrame, folds: list[Fold]) -> Fit:
    """Returns a signal's values as the predictions of these folds. Of several columns, each is a signal."""
    from learnable.models.signals import follow_columns, follow_signal

    labels = samples["label"].to_numpy()
    if features.shape[1] > 1:
        return follow_columns(features, labels, folds)
    return follow_signal(features.iloc[:, 0].to_numpy(), labels, folds, spec.has_classes)
