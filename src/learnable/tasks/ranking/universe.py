"""Who can be ranked on each day. Nothing after a day decides who is in on it."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from learnable.core.errors import UserError, listing, options_under
from learnable.core.panel import Panel
from learnable.data.files.members import read_members
from learnable.data.frames import Loaded, Note, of_table
from learnable.tasks.ranking.settings import Ranking

LIQUIDITY_DAYS = 63


def members_of(study: Ranking, tickers: Collection[str] = ()) -> Loaded | None:
    """Returns the spells of membership, if the study has members. `tickers` are those of the prices."""
    members = study.universe.members
    if members is None:
        return None
    if isinstance(members.file, Loaded):
        return members.file
    habits = members.falling_back_on(study)
    notes: list[Note] = []
    with options_under("universe", "members", members.file):
        spells = read_members(members.file, **habits, tickers=tickers, notes=notes)
    return Loaded(spells, of_table("universe.members", notes))


def download_members(download: Any, max_unknown: float, study: Ranking) -> list[str]:
    members = members_of(study)
    tickers = study.tickers or sorted(set([] if members is None else members.frame["ticker"]))
    download.prices(tickers, max_unknown)
    return tickers


def membership(members: pd.DataFrame, panel: Panel) -> tuple[np.ndarray, np.ndarray]:
    """Whether each ticker is a member on each day, and how many members there are, priced or not."""
    names = panel.tickers.append(pd.Index(members["ticker"].unique()).difference(panel.tickers))
    if len(names) - len(panel.tickers) == members["ticker"].nunique():
        raise UserError(
            f"none of its tickers ({listing(members['ticker'].unique(), 5)}) is in the prices "
            f"({listing(panel.tickers, 5)}).",
            setting="universe.members",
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
        raise UserError("the prices have no volume to go by.", "Export it too.", setting="universe.most_liquid")
    recent = np.where(eligible, pd.DataFrame(traded).rolling(LIQUIDITY_DAYS, min_periods=1).sum().to_numpy()[days], -1)
    return eligible & (np.argsort(np.argsort(-recent, axis=1, kind="stable"), axis=1) < count)
