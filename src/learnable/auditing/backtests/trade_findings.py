"""What is checked and said of a list of trades as such."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.checks import NOT_SHOWN, SUSPECT, Check
from learnable.core.errors import listing
from learnable.core.tables import Format, Table
from learnable.core.wording import counted
from learnable.data.files.trades.table import Total
from learnable.portfolio.measures import wins_and_losses
from learnable.tasks.common.tear_sheet import SECTION, formats_of

FEWEST_TRADES = 10


class Account(NamedTuple):
    """One strategy's trades, and what they came to."""

    trades: pd.DataFrame
    profit: float
    capital: float
    # Where the capital is from, if nobody gave it.
    capital_source: str
    # What the file says that they made, and what its rows come to before any open trade is valued here.
    total: Total | None
    listed_profit: float
    # The fills outside their day's range, with how far `beyond` it. None if there are no ranges.
    outside: pd.DataFrame | None

    @property
    def number(self) -> int:
        return self.trades["trade"].nunique()

    def unvalued(self) -> int:
        """Returns how many trades are open and have no known profit."""
        return self.trades.loc[self.trades["profit"].isna(), "trade"].nunique()


def money(amount: float) -> str:
    """Returns an amount to the cent, or a small one to five digits."""
    return (
        f"{amount:,.2f}"
        if abs(amount) >= 1 or not amount
        else np.format_float_positional(amount, 5, fractional=False, trim="-")
    )


def adds_up(account: Account) -> Check | None:
    """Returns whether the trades come to the file's own totals, if it has any."""
    total = account.total
    if total is None:
        return None
    figure = f"the trades make {money(account.listed_profit)}, and the file says {money(total.profit)}"
    is_as_many = total.trades in (None, account.number)
    if not is_as_many:
        figure += f"; there are {account.number:,}, and it says {total.trades:,}"
    return Check(
        name="Adds up",
        passed=is_as_many and abs(account.listed_profit - total.profit) <= total.rounding,
        figure=figure,
        reason="Trades may be missing, or may have been misread.",
        verdict=SUSPECT,
        remedy="export the whole list again",
    )


def could_be_filled(account: Account) -> Check | None:
    """Returns whether most of the profit is left once each fill is moved into its day's range."""
    if account.outside is None:
        return None
    outside = account.outside
    gain = (-outside["bought"] * outside["beyond"] * outside["size"]).sum()
    figure = f"{counted(len(outside), 'fill')} outside the day's range"
    return Check(
        name="Filled at prices that traded",
        passed=bool(gain <= max(account.profit, 0) / 2),
        figure=f"{figure}, for {money(gain)} of the profit" if len(outside) else "every fill lies in its day's range",
        reason="Nobody traded at those prices.",
        verdict=SUSPECT,
        remedy="check the backtest's fills, or give the prices that it ran on",
    )


def all_valued(account: Account) -> Check | None:
    """Returns a failed Check if there are open trades of unknown worth."""
    if not account.unvalued():
        return None
    return Check(
        name="Open trades are valued",
        passed=False,
        figure=f"{counted(account.unvalued(), 'trade')} still open, at no known profit",
        reason="Any strategy looks good if it closes only its winners.",
        verdict=SUSPECT,
        remedy="give the prices, or each open trade's profit so far",
    )


def enough_trades(account: Account) -> Check:
    """Returns whether there are enough trades to show skill. One trade is one decision, however long it is open."""
    reason = f"It takes {FEWEST_TRADES} to tell skill from a few lucky decisions."
    return Check("Enough trades", account.number >= FEWEST_TRADES, counted(account.number, "trade"), reason, NOT_SHOWN)


def findings(account: Account, origin: str) -> list[str]:
    """Returns what the trades came to, and which fills could not have been had."""
    text = f"{origin} has {counted(account.number, 'trade')}"
    if still_open := account.trades.loc[account.trades["is_open"], "trade"].nunique():
        text += f", {still_open:,} still open"
    text += f", for a net profit of {money(account.profit)} on a capital of {money(account.capital)}."
    if account.capital_source:
        text += f" The file gives no capital, so that is {account.capital_source}. Give yours with `--capital`."
    if account.unvalued():
        text += " With no prices, the open ones count for nothing."
    if account.outside is None or account.outside.empty:
        return [text]
    named = (f"{fill.ticker} at {fill.price:.6g} on {fill.time:%Y-%m-%d}" for fill in account.outside.itertuples())
    return [text, f"Fills outside their day's range: {listing(named, 5)}."]


def tables(account: Account) -> dict[str, Table]:
    """Returns the trades, their statistics, and the fills outside their day's range."""
    trades = account.trades
    profits = trades.dropna(subset="profit").sort_values("exited").groupby("trade", sort=False)["profit"].sum()
    summary = {"trades": account.number, **wins_and_losses(profits), "best_trade": profits.max()}
    summary |= {
        "worst_trade": profits.min(),
        "days": (trades["exited"] - trades["entered"]).mean() / pd.Timedelta(days=1),
    }
    frame = pd.DataFrame([summary])
    formats = formats_of(frame) | {"days": Format("mean days open", "{:,.1f}".format)}
    formats |= {
        name: Format(formats[name].header, money) for name in ("mean_win", "mean_loss", "best_trade", "worst_trade")
    }
    found = {
        "trade_statistics": Table(frame, SECTION, "The trades", "Amounts are in the file's own money.", formats),
        "trades": Table(trades.drop(columns=["column", "contract", "listed_profit"])),
    }
    if account.outside is not None and len(account.outside):
        outside = account.outside[["ticker", "time", "price", "beyond"]]
        shown = {name: Format(name, "{:.6g}".format) for name in outside}
        note = "Beyond is how far the price lies above the day's high, or below its low."
        found["fills_outside"] = Table(outside, "data", "Fills outside their day's range", note, shown)
    return found
