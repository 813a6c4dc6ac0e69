"""Lists of trades that are tables: a spreadsheet, vectorbt's, backtesting.py's, TradingView's and pyfolio's."""

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.core.notes import Note
from learnable.data.files.trades import headers
from learnable.data.files.trades.cells import TradeCells
from learnable.data.files.trades.fills import round_trips
from learnable.data.files.trades.table import ONLY_STRATEGY, Total, TradeList, rounding_of, trades_table
from learnable.data.files.vocabulary import plain, quoted
from learnable.data.frames import settled

_NEEDED = (
    "Each row needs an `exit date`, and a `profit` or else a `size`, an `entry price` and an `exit price`. It should "
    "have an `entry date`, and may have a `ticker`, a `side` and `fees`."
)


def read_sheet(cells: TradeCells) -> TradeList:
    """Returns the trades in a table of any of these kinds."""
    if not len(cells) or not cells.fields & {"exited", "time"}:
        raise UserError(f"no row has the date of a trade. The headers are: {quoted(cells.header)}.", _NEEDED)
    if headers.are_of_tradingview(cells.fields):
        trades = _of_tradingview(cells)
    elif headers.are_of_fills(cells.fields):
        trades = _of_fills(cells)
    else:
        trades = _a_row_each(cells)
    return trades._replace(in_utc=cells.in_utc, notes=[*trades.notes, *cells.notes()])


def _a_row_each(cells: TradeCells) -> TradeList:
    notes: list[Note] = []
    table = pd.DataFrame({name: cells.numbers(name) for name in ("size", "entry_price", "exit_price")})
    exit_field = "exited" if "exited" in cells.fields else "time"
    if entry_field := next((one for one in ("entered", "time") if one in cells.fields and one != exit_field), None):
        table["entered"], table["exited"] = cells.times(entry_field, exit_field)
    else:
        (table["exited"],) = cells.times(exit_field)
    profit_field = next((field for field in headers.PROFITS if field in cells.fields), None)
    if not profit_field and not {"size", "entry_price", "exit_price"} <= cells.fields:
        raise UserError(f"no column holds a profit. The headers are: {quoted(cells.header)}.", _NEEDED)
    stated = cells.numbers(profit_field or "profit")
    table["side"] = cells.sides()
    if entry_field and plain(cells.name_of(entry_field)).startswith("buy"):
        table = _with_shorts_sold_first(table)
    table["side"] = table["side"].fillna(_sides_by_values(table, stated, notes))
    table["size"] = table["size"].abs()

    fees = cells.fees()
    before_fees = table["side"] * table["size"] * (table["exit_price"] - table["entry_price"])
    is_gross = profit_field == "gross_profit" or (profit_field == "profit" and _is_gross(stated, before_fees, fees))
    if is_gross and fees.any():
        notes.append(settled("the profits are before the fees, which are taken off"))
    table["profit"] = (stated - fees * is_gross).fillna(before_fees - fees)
    table["ticker"] = cells.tickers()
    table["is_open"] = cells.text("status").str.lower() == "open"
    strategies = cells.text("strategy")
    is_one_strategy = strategies.nunique() == 1
    if not is_one_strategy:
        table["strategy"] = strategies.replace("", ONLY_STRATEGY)

    totals = {}
    total = cells.stated_total(profit_field) if profit_field else None
    if total is not None and is_one_strategy:
        totals[ONLY_STRATEGY] = Total(total - fees.sum() * is_gross, rounding_of(stated.to_numpy()))
    return TradeList(trades_table(table), "The list", totals=totals, notes=notes)


def _with_shorts_sold_first(table: pd.DataFrame) -> pd.DataFrame:
    """Returns a table of purchases and sales as one of entries and exits. What was sold first is short."""
    is_short = table["exited"] < table["entered"]
    swapped = {"entered": "exited", "exited": "entered", "entry_price": "exit_price", "exit_price": "entry_price"}
    shorts = table[is_short].rename(columns=swapped).assign(side=-1.0)
    return pd.concat([table[~is_short], shorts]).sort_index()


