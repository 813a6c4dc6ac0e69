"""The stage that computes a batch of formulas and measures each as a signal. It keeps the measures, not the values."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.core.progress import progress_bar
from learnable.core.samples import Samples
from learnable.core.threads import side_by_side
from learnable.core.variants import Variant, signal_variant
from learnable.splits.folds import Fold
from learnable.study import stages
from learnable.study.placebo import scores_of_signal, shuffles, together
from learnable.study.specs import Searching

# Formulas times their test dates, in all the series. A verdict takes about a hundred bytes for each.
MOST_DATES = 60_000_000


class Batch(NamedTuple):
    # What the task keeps of each formula, under each protocol.
    measures: dict[Variant, object]
    placebos: dict[Variant, pd.DataFrame]


def search(spec: Searching, samples: Samples, folds: Sequence[list[Fold]], traits: Sequence[pd.DataFrame]) -> Batch:
    """Returns what is measured of each formula. The folds and the traits are in the order of the spec's."""
    by_protocol = dict(zip(spec.protocols, folds, strict=True))
    measure = spec.task.measurer(samples, by_protocol, trait_values(spec.traits, traits))
    measured: list[Mapping[str, object]] = []
    with progress_bar(len(spec.formulas), "Computing the formulas", "formula") as bar:
        for values in spec.task.calculator(samples)(spec.formulas):
            measured += side_by_side(measure, values, values.size)
            bar.update(len(values))
    measures = {
        signal_variant(formula.name, protocol): own
        for formula, by_protocol in zip(spec.formulas, measured, strict=True)
        for protocol, own in by_protocol.items()
    }
    return Batch(measures, _placebos(spec, samples))


def require_size(signals: int, samples: Samples, each_series: bool) -> None:
    """Refuses more signals than could be judged in memory."""
    dates = len(samples.table) if each_series else len(pd.unique(samples.rows))
    if signals * dates > MOST_DATES:
        problem = f"{signals:,} signals on {dates:,} dates pass the limit of {MOST_DATES:,} in all."
        raise UserError(problem, "Use fewer formulas, series or dates.", setting="signals")


def trait_values(names: Sequence[str], traits: Sequence[pd.DataFrame]) -> dict[str, np.ndarray]:
    """Returns each sample's value of the signals that the book is weighted by, or neutral to."""
    for name, trait in zip(names, traits, strict=True):
        if trait.shape[1] > 1:
            problem = f"{name} has {trait.shape[1]:,} columns, and a book can go by a signal of only one."
            raise UserError(problem, "List that one by itself.", setting="signals")
    return {name: trait.iloc[:, 0].to_numpy() for name, trait in zip(names, traits, strict=True)}


def _placebos(spec: Searching, real: Samples) -> dict[Variant, pd.DataFrame]:
    if spec.shuffling is None:
        return {}
    scores: dict[Variant, list[tuple[int, str, float]]] = {
        signal_variant(formula.name, protocol): [] for formula in spec.formulas for protocol in spec.splittings
    }
    for number, samples in enumerate(shuffles(spec.shuffling, real)):
        for variant, own in _in_one_shuffle(spec, samples):
            scores[variant] += [(number, *pair) for pair in own.items()]
    return {variant: together(rows) for variant, rows in scores.items()}


def _in_one_shuffle(spec: Searching, samples: Samples) -> Iterator[tuple[Variant, dict[str, float]]]:
    try:
        folds = {protocol: stages.folds(splitting, samples.table) for protocol, splitting in spec.splittings.items()}
    except UserError:
        return
    each_ones = chain.from_iterable(spec.task.calculator(samples)(spec.formulas))
    for formula, values in zip(spec.formulas, each_ones, strict=True):
        for protocol, own_folds in folds.items():
            yield signal_variant(formula.name, protocol), scores_of_signal(values, samples, own_folds)
