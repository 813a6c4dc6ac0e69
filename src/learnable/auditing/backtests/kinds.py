"""What a table's values are. Where a mistake would judge some other strategy, it asks."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.auditing.columns import column_called, is_named_as_forecast, is_named_as_none, is_named_as_prediction
from learnable.auditing.options import Options
from learnable.core.errors import Option, UserError, either, listing
from learnable.data.files.tidying import NO_HEADER
from learnable.data.files.vocabulary import plain, words_of
from learnable.data.units import is_persistent, looks_like_levels, looks_like_returns

SCORES = "scores"
POSITIONS = "positions"
RETURNS = "returns"
EQUITY = "equity"
TRADES = "trades"
CASH = "cash"
# Of all that is held, long and short, as a multiple of the capital.
MOST_LEVERAGE = 25

# Roles that are no kind: returns that may be forecast or earned, a column that says nothing, and one that is no try.
_SOME_RETURNS = "some returns"
_UNKNOWN = "unknown"
_BESIDE = "beside"

_STRATEGY = r"(strategy|strat|portfolio|port|system|algo|algorithm|backtest|fund|net|gross|signal|trading)"
# For a header's words. The first that fits decides.
_HEADERS = {
    _BESIDE: r".*\b(benchmark|bench|buy ?(and |n )?hold|drawdown|turnover|cash)\b.*|(market|mkt)( ret(urn)?s?)?",
    EQUITY: r".*\b(equity|nav|wealth|balance|cum(ulative)?|cum(ret|pnl)\w*|capital)\b.*|"
    r"(portfolio|account|total) ?value",
    POSITIONS: r".*\b(pos|position|weight|allocation|holding)s?\d*\b.*",
    RETURNS: rf".*\b{_STRATEGY}s?\b.*\b(ret|return)s?\b.*|(ret|return)s? {_STRATEGY}|.*\b(pnl|p l)\b.*",
    _SOME_RETURNS: r"((daily|weekly|monthly|log|excess|simple|pct) ?)?(ret|return)s?( (%|pct|percent))?",
}
_BENCHMARK = re.compile(r".*\b(benchmark|bench|buy ?(and |n )?hold)\b.*")
_CALL = re.compile(r".*\b(signal|sig|side|direction|call)s?\d*\b.*")
_MEANINGS = {
    SCORES: "forecasts",
    POSITIONS: "shares of the capital",
    RETURNS: "returns that were earned",
    EQUITY: "what an account was worth",
}
_FIRST_ROWS = 500
# Even in percent.
_LARGEST_RETURN = 500
_ROWS_LOOKED_AT = 2000
_COLUMNS_LOOKED_AT = 5
# How well the size of a strategy's return goes with that of its asset's, on the days when it holds any.
_SIZES_ALIKE = 0.7


class Chosen(NamedTuple):
    kind: str
    # For a backtest: the columns to judge.
    names: list[str]
    # How that is known, in words that follow the kind.
    because: str = ""


def is_ternary(values: np.ndarray) -> bool:
    """Returns whether there are no numbers but -1, 0 and 1."""
    # The first few rule most columns out. NaN is above nothing.
    return not any((np.abs(part - np.sign(part)) > 0).any() for part in (values[:_FIRST_ROWS], values))


def choose_kind(table: pd.DataFrame, asked: Options, prices: pd.DataFrame | None) -> Chosen:
    """Returns what the values are, and which columns hold them. `table` has `date`, perhaps `ticker`, and numbers."""
    if asked.values in (SCORES, "prices") or (not asked.values and asked.is_of_forecasts and prices is not None):
        return Chosen(SCORES, [])
    names = list(table.columns.drop(["date", "ticker"], errors="ignore"))
    if asked.use:
        names = [column_called(name, names) for name in asked.use]
    columns = {name: table[name].to_numpy() for name in names}
    roles = {name: _role(name, values) for name, values in columns.items()}
    because = ""
    kind: str = asked.values or ""
    if not kind:
        kind = _without_prices(roles, columns) if prices is None else _with_prices(roles, columns, table, asked, prices)
        because = ", by their look"
    if kind == SCORES or asked.use:
        return Chosen(kind, names, because)
    fitting = [name for name in names if _is_of(kind, name, roles[name], columns[name])]
    # Beside prices, as in a notebook's table, the unnamed columns are indicators.
    named = [name for name in fitting if roles[name] == kind]
    if named and any(plain(name) in ("close", "adjclose") for name in names):
        fitting = [name for name in fitting if roles[name] == kind or is_ternary(columns[name])]
    return Chosen(kind, fitting or [name for name in names if roles[name] != _BESIDE] or names, because)


def _role(name: str, values: np.ndarray) -> str:
    """Returns what a column is, as far as its header and the values -1, 0 and 1 tell."""
    words = words_of(name)
    role = next((role for role, pattern in _HEADERS.items() if re.fullmatch(pattern, words)), None)
    if is_named_as_forecast(name):
        # Two values are the classes of a classifier.
        return POSITIONS if is_ternary(values) and len(np.unique(values[~np.isnan(values)])) == 3 else SCORES
    if role:
        return role
    if is_named_as_none(name):
        return _BESIDE
    if _CALL.fullmatch(words) and is_ternary(values):
        return POSITIONS
    return SCORES if is_named_as_prediction(name) and name != "score" else _UNKNOWN


def _is_of(kind: str, name: str, role: str, values: np.ndarray) -> bool:
    """Returns whether a column is one more try of this kind. Each that may be counts, since each adds to the luck."""
    if kind == RETURNS:
        is_a_strategy = not _BENCHMARK.fullmatch(words_of(name))
        is_steady = role == _UNKNOWN and not looks_like_levels(values) and not is_ternary(values)
        has_the_look = looks_like_returns(values) and not is_ternary(values)
        return role in (RETURNS, _SOME_RETURNS) or (is_a_strategy and has_the_look) or is_steady
    if role == kind:
        return True
    if role not in (_UNKNOWN, SCORES):
        return False
    if kind == EQUITY:
        return looks_like_levels(values) or (is_persistent(values) and not is_ternary(values))
    return not (np.abs(values) > MOST_LEVERAGE).any()


def _without_prices(roles: dict[str, str], columns: dict[str, np.ndarray]) -> str:
    """Returns the kind of a table that comes with no prices, and so must be a record of what was earned."""
    forecasts = [name for name, role in roles.items() if role == SCORES]
    found = {RETURNS if role == _SOME_RETURNS else role for role in roles.values()} & {RETURNS, EQUITY}
    if not found and 2 * len(forecasts) >= len(roles):
        raise _asking(f"{listing(forecasts, 3)} may be forecasts, which need prices.", [RETURNS], or_prices=True)
    others = [name for name in roles if roles[name] != _BESIDE] or list(roles)
    has_calls = any(is_ternary(columns[name]) and np.nansum(np.abs(columns[name])) > 0 for name in others)
    has_holdings = CASH in roles and np.nanmax(np.abs(columns[CASH])) > _LARGEST_RETURN
    if not found and (POSITIONS in roles.values() or has_calls or has_holdings):
        return POSITIONS
    if not found:
        levels = sum(looks_like_levels(columns[name]) for name in others)
        returns = sum(_may_be_returns(columns[name]) for name in others)
        found = {kind for kind, count in {EQUITY: levels, RETURNS: returns}.items() if count}
    if len(found) != 1:
        problem = "it has both returns and equity." if found else "its values look like neither returns nor equity."
        raise _asking(problem, [RETURNS, EQUITY])
    return found.pop()


def _may_be_returns(values: np.ndarray) -> bool:
    """Returns whether they look like returns, or like interest. A running sum of returns looks like neither."""
    is_interest = not (values < -1e-3).any() and np.nanmax(values, initial=0) < 0.02
    return looks_like_returns(values) or bool(is_interest)


def _with_prices(
    roles: dict[str, str], columns: dict[str, np.ndarray], table: pd.DataFrame, asked: Options, prices: pd.DataFrame
) -> str:
    """Returns the kind of a table that comes with prices, and so may hold forecasts."""
    present = set(roles.values())
    is_surely_a_backtest = asked.is_of_a_backtest
    if SCORES in present and not is_surely_a_backtest:
        return SCORES
    unknown = [name for name, role in roles.items() if role == _UNKNOWN]
    found = [kind for kind in (POSITIONS, RETURNS, EQUITY) if kind in present]
    is_all_ternary = bool(unknown) and all(is_ternary(columns[name]) for name in unknown)
    if POSITIONS not in found and (is_all_ternary or (CASH in roles and _are_tickers(unknown, prices))):
        found.insert(0, POSITIONS)
    # Beside one `score`, a weight is more often that of an index.
    if "score" in unknown and not is_all_ternary and not is_surely_a_backtest and len(roles) > 1:
        return SCORES
    if len(found) > 1:
        raise _asking(f"it has {' and '.join(found)}.", found)
    if found:
        return found[0]
    if is_surely_a_backtest:
        raise _asking("nothing says what its values are.", [POSITIONS, RETURNS, EQUITY])
    if unknown == [NO_HEADER]:
        raise _asking("it has no header to say what its values are.", [SCORES, POSITIONS, RETURNS, EQUITY])
    doubtful = [name for name, role in roles.items() if role == _SOME_RETURNS and not unknown]
    doubtful += [name for name in unknown[:_COLUMNS_LOOKED_AT] if _moves_as_much(table, name, prices)]
    if doubtful:
        raise _asking(f"{listing(doubtful, 3)} could be returns that were earned, or forecasts.", [RETURNS, SCORES])
    if _add_up_as_weights(table, unknown, prices):
        raise _asking("each date's values add up as a portfolio's weights do.", [POSITIONS, SCORES])
    if "ticker" not in table and unknown and all(_starts_as_capital(columns[name]) for name in unknown):
        raise _asking(f"{listing(unknown, 3)} could be an account's worth.", [EQUITY, SCORES])
    return SCORES


def _are_tickers(names: list[str], prices: pd.DataFrame) -> bool:
    return not set(map(plain, prices["ticker"].cat.categories)).isdisjoint(map(plain, names))


def _moves_as_much(table: pd.DataFrame, name: str, prices: pd.DataFrame) -> bool:
    """Returns whether a column is large just when its one series moves much, as what it earned from that would be."""
    if "ticker" in table or prices["ticker"].nunique() > 1:
        return False
    closes = prices.drop_duplicates("date").set_index("date")["adj_close"].sort_index()
    moves = closes.reindex(table["date"], method="ffill").pct_change()
    both = pd.DataFrame({"own": table[name].to_numpy(), "move": moves.to_numpy()}).dropna().tail(_ROWS_LOOKED_AT)
    # The day's return itself, or its opposite, is a well-known signal.
    if len(both) < 30 or not abs(both.corr(method="spearman").iat[0, 1]) < 0.999:
        return False
    return bool(both[both["own"] != 0].abs().corr(method="spearman").iat[0, 1] > _SIZES_ALIKE)


def _add_up_as_weights(table: pd.DataFrame, names: list[str], prices: pd.DataFrame) -> bool:
    """Returns whether nearly every date's sizes add up to 1, or to 1 long and 1 short."""
    if "ticker" in table and len(names) == 1:
        some = table[table["date"].isin(table["date"].iloc[:: len(table) // 20 + 1])]
        sizes = some[names[0]].abs().groupby(some["date"]).sum()
    elif "ticker" not in table and len(names) > 1 and _are_tickers(names, prices):
        sizes = table.iloc[:: len(table) // 20 + 1][names].abs().sum(axis="columns")
    else:
        return False
    sizes = sizes[sizes > 0]
    return any(((sizes - whole).abs() < 0.01).mean() > 0.9 for whole in (1, 2))


def _starts_as_capital(values: np.ndarray) -> bool:
    """Returns whether they are levels that begin at a power of ten."""
    return looks_like_levels(values) and np.log10(values[np.isfinite(values)][0]) % 1 == 0


def _asking(problem: str, kinds: list[str], or_prices: bool = False) -> UserError:
    advice: list[str | Option] = ["Give the prices, or say " if or_prices else "Say which: "]
    for part in either(Option("values", kind) for kind in kinds):
        advice += [part] if isinstance(part, str) else [part, f" for {_MEANINGS[str(part.value)]}"]
    return UserError(problem, *advice, ".")
