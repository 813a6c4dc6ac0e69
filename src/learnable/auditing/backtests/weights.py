"""From a table of positions to each ticker's share of the capital, in one long table."""

import numpy as np
import pandas as pd

from learnable.auditing.backtests.kinds import CASH, MOST_LEVERAGE, is_ternary
from learnable.auditing.matching import unpriced_tickers
from learnable.auditing.options import Options
from learnable.auditing.scores import Scores, keeping, of_tickers
from learnable.core.errors import Option, UserError, listing
from learnable.core.tickers import spelled_like
from learnable.data.files.vocabulary import ticker_of_cell

# Of a table with a column for each ticker, which is one try.
PORTFOLIO = "portfolio"


def is_wide(table: pd.DataFrame, prices: pd.DataFrame) -> bool:
    """Returns whether the table has a column for each ticker."""
    tickers = prices["ticker"].cat.categories
    headers = spelled_like([ticker_of_cell(name) for name in table.columns[1:]], tickers)
    return "ticker" not in table and bool(tickers.isin(headers).any())


def as_shares(scores: Scores, names: list[str], asked: Options, prices: pd.DataFrame) -> Scores:
    """Returns the positions with a `ticker`, as signed shares of the capital. `names` are the columns to trade."""
    if is_wide(scores.table, prices):
        if asked.use:
            scores = scores._replace(table=scores.table[["date", *names]])
        scores = of_tickers(_with_gaps_filled(scores), prices)
        scores = scores._replace(table=scores.table.rename(columns={"score": PORTFOLIO}))
    else:
        if len(names) < len(scores.names):
            scores = scores._replace(table=scores.table.drop(columns=scores.names.difference(names)))
        scores = of_tickers(scores, prices)
    scores = keeping(scores, list(scores.names))
    table = scores.table
    is_cash = table["ticker"] == CASH.upper()
    if is_cash.any() and CASH.upper() not in prices["ticker"].cat.categories:
        table = _of_the_whole(table, scores.names)[~is_cash]
        scores.assumed.append("the capital is what the holdings and the cash add up to")
    elif asked.capital:
        table = table[["date", "ticker"]].join(table[scores.names] / asked.capital)
        scores.assumed.append(f"they are parts of a capital of {asked.capital:,.10g}")
    scores = _with_prices_only(scores._replace(table=table), prices)
    return _within_the_capital(scores)


def _with_gaps_filled(scores: Scores) -> Scores:
    """Returns a wide table that gives only the changes with each position repeated, and any other as it is.

    In such a table a 0 is a sale, and the next cell is mostly empty. Elsewhere, an empty cell is not held.
    """
    values = scores.table[scores.names].to_numpy()
    after_a_zero = values[1:][values[:-1] == 0]
    if not len(after_a_zero) or np.isnan(after_a_zero).mean() <= 0.5:
        return scores
    scores.assumed.append("it gives only the changes, so an empty cell keeps the position before it")
    return scores._replace(table=scores.table.ffill())


def _of_the_whole(table: pd.DataFrame, names: pd.Index) -> pd.DataFrame:
    """Returns amounts as shares of their date's sum."""
    totals = table.groupby("date")[names].transform("sum", min_count=1)
    if (is_bankrupt := (totals <= 0).any(axis="columns")).any():
        day = table.loc[is_bankrupt.idxmax(), "date"]
        raise UserError(f"on {day:%Y-%m-%d}, the holdings and the cash add up to nothing or less.", "End it earlier.")
    return table[["date", "ticker"]].join(table[names] / totals)


def _with_prices_only(scores: Scores, prices: pd.DataFrame) -> Scores:
    """Returns the positions less the zeros of tickers that have no price then. It refuses to pass over a holding."""
    table = scores.table
    if table["ticker"].nunique() == 1 and not unpriced_tickers(scores, prices):
        return scores
    is_held = (table[scores.names].fillna(0) != 0).any(axis="columns")
    if unpriced := unpriced_tickers(scores._replace(table=table[is_held]), prices):
        raise UserError(
            f"it holds {listing(unpriced, 8)}, which the prices lack ({listing(prices['ticker'].unique(), 5)}).",
            "Give their prices, or spell them alike. To leave a holding out could leave out a loss.",
        )
    spans = prices.groupby(prices["ticker"].astype(str))["date"].agg(["min", "max"])
    spans = spans.reindex(table["ticker"].cat.categories).to_numpy()[table["ticker"].cat.codes]
    return scores._replace(table=table[is_held | table["date"].between(spans[:, 0], spans[:, 1])])


def _within_the_capital(scores: Scores) -> Scores:
    """Returns the positions, with calls on several tickers scaled to the capital. It refuses what cannot be shares."""
    table = scores.table
    is_one_series = table["ticker"].nunique() == 1
    for name, column in table.iloc[:, 2:].items():
        values = column.to_numpy()
        sizes = np.abs(values) if is_one_series else column.abs().groupby(table["date"]).sum().to_numpy()
        most = np.fmax.reduce(sizes)
        if most > 1 and not is_one_series and is_ternary(values):
            table = table.assign(**{name: values / most})
            scores.assumed.append(f"in {name}, a position of 1 takes one part in {most:.0f} of the capital")
        elif most > MOST_LEVERAGE:
            raise UserError(
                f"positions are shares of the capital, and those of {name} come to {most:,.6g} times all of it.",
                "If they are in percent, set ",
                Option("capital", 100),
                ". If they are amounts of money, set the capital likewise.",
            )
    return scores._replace(table=table)
