"""Gives each ticker of a charts study its class."""

import pandas as pd

from learnable.errors import UserError


def study_classes(labels: pd.DataFrame, universe: dict[str, int], tickers: list[str]) -> pd.Series:
    return size_classes(labels[labels["ticker"].isin(tickers)] if tickers else labels, **universe)


def size_classes(labels: pd.DataFrame, size: int, groups: int) -> pd.Series:
    """1 for the largest group of tickers by market cap and 0 for the smallest, indexed by ticker."""
    ranked = labels.sort_values(["market_cap", "ticker"], ascending=[False, True]).head(size)
    count = len(ranked) // groups
    if count == 0:
        raise UserError(
            f"universe.groups: {len(ranked)} labelled tickers cannot fill {groups} groups, so both classes "
            "are empty. Label more tickers or lower universe.groups."
        )
    large, small = ranked.head(count), ranked.tail(count)
    if large["market_cap"].iloc[0] == small["market_cap"].iloc[-1]:
        raise UserError("labels: every ticker has the same market cap, so there are no classes to tell apart.")
    return pd.Series([1] * count + [0] * count, index=[*large["ticker"], *small["ticker"]]).sort_index()
