"""Who can be ranked on each day. Nothing after a day decides who is in on it."""

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from learnable.core.errors import UserError, listing, options_under
from learnable.core.notes import Note
from learnable.core.panel import Panel
from learnable.data.files.members import read_members
from learnable.data.frames import Loaded, of_table
from learnable.tasks.ranking.settings import Ranking

if TYPE_CHECKING:
    from learnable.data.yahoo.download import Download

LIQUIDITY_DAYS = 63


class Eligible(NamedTuple):
    # (dates, tickers)
    cells: np.ndarray
    # For each year, the members and how many of them have prices. Empty, if there are no members.
    members_by_year: pd.DataFrame


def members_of(study: Ranking, tickers: Collection[str] = ()) -> Loaded | None:
    """Returns the spells of membership, if the study has members. `tickers` are those of the prices."""
    members = study.universe.members
    if members is None:
        return None
    file_settings = members.falling_back_on(study)
    notes: list[Note] = []
    with options_under("universe", "members", members.file):
        spells = read_members(members.file, **file_settings, tickers=tickers, notes=notes)
    return Loaded(spells, of_table("universe.members", notes))


def download_members(download: Download, max_unknown: float, study: Ranking) -> list[str]:
    """Fetches the prices of the listed tickers, or else of all who ever were members, and returns those tickers."""
    members = members_of(study)
    tickers = study.tickers
    if not tickers and members is not None:
        tickers = sorted(set(members.frame["ticker"]))
    download.prices(tickers, max_unknown)
    return tickers


def eligible_on(panel: Panel, rows: np.ndarray, members: Loaded | None, most_liquid: int | None) -> Eligible:
    """Returns who has a price on each of these rows of the panel, is a member, and is liquid enough."""
    cells = ~np.isnan(panel.closes)[rows]
    by_year = pd.DataFrame(columns=["year", "members", "with_prices"])
    if members is not None:
        is_member, member_count = _membership(members.frame, panel)
        cells &= is_member[rows]
        counts = pd.DataFrame({"members": member_count[rows], "with_prices": cells.sum(axis=1)})
        years = panel.times[rows].year.astype(str).rename("year")
        by_year = counts.groupby(years).mean().round().astype(int).reset_index()
    if most_liquid:
        cells = _most_traded(panel, rows, cells, most_liquid)
    return Eligible(cells, by_year)


def _membership(spells: pd.DataFrame, panel: Panel) -> tuple[np.ndarray, np.ndarray]:
    """Returns whether each ticker is a member on each day, and how many members there are, priced or not."""
    listed = pd.Index(spells["ticker"].unique())
    if not listed.isin(panel.tickers).any():
        raise UserError(
            f"none of its tickers ({listing(listed, 5)}) is in the prices ({listing(panel.tickers, 5)}).",
            setting="universe.members",
        )
    tickers = panel.tickers.append(listed.difference(panel.tickers))
    days = panel.times
    first_rows = np.where(spells["start"].isna(), 0, days.searchsorted(spells["start"]))
    stop_rows = np.where(spells["end"].isna(), len(days), days.searchsorted(spells["end"]))
    is_member = np.zeros((len(days), len(tickers)), bool)
    for column, first, stop in zip(tickers.get_indexer(spells["ticker"]), first_rows, stop_rows, strict=True):
        is_member[first:stop, column] = True
    return is_member[:, : len(panel.tickers)], is_member.sum(axis=1)


def _most_traded(panel: Panel, rows: np.ndarray, eligible: np.ndarray, count: int) -> np.ndarray:
    """Returns the `count` of those eligible that traded most. It is by close times volume, which no split changes."""
    traded = np.nan_to_num(panel.values("close") * panel.values("volume"))
    if not traded.any():
        raise UserError("the prices have no volume to go by.", "Export it too.", setting="universe.most_liquid")
    recently = pd.DataFrame(traded).rolling(LIQUIDITY_DAYS, min_periods=1).sum().to_numpy()[rows]
    most_first = np.argsort(-np.where(eligible, recently, -1), axis=1, kind="stable")
    return eligible & (np.argsort(most_first, axis=1) < count)
