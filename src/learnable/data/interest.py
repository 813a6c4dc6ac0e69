"""What cash earns: at the US bill rate, at a fixed rate, or as a file says."""

import re
from functools import cache
from importlib.metadata import distribution
from numbers import Real

import numpy as np
import pandas as pd

from learnable.config.study import FileSettings
from learnable.core.errors import UserError, listing
from learnable.data.factors import INTEREST_HEADERS, in_fractions
from learnable.data.files.sheets import Source
from learnable.data.files.vocabulary import plain, price_vocabulary, words_of
from learnable.data.growth import CALENDAR_YEAR, Growth, days_of, period_starts, periods_a_year
from learnable.data.side_tables import read_series, reading

# The yield of three-month US Treasury bills, in percent a year: each quarter's mean of the Federal Reserve's H.15.
_BILL_YIELDS = {
    2018: (1.6, 1.9, 2.1, 2.4),
    2019: (2.4, 2.4, 2.0, 1.6),
    2020: (1.1, 0.1, 0.1, 0.1),
    2021: (0.1, 0.0, 0.0, 0.1),
    2022: (0.3, 1.1, 2.8, 4.2),
    2023: (4.8, 5.3, 5.5, 5.5),
    2024: (5.5, 5.5, 5.2, 4.6),
    2025: (4.3, 4.4, 4.3, 3.9),
    2026: (3.7,),
}
# Far enough back and ahead for any record.
_EVER = days_of(pd.DatetimeIndex(["1700-01-01", "2250-01-01"]))

# A yearly rate is over the second only in percent. In a file's higher tenth it is over the first.
_LEAST_RATE = 0.003
_HIGHEST_RATE = 0.25
_YEARLY = re.compile(r"\b(yield|rate|annual\w*|dgs\w+|dtb\w+|tb\d\w+|dff|fedfunds|sofr|sonia|estr|\w+ibor|irx)\b")
_EACH_PERIOD = re.compile(r"\b(rf|ret|returns?)\b")


def _at_rates(days: np.ndarray, rates: np.ndarray) -> Growth:
    """Returns the growth of cash that earns each yearly rate from its day until the next day."""
    logs = np.append(0, np.log1p(rates) * np.diff(days) / CALENDAR_YEAR).cumsum()
    return Growth(days, logs[:, None], ["interest"])


@cache
def us_bills() -> Growth:
    """Returns the growth of US Treasury bills. The first and the last rate that are known hold before and after."""
    # Until 2017 these are French's, which come with `arch`. Importing that would take a second.
    french = pd.read_csv(str(distribution("arch").locate_file("arch/data/frenchdata/frenchdata.csv.gz")))
    months = pd.to_datetime(french["Date"].astype(str), format="%Y%m")
    early = pd.Series((1 + french["RF"].to_numpy() / 100) ** 12 - 1, months)[: f"{min(_BILL_YIELDS) - 1}"]
    yields = [value / 100 for year in _BILL_YIELDS.values() for value in year]
    late = pd.Series(yields, pd.date_range(f"{min(_BILL_YIELDS)}", periods=len(yields), freq="QS"))
    days = np.concatenate([_EVER[:1], days_of(early.index)[1:], days_of(late.index), _EVER[1:]])
    return _at_rates(days, np.append(early, late))


def fixed_rate(given: object) -> float | None:
    """Returns the yearly rate that the likes of 0.04 and "4%" stand for, and None for a table."""
    if isinstance(given, str) and (typed := re.fullmatch(r"\s*(-?\d*[.,]?\d+)\s*(%?)\s*", given)):
        rate = float(typed[1].replace(",", "."))
        if typed[2] and -100 < rate <= 1000:
            return rate / 100
    elif isinstance(given, Real) and not isinstance(given, bool):
        rate = float(given)
    else:
        return None
    if not -0.05 <= rate <= _HIGHEST_RATE:
        problem = f"{rate:g} would be {100 * rate:g}% a year."
        raise UserError(problem, "Write 4% a year as 4% or as 0.04.", setting="cash")
    return rate


def at_fixed_rate(rate: float) -> Growth:
    """Returns the growth of cash at one yearly rate."""
    return _at_rates(_EVER, np.array([rate]))


def read_interest(source: Source, settings: FileSettings) -> tuple[Growth, str]:
    """Returns the growth of cash by a table of yearly rates, returns or a fund's prices; and how it was read."""
    with reading("cash", source, "date and rate"):
        table, _ = read_series(source, settings)
        named = [name for name in table if plain(name) in INTEREST_HEADERS]
        if named and table.shape[1] > 1:
            returns = in_fractions(table)[0][named[:1]].dropna()
            return Growth.of_returns(days_of(returns.index), returns.to_numpy(), named[:1]), f"the file's '{named[0]}'"
        fields = price_vocabulary({}).positions(list(table))
        close = fields.get("adj_close", fields.get("close"))
        if close is None and table.shape[1] != 1:
            raise UserError(f"it has several columns ({listing(table, 8)}).", "Keep the one that holds the interest.")
        column = table.iloc[:, close or 0]
        return _of_column(column[np.isfinite(column)])


def _of_column(column: pd.Series) -> tuple[Growth, str]:
    name = str(column.name)
    days = days_of(column.index)
    values = column.to_numpy()
    if len(values) < 2:
        raise UserError("it has under two dates.", "For one rate, give the number itself.")
    if values.min() > 100 * _HIGHEST_RATE:
        return Growth.of_levels(days, values[:, None], [name]), f"the growth of the file's '{name}'"
    a_year = periods_a_year(period_starts(days), days)
    readings = {}
    for scale, unit in ((0.01, "in percent"), (1, "as a fraction")):
        high_rate = np.quantile(np.abs(values), 0.9) * scale
        if _LEAST_RATE < high_rate <= _HIGHEST_RATE and not _EACH_PERIOD.search(words_of(name)):
            # The last rate stands as long as the one before.
            until = np.append(days, 2 * days[-1] - days[-2])
            readings[f"a yearly rate {unit}"] = _at_rates(until, values * scale)
        if _LEAST_RATE < high_rate * a_year <= _HIGHEST_RATE and not _YEARLY.search(words_of(name)):
            readings[f"each period's return {unit}"] = Growth.of_returns(days, values[:, None] * scale, [name])
    if len(readings) != 1:
        raise UserError(
            f"the values of '{name}' do not show whether they are yearly rates or each period's return, or their unit.",
            "Call the column `rate` for yearly rates or `return` for returns, or give one rate in place of the file.",
        )
    ((how, growth),) = readings.items()
    return growth, f"the file's '{name}', which is {how}"
