"""Reads the user's predictions into one long table."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.config.study import FileSettings
from learnable.core.errors import Option, UserError, blaming, listing
from learnable.core.notes import Note
from learnable.core.tickers import spelled_like
from learnable.core.wording import counted
from learnable.data.arrays import distinct_tickers
from learnable.data.calendar import numbered
from learnable.data.files import rows as file_rows
from learnable.data.files.dated import DatedReader
from learnable.data.files.repeats import ABOUT, one_row_a_day
from learnable.data.files.sheets import UNNAMED, Source, name_of
from learnable.data.files.vocabulary import ticker_of_cell

_ANY_SERIES = re.compile(rf"(?i){UNNAMED}|prices?|data|history|closes?|bars|quotes|ohlcv?|.")
_SIDE_BY_SIDE = " Several models go side by side, a column for each."


class Scores(NamedTuple):
    """The user's predictions, and what was assumed in reading them."""

    # date, any ticker, and the columns of numbers, by ticker and date
    table: pd.DataFrame
    assumed: list[str]
    notes: list[Note]
    # Where a second date names the day predicted: its header, and the usual number of trading days until then.
    target_header: str = ""
    lead: int | None = None
    # Whether each date had forecasts for several days, of which one was kept.
    had_steps: bool = False
    # The columns whose % signs have been read, so that they hold fractions.
    had_percent_signs: frozenset[str] = frozenset()

    @property
    def names(self) -> pd.Index:
        """The columns of numbers."""
        return self.table.columns.drop(["date", "ticker"], errors="ignore")


def read_scores(
    source: Source, file_settings: FileSettings, prices: pd.DataFrame | None, horizon: int | None
) -> Scores:
    """Returns the table with one row for each date, or for each ticker and date if it has a column of those.

    `horizon` picks among the forecasts for several steps.
    """
    tickers = pd.Index([]) if prices is None else distinct_tickers(prices["ticker"]).astype(str)
    settings = file_rows.CellFormat(file_settings.date_order, file_settings.decimal, file_settings.timezone)
    reader = DatedReader(file_settings.reader_options()["columns"], settings, tickers, of_forecasts=True)
    rows = reader.read(_side_by_side(source, tickers), file_settings.encoding, may_lack_header=True)
    assumed: list[str] = []
    lead = None
    had_steps = False
    with blaming(file=name_of(source)):
        if ABOUT in rows:
            if prices is None:
                advice = "If it holds forecasts, give the prices. If not, keep only the date on which each period ends."
                raise UserError(f"it has a second date, '{reader.about_header}'.", advice)
            _, calendar = numbered(prices["date"])
            rows, lead, had_steps = _one_step(rows, calendar, horizon)
        # With no tickers it may have thousands of columns, and whatever is kept of those is made anew.
        table, collapsed = one_row_a_day(rows, _SIDE_BY_SIDE, may_share="ticker" not in rows)
    if had_steps:
        assumed.append(f"of each date's forecasts, the one for {counted(lead or 0, 'trading day')} on is judged")
    notes = reader.notes() + collapsed
    return Scores(table, assumed, notes, reader.about_header, lead, had_steps, frozenset(reader.had_percent_signs))


def of_tickers(scores: Scores, prices: pd.DataFrame) -> Scores:
    """Returns the scores with a `ticker`. The prices' tickers tell a wide table from one with several models."""
    table = scores.table
    tickers = distinct_tickers(prices["ticker"]).astype(str)
    if "ticker" not in table:
        table = _with_tickers(table, tickers)
        if table.shape[1] > 3 and tickers[0] != UNNAMED:
            scores.assumed.append(f"each column is of {tickers[0]}")
    held = table["ticker"].cat.categories
    if len(held) == len(tickers) == 1 and held[0] != tickers[0] and _may_be(tickers[0], held[0]):
        table["ticker"] = table["ticker"].cat.rename_categories(tickers)
        scores.assumed.append(f"the prices are those of {held[0]}")
    return scores._replace(table=table)


def keeping(scores: Scores, names: list[str], drops_rows: bool = True) -> Scores:
    """Returns the scores with only these columns, less any column or row that has no number."""
    table = scores.table[[*scores.table.columns.intersection(["date", "ticker"]), *names]]
    has_a_score = np.zeros(len(table), bool)
    empty = []
    for name in names:
        is_scored = np.isfinite(table[name].to_numpy())
        has_a_score |= is_scored
        if not is_scored.any():
            empty.append(name)
    if not has_a_score.any():
        raise UserError("no row has a number.")
    if empty:
        table = table.drop(columns=empty)
        scores.assumed.append(f"what has no number ({listing(empty)}) is no try")
    return scores._replace(table=table if has_a_score.all() or not drops_rows else table[has_a_score])


