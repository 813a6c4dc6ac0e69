"""Who can be ranked on each day. Nothing after a day decides who is in on it."""

from typing import Any

import numpy as np
import pandas as pd

from learnable.data.files.members import read_members
from learnable.errors import UserError, listing
from learnable.features.panel import Panel
from learnable.tasks.ranking.settings import Ranking

LIQUIDITY_DAYS = 63


def members_of(study: Ranking) -> pd.DataFrame | None:
    if study.universe.members is None:
        return None
    return read_members(study.universe.members, None, study.date_order, None, study.timezone, study.encoding)


def download_members(download: Any, max_unknown: float, study: Ranking) -> list[str]:
    members = members_of(study)
    tickers = study.tickers or sorted(set([] if members is None else members["ticker"]))
    download.prices(tickers, max_unknown)
    return tickers


def membership(members: pd.DataFrame, panel: Panel) -> tuple[np.ndarray, np.ndarray]:
    """Whether each ticker is a member on each day, and how many members there are, priced or not."""
    names = panel.tickers.append(pd.Index(members["ticker"].unique()).difference(panel.tickers))
    if len(names) - len(panel.tickers) == members["ticker"].nunique():
        raise UserError(
            f"universe.members: none of its tickers ({listing(members['ticker'].unique(), 5)}) is in the prices "
            f"({listing(panel.tickers, 5)})."
        )
    days, member = panel.calendar, np.zeros((len(panel.calendar), len(names)), bool)
    first = np.where(members["start"].isna(), 0, days.searchsorted(members["start"]))
    stop = np.where(members["end"].isna(), len(days), days.searchsorted(members["end"]))
    for place, start, end in zip(names.get_indexer(members["ticker"]), first, stop, strict=True):
        member[start:end, place] = True
    return member[:, : len(panel.tickers)], member.sum(axis=1)


def most_traded(panel: Panel, days: np.ndarray, eligible: np.ndarray, count: int) -> np.ndarray:
    """Of those eligible on these days. It is by close times volume, which no later split changes."""
    traded = np.nan_to_num(panel.values("close") * panel.values("volume"))
    if not traded.any():
        raise UserError("universe.most_liquid: the prices have no volume to go by. Export it too.")
    recent = np.where(eligible, pd.DataFrame(traded).rolling(LIQUIDITY_DAYS, min_periods=1).sum().to_numpy()[days], -1)
    return eligible & (np.argsort(np.argsort(-recent, axis=1, kind="stable"), axis=1) < count)
