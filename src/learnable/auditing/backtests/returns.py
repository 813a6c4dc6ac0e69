"""A backtest that comes as returns or as an equity curve."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from learnable.auditing.backtests.brought import Backtest, Brought
from learnable.auditing.backtests.priced import Priced
from learnable.auditing.backtests.yardstick import Yardstick
from learnable.auditing.options import Options
from learnable.core.errors import Option, UserError, listing
from learnable.core.notes import Note
from learnable.data.factors import UNIT_IN_WORDS
from learnable.data.files.vocabulary import words_of
from learnable.data.growth import as_period_ends, days_of, period_starts, periods_a_year, times_of
from learnable.data.units import Unit, as_simple_returns, looks_like_levels, unit_of

_IN_MONEY = re.compile(r"\b(pnl|p l|profit)\b")
_COSTS_ARE_PAID = "its costs have been paid"


def side_by_side(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Returns these columns by date. Where the rows name their series, each series gets a column of its own."""
    if "ticker" not in table or table["ticker"].nunique() == 1:
        return table.set_index("date")[names]
    wide = table.pivot(index="date", columns="ticker", values=names)
    return wide.set_axis([f"{series} {name}" if len(names) > 1 else series for name, series in wide], axis="columns")


class _Earned(Brought):
    includes_interest = True

    def __init__(self, table: pd.DataFrame, asked: Options, priced: Priced | None, notes: list[Note]) -> None:
        """`table` has a row for each date, and a column for each try."""
        super().__init__(priced, notes)
        if len(table) < 3:
            raise UserError("it has under three dates.", "Give the whole record.")
        self._columns = {str(name): column.to_numpy() for name, column in table.items()}
        self._days = days_of(table.index)
        self._capital = asked.capital
        for name, values in self._columns.items():
            if np.isinf(values).any():
                raise UserError(f"{name} is infinite on {self._day(np.isinf(values))}.", "Correct or empty that cell.")

    def _day(self, is_meant: np.ndarray) -> str:
        """Returns the first of these days, in words."""
        return f"{times_of(self._days[is_meant])[0]:%Y-%m-%d}"

    def in_words(self) -> str:
        return "As the file gives it."

    @staticmethod
    def _backtest(name: str, starts: np.ndarray, ends: np.ndarray, returns: np.ndarray) -> Backtest:
        return Backtest(name, starts, ends, returns, returns, np.broadcast_to(1.0, len(returns)))

    def _of_equity(self, name: str, days: np.ndarray, equity: np.ndarray) -> Backtest:
        """Returns the backtest of an account's worth, which has a value for each of the days."""
        has_a_value = ~np.isnan(equity)
        days = days[has_a_value]
        equity = equity[has_a_value]
        # The record ends where all is lost.
        stop = (equity <= 0).argmax() + 1 if (equity <= 0).any() else len(equity)
        if (equity[stop:] > 0).any() or (len(equity) and equity[0] <= 0):
            raise UserError(
                f"{name} is not above zero on {times_of(days[stop - 1 : stop])[0]:%Y-%m-%d}, and goes on after that.",
                "If it is a running profit, give the capital that this adds to, as in ",
                Option("capital", max(round(10 * float(np.abs(equity).max())), 1) if self._capital is None else ...),
                ". For a running return that is 1, or 100 in percent.",
            )
        returns = np.maximum(equity[1:stop] / equity[: stop - 1] - 1, -1)
        return self._backtest(name, days[: stop - 1], days[1:stop], returns)


class Returns(_Earned):
    def __init__(self, table: pd.DataFrame, asked: Options, priced: Priced | None, notes: list[Note]) -> None:
        super().__init__(table, asked, priced, notes)
        self._ends = as_period_ends(self._days, of_returns=True)
        self._starts = period_starts(self._ends)
        if self._capital:
            self.assumed.append(f"they are amounts of money, on a capital of {self._capital:,.10g}")
        else:
            self._unit = asked.unit or self._unit_of_all()
            self.assumed.append(f"they are {UNIT_IN_WORDS[self._unit]}")
        self.assumed.append("each is of the period that ends on its date")
        if (self._ends - self._days).max() > 20:
            self.assumed[-1] = "each is of the period that begins on its date"
        self.assumed.append(_COSTS_ARE_PAID)

    def _unit_of_all(self) -> Unit:
        """Returns the one unit of all the columns, or asks for it."""
        a_year = periods_a_year(self._starts, self._ends)
        if levels := [name for name, values in self._columns.items() if looks_like_levels(values)]:
            advice = ("If they are an account's worth, set ", Option("values", "equity"), ". Take 1 from ratios.")
            raise UserError(f"the values of {listing(levels, 3)} are all near or over 1, as no returns are.", *advice)
        units = {
            name: unit_of(name, values, a_year) for name, values in self._columns.items() if np.nanmax(abs(values))
        }
        found = set(units.values()) - {None}
        is_in_money = "percent" in found and any(_IN_MONEY.search(words_of(name)) for name in units)
        is_mostly_clear = 2 * sum(unit is not None for unit in units.values()) > len(units)
        if not units or (len(found) == 1 and is_mostly_clear and not is_in_money):
            return found.pop() or "fraction" if found else "fraction"
        raise UserError(
            f"the values of {listing(units, 3)} could be fractions, in percent, or amounts of money.",
            "Set ",
            Option("unit", "fraction"),
            " if 0.01 is 1%, ",
            Option("unit", "percent"),
            " if 1 is, or for money the capital, as in ",
            Option("capital", 100_000),
            ".",
        )

    def backtests(self, yardstick: Yardstick) -> Iterator[Backtest]:
        for name, values in self._columns.items():
            has_a_value = ~np.isnan(values)
            rows = slice(None) if has_a_value.all() else has_a_value
            if self._capital:
                before = self._capital + np.nancumsum(values) - values
                if (before <= 0).any():
                    raise UserError(f"{name} has lost all the capital by {self._day(before <= 0)}.", setting="capital")
                returns = values / before
            else:
                returns = as_simple_returns(name, values, self._unit)
                # A long and a short position together can lose more than the capital, but hardly twice as much.
                if (returns < -2).any():
                    problem = f"{name} loses {-100 * np.nanmin(returns):,.0f}% on {self._day(returns < -2)}."
                    raise UserError(problem, "Check that cell, and the unit.")
            yield self._backtest(name, self._starts[rows], self._ends[rows], returns[rows])


class Equity(_Earned):
    def backtests(self, yardstick: Yardstick) -> Iterator[Backtest]:
        self.assumed += ["no money was paid in or taken out", _COSTS_ARE_PAID]
        if self._capital:
            self.assumed.append(f"they are running profits, on a capital of {self._capital:,.10g}")
        days = as_period_ends(self._days, of_returns=False)
        for name, values in self._columns.items():
            yield self._of_equity(name, days, values + (self._capital or 0))
