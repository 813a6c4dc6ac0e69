"""The `learnable` command. Each subcommand is imported only when it is run, so that `--help` is quick."""

import io
import sys

from learnable.cli.arguments import parser
from learnable.cli.signals import stopping_plainly
from learnable.core.errors import UserError


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    with stopping_plainly():
        try:
            _run_command()
        except UserError as error:
            sys.exit(f"learnable: {error}")
        except BrokenPipeError:
            # The reader, such as `head`, has seen enough.
            sys.stdout = None


def _run_command() -> None:
    # All of its options are Snakemake's.
    if sys.argv[1:2] == ["run"]:
        from learnable.cli.run import run

        return run(sys.argv[2:])
    given = parser().parse_args()
    match given.command:
        case "init":
            from learnable.cli.init import init

            init(given.folder, given.task)
        case "audit":
            from learnable.cli.audit import audit

            audit(given)
        case "read":
            from learnable.cli.read import read

            read(
                given.source,
                given.labels,
                given.columns,
                given.date_order,
                given.decimal,
                given.timezone,
                given.encoding,
            )
        case "predict":
            from learnable.cli.predict import predict

            predict(given.study, given.source)
        case "refresh":
            from learnable.cli.refresh import refresh

            refresh(given.study)
