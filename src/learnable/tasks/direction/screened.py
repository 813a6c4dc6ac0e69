"""What screening dropped, in plain words."""

import pandas as pd

from learnable.core.errors import listing

_MOST_NAMED = 6


def screening_findings(screening: pd.DataFrame) -> list[str]:
    """Returns a finding for each feature set that lost a column, in any fit of any series."""
    findings = []
    for features, rows in screening.groupby("features"):
        if not rows["kept"].all():
            findings.append(_dropped(str(features), rows) + _untested(str(features), rows))
    return findings


def _dropped(features: str, rows: pd.DataFrame) -> str:
    dropped = rows[~rows["kept"]]
    causes = [
        f"{listing(columns.unique(), _MOST_NAMED)} as {cause}"
        for cause, columns in dropped.groupby("dropped_as")["feature"]
    ]
    is_the_same_in_every_fit = not rows.loc[rows["feature"].isin(dropped["feature"]), "kept"].any()
    when = "" if is_the_same_in_every_fit else " from at least one fit"
    count = f"{dropped['feature'].nunique()} of {rows['feature'].nunique()} columns"
    return f"In {features}, screening dropped {count}{when}: {'; '.join(causes)}."


def _untested(features: str, rows: pd.DataFrame) -> str:
    """One of several joined sets that no fit saw was not tested, whatever its variant scores."""
    if "+" not in features:
        return ""
    seen = set(rows.loc[rows["kept"], "feature"].str.partition(": ")[0])
    gone = [part for part in features.split("+") if part not in seen]
    if not gone:
        return ""
    return (
        f" That left nothing of {listing(gone)}. To test it, use its changes, "
        "or set `screening: {adf_level: null, vif_limit: null}`."
    )
