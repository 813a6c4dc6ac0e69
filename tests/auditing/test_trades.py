"""Lists of trades, in each program's format."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from small_market import CLOSES, DAYS, audit, failed, row

from learnable import UserError

ENTRIES = np.arange(10, 1400, 35)
SIDES = np.where(np.arange(len(ENTRIES)) % 3, 1, -1)
TRADES = pd.DataFrame(
    {
        "entered": DAYS[ENTRIES],
        "exited": DAYS[ENTRIES + 20],
        "side": SIDES,
        "size": 3.0,
        "entry": CLOSES.iloc[ENTRIES].to_numpy().round(2),
        "exit": CLOSES.iloc[ENTRIES + 20].to_numpy().round(2),
    }
).assign(gross=lambda own: (own["side"] * own["size"] * (own["exit"] - own["entry"])).round(2))
FEE = 4.0
NET = TRADES["gross"] - FEE
CAPITAL = 100_000
WORDS = TRADES["side"].map({1: "long", -1: "short"})


def typed():
    columns = {
        "Entry Date": "entered",
        "Exit Date": "exited",
        "Qty": "size",
        "Entry Price": "entry",
        "Exit Price": "exit",
    }
    return pd.DataFrame({header: TRADES[name] for header, name in columns.items()}).assign(Side=WORDS, Fees=FEE)


def csv(table, **habits):
    table.to_csv("trades.csv", **{"index": False} | habits)
    return "trades.csv"


def with_a_total(table, total):
    return pd.concat(
        [table.astype({"Entry Date": str, "Exit Date": str}), pd.DataFrame([{"Entry Date": "Total", "P&L": total}])]
    )


def bought_and_sold():
    is_long = TRADES["side"] > 0
    pairs = {
        "Buy Date": "entered exited",
        "Sell Date": "exited entered",
        "Buy Price": "entry exit",
        "Sell Price": "exit entry",
    }
    table = {
        header: TRADES[names.split()[0]].where(is_long, TRADES[names.split()[1]]) for header, names in pairs.items()
    }
    return csv(pd.DataFrame(table).assign(Shares=3, Commission=-FEE))


def fills():
    entries = pd.DataFrame({"amount": TRADES["side"] * 3, "price": TRADES["entry"]}).set_axis(TRADES["entered"])
    exits = pd.DataFrame({"amount": TRADES["side"] * -3, "price": TRADES["exit"]}).set_axis(TRADES["exited"])
    table = pd.concat([entries, exits]).assign(symbol="ACME", commission=FEE / 2).rename_axis(None)
    return csv(table.assign(txn_dollars=-table["amount"] * table["price"]), index=True)


def tradingview():
    shared = {"Trade #": TRADES.index + 1, "Size (qty)": 3, "Size (value)": 1, "Net P&L USD": NET, "Net P&L %": 1}
    shared["Cumulative P&L USD"] = NET.cumsum()
    ends = [("Exit ", "exited", "exit"), ("Entry ", "entered", "entry")]
    rows = [
        pd.DataFrame(shared | {"Type": end + WORDS, "Date and time": TRADES[time], "Price USD": TRADES[price]})
        for end, time, price in ends
    ]
    return csv(pd.concat(rows).sort_index(ascending=False).round({"Net P&L USD": 2, "Cumulative P&L USD": 2}))


def metatrader():
    """A lot is 100 units."""
    rows = [["Total Net Profit:", f"{NET.sum():.2f}", "Total Trades:", len(NET)]]
    rows.append(
        ["2012.01.01 00:00:00", 1, "", "balance", "", "", "", "", "0.00", "0.00", "100 000.00", "100 000.00", ""]
    )
    for trade in TRADES.itertuples():
        opens, closes = ["buy", "sell"][:: trade.side]
        rows.append(
            [f"{trade.entered:%Y.%m.%d} 00:00:00", 2, "ACME", opens, "in", 0.03, trade.entry, 2, -3, 0, 0, 1, ""]
        )
        rows.append(
            [
                f"{trade.exited:%Y.%m.%d} 00:00:00",
                3,
                "ACME",
                closes,
                "out",
                0.03,
                trade.exit,
                3,
                0,
                -1,
                trade.gross,
                1,
                "",
            ]
        )
    cells = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in own) + "</tr>" for own in rows)
    Path("report.html").write_text(f"<!DOCTYPE html><html><body><table>{cells}</table></body></html>", "utf-16")
    return "report.html"


def freqtrade(packed=False):
    names = {
        "entered": "open_date",
        "exited": "close_date",
        "entry": "open_rate",
        "exit": "close_rate",
        "size": "amount",
    }
    table = TRADES.astype({"entered": str, "exited": str}).rename(columns=names)
    trades = table.assign(pair="A/B", profit_abs=NET, is_short=TRADES["side"] < 0).to_dict("records")
    own = {"trades": trades, "starting_balance": CAPITAL, "profit_total_abs": NET.sum(), "total_trades": len(NET)}
    Path("result.json").write_text(json.dumps({"strategy": {"Mine": own}}))
    with zipfile.ZipFile("result.zip", "w") as archive:
        archive.write("result.json", "backtest-result-2020-01-01_10-00-00.json")
        archive.writestr("backtest-result-2020-01-01_10-00-00_config.json", "{}")
    return "result.zip" if packed else "result.json"


def as_program(names, **more):
    return csv(TRADES[list(names)].rename(columns=names).assign(PnL=NET, **more), index=True)


VECTORBT = {
    "entered": "Entry Timestamp",
    "exited": "Exit Timestamp",
    "entry": "Avg Entry Price",
    "exit": "Avg Exit Price",
}
BACKTESTING = {"entered": "EntryTime", "exited": "ExitTime", "entry": "EntryPrice", "exit": "ExitPrice"}
FORMATS = {
    "typed": lambda: csv(typed()),
    "a frame": typed,
    "German": lambda: csv(typed(), sep=";", decimal=",", date_format="%d.%m.%Y"),
    "profit before fees": lambda: csv(with_a_total(typed().assign(**{"P&L": TRADES["gross"]}), TRADES["gross"].sum())),
    "profit after fees": lambda: csv(typed().assign(Profit=NET)),
    "a side by its words": lambda: csv(typed().rename(columns={"Side": "L/S"})),
    "no side": lambda: csv(typed().drop(columns=["Side", "Fees"]).assign(Profit=NET)),
    "bought and sold": bought_and_sold,
    "fills": fills,
    "TradingView": tradingview,
    "MetaTrader": metatrader,
    "freqtrade": freqtrade,
    "freqtrade's zip": lambda: freqtrade(packed=True),
    "vectorbt": lambda: as_program(VECTORBT, Size=3, Direction=WORDS, Column=0, **{"Entry Fees": 2, "Exit Fees": 2}),
    "backtesting.py": lambda: as_program(BACKTESTING, Size=3 * TRADES["side"], Commission=FEE),
}


def daily_profits():
    """By holding the shares, day by day."""
    shares = pd.Series(0.0, DAYS)
    fees = pd.Series(0.0, DAYS)
    for trade in TRADES.itertuples():
        shares[trade.entered : trade.exited - pd.Timedelta(days=1)] = trade.side * trade.size
        fees[trade.exited] = FEE
    return (shares.shift() * CLOSES.diff() - fees)[TRADES["entered"].min() : TRADES["exited"].max()]


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_marked_to_market_alike(name):
    result = audit(FORMATS[name](), CLOSES, capital=None if name[:4] in ("Meta", "freq") else CAPITAL)
    found = result.scores.iloc[0]
    assert (found["trades"], found["net_profit"]) == (len(TRADES), pytest.approx(NET.sum(), abs=0.005))
    equity = CAPITAL * (1 + result.samples["net_return"]).cumprod()
    np.testing.assert_allclose(equity, CAPITAL + daily_profits().cumsum(), atol=0.2)
    assert result.verdict == "not shown"


def test_quantconnect_has_its_own_curve():
    equity = (CAPITAL + daily_profits().cumsum()).asfreq("D").ffill()
    # Each close is stamped at the next midnight in New York.
    stamps = (equity.index + pd.Timedelta(days=1)).tz_localize("America/New_York").as_unit("s").astype("int64")
    candles = [
        [stamps[0] - 86_400, *[CAPITAL] * 4],
        *([stamp, 0, 0, 0, value] for stamp, value in zip(stamps, equity, strict=True)),
    ]
    trade = {"symbols": [{"value": "ACME"}], "entryTime": "2012-01-16T20:00:00Z", "exitTime": "2012-02-13T20:00:00Z"}
    trade |= {"entryPrice": 1, "exitPrice": 2, "direction": 1, "quantity": 3, "profitLoss": -3, "totalFees": 1}
    result = {
        "charts": {"Strategy Equity": {"series": {"Equity": {"values": candles}}}},
        "totalPerformance": {"closedTrades": [trade]},
        "statistics": {"End Equity": f"{equity.iloc[-1]:.2f}"},
    }
    Path("result.json").write_text(json.dumps(result, default=int))
    found = row("result.json", benchmark=CLOSES)
    expected = row(typed(), CLOSES, capital=CAPITAL)
    assert list(found[["beta", "sharpe", "net_profit"]]) == pytest.approx(
        list(expected[["beta", "sharpe", "net_profit"]]), 0.01
    )


def test_with_only_a_benchmark_open_trades_follow_it():
    with_prices = row(typed(), CLOSES, capital=CAPITAL)
    assert row(typed(), benchmark=CLOSES, capital=CAPITAL)["beta"] == pytest.approx(with_prices["beta"], rel=0.02)


def test_the_capital_is_the_least_that_pays_for_every_trade():
    trades = typed()[:3].assign(Side="long", Fees=0.0, Qty=[1, 2, 3])
    trades[["Entry Price", "Exit Price"]] = [[100, 150], [100, 90], [100, 100]]
    assert row(trades, benchmark="cash")["capital"] == 300 - 50 + 20


def test_a_list_that_does_not_add_up_is_suspect():
    table = with_a_total(typed().assign(**{"P&L": NET}), NET.sum())
    assert audit(csv(table), benchmark="cash").checks[0].passed
    assert failed(audit(csv(table.drop(index=NET.idxmin())), benchmark="cash")) == "Adds up"


def day_trades(edge):
    """Each buys so far under the close, in a day whose range is 1% to either side."""
    days = DAYS[1:600]
    entries = CLOSES[days] * (1 - edge + np.random.default_rng(0).uniform(-0.009, 0.009, len(days)))
    return pd.DataFrame(
        {"entry time": days, "exit time": days, "size": 1, "entry price": entries, "exit price": CLOSES[days]}
    )


BARS = pd.DataFrame({"high": 1.01 * CLOSES, "low": 0.99 * CLOSES, "close": CLOSES, "adj_close": CLOSES})


def test_fills_outside_the_range_are_named_and_earn_no_verdict():
    trades = day_trades(0)
    trades.iloc[::20, 3] = 0.95 * trades["exit price"].iloc[::20]
    result = audit(trades, BARS, trained_until="2000-01-01")
    assert list(result.tables["fills_outside"]["time"]) == list(DAYS[1:600:20])
    assert f"on {DAYS[1]:%Y-%m-%d}" in result.findings
    assert failed(result) == "Filled at prices that traded"


def test_a_clock_in_another_zone_is_found():
    trades = day_trades(0)
    for column in ("entry time", "exit time"):
        trades[column] += pd.to_timedelta(8 + np.arange(len(trades)) % 24, "h")
    result = audit(trades, BARS)
    assert "fills_outside" not in result.tables
    assert "8 hours ahead" in result.findings


def test_an_open_loser_counts_with_prices_and_stops_a_pass_without():
    trades = day_trades(0.0012)
    loser = {"entry time": DAYS[5], "size": -2, "entry price": CLOSES.iloc[5]}
    with_loser = pd.concat([trades, pd.DataFrame([loser])], ignore_index=True)
    options = {"capital": 1e6, "trained_until": "2000-01-01"}
    loss = row(with_loser, CLOSES, **options)["net_profit"] - row(trades, CLOSES, **options)["net_profit"]
    assert loss == pytest.approx(-2 * (CLOSES.iloc[-1] - CLOSES.iloc[5]))
    assert audit(trades, benchmark="cash", cash=0, **options).verdict == "learnable"
    assert failed(audit(with_loser, benchmark="cash", cash=0, **options)) == "Open trades are valued"


def test_a_short_that_pays_no_dividends_has_no_alpha():
    bars = pd.DataFrame({"close": CLOSES / 1.00008 ** np.arange(len(DAYS)), "adj_close": CLOSES})
    entries, exits = bars["close"].iloc[:-10:10], bars["close"].iloc[10::10]
    trades = pd.DataFrame({"entry date": entries.index, "exit date": exits.index, "size": -1e4 / entries.to_numpy()})
    trades = trades.assign(**{"entry price": entries.to_numpy(), "exit price": exits.to_numpy()})
    assert row(trades, bars, capital=1e5)["alpha"] == pytest.approx(0, abs=0.0005)
    assert row(trades, bars, capital=1e5, benchmark=CLOSES)["alpha"] == pytest.approx(0.0021, abs=0.0005)
    assert audit(trades, bars, capital=1e5, benchmark=CLOSES).verdict != "learnable"


def test_an_exit_and_a_profit_are_a_list_of_trades():
    assert row(pd.DataFrame({"exit date": TRADES["exited"], "profit": NET}), benchmark="cash", capital=CAPITAL)[
        "trades"
    ] == len(NET)


def test_lots_are_paired_first_in_first_out():
    table = pd.DataFrame({"date": DAYS[:4], "action": ["buy", "buy", "sell", "sell"], "shares": [10, 10, 15, 10]})
    trades = audit(table.assign(price=[1, 2, 4, 3]), benchmark="cash", capital=100).tables["trades"]
    assert trades["profit"].fillna(0).tolist() == [10 * 3, 5 * 2, 5 * 1, 0]
    assert trades.iloc[-1][["side", "size", "is_open"]].tolist() == [-1, 5, True]


@pytest.mark.parametrize(
    ("table", "prices", "words"),
    [
        (typed().assign(Side="maybe"), None, "'maybe' in the column 'Side'"),
        (typed().assign(**{"Exit Date": DAYS[0]}), None, "ends before it begins"),
        (typed().drop(columns="Qty").assign(Profit=NET), None, "before or after its fees"),
        (typed().drop(columns="Qty"), None, "no column holds a profit"),
        (typed(), 2 * CLOSES, "are not near its prices"),
        (typed(), CLOSES[:500], "do not cover the trade"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_lists_get_a_message(table, prices, words):
    with pytest.raises(UserError, match=words):
        audit(table, prices, benchmark="cash")


@pytest.mark.parametrize(
    ("name", "text"), [("a.json", '{"strategy": {"a": {}}}'), ("a.json", "[1,"), ("a.html", "<p>")]
)
def test_other_reports_get_a_message(name, text):
    Path(name).write_text(text)
    with pytest.raises(UserError, match="as CSV"):
        audit(name, benchmark="cash")
