"""A backtest that comes as returns or as an equity curve."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from learnable.auditing.backtests.brought import Backtest, Brought
from learnable.auditing.backtests.priced import Priced
from learnable.auditing.backtests.yardstick import Yardstick
from learnable.auditing.options import Options
from learnable.auditing.scores import Scores
from learnable.core.errors import Option, UserError, listing
from learnable.data.factors import UNIT_IN_WORDS
from learnable.data.files.vocabulary import words_of
from learnable.data.frames import of_table
from learnable.data.growth import LONG_WEEKEND, as_period_ends, days_of, period_starts, periods_a_year, times_of
from learnable.data.units import Unit, as_simple_returns, looks_like_levels, says_percent, unit_of, yearly_size

_IN_MONEY = re.compile(r"\b(pnl|p l|profit)\b")
_HOLES = "an empty cell is a period that is not known, and is left out (where nothing was held, write 0)"
# Of the capital, in a year. No strategy risks less.
_TRACE = 1e-4
_FIRST_STEPS = 10
_FEW_STEPS = 4
_LARGEST_RUNNING_RETURN = 50
_COSTS_ARE_PAID = "its costs have been paid"


def _side_by_side(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Returns these columns by date. Where the rows name their series, each series gets a column of its own."""
    if "ticker" not in table or table["ticker"].nunique() == 1:
        return table.set_index("date")[names]
    wide = table.pivot(index="date", columns="ticker", values=names)
    return wide.set_axis([f"{series} {name}" if len(names) > 1 else series for name, series in wide], axis="columns")


class _Earned(Brought):
    includes_interest = True

    def __init__(self, scores: Scores, asked: Options, priced: Priced | None) -> None:
        super().__init__(priced, of_table("scores", scores.notes))
        table = _side_by_side(scores.table, list(scores.names))
        if len(table) < 3:
            raise UserError("it has under three dates.", "Give the whole record.")
        self._columns = {str(name): column.to_numpy(copy=True) for name, column in table.items()}
        self._days = days_of(table.index)
        self._capital = asked.capital
        self.assumed += scores.assumed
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


class Returns(_Earned):
    def __init__(self, scores: Scores, asked: Options, priced: Priced | None) -> None:
        super().__init__(scores, asked, priced)
        self._ends = as_period_ends(self._days, of_returns=True)
        self._starts = period_starts(self._ends)
        self._a_year = periods_a_year(self._starts, self._ends)
        if self._capital:
            if max(yearly_size(values, self._a_year) for values in self._columns.values()) < _TRACE * self._capital:
                problem = "with it the values are amounts of money, and they are too small for that."
                raise UserError(problem, "Leave it out for returns.", setting="capital")
            self.assumed.append(f"they are amounts of money, on a capital of {self._capital:,.10g}")
        else:
            self._unit = self._unit_by_headers(scores, asked) or self._unit_of_all()
            self.assumed.append(f"they are {'in percent' if scores.had_percent_signs else UNIT_IN_WORDS[self._unit]}")
        self.assumed.append("each is of the period that ends on its date")
        if (self._ends - self._days).max() > 20:
            self.assumed[-1] = "each is of the period that begins on its date"
        self.assumed.append(_COSTS_ARE_PAID)

    @staticmethod
    def _unit_by_headers(scores: Scores, asked: Options) -> Unit | None:
        """Returns the unit that the file or the user states, if one does."""
        if scores.had_percent_signs.issuperset(scores.names):
            return "fraction"
        if with_signs := scores.had_percent_signs.intersection(scores.names):
            problem = f"only some columns have % signs ({listing(sorted(with_signs), 3)})."
            raise UserError(problem, "Write them all alike.")
        return asked.unit or ("percent" if all(map(says_percent, scores.names)) else None)

    def _unit_of_all(self) -> Unit:
        """Returns the one unit of all the columns, or asks for it."""
        if levels := [name for name, values in self._columns.items() if looks_like_levels(values)]:
            advice = ("If they are an account's worth, set ", Option("values", "equity"), ". Take 1 from ratios.")
            raise UserError(f"the values of {listing(levels, 3)} are all near or over 1, as no returns are.", *advice)
        units = {
            name: unit_of(name, values, self._a_year)
            for name, values in self._columns.items()
            if np.nanmax(abs(values))
        }
        found = set(units.values()) - {None}
        is_in_money = "percent" in found and any(_IN_MONEY.search(words_of(name)) for name in units)
        is_mostly_clear = 2 * sum(unit is not None for unit in units.values()) > len(units)
        if not units or (len(found) == 1 and is_mostly_clear and not is_in_money):
            return "percent" if "percent" in found else "fraction"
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
            if has_a_value.all():
                yield self._backtest(name, self._starts, self._ends, returns)
                continue
            ends = self._ends[has_a_value]
            # Beside a column that trades on weekends, a Monday's return still runs from Friday.
            earlier = np.append(self._starts[has_a_value][:1], ends[:-1])
            starts = np.where(ends - earlier <= LONG_WEEKEND, earlier, self._starts[has_a_value])
            if (starts > earlier).any() and _HOLES not in self.assumed:
                self.assumed.append(_HOLES)
            yield self._backtest(name, starts, ends, returns[has_a_value])


class Equity(_Earned):
    def backtests(self, yardstick: Yardstick) -> Iterator[Backtest]:
        self.assumed += ["no money was paid in or taken out", _COSTS_ARE_PAID]
        all_days = as_period_ends(self._days, of_returns=False)
        running = []
        for name, values in self._columns.items():
            days = all_days[~np.isnan(values)]
            equity = values[~np.isnan(values)]
            if _starts_from_nothing(equity):
                equity = equity + self._capital_under(name, equity)
                running.append(name)
            # The record ends where all is lost.
            stop = (equity <= 0).argmax() + 1 if (equity <= 0).any() else len(equity)
            if (equity[stop:] > 0).any():
                problem = f"{name} has lost all on {times_of(days)[stop - 1]:%Y-%m-%d}, and goes on after that."
                raise UserError(problem, "Correct that row, or end it there.")
            returns = np.maximum(equity[1:stop] / equity[: stop - 1] - 1, -1)
            yield self._backtest(name, days[: stop - 1], days[1:stop], returns)
        if running:
            self.assumed.append(
                f"these are running profits, on a capital of {self._capital:,.10g}: {listing(running, 3)}"
            )

    def _capital_under(self, name: str, profits: np.ndarray) -> float:
        """Returns the capital that a running profit adds to, or asks for it."""
        if self._capital:
            return self._capital
        raise UserError(
            f"{name} starts at about nothing, as a running profit does.",
            "Give the capital that this adds to, as in ",
            Option("capital", 1 if np.abs(profits).max() < _LARGEST_RUNNING_RETURN else 100_000),
            ". For a running return that is 1, or 100 in percent.",
        )


def _starts_from_nothing(values: np.ndarray) -> bool:
    """Returns whether the first value lies within a few steps of zero, where an account's worth lies many away."""
    steps = np.abs(np.diff(values))
    first_steps = steps[steps > 0][:_FIRST_STEPS]
    return bool(values[0] <= (_FEW_STEPS * np.median(first_steps) if len(first_steps) else 0))
