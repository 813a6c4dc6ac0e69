"""How much of a study's training and test the tables under `extra` cover."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from learnable.core.errors import UserError, listing
from learnable.core.tables import Table
from learnable.core.variants import NO_MODEL, Variant
from learnable.data.coverage import ADVICE, PREFIX
from learnable.splits.folds import Fold


def coverage_table(samples: pd.DataFrame, folds: Sequence[Fold]) -> Table:
    """Returns each table's and thinner column's share of the training and test samples; NaN if nothing is trained."""
    names = [column.removeprefix(PREFIX) for column in samples if column.startswith(PREFIX)]
    is_trained = np.zeros(len(samples), bool)
    is_tested = np.zeros(len(samples), bool)
    for fold in folds if names else []:
        is_trained[fold.train] = True
        is_tested[fold.test] = True
    rows = []
    for name in names:
        # No table's name starts with another's, and each comes before its columns.
        table = next(other for other in names if _belongs_to(name, other))
        covered = samples[PREFIX + name]
        rows.append((table, "" if name == table else name, covered[is_trained].mean(), covered[is_tested].mean()))
    frame = pd.DataFrame(rows, columns=["table", "column", "training_share", "test_share"])
    return Table(frame, "data", "What the other tables cover", "The share of the samples that have a value.")


def _belongs_to(name: str, table: str) -> bool:
    """Returns whether the name is the table's own, or that of one of its columns."""
    return f"{name}_".startswith(f"{table}_")


def require_coverage(coverage: pd.DataFrame, variants: Sequence[Variant]) -> None:
    """Refuses a table, or a column that a variant names, of which the study could only say that it adds nothing."""
    signals = {part for variant in variants if variant.model == NO_MODEL for part in variant.parts}
    fitted = {part for variant in variants if variant.model != NO_MODEL for part in variant.parts}
    for table, column, training_share, test_share in coverage.itertuples(index=False):
        is_signal = column in signals if column else any(_belongs_to(part, table) for part in signals)
        is_fitted = column in fitted if column else any(_belongs_to(part, table) for part in fitted)
        if column and not (is_signal or is_fitted):
            continue
        subject = f"its column {column}" if column else "it"
        if test_share == 0:
            raise UserError(f"{subject} covers no test sample.", ADVICE, setting=f"extra.{table}")
        # A signal is not trained.
        if training_share == 0 and (is_fitted or not is_signal):
            raise UserError(f"{subject} covers no training sample.", ADVICE, setting=f"extra.{table}")


def coverage_findings(coverage: pd.DataFrame) -> list[str]:
    """Returns a finding for each table under `extra`."""
    findings = []
    for table, rows in coverage.groupby("table", sort=False):
        text = f"The table {table} covers {_shares(rows.iloc[0])}."
        columns = rows.iloc[1:].sort_values("test_share")
        if len(columns):
            thinner = (f"{row['column']} ({_shares(row)})" for _, row in columns.iterrows())
            text += f" Some of its columns cover less: {listing(thinner, 5)}."
        findings.append(text)
    return findings


def _shares(row: pd.Series) -> str:
    tested = f"{_share(row['test_share'])} of the test samples"
    if pd.isna(row["training_share"]):
        return tested
    return f"{_share(row['training_share'])} of the training samples and {tested}"


def _share(share: float) -> str:
    """Returns a percentage that is never rounded to none or all."""
    if 0 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"