def _sides_by_values(table: pd.DataFrame, profits: pd.Series, notes: list[Note]) -> pd.Series:
    """Returns each trade's side by the sign of its size, or else by whether it gained as its price rose."""
    if table["side"].notna().all() or (table["size"] < 0).any():
        return np.sign(table["size"]).replace(0, 1).fillna(1)
    move = table["exit_price"] - table["entry_price"]
    # Costs can turn a small gain into a loss, but no loss into a gain.
    lost_as_it_rose = (move > 0) & (profits < -0.5 * move * table["size"].fillna(0))
    gained_as_it_fell = (move < 0) & (profits > 0)
    if not gained_as_it_fell.any():
        notes.append(settled("no column gives the side, and every trade is taken to be long"))
        return pd.Series(1.0, table.index)
    notes.append(settled("no column gives the side, so a trade is short if its profit goes against its price"))
    return (gained_as_it_fell | lost_as_it_rose).map({True: -1.0, False: 1.0})


def _is_gross(profits: pd.Series, before_fees: pd.Series, fees: pd.Series) -> bool:
    """Returns whether the profits are those of the prices alone, and asks if the prices cannot show it."""
    if not fees.any():
        return False
    as_gross = (profits - before_fees).abs()[fees != 0].median()
    as_net = (profits - before_fees + fees).abs()[fees != 0].median()
    if not min(as_gross, as_net) < max(as_gross, as_net) / 2:
        raise UserError(
            "nothing shows whether its profits are before or after its fees.",
            "Call that column `net profit` or `gross profit`.",
        )
    return bool(as_gross < as_net)


def _of_tradingview(cells: TradeCells) -> TradeList:
    profit_field = next((field for field in headers.PROFITS if field in cells.fields), "profit")
    (times,) = cells.times("time")
    rows = pd.DataFrame({name: cells.numbers(name) for name in ("number", "price", "size", "cumulative")})
    rows = rows.assign(time=times, side=cells.sides(), profit=cells.numbers(profit_field)).set_index("number")
    is_entry = cells.text("side").str.lower().str.startswith("entry").to_numpy()
    entries = rows[is_entry].sort_index()
    exits = rows[~is_entry]
    if not (entries.index.is_unique and exits.index.is_unique and exits.index.isin(entries.index).all()):
        raise UserError("its trades do not each have one entry and at most one exit.", "Export it again.")
    exits = exits.reindex(entries.index)
    table = {
        "side": entries["side"],
        "size": entries["size"],
        "entered": entries["time"],
        "entry_price": entries["price"],
        "exited": exits["time"],
        "exit_price": exits["price"],
        "profit": exits["profit"].fillna(entries["profit"]),
    }
    totals = {}
    if len(summed := exits.dropna(subset=["cumulative", "profit"])) == len(exits.dropna(subset="time")) > 0:
        # The export may begin after the first trade.
        earlier = summed["cumulative"].iloc[0] - summed["profit"].iloc[0]
        still_open = table["profit"].drop(summed.index).sum()
        total = summed["cumulative"].iloc[-1] - earlier + still_open
        totals[ONLY_STRATEGY] = Total(total, rounding_of(summed["profit"].to_numpy()))
    return TradeList(trades_table(table), "TradingView's list", totals=totals)


def _of_fills(cells: TradeCells) -> TradeList:
    (times,) = cells.times("time")
    sizes = cells.numbers("size")
    sizes = (cells.sides() * sizes.abs()).fillna(sizes)
    fills = {"time": times, "ticker": cells.tickers(), "size": sizes, "price": cells.numbers("price")}
    table = pd.DataFrame(fills).assign(fees=cells.fees())
    if (is_lacking := table[["size", "price"]].isna().any(axis="columns")).any():
        raise UserError(f"the fill of {times[is_lacking.idxmax()]:%Y-%m-%d} lacks its size or price.", "Fill it in.")
    if not (sizes < 0).any() or not (sizes > 0).any():
        raise UserError("it does not hold both purchases and sales.", "Give sales a negative size, or add a `side`.")
    trades = round_trips(table)
    totals = {}
    if "cash_flow" in cells.fields and not table["fees"].any():
        flows = cells.numbers("cash_flow")
        paid_for_open = (trades["side"] * trades["size"] * trades["entry_price"])[trades["is_open"]].sum()
        totals[ONLY_STRATEGY] = Total(flows.sum() + paid_for_open, rounding_of(flows.to_numpy()))
    return TradeList(trades, "The list of fills, paired first in and first out,", totals=totals)
