"""The signals that come many at once: a study's formulas, and the columns of a feature set that is listed as one."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.core.samples import Samples
from learnable.core.variants import Variant, column_name, signal_variant
from learnable.features.formulas.listing import Formula
from learnable.features.specs import Calculator
from learnable.models.fits import Fit
from learnable.models.signals import columns_followed, follow_signal
from learnable.splits.folds import Fold
from learnable.study.search import Batch
from learnable.study.specs import Searching
from learnable.tasks.examination import Signal

# Of `Result.predictions`, which takes about a hundred bytes for each.
MOST_ROWS = 50_000_000


def of_formulas(spec: Searching, batches: Sequence[Batch], samples: Samples) -> dict[Variant, Signal]:
    """Returns the formulas as the batches measured them. Few are looked at again, and those are computed again."""
    measures = {variant: own for batch in batches for variant, own in batch.measures.items()}
    calculator = spec.task.calculator(samples)
    signals = {}
    for protocol in spec.protocols:
        for formula in spec.formulas:
            variant = signal_variant(formula.name, protocol)
            signals[variant] = Signal(partial(_computed, calculator, formula), measures[variant])
    return signals


def _computed(calculator: Calculator, formula: Formula) -> np.ndarray:
    ((values,),) = calculator([formula])
    return values


def of_columns(fits: Mapping[Variant, Fit], samples: Samples) -> dict[Variant, Signal]:
    """Returns a signal for each column of the feature sets that have several."""
    signals = {}
    for variant, fit in fits.items():
        for column, scores in columns_followed(fit).items():
            own = variant._replace(features=column_name(variant.features, column))
            signals[own] = Signal(partial(_for_each_sample, scores, fit.predictions["sample"], len(samples.table)))
    return signals


def _for_each_sample(scores: pd.Series, tested: pd.Series, samples: int) -> np.ndarray:
    values = np.full(samples, np.nan)
    values[tested.to_numpy()] = scores.to_numpy()
    return values


def as_fits(
    signals: Mapping[Variant, Signal], samples: Samples, folds: Mapping[str, list[Fold]], has_classes: bool
) -> dict[Variant, Fit]:
    """Returns each signal's values as the predictions of its test samples."""
    rows = sum(len(fold.test) for variant in signals for fold in folds[variant.protocol])
    if rows > MOST_ROWS:
        raise UserError(
            f"the predictions of these signals are {rows:,} rows, which passes the limit of {MOST_ROWS:,}.",
            "Evaluate only the few whose values you need.",
        )
    labels = samples.table["label"].to_numpy()
    return {
        variant: follow_signal(signal.values(), labels, folds[variant.protocol], has_classes)
        for variant, signal in signals.items()
    }
