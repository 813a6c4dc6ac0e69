"""The operators that a formula can name, and the terms that each stands for."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from learnable.features.formulas import across_stocks, arithmetic, over_time
from learnable.features.formulas.terms import Kernel, Reads, Term, earlier, field, number, same_row, term

LONGEST_WINDOW = 5000
# Fields that no formula can name, since a name has no spaces.
# This one is 0 for a stock of the date's universe, and missing for the others.
UNIVERSE = "the universe"
GROUPS = "the groups"
# 0 from a stock's first close on, and missing before.
LISTED = "since listing"
ROW = "the row"


class Misuse(Exception):
    """An operator's arguments make no sense. The parser adds the place."""


class Operator(NamedTuple):
    # From whether the formula is in qlib's dialect, and the arguments.
    build: Callable[..., Term]
    # For each way to call it, its arguments as the manual writes them. `n` is a number of days, and `g` the groups.
    forms: tuple[str, ...]


def _plain(kernel: Kernel, in_qlib: bool, *arguments: Term) -> Term:
    return same_row(kernel, *arguments)


def _comparison(kernel: Kernel, is_reversed: bool, in_qlib: bool, first: Term, second: Term) -> Term:
    compared = same_row(kernel, second, first) if is_reversed else same_row(kernel, first, second)
    if not in_qlib or compared.value is not None:
        return compared
    # There, a missing value is unequal to all, and neither more nor less.
    return same_row(arithmetic.fill, compared, _plus(field(LISTED), number(kernel is arithmetic.is_unequal)))


_plus = partial(same_row, np.add)
_minus = partial(same_row, np.subtract)
_times = partial(same_row, arithmetic.multiply)
_over = partial(same_row, arithmetic.divide)


def _constant(argument: Term, what: str) -> float:
    if argument.value is None or not math.isfinite(argument.value):
        raise Misuse(f"{what} must be a number")
    return argument.value


def _days(argument: Term, fewest: int = 1) -> int:
    """Returns a number of days, rounded down as in WorldQuant's paper."""
    days = _constant(argument, "the days")
    if days < 0:
        raise Misuse(f"{days:g} days would look into the future")
    if days < fewest:
        raise Misuse(f"it needs at least {fewest} {'day' if fewest == 1 else 'days'}, not {days:g}")
    if days > LONGEST_WINDOW:
        raise Misuse(f"{days:,.10g} days pass the limit of {LONGEST_WINDOW:,}")
    # 0.3 / 0.1 is just under 3.
    return math.floor(round(days, 9))


def _delay(in_qlib: bool, values: Term, days: Term) -> Term:
    if in_qlib and days.value == 0:
        raise Misuse(
            "in qlib, 0 days means the first day of all, which is not offered. For today's value, leave it out"
        )
    return earlier(values, _days(days, fewest=0))


def _delta(in_qlib: bool, values: Term, days: Term) -> Term:
    return _minus(values, _delay(in_qlib, values, days))


# qlib takes a window of 0 days for all the past.
_SO_FAR: dict[Kernel, str] = {
    over_time.total: "sum",
    over_time.mean: "mean",
    over_time.variance: "var",
    over_time.highest: "max",
    over_time.lowest: "min",
    over_time.count: "count",
    over_time.rank_in_window: "rank",
}


def _rolling(kernel: Kernel, fewest: int, in_qlib: bool, *arguments: Term) -> Term:
    *inputs, days = arguments
    if in_qlib and days.value == 0 and kernel in _SO_FAR:
        return term(Reads.ALL_THE_PAST, over_time.so_far, tuple(inputs), (_SO_FAR[kernel],))
    return term(Reads.WINDOW, kernel, tuple(inputs), (in_qlib,), _days(days, fewest))


_variance = partial(_rolling, over_time.variance, 2)
_covariance = partial(_rolling, over_time.covariance, 2)
_correlation = partial(_rolling, over_time.correlation, 2)
_day_of_highest = partial(_rolling, over_time.day_of_highest, 1)
_decay_linear = partial(_rolling, over_time.decay_linear, 1)
_count = partial(_rolling, over_time.count, 1)


def _mean(in_qlib: bool, values: Term, days: Term) -> Term:
    if in_qlib and 0 < (days.value or 0) < 1:
        return _ema(in_qlib, values, days)
    return _rolling(over_time.mean, 1, in_qlib, values, days)


