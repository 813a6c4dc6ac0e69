"""Reads what an alpha is measured against: a benchmark, and factors such as Kenneth French's."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.config.study import FileSettings
from learnable.core.errors import UserError, listing
from learnable.core.notes import Note
from learnable.data.files.sheets import Source
from learnable.data.files.vocabulary import plain, price_vocabulary, unread_notes, words_of
from learnable.data.frames import of_table, settled
from learnable.data.growth import Growth, days_of, period_starts, periods_a_year
from learnable.data.side_tables import read_series, reading
from learnable.data.units import Unit, as_simple_returns, looks_like_levels, looks_like_returns, unit_of, yearly_size

MOST_FACTORS = 50
INTEREST_HEADERS = ("rf", "riskfree", "riskfreerate")
_MARKET_LESS_INTEREST = ("mktrf", "marketrf", "rmrf", "mktexcess", "marketexcess", "excessmarket")
_MARKET = ("mkt", "market")
_FEWEST_ROWS = 3
_WITH_DIVIDENDS = re.compile(r"\b(adj\w*|\w*adj|total return|tr)\b")


class Factors(NamedTuple):
    # Each is the return of a position that needs no money. None is the market.
    others: Growth
    # The same, with the market's excess return too.
    all: Growth
    # With its interest, if the table has that.
    market: Growth | None
    interest: Growth | None
    notes: list[Note]


class Benchmark(NamedTuple):
    growth: Growth
    # Whether it is of closes that may lack their dividends.
    is_price_only: bool
    notes: list[Note]


def read_factors(source: Source, settings: FileSettings) -> Factors:
    """Returns the factors. `Mkt-RF` or `Mkt` is the market after interest, and `RF` the interest."""
    with reading("factors", source, "date and the factors' names"):
        table, notes = read_series(source, settings)
        return _factors(_complete(table), notes)


def _factors(table: pd.DataFrame, notes: list[Note]) -> Factors:
    if table.shape[1] > MOST_FACTORS:
        raise UserError(f"{table.shape[1]:,} factors pass the limit of {MOST_FACTORS}.", "Keep fewer.")
    interest_name = _first_named(table, INTEREST_HEADERS)
    risky = table.drop(columns=interest_name or [])
    if levels := [name for name in risky if looks_like_levels(risky[name].to_numpy())]:
        raise UserError(f"the values of {listing(levels, 5)} look like prices.", "Give each factor's returns.")
    if risky.shape[1] == 0:
        raise UserError("it has no factor beside the interest.")
    returns, unit = in_fractions(table)
    days = days_of(table.index)

    def growth(frame: pd.DataFrame) -> Growth:
        return Growth.of_returns(days, frame.to_numpy(), list(frame))

    interest = returns.pop(interest_name) if interest_name else None
    all_factors = growth(returns)
    market = None
    if market_name := _first_named(returns, (*_MARKET_LESS_INTEREST, *_MARKET)):
        market = growth((returns.pop(market_name) + (0 if interest is None else interest)).to_frame("market"))
    notes = of_table("factors", [*notes, settled(f"the returns are {UNIT_IN_WORDS[unit]}")])
    return Factors(
        growth(returns), all_factors, market, None if interest is None else growth(interest.to_frame()), notes
    )


def read_benchmark(source: Source, settings: FileSettings) -> Benchmark:
    """Returns the benchmark, from its prices, from one column of its returns, or from French's market."""
    with reading("benchmark", source, "date and adj_close, or date and return"):
        table, notes = read_series(source, settings)
        if _first_named(table, _MARKET_LESS_INTEREST) and _first_named(table, INTEREST_HEADERS):
            market = _factors(_complete(table), []).market
            assert market
            return Benchmark(market, False, of_table("benchmark", [*notes, settled("only the market is used")]))
        return benchmark_of(table, notes)


def benchmark_of(table: pd.DataFrame, notes: list[Note]) -> Benchmark:
    """Returns the benchmark in a table by date: its adjusted close, its close, or its only column."""
    fields = price_vocabulary({}).positions(list(table))
    close = fields.get("adj_close", fields.get("close"))
    if close is None and table.shape[1] != 1:
        problem = f"it has no close, and several other columns ({listing(table, 8)})."
        raise UserError(problem, "Keep the one that holds the benchmark's prices or returns.")
    name = table.columns[close or 0]
    unread = [other for n, other in enumerate(table) if other != name and n not in fields.values()]
    column = _complete(table[[name]])
    days = days_of(column.index)
    values = column.to_numpy()
    is_price_only = False
    # pandas keeps the name of the prices on their returns.
    if values.min() > 0 and (close is not None or looks_like_levels(values[:, 0])):
        growth = Growth.of_levels(days, values, ["market"])
        said = f"'{name}' holds its prices"
        # Yahoo gives an index an adjusted close too, which is only a copy.
        is_a_copy = "close" in fields and table[name].equals(table.iloc[:, fields["close"]])
        is_price_only = is_a_copy or not _WITH_DIVIDENDS.search(words_of(name))
    elif close is not None and not looks_like_returns(values[:, 0]):
        raise UserError(f"'{name}' has a price of {values.min():g}.", "Correct or delete that row.")
    else:
        returns, unit = in_fractions(column)
        growth = Growth.of_returns(days, returns.to_numpy(), ["market"])
        said = f"'{name}' holds its returns, which are {UNIT_IN_WORDS[unit]}"
    notes = [*notes, settled(said), *unread_notes(dict.fromkeys(unread, 1))]
    return Benchmark(growth, is_price_only, of_table("benchmark", notes))


UNIT_IN_WORDS: dict[Unit, str] = {"fraction": "fractions", "percent": "in percent"}


def in_fractions(table: pd.DataFrame) -> tuple[pd.DataFrame, Unit]:
    """Returns a table of returns as fractions, and the unit that it had. Its wildest column shows that best."""
    ends = days_of(table.index)
    a_year = periods_a_year(period_starts(ends), ends)
    wildest = max(table, key=lambda name: yearly_size(table[name].to_numpy(), a_year))
    unit = unit_of(wildest, table[wildest].to_numpy(), a_year)
    if unit is None:
        raise UserError(
            f"the returns of '{wildest}' could be fractions or in percent.",
            "If they are in percent, write a % sign after each. If not, give them as prices.",
        )
    return table.apply(lambda column: as_simple_returns(column.name, column, unit)), unit


def _complete(table: pd.DataFrame) -> pd.DataFrame:
    """Returns the rows that have every value."""
    rows = table[np.isfinite(table).all(axis="columns")]
    if len(rows) < _FEWEST_ROWS:
        raise UserError(f"under {_FEWEST_ROWS} of its dates have a number in every column.")
    return rows


def _first_named(table: pd.DataFrame, spellings: tuple[str, ...]) -> str:
    """Returns the header with the earliest of these spellings, or nothing."""
    headers = {plain(name): name for name in table}
    return next((headers[spelling] for spelling in spellings if spelling in headers), "")
