"""The options of the `learnable` command."""

import argparse
from collections.abc import Callable


def _add_file_options(add: Callable[..., object], prefix: str = "--", example: str = "close='Last Price'") -> None:
    add(f"{prefix}columns", nargs="+", action="extend", default=[], metavar="FIELD=HEADER", help=f"as in {example}")
    add(f"{prefix}date-order", choices=["day_first", "month_first"])
    add(f"{prefix}decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    add(f"{prefix}timezone", metavar="ZONE", help="the exchange's, for stamps in UTC, as in Asia/Tokyo")
    add(f"{prefix}encoding", metavar="NAME", help="of text that is not Unicode, as in gbk or shift_jis")


def _add_backtest_options(add: Callable[..., object]) -> None:
    add("--benchmark", metavar="F|COLUMN|cash", help="prices or returns; default: the market of --factors or --prices")
    add("--cash", metavar="RATE|F", help="the interest to take out, as in 0.04; 0 for long-short returns")
    add("--capital", type=float, metavar="N", help="for trades, or other amounts of money")
    add("--unit", choices=["fraction", "percent"], help="of returns; default: by their size")


def _add_ranking_options(add: Callable[..., object]) -> None:
    add("--neutral-to", nargs="+", action="extend", metavar="NAME", help="group, beta, size, or any signal or field")
    add("--side", choices=["long_short", "long_only"], help="judge a book of the top stocks, and perhaps the bottom")
    add("--top", type=int, metavar="N", help="the stocks on each side of that book; default: a fifth")
    add("--weights", metavar="equal|score|FIELD", help="of that book; default: equal")


def _add_audit(audit: argparse.ArgumentParser) -> None:
    add = audit.add_argument
    add("scores", metavar="SCORES", help="predictions, positions, returns or equity by date, or a list of trades")
    add("--prices", metavar="P", help="a file, folder or glob; predictions and positions need it")
    add("--use", nargs="+", action="extend", metavar="COLUMN", help="judge only these columns")
    add("--horizon", type=int, metavar="N", help="trading days predicted; default: what the table shows")
    add("--delay", type=int, metavar="N", help="trading days from a score's date to the trade; default: 1")
    add("--members", metavar="F", help="who is in the universe when")
    add("--tries", metavar="N|FILE|none", help="tries made elsewhere, or where to record them; default: tries.csv")
    add("--trained-until", metavar="DATE", help="the last day of training; only later dates are judged")
    add("--task", choices=["ranking", "direction"], help="default: ranking, from 10 tickers a date")
    add("--dated", choices=["known", "predicted"], help="the day that a date names; default: known")
    kinds = ["scores", "prices", "positions", "returns", "equity", "trades"]
    add("--values", choices=kinds, help="what they are; prices are forecasts of the price; default: by their look")
    add("--factors", metavar="F", help="factor returns to measure alpha against, such as French's")
    add("--groups", metavar="F", help="each ticker's group, such as its sector")
    add("--cost-bps", type=float, metavar="N", help="of a trade, in basis points; default: 5")
    add("--seed", type=int, metavar="N")
    add("--out", default="audit", metavar="DIR", help="for scores.csv and report.html; default: audit")
    add("--fail-unless", choices=["learnable"], help="exit with status 1 on any other verdict")
    _add_backtest_options(audit.add_argument_group("for a backtest").add_argument)
    _add_ranking_options(audit.add_argument_group("for a ranking").add_argument)
    _add_file_options(
        audit.add_argument_group("if the scores' file cannot settle it").add_argument, example="date=as_of"
    )
    _add_file_options(audit.add_argument_group("if the prices' file cannot settle it").add_argument, "--prices-")
    _add_file_options(
        audit.add_argument_group("if the members' file cannot settle it").add_argument, "--members-", "start=Joined"
    )


def parser() -> argparse.ArgumentParser:
    """Returns the parser of the command and its subcommands."""
    whole = argparse.ArgumentParser(
        "learnable", description="Can this label be learned from price history, and is the score real?"
    )
    commands = whole.add_subparsers(dest="command", required=True)

    init = commands.add_parser("init", help="write a config.yaml to start from")
    init.add_argument("folder", metavar="DIR")
    init.add_argument("--task", help="a config for charts, direction or ranking alone")

    commands.add_parser("run", add_help=False, help="run the workflow here; options go to Snakemake, as in `run -j8`")

    _add_audit(commands.add_parser("audit", help="judge predictions or a backtest made elsewhere"))

    read = commands.add_parser("read", help="print a price file as it is understood")
    read.add_argument("source", metavar="FILE", help="a file, folder or glob")
    read.add_argument("--labels", action="store_true", help="read it as tickers and market caps")
    _add_file_options(read.add_argument)

    predict = commands.add_parser("predict", help="apply a finished study's chosen variant to the latest data")
    predict.add_argument("study", metavar="STUDY")
    predict.add_argument("source", metavar="FILE", nargs="?", help="prices to predict from; default: the study's own")

    refresh = commands.add_parser("refresh", help="have the next run download a study's Yahoo data anew")
    refresh.add_argument("study", metavar="STUDY")
    return whole
