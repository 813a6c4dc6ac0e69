"""The command that shows how a file is read."""

import sys

from learnable.cli.flags import CommandWording, column_mapping
from learnable.config.names import known_encoding, known_timezone
from learnable.core.errors import UserError, worded_by
from learnable.core.spreadsheet import write_csv
from learnable.data.cleaning import clean_prices
from learnable.data.files.labels import read_label_files
from learnable.data.files.prices import read_price_files
from learnable.data.frames import all_columns, notes_table
from learnable.data.quality import collapse_duplicates


def read(
    source: str,
    labels: bool,
    columns: list[str],
    date_order: str | None,
    decimal: str | None,
    timezone: str | None,
    encoding: str | None,
) -> None:
    """Writes the file's table to standard output, and what a study would drop from it to standard error."""
    mapping = column_mapping(columns)
    try:
        if timezone:
            timezone = known_timezone(timezone)
        if encoding:
            encoding = known_encoding(encoding)
    except ValueError as error:
        raise UserError(f"{error}.") from None
    with worded_by(CommandWording()):
        if labels:
            table, notes = read_label_files(source, mapping, decimal, None, encoding, date_order, timezone)
        else:
            prices, notes = read_price_files(source, mapping, date_order, decimal, timezone, encoding)
    if not labels:
        table = collapse_duplicates(prices).frame
        table = table.sort_values("date", kind="stable").reindex(columns=all_columns(prices))
        try:
            notes += clean_prices(prices).notes
        except UserError as refusal:
            print(f"A study would refuse these {refusal}", file=sys.stderr)
    write_csv(table, sys.stdout, float_format=None)
    for (check, action), cases in notes_table(notes).groupby(["check", "action"])["cases"].sum().items():
        print(f"{check}: {cases:,} (in a study: {action})", file=sys.stderr)
