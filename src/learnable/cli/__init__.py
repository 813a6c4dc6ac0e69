"""The `learnable` command."""

import argparse
import io
import sys
from typing import Any

from learnable.errors import UserError
from learnable.loading import load


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "learnable", description="Can this label be learned from price history, and is the score real?"
    )
    commands = parser.add_subparsers(dest="command", required=True)

    init = commands.add_parser("init", help="write a config.yaml to start from")
    init.add_argument("folder", metavar="DIR")
    init.add_argument("--task", help="a config for charts, direction or ranking alone")

    commands.add_parser("run", add_help=False, help="run the workflow here; options go to Snakemake, as in `run -j8`")

    read = commands.add_parser("read", help="print a price file as it is understood")
    read.add_argument("source", metavar="FILE", help="a file, folder or glob")
    read.add_argument("--labels", action="store_true", help="read it as tickers and market caps")
    read.add_argument("--columns", nargs="+", default=[], metavar="FIELD=HEADER", help="as in close='Last Price'")
    read.add_argument("--date-order", choices=["day_first", "month_first"])
    read.add_argument("--decimal", choices=[".", ","])
    read.add_argument("--timezone", metavar="ZONE", help="the exchange's, for stamps in UTC, as in Asia/Tokyo")
    read.add_argument("--encoding", metavar="NAME", help="of text that is not Unicode, as in gbk or shift_jis")

    predict = commands.add_parser("predict", help="apply a finished study's chosen variant to the latest data")
    predict.add_argument("study", metavar="STUDY")
    predict.add_argument("source", metavar="FILE", nargs="?", help="prices to predict from; default: the study's own")

    refresh = commands.add_parser("refresh", help="have the next run download a study's Yahoo data anew")
    refresh.add_argument("study", metavar="STUDY")
    return parser


def main() -> None:
    arguments: dict[str, Any] = {"command": "run", "options": sys.argv[2:]}
    if sys.argv[1:2] != ["run"]:
        arguments = vars(_parser().parse_args())
    command = arguments.pop("command")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        load(f"learnable.cli.{command}:{command}")(**arguments)
    except UserError as error:
        sys.exit(f"learnable: {error}")
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough.
        sys.stdout = None
