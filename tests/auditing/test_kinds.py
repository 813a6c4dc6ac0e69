"""What a table is taken for, what is asked where that is in doubt, and that the answers work as they are shown."""

import re
import shlex
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from small_market import CLOSES, DAYS, MARKET, audit, noise, walk

from learnable import UserError, cli

CALLS = np.sign(noise(1).round(3))
EARNED = CALLS.shift().fillna(0) * MARKET
EQUITY = (1 + EARNED).cumprod()
SEVERAL = pd.DataFrame({"AAA": CLOSES, "BBB": walk(1)})


def kind_of(table, prices=CLOSES, **options):
    result = audit(table, prices, **options)
    said = re.search(r"the values are (\w+)", result.findings)
    return (said[1] if said else "scores"), list(result.scores["features"])


@pytest.mark.parametrize(
    ("columns", "kind", "judged"),
    [
        ({"signal": CALLS}, "positions", ["signal"]),
        ({"a": CALLS, "b": CALLS.clip(0)}, "positions", ["a", "b"]),
        ({"prediction": CALLS}, "positions", ["prediction"]),
        ({"close": CLOSES, "sma_50": CLOSES.rolling(50).mean(), "signal": CALLS}, "positions", ["signal"]),
        ({"position": noise(2, 0.5), "return": MARKET}, "positions", ["position"]),
        ({"strategy_return": EARNED, "benchmark": MARKET}, "returns", ["strategy_return"]),
        ({"equity": EQUITY, "drawdown": EQUITY / EQUITY.cummax() - 1}, "equity", ["equity"]),
        ({"y_pred": CALLS.clip(0)}, "scores", ["y_pred"]),
        ({"predicted_return": noise(2)}, "scores", ["predicted_return"]),
        ({"rsi": noise(2, 1), "is_friday": CALLS.clip(0)}, "scores", ["is_friday", "rsi"]),
        ({"momentum": -MARKET}, "scores", ["momentum"]),
    ],
    ids=lambda value: value if isinstance(value, str) else " ".join(value),
)
def test_the_kind_that_headers_and_values_show(columns, kind, judged):
    found, names = kind_of(pd.DataFrame(columns))
    assert (found, sorted(names)) == (kind, judged)


def test_an_option_of_forecasts_keeps_calls_as_scores():
    assert kind_of(CALLS, horizon=5)[0] == "scores"


def test_with_no_prices_the_look_decides_and_every_strategy_counts():
    table = pd.DataFrame({"price": noise(1), "cash": noise(2), "forecastdispersion": noise(3), "close": CLOSES})
    table["beta"] = noise(4)
    assert kind_of(table, None, benchmark="cash") == ("returns", ["price", "cash", "forecastdispersion", "beta"])
    assert kind_of(EQUITY.rename("mine"), None, benchmark="cash")[0] == "equity"


TRADES = pd.DataFrame({"entry date": DAYS[:100], "exit date": DAYS[1:101], "profit": 1000 * noise(1)[:100].to_numpy()})
AGAINST_CASH = {"benchmark": "cash"}
WITH_PRICES = {"prices": "prices.csv"}
# The table, the options that are given, which of those offered is taken, and what the findings then say.
QUESTIONS = {
    "earned or forecast": (EARNED.rename("return"), WITH_PRICES, 0, "values are returns"),
    "forecast or earned": (noise(2).rename("return"), WITH_PRICES, 1, "higher means up"),
    "as large as the moves": (EARNED.rename("mine"), WITH_PRICES, 0, "values are returns"),
    "a forecast's name": (EARNED.rename("lstm"), AGAINST_CASH, 0, "values are returns"),
    "several kinds": (pd.DataFrame({"position": CALLS, "equity": EQUITY}), WITH_PRICES, 1, "values are equity"),
    "weights": (pd.DataFrame({"AAA": 0.6, "BBB": 0.4}, DAYS), {"prices": "several.csv"}, 0, "values are positions"),
    "from 100": (100 * EQUITY.rename("mine"), WITH_PRICES, 0, "values are equity"),
    "no benchmark": (EARNED, {}, 0, "beat SPY.csv"),
    "no factors": (EARNED, {}, 1, "beat the market and 1 more factor"),
    "no market": (EARNED, {}, 2, "beat cash"),
    "wild or calm": (noise(1, 0.1), AGAINST_CASH, 1, "they are in percent"),
    "money": (noise(1, 50).rename("pnl"), AGAINST_CASH, 2, "on a capital of 100,000"),
    "no returns": (EQUITY.rename("strategy_return"), AGAINST_CASH, 0, "values are equity"),
    "a running profit": (noise(1, 50).cumsum().rename("cumulative pnl"), AGAINST_CASH, 0, "running profits"),
    "a running return": (((1 + MARKET + 0.004).cumprod() - 1).abs().rename("cum_return"), AGAINST_CASH, 0, "running"),
    "positions in percent": (60 * CALLS.rename("position"), WITH_PRICES, 0, "parts of a capital of 100"),
    "no capital": (TRADES.set_index("entry date"), AGAINST_CASH, 0, "on a capital of 10,000"),
    "too little capital": (TRADES.set_index("entry date"), AGAINST_CASH | {"capital": 0.01}, 0, "100 trades"),
}


def by_python(options, advice=""):
    return audit("table.csv", **options | eval(f"dict({advice})")).findings


def by_command(options, advice=""):
    words = [word for name, value in options.items() for word in (f"--{name}", str(value))]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["learnable", "audit", "table.csv", *words, *shlex.split(advice)])
        patch.setattr("learnable.study.result.Result.report", lambda self, path: Path(path).write_text(self.findings))
        cli.main()
    return Path("audit/report.html").read_text()


@pytest.mark.parametrize("run", [by_python, by_command])
@pytest.mark.parametrize("question", QUESTIONS)
def test_it_asks_and_each_answer_works(question, run):
    table, options, choice, said = QUESTIONS[question]
    table.to_csv("table.csv")
    for name, own in {"prices": CLOSES, "SPY": CLOSES, "several": SEVERAL}.items():
        own.to_csv(f"{name}.csv")
    pd.DataFrame({"Mkt-RF": MARKET, "SMB": noise(9)}).to_csv("factors.csv")
    with pytest.raises((UserError, SystemExit)) as refusal:
        run(options)
    offered = re.findall(r"`((?:--|\w+=).*?)`", str(refusal.value))
    assert said in run(options, offered[choice])


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (EARNED, {"values": "returns", "cost_bps": 10}),
        (CALLS, {"values": "positions", "top": 5}),
        (noise(1), {"values": "scores", "benchmark": "cash"}),
        (noise(1), {"values": "scores", "side": "long_only"}),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(table, options):
    with pytest.raises(UserError, match=f"^{list(options)[-1]}: "):
        audit(table, CLOSES, **options)