def _one_step(rows: pd.DataFrame, calendar: np.ndarray, horizon: int | None) -> tuple[pd.DataFrame, int | None, bool]:
    """Returns one forecast for each ticker and date, the usual trading days to its target, and if there were more."""
    keys = [key for key in ("date", "ticker") if key in rows]
    known = calendar.searchsorted(rows["date"].to_numpy(), "right")
    target = calendar.searchsorted(rows[ABOUT].to_numpy(), "right")
    leads = pd.Series(target - known, rows.index).where(rows[ABOUT] <= calendar[-1])
    steps = rows.groupby(keys, observed=True)[ABOUT].rank(method="dense")
    usual = leads.groupby(steps).median().dropna().round().astype(int)
    if usual.empty:
        return rows[steps == 1].drop(columns=ABOUT), None, False
    if steps.max() == 1:
        return rows.drop(columns=ABOUT), int(usual.iloc[0]) or None, False
    # The furthest day that most dates have a forecast for.
    counts = steps.value_counts()
    step = usual.index[counts[usual.index] > counts.max() / 2].max()
    if horizon:
        if horizon not in usual.to_numpy():
            problem = f"its forecasts are for {listing(usual)} trading days on, and none is for {horizon}."
            raise UserError(problem, "Choose one of those, as in ", Option("horizon", int(usual[step])), ".")
        step = usual.index[usual == horizon][0]
    return rows[steps == step].drop(columns=ABOUT), int(usual[step]) or None, True


def _side_by_side(source: Source, tickers: pd.Index) -> Source:
    """Returns a column for each model, where they come one below the other or as a dict of Series."""
    if isinstance(source, dict) and all(isinstance(series, pd.Series) for series in source.values()):
        columns: list[pd.Series] = list(source.values())
        names = spelled_like([ticker_of_cell(str(name)) for name in source], tickers)
        is_by_model = len(source) > 1 and not tickers.isin(names).any()
        if is_by_model and all(series.index.is_unique for series in columns):
            return pd.concat(source, axis=1, sort=True)
    keys = ["features", "selector", "model", "protocol"]
    if not isinstance(source, pd.DataFrame) or not {*keys, "ticker", "end", "score"} <= set(source):
        return source
    # These are a `Result`'s predictions.
    table = source.pivot_table("score", ["end", "ticker"], keys, observed=True).rename_axis(["date", "ticker"])
    parts = keys if source["protocol"].nunique() > 1 else keys[:-1]
    variants = [[part for part in key[: len(parts)] if part not in ("all", "none")] for key in table.columns]
    return table.set_axis([" / ".join(variant) for variant in variants], axis=1)


def _may_be(name: str, ticker: str) -> bool:
    """Returns whether prices that are named after their file may be those of the ticker."""
    words = re.split(r"[_ ]", Path(name).name.upper())
    return ticker in words or all(map(_ANY_SERIES.fullmatch, words))


def _with_tickers(table: pd.DataFrame, tickers: pd.Index) -> pd.DataFrame:
    """Returns a table that has no ticker column as a long one: its headers are tickers, or the prices have one."""
    headers = pd.Index(spelled_like([ticker_of_cell(name) for name in table.columns[1:]], tickers))
    if headers.isin(tickers).any() and headers.is_unique:
        order = headers.argsort()
        codes = np.arange(len(headers), dtype=np.int32).repeat(len(table))
        dates = np.tile(table["date"], len(headers))
        scores = table.iloc[:, 1:].to_numpy().T[order].ravel()
        long = {"date": dates, "ticker": pd.Categorical.from_codes(codes, headers[order]), "score": scores}
        return pd.DataFrame(long, copy=False)
    if len(tickers) > 1:
        raise UserError(
            f"it has no ticker column, and its headers ({listing(headers, 5)}) are not among the tickers of "
            f"the prices ({listing(tickers, 5)}).",
            "Spell them alike, add a ticker column, or give one series of prices.",
        )
    ticker = pd.Series(pd.Categorical.from_codes(np.zeros(len(table), np.int8), tickers), table.index, name="ticker")
    return pd.concat([table["date"], ticker, table.iloc[:, 1:]], axis="columns")