def _ema(in_qlib: bool, values: Term, days: Term) -> Term:
    given = _constant(days, "the days")
    share_of_today = given if 0 < given < 1 else 2 / (_days(days) + 1)
    return term(Reads.ALL_THE_PAST, over_time.exponential_mean, (values,), (share_of_today,))


def _stddev(in_qlib: bool, values: Term, days: Term) -> Term:
    return same_row(np.sqrt, _variance(in_qlib, values, days))


def _ts_zscore(in_qlib: bool, values: Term, days: Term) -> Term:
    return _over(_minus(values, _mean(in_qlib, values, days)), _stddev(in_qlib, values, days))


def _day_of_lowest(in_qlib: bool, values: Term, days: Term) -> Term:
    return _day_of_highest(in_qlib, same_row(np.negative, values), days)


def _wma(in_qlib: bool, values: Term, days: Term) -> Term:
    weighted = _decay_linear(in_qlib, values, days)
    # qlib takes the mean of the weighted values, where their sum would be usual.
    return _over(weighted, _count(in_qlib, values, days)) if in_qlib else weighted


def _quantile(in_qlib: bool, values: Term, days: Term, level: Term) -> Term:
    share = _constant(level, "the level")
    if not 0 <= share <= 1:
        raise Misuse(f"the level must be from 0 to 1, not {share:g}")
    return term(Reads.WINDOW, over_time.quantile, (values,), (in_qlib, share), _days(days))


def _median(in_qlib: bool, values: Term, days: Term) -> Term:
    return _quantile(in_qlib, values, days, number(0.5))


def _time_of(values: Term) -> Term:
    """Returns the number of each row on which there is a value."""
    return _plus(field(ROW), _minus(values, values))


def _slope(in_qlib: bool, values: Term, days: Term) -> Term:
    time = _time_of(values)
    return _over(_covariance(in_qlib, values, time, days), _variance(in_qlib, time, days))


def _r_squared(in_qlib: bool, values: Term, days: Term) -> Term:
    with_time = _correlation(in_qlib, values, _time_of(values), days)
    return _times(with_time, with_time)


def _residual(in_qlib: bool, values: Term, days: Term) -> Term:
    time = _time_of(values)
    on_the_line = _times(_slope(in_qlib, values, days), _minus(time, _mean(in_qlib, time, days)))
    return _minus(_minus(values, _mean(in_qlib, values, days)), on_the_line)


def _extreme(of_window: Kernel, of_two: Kernel, in_qlib: bool, values: Term, second: Term) -> Term:
    """Both dialects take a number for a window. So only what can be no window is compared."""
    if second.value is None or (second.value < 1 and not in_qlib):
        return same_row(of_two, values, second)
    if 1 <= second.value < 2:
        raise Misuse("a number here is a window, and one of 1 day does nothing. To compare, use greater() or less()")
    return _rolling(of_window, 1, in_qlib, values, second)


def _in_universe(values: Term) -> Term:
    return _plus(values, field(UNIVERSE))


def _rank(in_qlib: bool, values: Term, days: Term | None = None) -> Term:
    if days is None:
        return same_row(across_stocks.rank, _in_universe(values))
    return _rolling(over_time.rank_in_window, 1, in_qlib, values, days)


def _scale(in_qlib: bool, values: Term, size: Term | None = None) -> Term:
    scaled = same_row(across_stocks.scale, _in_universe(values))
    return scaled if size is None else _times(scaled, size)


def _in_groups(kernel: Kernel, in_qlib: bool, values: Term, groups: Term | None = None) -> Term:
    """With no groups, all the stocks are one."""
    return same_row(kernel, _in_universe(values), groups or number(0))


def _operator(build: Callable[..., Term], *forms: str) -> Operator:
    return Operator(build, forms)


def _of_values(kernel: Kernel, form: str = "x") -> Operator:
    return _operator(partial(_plain, kernel), form)


def _compared(kernel: Kernel, is_reversed: bool = False) -> Operator:
    return _operator(partial(_comparison, kernel, is_reversed), "x, y")


def _over_time(kernel: Kernel, fewest: int = 1) -> Operator:
    return _operator(partial(_rolling, kernel, fewest), "x, n")


