"""How many of a study's samples the tables under `extra` have a value for."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from learnable.config.study import NO_MODEL, Variant
from learnable.core.errors import UserError
from learnable.data.extra import Table
from learnable.data.frames import Loaded
from learnable.splits.folds import Fold

# A sample's column `has_vix` says whether the table `vix` has a value for it.
PREFIX = "has_"
_ADVICE = "Give the table for the study's dates and tickers, or narrow start and end to those that it has."


def coverage_columns(tables: list[Table], has_value: Callable[[str], np.ndarray]) -> pd.DataFrame:
    """Returns a flag for each sample and table, and for each column that has a value on fewer samples than its table.

    `has_value` gives, for a column's name, whether each sample has a value of it.
    """
    flags = {}
    for table in tables:
        # An audit has matched its scores to the prices itself.
        if isinstance(table.settings.file, Loaded):
            continue
        columns = {column: has_value(column) for column in table.columns}
        covered = np.logical_or.reduce(list(columns.values()))
        if not covered.any():
            first, last = table.rows["date"].min(), table.rows["date"].max()
            problem = f"it covers no sample. Its rows run from {first:%Y-%m-%d} to {last:%Y-%m-%d}."
            raise UserError(problem, _ADVICE, setting=f"extra.{table.name}")
        flags[PREFIX + table.name] = covered
        flags |= {PREFIX + column: held for column, held in columns.items() if (held != covered).any()}
    return pd.DataFrame(flags)


def coverage_table(samples: pd.DataFrame, folds: Sequence[Fold]) -> pd.DataFrame:
    """Returns each table's and thinner column's share of the training and test samples; NaN if nothing is trained."""
    names = [column.removeprefix(PREFIX) for column in samples if column.startswith(PREFIX)]
    rows = []
    if names:
        is_trained, is_tested = np.zeros((2, len(samples)), bool)
        for fold in folds:
            is_trained[fold.train] = True
            is_tested[fold.test] = True
    for name in names:
        # No table's name starts with another's, and each comes before its columns.
        table = next(other for other in names if f"{name}_".startswith(f"{other}_"))
        covered = samples[PREFIX + name]
        rows.append((table, "" if name == table else name, covered[is_trained].mean(), covered[is_tested].mean()))
    return pd.DataFrame(rows, columns=["table", "column", "training_share", "test_share"])


def require_coverage(coverage: pd.DataFrame, variants: Sequence[Variant]) -> None:
    """Refuses a table, or a column that a variant names, of which the study could only say that it adds nothing."""
    signals = {part for variant in variants if variant.model == NO_MODEL for part in variant.parts}
    fitted = {part for variant in variants if variant.model != NO_MODEL for part in variant.parts}
    for table, column, training_share, test_share in coverage.itertuples(index=False):
        is_signal = column in signals if column else any(f"{part}_".startswith(f"{table}_") for part in signals)
        is_fitted = column in fitted if column else any(f"{part}_".startswith(f"{table}_") for part in fitted)
        if column and not (is_signal or is_fitted):
            continue
        subject = f"its column {column}" if column else "it"
        if test_share == 0:
            raise UserError(f"{subject} covers no test sample.", _ADVICE, setting=f"extra.{table}")
        # A signal is not trained.
        if training_share == 0 and (is_fitted or not is_signal):
            raise UserError(f"{subject} covers no training sample.", _ADVICE, setting=f"extra.{table}")