# By all their names, in lower case.
_BY_NAMES = {
    "+ add": _of_values(np.add, "x, y"),
    "- sub": _of_values(np.subtract, "x, y"),
    "* mul": _of_values(arithmetic.multiply, "x, y"),
    "/ div": _of_values(arithmetic.divide, "x, y"),
    "^ ** power": _of_values(arithmetic.power, "x, y"),
    "signedpower signed_power": _of_values(arithmetic.signed_power, "x, y"),
    "neg": _of_values(np.negative),
    "abs": _of_values(np.abs),
    "sign": _of_values(np.sign),
    "log": _of_values(arithmetic.log),
    "exp": _of_values(arithmetic.exp),
    "sqrt": _of_values(np.sqrt),
    "greater": _of_values(np.maximum, "x, y"),
    "less": _of_values(np.minimum, "x, y"),
    "fill": _of_values(arithmetic.fill, "x, y"),
    "< lt": _compared(arithmetic.is_less),
    "<= le": _compared(arithmetic.is_at_most),
    "> gt": _compared(arithmetic.is_less, is_reversed=True),
    ">= ge": _compared(arithmetic.is_at_most, is_reversed=True),
    "== eq": _compared(arithmetic.is_equal),
    "!= ne": _compared(arithmetic.is_unequal),
    "&& & and": _of_values(arithmetic.both, "x, y"),
    "|| | or": _of_values(arithmetic.either, "x, y"),
    "! ~ not": _of_values(arithmetic.negation),
    "if if_else": _of_values(arithmetic.choose, "condition, x, y"),
    "max": _operator(partial(_extreme, over_time.highest, np.maximum), "x, y"),
    "min": _operator(partial(_extreme, over_time.lowest, np.minimum), "x, y"),
    "delay ts_delay ref": _operator(_delay, "x, n"),
    "delta ts_delta": _operator(_delta, "x, n"),
    "sum ts_sum": _over_time(over_time.total),
    "product ts_product": _operator(lambda _, *given: _rolling(over_time.product, 1, False, *given), "x, n"),
    "count": _operator(_count, "x, n"),
    "mean ts_mean": _operator(_mean, "x, n"),
    "ema": _operator(_ema, "x, n"),
    "decay_linear ts_decay_linear": _operator(lambda _, *given: _decay_linear(False, *given), "x, n"),
    "wma": _operator(_wma, "x, n"),
    "stddev std ts_std_dev": _operator(_stddev, "x, n"),
    "var": _operator(_variance, "x, n"),
    "mad": _over_time(over_time.mean_deviation),
    "skew": _over_time(over_time.skewness, fewest=3),
    "kurt": _over_time(over_time.kurtosis, fewest=4),
    "median med": _operator(_median, "x, n"),
    "quantile": _operator(_quantile, "x, n, level"),
    "ts_max": _over_time(over_time.highest),
    "ts_min": _over_time(over_time.lowest),
    "ts_argmax idxmax": _operator(_day_of_highest, "x, n"),
    "ts_argmin idxmin": _operator(_day_of_lowest, "x, n"),
    "ts_rank": _over_time(over_time.rank_in_window),
    "ts_zscore": _operator(_ts_zscore, "x, n"),
    "slope": _operator(_slope, "x, n"),
    "rsquare": _operator(_r_squared, "x, n"),
    "resi": _operator(_residual, "x, n"),
    "covariance cov ts_covariance": _operator(_covariance, "x, y, n"),
    "correlation corr ts_corr": _operator(_correlation, "x, y, n"),
    "rank": _operator(_rank, "x", "x, n"),
    "scale": _operator(_scale, "x", "x, size"),
    "demean": _operator(partial(_in_groups, across_stocks.demean), "x"),
    "zscore": _operator(partial(_in_groups, across_stocks.zscore), "x"),
    "indneutralize group_neutralize": _operator(partial(_in_groups, across_stocks.demean), "x, g"),
    "group_mean": _operator(partial(_in_groups, across_stocks.mean_of_group), "x, g"),
    "group_zscore": _operator(partial(_in_groups, across_stocks.zscore), "x, g"),
    "group_rank": _operator(partial(_in_groups, across_stocks.rank_in_group), "x, g"),
}
OPERATORS = {name: operator for names, operator in _BY_NAMES.items() for name in names.split()}


def returns() -> Term:
    """Returns the term of each day's return, from the close before."""
    return _minus(_over(field("close"), earlier(field("close"), 1)), number(1))


def mean_traded(days: int) -> Term:
    """Returns WorldQuant's `adv`: the mean of the money that was traded on each day."""
    return _mean(False, _times(field("close"), field("volume")), number(days))
